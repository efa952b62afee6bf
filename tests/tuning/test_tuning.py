from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.guarantee import true_figures
from punt_gui.core.resampling import FamilyBootstrap, deal, error_p_value
from punt_gui.experiments.punting.full_coverage import full_coverage
from punt_gui.exploring.simulation import Simulation, simulate
from punt_gui.study.methods import directions
from punt_gui.study.outcome import Truth, evaluate
from punt_gui.study.settings import Override, Settings
from punt_gui.tuning.candidates import Candidates, SearchSpace
from punt_gui.tuning.goal import Goal
from punt_gui.tuning.result import Unreachable
from punt_gui.tuning.search import Tuner, tune


@pytest.fixture(scope="module")
def study():
    return simulate(Simulation(0.6, 0.75, test_families=800))


def candidates_of(study, corrections=None):
    return Candidates(study, Truth.of(study, corrections), SearchSpace(directions(study)).variants(Settings()))


def test_a_candidates_counts_are_its_settings_evaluation(small):
    candidates = candidates_of(small)
    answered, wrong = candidates.counts(deal(np.arange(300), 4)).sum(axis=1)
    for at in np.random.default_rng(0).integers(len(answered), size=60):
        outcome = evaluate(small, candidates.settings(at))
        assert (answered[at], wrong[at]) == (outcome.answered, outcome.wrong)


@pytest.mark.slow
def test_promises_hold_on_new_families():
    average, confident = np.array([true_figures(seed) for seed in range(12)]).transpose(1, 2, 0)
    assert 0.035 < average[1].mean() < 0.056
    assert np.isfinite(confident[1]).sum() >= 8
    assert (confident[1] > 0.05).sum() <= 1
    assert np.nanmean(confident[0]) < average[0].mean()


@pytest.mark.parametrize("goal", [Goal(0.05), Goal(0.1, confidence=0.9), Goal(coverage=0.6)])
def test_held_out_labels_have_no_say_in_a_choice(study, goal):
    families = study.labels.family_codes[study.labels.test_rows]
    held = study.labels.ids[study.labels.test_rows][deal(families, 30) >= 27]
    tuners = [Tuner(candidates_of(study, wrongly), families, 0) for wrongly in (None, dict.fromkeys(held, "other"))]
    assert tuners[0].choose(goal, np.arange(27)) == tuners[1].choose(goal, np.arange(27))


def test_novel_classes_cost_coverage(study):
    plain, novel = tune(study, Goal(0.05)), tune(study, Goal(0.05, novel_share=0.3))
    assert evaluate(study, novel.settings).coverage < evaluate(study, plain.settings).coverage
    assert 0 < novel.novel_answered.value < plain.novel_answered.value
    assert plain.error.low < plain.error.value < plain.error.high


def test_target_coverage_and_overrides(study):
    base = Settings(overrides=(Override("svm", "class 01"),))
    tuning = tune(study, Goal(coverage=0.7), base)
    assert tuning.coverage.value == pytest.approx(0.7, abs=0.03)
    assert tuning.settings.overrides == base.overrides


def test_the_nearest_target_that_is_named_does_qualify(small):
    with pytest.raises(Unreachable) as refusal:
        tune(small, Goal(0.01, confidence=0.9))
    assert tune(small, Goal(refusal.value.nearest, confidence=0.9)).coverage.value > 0


def test_row_order_changes_no_tuning(study):
    order, labels = np.random.default_rng(1).permutation(len(study.labels)), study.labels
    shuffled = replace(
        study,
        labels=type(labels)(labels.ids[order], labels.classes[order], labels.families[order], labels.splits[order]),
        scorers={scorer: replace(scores, matrix=scores.matrix[order]) for scorer, scores in study.scorers.items()},
    )
    assert tune(shuffled, Goal(0.05)) == tune(study, Goal(0.05))


def test_p_value_is_binomial_over_families_not_rows():
    wrong = (np.arange(200) < 4).astype(float)
    assert error_p_value(np.ones(200), wrong, 0.05) == pytest.approx(binom.cdf(4, 200, 0.05))
    assert error_p_value(np.full(200, 10.0), 10 * wrong, 0.05) == pytest.approx(binom.cdf(4, 200, 0.05))


def test_intervals_widen_when_families_fall_together():
    wrong = np.repeat(np.arange(100) < 20, 10)
    together, apart = (
        np.ptp(FamilyBootstrap(families).interval(wrong)) for families in (np.arange(1000) // 10, np.arange(1000))
    )
    assert together == pytest.approx(apart * 10**0.5, rel=0.2)


def test_full_coverage_table(study):
    result = full_coverage(study)
    for direction in ("nn-only", "svm-only"):
        assert result.error(direction) == pytest.approx(evaluate(study, Settings(direction)).full_coverage_error)
    assert result.error("svm-only", ~result.in_a) == 1
    assert result.error("svm-first") < result.error("nn-only")
    assert len(result.comparisons().rows) == 6
