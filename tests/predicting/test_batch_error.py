import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import punt_gui
from punt_gui import Goal, PuntError, Settings
from punt_gui.core.logistic import fit_logistic
from punt_gui.core.resampling import FamilyBootstrap
from punt_gui.study.decoys import Decoys
from punt_gui.study.labels import Labels
from punt_gui.study.thresholded import ThresholdedScorer
from punt_gui.tuning.calibrating import good_turing_share
from punt_gui.tuning.intervals import Estimate
from punt_gui.tuning.result import Unreachable
from tests.clusters import World
from tests.samples import FIXTURES, read_rows, write_plain_files


@pytest.fixture(scope="module")
def world():
    return World()


@pytest.fixture(scope="module")
def policy(world):
    return world.policy()


def outcome(answers, ids, classes):
    truth = dict(zip(ids, classes, strict=True))
    return np.array([row.predicted != truth[row.id] for row in answers.rows() if row.predicted], dtype=bool)


@pytest.mark.parametrize("novel_share", [0, 0.3, 0.6])
def test_the_target_holds_whatever_the_novel_share(world, policy, novel_share):
    ids, points, classes = world.batch(3000, novel_share)
    answers, fixed = (
        punt_gui.apply_policy(policy, world.hits(ids, points), fixed_cutoffs=fixed) for fixed in (False, True)
    )
    wrong, wrong_if_fixed = outcome(answers, ids, classes), outcome(fixed, ids, classes)
    assert wrong.mean() < 0.065
    assert answers.novel_share == pytest.approx(novel_share, abs=0.1)
    assert fixed.estimated_error == pytest.approx(wrong_if_fixed.mean(), rel=0.45)
    assert not ((answers.stage >= 0) & (fixed.stage < 0)).any()
    if novel_share:
        assert wrong_if_fixed.mean() > 0.07
        assert len(wrong) > 0.25 * len(wrong_if_fixed)
    else:
        assert len(wrong) > len(wrong_if_fixed) - 0.02 * len(ids)


def test_the_table_gives_q_values_and_says_why_an_answer_is_withheld(world, policy, punt, tmp_path):
    ids, points, _ = world.batch(400, 0.6)
    pl.DataFrame(world.hits(ids, points)).write_csv(tmp_path / "new.tsv", separator="\t")
    punt_gui.save_policy(policy, tmp_path / "p.json")
    assert punt_gui.load_policy(tmp_path / "p.json") == replace(
        policy, measured=json.loads(json.dumps(policy.measured))
    )
    _, _, said = punt("apply", tmp_path / "p.json", "--nn", tmp_path / "new.tsv", "-o", tmp_path / "out.tsv")
    rows = read_rows(tmp_path / "out.tsv")
    withheld = [row for row in rows if row["q_value"] and not row["predicted"]]
    assert max(float(row["q_value"]) for row in rows if row["predicted"]) <= 0.05
    assert all(float(row["q_value"]) > 0.05 and "withheld" in row["reason"] for row in withheld)
    assert f"{len(withheld)} answers are withheld" in said
    assert "novel share" in said


def test_a_policy_with_no_target_keeps_its_cutoffs_and_still_gets_the_estimate(world, policy):
    ids, points, _ = world.batch(400, 0.6)
    answers = punt_gui.apply_policy(punt_gui.make_policy(world.study, policy.settings), world.hits(ids, points))
    assert ((answers.stage >= 0) == answers.offers.accepted).all()
    assert answers.estimated_error > 0.1


@pytest.mark.slow
def test_one_domain_is_estimated_at_the_novel_share_that_the_labels_suggest(world, policy):
    assert good_turing_share(world.labels) == pytest.approx(100 / 2501)
    wary = replace(policy, calibration=replace(policy.calibration, expected_novel_share=0.5))
    ids, points, classes = world.batch(200, 0.5)
    alone = [
        punt_gui.apply_policy(wary, world.hits([name], point[None])) for name, point in zip(ids, points, strict=True)
    ]
    wrong = np.concatenate([outcome(each, ids, classes) for each in alone])
    assert {each.novel_share for each in alone} == {0.5}
    assert 20 < len(wrong) < sum(each.offers.accepted[0] for each in alone)
    assert wrong.mean() < 0.1


def test_a_close_relative_is_answered_alone_even_under_a_references_id(world, policy):
    (answer,) = punt_gui.apply_policy(policy, world.hits(["d0"], world.points[:1] + 0.01)).rows()
    assert answer.predicted == "c0"


def test_hit_lists_cut_to_the_best_hit_are_refused_or_estimated_by_that_alone(world):
    ids, points, classes = world.batch(1000, 0.4)
    measured = {"goal": {"error": 0.05}}
    with_lra, plain = (
        punt_gui.make_policy(world.study, Settings("nn-only", "single", 0.6, lra=lra), measured)
        for lra in ("nn", "off")
    )
    with pytest.raises(PuntError, match="cut short"):
        punt_gui.apply_policy(with_lra, world.hits(ids, points, depth=1))
    with pytest.raises(PuntError, match="cut short"):
        punt_gui.apply_policy(with_lra, world.hits(ids[:2], points[:2], depth=1))
    wrong = outcome(punt_gui.apply_policy(plain, world.hits(ids, points, depth=1)), ids, classes)
    assert len(wrong) > 30
    assert wrong.mean() < 0.08


@pytest.mark.parametrize(("size", "factor"), [(300, 1.5), (300, 0.6), (1, 1000), (1, 0.001)])
def test_scores_on_another_scale_are_refused(world, policy, size, factor):
    ids, points, _ = world.batch(size, 0)
    with pytest.raises(PuntError, match=r"another (scale|kind)"):
        punt_gui.apply_policy(policy, world.hits(ids, points, factor=factor))


