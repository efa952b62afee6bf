from dataclasses import replace

import numpy as np
import pytest

import punt_gui
from punt_gui import Settings
from tests.samples import write_plain_files


@pytest.fixture(scope="module")
def fused(small):
    return punt_gui.fuse(small)


def assert_they_add_up(contributions, top):
    compared = (top.classes[:, 1] >= 0) & (top.scores[:, 1] > 1e-4)
    assert compared.sum() > 100
    assert np.array_equal(contributions.classes[compared, :2], top.classes[compared, :2])
    sums = np.array(
        [[each.sum() for each in contributions.of_row(row).values()][:2] for row in np.flatnonzero(compared)]
    )
    assert sums @ [1, -1] == pytest.approx(np.log(top.scores[compared, :2]) @ [1, -1], abs=0.31)


def test_contributions_add_up_to_the_odds_between_two_classes_and_are_saved(fused, tmp_path):
    punt_gui.save_study(replace(fused, model=None), tmp_path / "fused.punt")
    study = punt_gui.load_study(tmp_path / "fused.punt")
    assert study.fused.contributions.sources == ("nearest neighbour", "SVM", "class size")
    assert_they_add_up(study.fused.contributions, study.ranking("fused").top)


def test_so_do_those_of_new_domains(fused, tmp_path):
    _, nn, svm = write_plain_files(fused, tmp_path, only_test=True)
    answers = punt_gui.apply_policy(punt_gui.make_policy(fused, Settings("fused")), nn, svm, study=fused)
    assert_they_add_up(answers.contributions, answers.tops[0])


def test_a_scorer_that_knows_nothing_contributes_little(small):
    noise = replace(small.svm, matrix=np.random.default_rng(0).normal(size=small.svm.matrix.shape))
    contributions = punt_gui.fuse(small.with_scorers({"svm": noise})).fused.contributions
    neighbour, svm, _ = np.abs(contributions.steps[small.labels.test_rows, 0]).mean(axis=0)
    assert svm < neighbour / 4
