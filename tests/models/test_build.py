import subprocess
from dataclasses import replace

import numpy as np
import pytest

import punt_gui
from punt_gui.core.errors import PuntError
from punt_gui.study.labels import SPLITS, TEST, TRAIN
from punt_gui.study.model import ModelArrays
from tests.scorers.proteins import dense, needs_blast, proteins, write_fasta


@pytest.fixture(autouse=True)
def little_junk(monkeypatch):
    """The usual 250 junk sequences would be most of the work in these small builds."""
    monkeypatch.setattr("punt_gui.models.junk.FEWEST", 10)


@pytest.fixture
def fasta(tmp_path):
    return write_fasta(tmp_path / "in.fa", proteins())


def same_scores(first, second):
    return all(
        np.array_equal(dense(a), dense(second.scorers[scorer]), equal_nan=True) for scorer, a in first.scorers.items()
    )


def check_new_scores_equal_the_studys(study, folder, **options):
    punt_gui.save_study(study, folder / "saved.punt")
    study, rows = punt_gui.load_study(folder / "saved.punt"), study.labels.test_rows[::-2]
    (folder / "new.fa").write_text("".join(f">new{row}\n{study.sequences[study.labels.ids[row]]}\n" for row in rows))
    runner = punt_gui.Runner(cache=folder / "another cache")
    scored = punt_gui.score_new(study, folder / "new.fa", runner=runner, **options)
    assert scored.keys() == study.scorers.keys()
    for scorer, (batch,) in scored.items():
        assert batch.ids.tolist() == [f"new{row}" for row in rows]
        np.testing.assert_array_equal(dense(batch.scores), dense(study.scorers[scorer])[rows])


@pytest.mark.parametrize(
    "recipe",
    [
        {},
        {"nn": "la", "svm": "la", "codes": True, "keep": 4},
        {"nn": "none", "svm": "pairwise:sw", "cv_thresholds": True},
        pytest.param({"nn": "psiblast", "svm": "profile"}, marks=needs_blast),
        pytest.param({"nn": "blast"}, marks=needs_blast),
    ],
    ids=str,
)
def test_a_study_classifies_new_families_and_scores_new_sequences_as_its_own(recipe, fasta, tmp_path):
    study = punt_gui.build_study(fasta, **recipe)
    tests = study.labels.test_rows
    for scorer, scores in study.scorers.items():
        answerable = tests if scores.pairwise else tests[np.isin(study.labels.classes[tests], scores.targets)]
        assert np.mean(study.ranking(scorer).top.classes[answerable, 0] == study.truth[answerable]) > 0.9
    check_new_scores_equal_the_studys(study, tmp_path)


@needs_blast
@pytest.mark.slow
def test_profiles_come_from_the_users_database(fasta, tmp_path):
    (tmp_path / "my data").mkdir()
    large = write_fasta(tmp_path / "my data" / "large.fa", proteins()[:48:2] + proteins(seed=1))
    small = write_fasta(tmp_path / "small.fa", proteins()[:24:2] + proteins()[-1:])
    labels = {"id": [d.id for d in proteins()], "class": [d.description[:5] for d in proteins()]}
    study = punt_gui.build_study(small, labels, nn="psiblast", profile_db=large)
    assert "large" in study.nn.source.options
    assert not same_scores(study, punt_gui.build_study(small, labels, nn="psiblast"))
    moved = large.rename(large.with_name("moved.fa"))
    check_new_scores_equal_the_studys(study, tmp_path, profile_db=moved)
    with pytest.raises(PuntError, match="no such FASTA file or BLAST"):
        punt_gui.score_new(study, small)
    with pytest.raises(PuntError, match="not the profile database"):
        punt_gui.score_new(study, small, profile_db=small)
    subprocess.run(["makeblastdb", "-in", moved.name, "-dbtype", "prot", "-out", "db"], cwd=moved.parent, check=True)
    assert same_scores(study, punt_gui.build_study(small, labels, nn="psiblast", profile_db=moved.with_name("db")))


def test_neither_row_order_nor_the_test_labels_change_a_score(fasta, tmp_path):
    options = {"codes": True, "cv_thresholds": True}
    labels = punt_gui.build_study(fasta, svm="none").labels
    study = punt_gui.build_study(fasta, labels, **options)
    classes = labels.classes.copy()
    classes[labels.test_rows] = classes[labels.test_rows[::-1]]
    backwards = write_fasta(tmp_path / "backwards.fa", proteins()[::-1])
    runner = punt_gui.Runner(cache=tmp_path / "fresh")
    assert same_scores(
        study, punt_gui.build_study(backwards, replace(labels, classes=classes), runner=runner, **options)
    )