@pytest.mark.parametrize("setting", [Settings("nn-only"), Settings("nn-only", lra="nn"), Settings("svm-only")])
def test_a_decoy_meets_the_thresholds_that_its_class_had_no_part_in(small, setting):
    """Against a study from which that class's references are really gone."""
    scorer, rows = setting.stages[0], small.labels.test_rows[small.truth[small.labels.test_rows] == 1]
    thresholded = ThresholdedScorer.of(small, scorer, setting)
    decoys = Decoys(small, rows, small.truth[rows]).stage(thresholded)
    pools, setters = thresholded.thresholds, np.flatnonzero(small.threshold_rows(scorer) & (small.truth != 1))
    scores = small.class_scores(scorer, 1, 0, len(small.labels))
    if thresholded.confidence.lra:
        top = thresholded.ranking.top
        scores = scores._make((np.arange(len(top.classes)), top.classes[:, 0], thresholded.confidence(top)))
    for predicted, confidence, critical in zip(*decoys, strict=True):
        rivals = np.isin(scores.row, setters) & (scores.column == predicted) & (small.truth[scores.row] != predicted)
        assert predicted != 1
        assert critical == pytest.approx((scores.value[rivals] >= confidence).sum() / pools.sizes[predicted])


def test_the_fused_models_decoys_are_scored_without_their_class_and_saved(small, tmp_path):
    punt_gui.save_study(punt_gui.fuse(small), tmp_path / "fused.punt")
    study = punt_gui.load_study(tmp_path / "fused.punt")
    top = study.top_classes("fused", study.fused.decoys)
    assert not (top.classes == study.truth[:, None]).any()
    assert np.nanmean(top.scores[:, 0]) < np.nanmean(study.ranking("fused").top.scores[:, 0])


def test_a_policy_of_format_1_keeps_its_cutoffs_and_says_so(small, tmp_path):
    _, nn, svm = write_plain_files(small, tmp_path, only_test=True)
    notes, policy = [], punt_gui.load_policy(FIXTURES / "policy-1.json")
    answers = punt_gui.apply_policy(policy, nn, svm, note=notes.append)
    assert (answers.stage >= 0).sum() == punt_gui.evaluate_policy(small, policy).answered
    assert "tuned again" in notes[-1]


@pytest.mark.parametrize("seed", range(3))
def test_a_looser_target_qualifies_wherever_a_tighter_one_does(seed):
    world = World(known=10, seed=seed)
    noisy = punt_gui.make_study(world.labels, nn=world.hits(world.ids, world._around(world.points, 1.2)))

    def qualifies(target):
        try:
            return bool(punt_gui.tune(noisy, Goal(target)))
        except Unreachable:
            return False

    found = [qualifies(target) for target in (0.02, 0.093, 0.2, 0.4, 0.7)]
    assert found == sorted(found)
    assert found[-1]


def test_six_families_without_a_mistake_do_not_prove_that_there_are_none():
    estimate = Estimate.of(FamilyBootstrap(np.arange(60) // 10), np.zeros(60), np.ones(60))
    assert estimate == pytest.approx((0, 0, 1 - 0.025 ** (1 / 6)))


def test_tuning_reports_figures_with_new_classes_and_the_report_leads_with_them(world, punt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    punt_gui.save_study(world.study, "s.punt")
    figures = json.loads(punt("tune", "s.punt", "--target-error", "0.05", "--json")[1])
    assert 0 < figures["coverage_with_new_classes"] < figures["coverage"]
    assert punt("report", "s.punt", "--target-error", "5%", "-o", "r.html")[0] == 0
    page = (tmp_path / "r.html").read_text()
    head, command = page.partition("<h2")[0], page.partition("<pre>")[2].partition("</pre>")[0]
    assert "at most 5% wrong" in head
    assert f"{figures['coverage']:.1%} answered" in head
    assert "simulated" not in page
    (tmp_path / "r.html").unlink()
    assert punt(*command.split()[1:])[0] == 0
    assert (tmp_path / "r.html").read_text() == page


def test_rows_are_never_called_families(small):
    rows = replace(small, labels=Labels(small.labels.ids, small.labels.classes, small.labels.ids, small.labels.splits))
    assert "famil" not in str(punt_gui.tune(rows, Goal(0.2)))


@given(st.integers(0, 1000), st.integers(1, 4))
def test_the_logistic_fit_is_at_its_optimum(seed, n_features):
    random = np.random.default_rng(seed)
    features, weights = random.normal(size=(40, n_features)), random.random(40)
    outcomes = features[:, 0] + random.normal(size=40) * (seed % 2) > 0
    intercept, *slopes = fit_logistic(features, outcomes, weights)
    residuals = weights * (1 / (1 + np.exp(-intercept - features @ slopes)) - outcomes)
    assert features.T @ residuals + slopes == pytest.approx(0, abs=1e-6)


@given(st.integers(0, 1000), st.integers(1, 120))
def test_q_values_fall_as_the_odds_rise_and_ignore_the_order(policy, seed, size):
    random = np.random.default_rng(seed)
    log_odds, accepted, everyone = random.normal(0, 6, size), random.random(size) < 0.7, np.ones(size, dtype=bool)
    q_values, order = policy.calibration.estimate(log_odds, accepted, everyone).q_values, np.argsort(log_odds)
    again = policy.calibration.estimate(log_odds[order], accepted[order], everyone).q_values
    np.testing.assert_allclose(again, q_values[order])
    assert np.isnan(q_values).tolist() == (~accepted).tolist()
    assert (np.diff(again[accepted[order]]) <= 1e-12).all()
