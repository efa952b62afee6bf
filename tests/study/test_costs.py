import json
from dataclasses import replace

import pytest

import punt_gui
from punt_gui import PuntError, Settings
from punt_gui.exploring.summary import headline
from punt_gui.study.costs import Rounds, cost_of, duration, with_costs
from tests.samples import write_plain_files


def priced(study, **costs):
    return study.with_scorers({name: replace(study.scorers[name], cost=cost) for name, cost in costs.items()})


def test_shared_work_counts_once_and_a_nearly_free_stage_joins_the_round_before(small):
    study = priced(small, nn={"model": 100}, svm={"model": 100, "own": 5})
    assert Rounds.of(study, ["nn", "svm"]) == ((0,), (105,))
    assert Rounds.of(priced(study, nn={"search": 10}), ["nn", "svm"]) == ((0, 1), (10, 105))
    assert cost_of(punt_gui.fuse(study), "fused") == 105


def test_a_stage_is_paid_for_by_the_rows_that_reach_it(small):
    study = with_costs(small, {"nn": 10, "svm": 100})
    strict, loose = (punt_gui.evaluate(study, Settings(rho1=rho)) for rho in (0, 0.5))
    assert strict.seconds_per_1000 == pytest.approx(10 + 100 * (1 - strict.answered_by["nn"] / strict.n_test))
    assert loose.seconds_per_1000 < strict.seconds_per_1000
    assert f"{duration(strict.seconds_per_1000)} per 1,000 domains" in headline(strict)


def test_imported_scores_have_no_cost_unless_one_is_given(small, punt, tmp_path):
    assert punt_gui.evaluate(with_costs(small, {"nn": 1}), Settings()).seconds_per_1000 is None
    labels, nn, svm = write_plain_files(small, tmp_path)
    study, report = tmp_path / "s.punt", tmp_path / "r.html"
    words = "import", "--labels", labels, "--nn", nn, "--svm", svm, "-o", study
    assert "NAME=SECONDS" in punt(*words, "--cost", "nn")[2]
    assert punt(*words, "--cost", "nn=30", "--cost", "svm=600")[0] == 0
    cheapest, best = (
        json.loads(punt("tune", study, "--target-error", "0.2", "--json", *more)[1]) for more in ([], ["--any-cost"])
    )
    assert 30 <= cheapest["seconds_per_1000"] <= best["seconds_per_1000"] <= 630
    assert punt("report", study, "--target-error", "0.2", "-o", report)[0] == 0
    assert duration(cheapest["seconds_per_1000"]) in report.read_text()


@pytest.mark.parametrize("costs", [{"nn": -1}, {"nn": float("nan")}, {"forest": 1}])
def test_a_bad_cost_is_refused(small, costs):
    with pytest.raises(PuntError, match="cost"):
        with_costs(small, costs)
