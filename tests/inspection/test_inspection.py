from dataclasses import replace

import numpy as np
import pytest

from punt_gui.experiments.registry import experiment
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.inspection.classes import Warp, class_listing, class_picture, with_cutoff
from punt_gui.inspection.confusions import Confusions, applicable_kinds
from punt_gui.inspection.domains import domain_listing
from punt_gui.inspection.explanation import explain
from punt_gui.inspection.selection import Inspection, Selection
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.outcome import Truth, evaluate
from punt_gui.study.settings import Settings
from punt_gui.study.web_pages import web_page

SETTINGS = Settings(rho1=0.02, rho2=0.1)


@pytest.fixture(scope="module")
def view(small):
    surface = RiskCoverageSurface(small, SETTINGS, Truth.of(small, {"d1010a_": "z.1.1"}))
    return Inspection(surface, surface.outcome(SETTINGS), descriptions={"d1007a_": "Globin, Sperm Whale"})


def listed(view, **filters):
    listing = domain_listing(view, Selection(**filters))
    return [dict(zip(listing.header, row, strict=True)) for row in listing.rows()]


def test_filters_combine(view):
    rows = listed(view, result="wrong", scorer="svm")
    assert len(rows) == view.outcome.decisions.flow[1].wrong > 0
    assert all(row["By"] == "SVM" and row["Class"] != row["Answer"] and row["Critical ρ"] <= 0.1 for row in rows)
    assert [row["Domain"] for row in listed(view, text=" sperm whale")] == ["d1007a_"]
    assert {row["Class"] for row in listed(view, true_class="a.1.1")} == {"a.1.1"}


def test_kinds_of_mistake(view, small):
    mistakes = listed(view, result="wrong")
    same_fold = [row for row in mistakes if row["Class"].split(".")[:2] == row["Answer"].split(".")[:2]]
    assert listed(view, kind="same_fold") == same_fold != []
    assert listed(view, kind="no_svm") == [row for row in mistakes if row["Class"] not in small.svm.targets]
    assert [row["Domain"] for row in listed(view, kind="no_reference")] == ["d1010a_"]


def test_a_spoilt_label_shows_as_a_confident_agreement(view, small):
    nn, svm = (view.surface.scorers[scorer_name].test for scorer_name in ("nn", "svm"))
    name = small.labels.ids[
        np.flatnonzero((nn.critical == 0) & (svm.critical == 0) & (nn.predicted == svm.predicted))[0]
    ]
    surface = RiskCoverageSurface(small, SETTINGS, Truth.of(small, {name: "b.2.12"}))
    assert name in [row["Domain"] for row in listed(Inspection(surface, surface.outcome(SETTINGS)), kind="agreed")]


@pytest.mark.parametrize("level", ["top", "fold", "class"])
def test_each_cell_of_the_matrix_lists_its_count(view, level):
    names, counts = Confusions.of(view, Selection(result="wrong"), level).matrix()
    assert counts.sum() == view.outcome.answered
    assert max(counts.shape) <= 10
    for (row, column), count in np.ndenumerate(counts):
        if names[row] and names[column]:
            assert len(listed(view, pair=(level, names[row], names[column]))) == count


def test_the_matrix_has_its_diagonal_without_a_tree(small):
    study = replace(small, labels=replace(small.labels, tree=ClassTree()))
    surface = RiskCoverageSurface(study, SETTINGS, Truth.of(study))
    view = Inspection(surface, surface.outcome(SETTINGS))
    _, counts = Confusions.of(view, Selection(result="wrong"), "class").matrix(12)
    assert (counts.trace(), counts.sum()) == (view.outcome.answered - view.outcome.wrong, view.outcome.answered)
    assert "same_fold" not in applicable_kinds(view)


def test_the_worst_mistakes_come_first(view):
    rows = listed(view)
    critical = [row["Critical ρ"] for row in rows[: view.outcome.wrong] if row["Result"] == "wrong"]
    assert (critical, len(critical)) == (sorted(critical), view.outcome.wrong)


def test_the_decision_flips_where_the_explanation_says(view, small):
    critical = view.surface.scorers["nn"].test.critical
    for index in np.flatnonzero((critical > 0.02) & np.isfinite(critical))[:10]:
        case = explain(view, SETTINGS, index, {})
        assert case.sentence.startswith("The nearest neighbour punts")
        rho = float(case.sentence.split("ρ₁ = ")[1].split()[0])
        stages = [evaluate(small, replace(SETTINGS, rho1=each)).decisions.stage[index] for each in (rho * 0.998, rho)]
        assert stages[0] != 0 == stages[1]
        assert case.hits[0].name == case.class_scores[0].name
    assert "has no hit" in explain(view, SETTINGS, 5, {}).sentence


def test_classes_add_up_and_their_picture_holds_every_negative(view):
    rows = list(class_listing(view, Selection(), SETTINGS).rows())
    assert (sum(row[1] for row in rows), sum(row[-1] for row in rows)) == (300, 300)
    thresholded = view.surface.scorers["nn"]
    figure, warp = class_picture(thresholded, 0)
    assert sum(row[3] for row in figure.numbers[1:]) == len(thresholded.ranking.negatives[0])
    assert warp == Warp(True, True)
    assert warp.back(warp(np.array([1e-7]))[0]) == pytest.approx(1e-7)


@pytest.mark.parametrize(("scorer", "cutoff"), [("nn", 1e-30), ("nn", 0.6993), ("svm", 0.6993), ("svm", 25)])
def test_a_cutoff_is_drawn_where_it_lies_even_beyond_the_scores(view, scorer, cutoff):
    picture, warp = class_picture(view.surface.scorers[scorer], 0, cutoff)
    figure = with_cutoff(picture, warp, cutoff)
    place = figure.series[-1].x[0]
    assert figure.x.low < place < figure.x.high
    assert warp.back(place) == pytest.approx(cutoff, rel=1e-6, abs=0)
    assert all(warp.back(at) == pytest.approx(float(text), rel=1e-6, abs=1e-40) for at, text in figure.x.marks())


def test_web_pages():
    assert [page and page[0] for page in map(web_page, ("d1dlwa_", "1oaiA00", "d1dlwa_/../x"))] == [
        "SCOPe",
        "CATH",
        None,
    ]


def test_simulated_thresholds_let_through_0_1_and_4_of_20(small):
    assert [row[2] for row in experiment(small, "thresholds").tables[0].rows[:3]] == [0, 1, 4]


def test_accuracy_by_class_size_ends_at_the_mean_over_shared_classes(small):
    svm = next(each for each in experiment(small, "size").figures[0].series if each.name == "SVM alone")
    counts = evaluate(small, Settings("svm-only", rho1=1)).decisions.by_class[small.known_classes["svm"]]
    assert svm.y[-1] == pytest.approx((counts[:, 1] / counts.sum(axis=1)).mean())
