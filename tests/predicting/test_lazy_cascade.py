import json
from dataclasses import replace

import numpy as np
import pytest

import punt_gui
from punt_gui import Goal, PuntError
from tests.two_views import TwoViews


@pytest.fixture(scope="module")
def views():
    return TwoViews()


@pytest.fixture(scope="module")
def policy(views):
    policy = views.policy()
    assert policy.settings.stages == ("cheap", "costly")
    return policy


def mistakes(answers, classes):
    return (answers.names[answers.proposed] != classes)[answers.stage >= 0]


def test_the_costly_stage_sees_only_what_the_cheap_one_punts(views, policy):
    ids, points, _ = views.batch(300, 0.1)
    answers = views.apply(policy, ids, points, fixed=True)
    assert views.seen["cheap"] == ids
    assert views.seen["costly"] == answers.ids[answers.stage != 0].tolist()
    assert 0 < len(views.seen["costly"]) < 250
    assert f"The costly was needed for {len(views.seen['costly'])} of them" in str(answers)


@pytest.mark.parametrize("novel_share", [0, 0.3, 0.6])
def test_the_target_holds_and_little_is_lost_by_stopping_early(views, policy, novel_share):
    ids, points, classes = views.batch(2000, novel_share)
    answers = views.apply(policy, ids, points)
    assert len(set(views.seen["costly"])) == len(views.seen["costly"]) < len(ids)
    assert not (answers.withheld & answers.offers.stopped_early).any()
    eager = views.apply(replace(policy, calibration=replace(policy.calibration, exits=(), rungs=())), ids, points)
    fixed = views.apply(policy, ids, points, fixed=True)
    assert mistakes(answers, classes).mean() < 0.065
    assert (answers.stage >= 0).mean() > (eager.stage >= 0).mean() - 0.03
    assert answers.novel_share == pytest.approx(novel_share, abs=0.1)
    assert fixed.estimated_error == pytest.approx(mistakes(fixed, classes).mean(), rel=0.45)


def test_an_early_answer_that_would_be_withheld_goes_on_and_may_be_saved(views, policy):
    answers = views.apply(policy, *views.batch(1000, 0.6)[:2])
    went_on = answers.offers.accepted_by[0] & ~answers.offers.stopped_early
    assert answers.withheld[went_on].any()
    assert (answers.stage[went_on] == 0).any()


def test_domains_that_come_one_at_a_time_hold_the_target_too(views, policy):
    wary = replace(policy, calibration=replace(policy.calibration, expected_novel_share=0.5))
    ids, points, classes = views.batch(120, 0.5)
    alone = [views.apply(wary, ids[at : at + 1], points[at : at + 1]) for at in range(len(ids))]
    wrong = np.concatenate([mistakes(each, name) for each, name in zip(alone, classes, strict=True)])
    assert len(wrong) > 10
    assert wrong.mean() < 0.1
    assert any(each.offers.stopped_early[0] for each in alone)


def test_a_policy_keeps_its_exits_and_refuses_broken_ones(policy, tmp_path):
    punt_gui.save_policy(policy, path := tmp_path / "p.json")
    assert punt_gui.load_policy(path).calibration == policy.calibration
    data = json.loads(path.read_text())
    data["calibration"]["rungs"].reverse()
    path.write_text(json.dumps(data))
    with pytest.raises(PuntError, match="floors rise"):
        punt_gui.load_policy(path)


def test_tuning_takes_the_cheapest_setting_within_a_point_unless_told_otherwise(views, policy):
    best = punt_gui.tune(views.study, Goal(0.05, any_cost=True))
    seconds = policy.measured["seconds_per_1000"]
    assert seconds == pytest.approx(punt_gui.evaluate(views.study, policy.settings).seconds_per_1000, rel=1e-3)
    assert seconds < 0.9 * best.seconds_per_1000
    assert policy.measured["coverage"] > best.coverage.value - 0.02
    assert policy.measured["error"] < 0.06
    assert "per 1,000 domains" in str(best)
