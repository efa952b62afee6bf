from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import punt_gui
from punt_gui.core.arrays import strings
from punt_gui.core.errors import PuntError
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.fitting import folds_of
from punt_gui.models.fusion.ranker import fit_ranker, probabilities
from punt_gui.study.labels import TEST, THRESHOLD, TRAIN, Labels
from punt_gui.study.scores import Scores
from punt_gui.study.study import Study
from tests.samples import read_rows, small_study, write_plain_files
from tests.scorers.proteins import dense


@pytest.fixture(scope="module")
def plain():
    return small_study()


@pytest.fixture(scope="module")
def fused(plain):
    return punt_gui.fuse(plain)


def relabelled(study, **columns):
    return replace(study, labels=replace(study.labels, **columns))


def error(study, scorer):
    rows = study.labels.test_rows
    return np.mean(study.ranking(scorer).top.classes[rows, 0] != study.truth[rows])


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_the_ranker_recovers_the_probabilities_that_made_its_examples(seed):
    random = np.random.default_rng(seed)
    features, start = random.normal(3, 2, (4000, 4, 2)), np.zeros((4000, 4))
    start[::2, -1] = -np.inf
    true = probabilities(features @ random.uniform(-1, 1, 2) + start)
    drawn = (random.random((4000, 1)) > true.cumsum(axis=1)).sum(axis=1)
    ranker = fit_ranker(features, start, drawn[:, None] == np.arange(4), np.ones(4000), 2, 1.0)
    assert np.abs(probabilities(ranker(features) + start) - true).mean() < 0.02


def test_it_beats_both_scorers_and_its_probabilities_are_calibrated(fused):
    assert error(fused, "fused") < min(error(fused, "nn"), error(fused, "svm"))
    assert np.nansum(dense(fused.fused), axis=1).max() <= 1 + 1e-6
    probability = np.nan_to_num(fused.ranking("fused").top.scores[fused.labels.test_rows, 0])
    assert probability.mean() == pytest.approx(1 - error(fused, "fused"), abs=0.06)


def test_a_class_of_one_family_gets_its_due_though_no_reference_shows_one_to_be_right():
    """Each class has one query. The nearest neighbour favours large classes, which have more tries."""
    codes = np.repeat(np.arange(750), [5] * 150 + [2] * 600)
    splits = np.where(np.diff(codes, append=-1), TEST, THRESHOLD).astype(np.int8)
    ids = strings(f"d{row}" for row in range(len(codes)))
    labels = Labels(ids, strings(f"c{code}" for code in codes), ids, splits)
    similarity = np.random.default_rng(0).normal(10, size=(len(ids), len(ids))) + 3.5 * (codes[:, None] == codes)
    study = punt_gui.fuse(Study(labels, {"nn": Scores(similarity, ids, True)}))
    assert error(study, "fused") < error(study, "nn") - 0.025


def test_the_test_rows_labels_change_no_score(plain, fused):
    labels, rows = plain.labels, plain.labels.test_rows
    classes, families = labels.classes.copy(), labels.families.copy()
    order = np.random.default_rng(1).permutation(rows)
    classes[rows], families[rows] = classes[order], families[order]
    classes[rows[0]], families[rows[0]] = "a.0.0", "a.0.0.1"
    other = punt_gui.fuse(relabelled(plain, classes=classes, families=families))
    np.testing.assert_array_equal(dense(other.fused), dense(fused.fused))


def test_the_test_rows_scores_change_no_model(plain, fused):
    hits, margins = dense(plain.nn), plain.svm.matrix.copy()
    tests = plain.labels.test_rows
    hits[tests], hits[:, tests], margins[tests] = 1e-30, 1e-50, 9
    other = punt_gui.fuse(
        plain.with_scorers({"nn": replace(plain.nn, matrix=hits), "svm": replace(plain.svm, matrix=margins)})
    )
    assert other.fused.source == fused.fused.source


def test_what_the_svm_says_of_its_own_training_rows_is_ignored(plain, fused):
    margins = np.where((plain.labels.splits == TRAIN)[:, None], -plain.svm.matrix, plain.svm.matrix)
    other = punt_gui.fuse(plain.with_scorers({"svm": replace(plain.svm, matrix=margins)}))
    np.testing.assert_array_equal(dense(other.fused), dense(fused.fused))


