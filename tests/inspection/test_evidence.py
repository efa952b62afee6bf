from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import punt_gui
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.inspection.alignments import PairAlignment
from punt_gui.inspection.drivers import Drivers
from punt_gui.inspection.explanation import explain, explain_suspect
from punt_gui.inspection.neighbour_map import neighbour_map, to_scale
from punt_gui.inspection.selection import Inspection
from punt_gui.inspection.suspects import Suspects
from punt_gui.study.outcome import Truth
from punt_gui.study.settings import Settings
from tests.clusters import World

RESIDUES = st.text("ACDEFGHIKLMNPQRSTVWY", min_size=1, max_size=40)


def cases(study, settings, rows):
    surface = RiskCoverageSurface(study, settings, Truth.of(study))
    view = Inspection(surface, surface.outcome(settings))
    return [explain(view, settings, index, {}) for index in rows]


@pytest.fixture(scope="module")
def fused(small):
    return punt_gui.fuse(small)


def test_the_drivers_add_up_to_the_odds_in_the_table_of_scores(fused):
    for case in cases(fused, Settings("fused", rho1=1), range(0, 300, 10)):
        drivers = Drivers.of(case)
        probabilities = {line.name: line.score for line in case.class_scores if line.scorer == "Fused"}
        odds = float(probabilities[drivers.favoured.name]) / float(probabilities[drivers.rival.name])
        assert drivers.log_odds.sum() == pytest.approx(np.log(odds), abs=0.31)
        assert [row[1] for row in drivers.figure().numbers[1:]] == sorted(drivers.log_odds.round(1), reverse=True)
        assert {line.scorer for line in case.class_scores} == {"Fused", "NN", "SVM"}


def test_a_fused_study_that_stored_no_contributions_still_shows_what_each_scorer_says(fused):
    older = fused.with_scorers({"fused": replace(fused.fused, contributions=None)})
    (case,) = cases(older, Settings("fused"), [0])
    assert (Drivers.of(case), {line.scorer for line in case.class_scores}) == (None, {"Fused", "NN", "SVM"})


@given(start=RESIDUES, middle=RESIDUES, end=RESIDUES, width=st.integers(10, 60))
def test_the_ruler_and_the_row_ends_number_the_right_residues(start, middle, end, width):
    query, target = f"{start}WHCKYFMPRW{middle}CWHMYPCW{end}", f"{end}WHCKYFMPRWCWHMYPCW"
    blocks = PairAlignment.of("q", query, "t", target).blocks(width)
    assert blocks
    for block in blocks:
        assert all(query[residue - 1] == block.query.letters[column] for column, residue in block.ruler)
        for row, sequence in ((block.query, query), (block.target, target)):
            assert len(row.letters) <= width
            assert row.letters.replace("-", "") == (sequence[row.first - 1 : row.last] if row.first else "")


def test_a_hit_to_part_of_the_query_is_marked():
    part = "WHCKYFMPRW" * 2
    summaries = [PairAlignment.of("q", part + "G" * 40, "t", target).summary for target in (part, part + "G" * 40)]
    assert summaries[0].startswith("Partial: only residues 1–20 of 60 (33%), 100% identical")
    assert summaries[1].startswith("Residues 1–60 of 60")


def test_on_the_map_a_domain_lies_nearer_to_the_class_that_it_scores_better_with():
    study, nearer = World(known=40).study, []
    for case in cases(study, Settings("nn-only", rho1=1), range(60)):
        figure = neighbour_map(case, study.nn)
        places = {series.name: np.column_stack([series.x, series.y]) for series in figure.series}
        answer, rival = (np.linalg.norm(places[each.name] - places[case.id], axis=1).min() for each in case.contenders)
        nearer.append(answer < rival)
    assert np.mean(nearer) > 0.9
    scaled = to_scale(figure, 500, 100)
    assert (scaled.x.high - scaled.x.low) / (scaled.y.high - scaled.y.low) == pytest.approx(5)


def test_spoilt_labels_head_the_suspects_and_stay_listed_once_corrected():
    study = World(known=200).study
    labels = study.labels
    spoilt = labels.ids[labels.reference_rows[5::48]]
    wrong = dict.fromkeys(spoilt, "c1")
    study = replace(study, labels=labels.corrected(wrong))
    suspects = Suspects.of(study)
    listed = labels.ids[suspects.rows].tolist()
    assert len(set(listed) & set(spoilt)) >= 0.7 * len(spoilt) and len(listed) <= 2 * len(spoilt)
    case = explain_suspect(suspects, suspects.rows[0], {}, {})
    assert [each.name for each in case.contenders] == [labels.classes[suspects.rows[0]], "c1"]

    mended = Suspects.of(study.corrected({listed[0]: case.contenders[0].name}))
    assert "Its label was c1" in explain_suspect(mended, suspects.rows[0], {}, {}).sentence
    assert suspects.rows[0] in mended.rows


def test_no_test_row_and_no_training_row_of_a_class_table_is_a_suspect(small):
    assert small.labels.is_reference[Suspects.of(small).checked].all()
    only_table = small.with_scorers({"nn": None})
    assert only_table.threshold_rows("svm")[Suspects.of(only_table).checked].all()
