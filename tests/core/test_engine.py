"""The engine against the slow and obvious method, on small studies full of ties."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as budget
from hypothesis import strategies as st

from punt_gui.core import sparse
from punt_gui.core.lra import Scale, lra
from punt_gui.core.ranking import Top
from punt_gui.core.sweep import frontier, risk_coverage_area, round_up
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.predicting.on_test_rows import evaluate_policy
from punt_gui.study.outcome import Truth, evaluate
from punt_gui.study.settings import Settings
from punt_gui.tuning.calibrating import make_policy
from tests.oracle import answers_of, any_settings, plain_studies


@budget(max_examples=400)
@given(plain_studies(), any_settings)
def test_answers_and_measures_are_the_oracles(plain, settings):
    outcome, expected = evaluate(plain.study(), settings), plain.answers(settings)
    assert answers_of(outcome) == expected
    wrong = {}
    for name, (predicted, _) in expected.items():
        if predicted:
            wrong.setdefault(plain.rows[name][0], []).append(predicted != plain.rows[name][0])
    assert (outcome.answered, outcome.wrong) == (sum(map(len, wrong.values())), sum(map(sum, wrong.values())))
    assert outcome.answered_by_svm == sum(scorer == "svm" for _, scorer in expected.values())
    balanced = np.mean([np.mean(each) for each in wrong.values()]) if wrong else None
    assert outcome.balanced_error == pytest.approx(balanced)


@given(plain_studies(), any_settings, st.randoms(use_true_random=False))
def test_row_order_changes_nothing(plain, settings, random):
    shuffled = plain.study(random.sample(list(plain.rows), len(plain.rows)))
    assert answers_of(evaluate(shuffled, settings)) == answers_of(evaluate(plain.study(), settings))


@budget(max_examples=300)
@given(plain_studies(), any_settings)
def test_cutoffs_decide_exactly_as_critical_rho_does(plain, settings):
    study = plain.study()
    assert answers_of(evaluate_policy(study, make_policy(study, settings))) == answers_of(evaluate(study, settings))


@given(plain_studies(), any_settings, st.booleans())
def test_every_point_of_a_surface_or_path_is_an_evaluation(plain, settings, balanced):
    study = plain.study()
    surface = RiskCoverageSurface(study, settings, Truth.of(study), balanced)
    paths = [surface.path(settings, moving) for moving in (0, 1) if len(settings.stages) > 1]
    for curve in [surface.method_grid(settings.direction).settings, *paths]:
        for at in range(len(curve.coverage)):
            outcome = evaluate(study, replace(settings, rho=curve.rho_of(at)))
            measures = outcome.coverage, outcome.balanced_error if balanced else outcome.error, outcome.svm_share
            assert (curve.coverage[at], curve.error[at], curve.share[at]) == pytest.approx(measures, abs=1e-9)


def test_block_size_changes_nothing(small, monkeypatch):
    settings = Settings(rho1=0.01, rho2=0.05, neighbours=3)
    whole = answers_of(evaluate(small, settings))
    monkeypatch.setattr(sparse, "BLOCK_CELLS", 37)
    assert answers_of(evaluate(replace(small), settings)) == whole


@pytest.mark.parametrize(
    ("higher", "v1", "v2", "beta", "family", "expected"),
    [
        (True, 8, 2, 0, "power", np.log(4)),
        (True, 8, 2, 1, "power", 6),
        (True, 9, 4, 0.5, "power", 2),
        (False, 1e-200, 1e-100, 1, "power", 1e-100),
        (False, 0, 1, 0, "power", 300 * np.log(10)),
        (True, 20, 5, 0.5, "log", np.log(np.log(0.25) / np.log(0.5))),
        (False, 1, 5, 0.5, "log", np.log(np.log(0.05) / np.log(0.25))),
        (True, 8, np.nan, 1, "power", 7),
    ],
)
def test_lra_by_hand(higher, v1, v2, beta, family, expected):
    scale = Scale(higher, False, 1, 10)
    found = lra(scale.sign * np.array([v1], float), scale.sign * np.array([v2], float), scale, beta, family)
    assert found[0] == pytest.approx(expected, rel=1e-9, abs=0)


def test_hiding_a_class_moves_the_others_up():
    top = Top(np.array([[4, 2, 7]] * 4), np.array([[9.0, 5.0, 1.0]] * 4)).hiding(np.array([4, 2, 7, 0]))
    assert top.classes.tolist() == [[2, 7, -1], [4, 7, -1], [4, 2, -1], [4, 2, 7]]
    assert top.scores[:, :2].tolist() == [[5, 1], [9, 1], [9, 5], [9, 5]]


@given(st.floats(1e-12, 1))
def test_a_rounded_level_still_accepts_its_row_and_can_be_typed(value):
    level = round_up(np.array([value]))[0]
    assert value <= level == float(f"{level:.4g}") < value * 1.002


def test_frontier_takes_the_lowest_error_at_each_coverage():
    best = frontier(np.array([0.5, 0.5, 0.8, 0.0]), np.array([0.3, 0.1, 0.4, np.nan]))
    assert best[best >= 0].tolist() == [1, 2]


def test_area_counts_rows_out_of_reach_as_wrong():
    assert risk_coverage_area(np.array([0.0, 1.0]), np.array([0.0, 0.4])) == pytest.approx(0.2)
    assert risk_coverage_area(np.array([0.5]), np.array([0.0])) == pytest.approx(0.5 - 0.5 * np.log(2), abs=1e-4)