def test_kept_hits_give_the_class_scores_of_the_whole_matrix(fasta):
    study = punt_gui.build_study(fasta, svm="none")
    whole = study.with_scorers({"nn": punt_gui.score_all("sw", fasta).scores})
    assert len(study.nn.matrix.values) < whole.nn.matrix.size / 2
    for neighbours in (1, 3):
        kept, expected = (each.ranking("nn", neighbours) for each in (study, whole))
        np.testing.assert_array_equal(kept.top.scores, expected.top.scores)
        np.testing.assert_array_equal(kept.negatives.values, expected.negatives.values)


def test_cross_validated_thresholds_set_no_rows_aside(fasta):
    plain, crossed = (punt_gui.build_study(fasta, cv_thresholds=choice) for choice in (False, True))
    fitted = crossed.model.classifiers["svm"].arrays["rows"]
    assert np.array_equal(plain.model.classifiers["svm"].arrays["rows"], np.flatnonzero(plain.labels.splits == TRAIN))
    in_set_a = np.isin(plain.labels.classes, plain.svm.targets)
    assert np.array_equal(fitted, np.flatnonzero(in_set_a & (plain.labels.splits != TEST)))
    assert crossed.threshold_rows("svm")[fitted].all()
    (refitted,) = punt_gui.score_new(crossed, fasta, scorers=["svm"])["svm"]
    assert crossed.svm.matrix[fitted].max(axis=1).mean() < refitted.scores.matrix[fitted].max(axis=1).mean()


def test_a_given_split_is_kept_and_strays_are_named(fasta):
    domains, notes = proteins()[1:], []
    splits = [SPLITS[number % 3] for number in range(len(domains))]
    labels = {
        "id": [domain.id for domain in domains] + ["ghost"],
        "class": [domain.description[:5] for domain in domains] + ["a.1.1"],
        "split": [*splits, "test"],
    }
    study = punt_gui.build_study(fasta, labels, svm="none", note=notes.append)
    assert [SPLITS[split] for split in study.labels.splits] == splits
    assert "p0_000" in notes[0] and "ghost" in notes[1]


def test_too_few_large_classes_give_a_study_without_an_svm(tmp_path):
    fasta, notes = write_fasta(tmp_path / "in.fa", proteins(large=1)), []
    assert punt_gui.build_study(fasta, note=notes.append).svm is None
    assert "no SVM" in notes[0]
    with pytest.raises(PuntError, match="no SVM can be fitted"):
        punt_gui.build_study(fasta, nn="none")


def test_a_study_of_scores_only_or_with_a_broken_model_scores_nothing_new(fasta):
    study = punt_gui.build_study(fasta, scores_only=True)
    assert not (study.sequences or study.descriptions or study.model)
    with pytest.raises(PuntError, match="only scores"):
        punt_gui.score_new(study, fasta)
    study = punt_gui.build_study(fasta)
    for name, stored in study.model.classifiers.items():
        for part, array in stored.arrays.items():
            cut, lacking = ModelArrays({**stored.arrays, part: array[:2]}), ModelArrays(stored.arrays)
            del lacking[part]
            for arrays in (cut, lacking):
                broken = replace(study.model, classifiers={name: replace(stored, arrays=arrays)})
                with pytest.raises(PuntError, match="corrupt"):
                    punt_gui.score_new(replace(study, model=broken), fasta)


def test_a_fault_elsewhere_is_not_taken_for_a_corrupt_model(fasta, monkeypatch):
    study = punt_gui.build_study(fasta)
    monkeypatch.setattr("punt_gui.models.stored.standard_letters", int)
    with pytest.raises(ValueError, match="invalid literal") as caught:
        punt_gui.score_new(study, fasta)
    assert not isinstance(caught.value, PuntError)


def test_scores_are_rounded_only_in_a_study_with_no_model(fasta):
    exact, short = (punt_gui.build_study(fasta, scores_only=True, digits=digits) for digits in (None, 2))
    for scorer, scores in short.scorers.items():
        np.testing.assert_allclose(dense(scores), dense(exact.scorers[scorer]), rtol=0.05)
        assert all(value == float(f"{value:.2g}") for value in np.nan_to_num(dense(scores)).flat)
    with pytest.raises(PuntError, match="scores_only=True"):
        punt_gui.build_study(fasta, digits=2)


def test_the_bundled_study_holds_only_scores():
    study = punt_gui.load_study("sequence")
    assert not (study.sequences or study.descriptions or study.coordinates or study.model)
    assert "ASTRAL" in study.sources["labels"].credit