def test_a_reference_is_scored_by_a_ranker_that_never_saw_its_family(plain, fused):
    folds, margins = folds_of(Catalogue(plain.labels), 0), plain.svm.matrix.copy()
    family = plain.labels.families == plain.labels.families[(folds == 0) & (plain.labels.splits == THRESHOLD)][0]
    margins[family] = margins[family, ::-1]
    other = punt_gui.fuse(plain.with_scorers({"svm": replace(plain.svm, matrix=margins)}))
    changed = np.nansum(np.abs(dense(other.fused) - dense(fused.fused)), axis=1) > 0
    assert set(folds[family]) == {0}
    assert not changed[(folds == 0) & ~family].any()
    assert changed[folds == 1].any()


def test_noise_is_not_taken_for_evidence(plain):
    noise = np.random.default_rng(0).random((600, 600))
    study = punt_gui.fuse(plain.with_scorers({"nn": replace(plain.nn, matrix=noise), "svm": None}))
    rows = np.flatnonzero(study.labels.is_reference)
    assert np.nanmean(study.ranking("fused").top.scores[study.labels.test_rows, 0]) < 0.3
    assert np.mean(study.ranking("fused").top.classes[rows, 0] == study.truth[rows]) < 0.3


def test_a_study_without_families_or_folds_is_fused(plain):
    classes = strings(name.replace(".", "_") for name in plain.labels.classes)
    study = punt_gui.fuse(relabelled(plain.with_scorers({"svm": None}), classes=classes, families=strings([""] * 600)))
    assert error(study, "fused") <= error(study, "nn") + 0.02


def test_a_fused_policy_answers_score_files_as_it_does_the_studys_rows(plain, punt, tmp_path):
    source, study, policy, out = (tmp_path / name for name in ("in.punt", "out.punt", "policy.json", "answers.tsv"))
    punt_gui.save_study(plain, source)
    assert punt("fuse", source, "-o", study)[0] == 0
    loaded = punt_gui.load_study(study)
    chosen = punt_gui.Settings("fused", "single", rho1=0.6)
    punt_gui.save_policy(punt_gui.make_policy(loaded, chosen), policy)
    _, nn, svm = write_plain_files(plain, tmp_path, only_test=True)
    assert "--study" in punt("apply", policy, "--nn", nn, "--svm", svm, "-o", out)[2]
    assert "--svm" in punt("apply", policy, "--study", study, "--nn", nn, "-o", out)[2]
    assert "are not among" in punt("apply", policy, "--study", study, "--nn", nn, "--svm", swapped(svm), "-o", out)[2]
    assert punt("apply", policy, "--study", study, "--nn", nn, "--svm", svm, "-o", out)[0] == 0
    assert len(read_rows(out)) == 300
    answers = punt_gui.apply_policy(punt_gui.load_policy(policy), nn, svm, plain.labels.ids[:300], study=loaded)
    np.testing.assert_allclose(answers.tops[0].scores, loaded.ranking("fused").top.scores[:300], rtol=1e-5)
    np.testing.assert_array_equal(answers.tops[0].classes, loaded.ranking("fused").top.classes[:300])


def swapped(table):
    other = table.with_name("other.tsv")
    other.write_text(table.read_text().replace("a.1.1", "z.9.9"))
    return other


def test_refusals(plain, fused, tmp_path):
    few = relabelled(plain, splits=np.where(np.arange(600) < 594, TEST, THRESHOLD))
    for study, cause in (
        (fused, "already"),
        (plain.with_scorers({"nn": None}), "one table alone"),
        (few, "needs two classes"),
    ):
        with pytest.raises(PuntError, match=cause):
            punt_gui.fuse(study)
    policy = punt_gui.make_policy(fused, punt_gui.Settings("fused"))
    _, nn, svm = write_plain_files(plain, tmp_path, only_test=True)
    stored = fused.model.fusions["fused"]
    cut = replace(stored, arrays={**stored.arrays, "inner0": stored.arrays["inner0"][:, 1:]})
    for model, cause in ((None, "only its scores"), (replace(fused.model, fusions={"fused": cut}), "corrupt")):
        with pytest.raises(PuntError, match=cause):
            punt_gui.apply_policy(policy, nn, svm, study=replace(fused, model=model))
