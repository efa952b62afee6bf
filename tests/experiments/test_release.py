import json

import numpy as np
import pytest

import punt_gui
from punt_gui.core.errors import PuntError
from punt_gui.experiments.release import mapping as release_map
from punt_gui.experiments.release.identity import Likeness
from punt_gui.experiments.release.other_tools import read_predictions
from punt_gui.experiments.release.results import full_coverage_settings, release_results
from punt_gui.formats.labels.reader import read_labels
from punt_gui.predicting.classify import classify
from punt_gui.scorers.domain import Domain
from punt_gui.study.labels import Labels
from punt_gui.tuning.calibrating import make_policy
from tests.scorers.proteins import needs_mmseqs, proteins, random_sequence, write_fasta


def test_classes_are_mapped_through_the_shared_domains():
    olds = ["kept", "moved", "whole", "whole", "left", "right"]
    old = Labels.of([f"old{n}" for n in range(6)], olds, ["train"] * 6)
    shared = [("kept", "k1"), ("elsewhere", "e1"), ("half", "h1"), ("rest", "r1"), ("both", "b1"), ("both", "b2")]
    cases = [
        ("kept", "k2", release_map.SAME, "kept"),
        ("elsewhere", "e2", release_map.RENAMED, "moved"),
        ("half", "h2", release_map.SPLIT, "whole"),
        ("both", "b2", release_map.JOINED, "right"),
        ("both", "b3", release_map.MERGED, ""),
        ("moved", "m1", release_map.REUSED, ""),  # The code of an old class, but not its domains.
        ("kept", "a.1.1.0", release_map.AUTOMATIC, ""),
        ("kept", "k1", release_map.CLOSE, ""),
    ]
    classes, families = zip(*shared, *(case[:2] for case in cases), strict=True)
    new = read_labels({"id": [f"new{n}" for n in range(14)], "class": classes, "family": families})
    identities = np.array([*[1] * 6, 0.39, 0.4])
    like = Likeness(np.array([*range(6), 6, 13]), np.array([*range(6), 0, 0]), identities, identities)
    mapped = release_map.map_release(old, new, like)
    assert set(mapped.fates[:6]) == {release_map.SHARED}
    assert list(zip(mapped.fates[6:], mapped.classes[6:], strict=True)) == [case[2:] for case in cases]
    assert mapped.tested.tolist() == [6, 7, 8, 9]
    assert [row[:2] for row in mapped.unmapped()] == [("both", 1), ("moved", 1)]


def fates_of(new_classes, pairs, identity=0.4):
    """Against old rows of the classes a, b and c. A pair is a new row, an old row and their identity."""
    old = Labels.of(["old0", "old1", "old2"], "abc", ["train"] * 3)
    new = read_labels({"id": [f"new{n}" for n in range(len(new_classes))], "class": list(new_classes)})
    rows, columns, identities = np.array(pairs).reshape(-1, 3).T
    like = Likeness(rows.astype(int), columns.astype(int), identities, identities)
    mapped = release_map.map_release(old, new, like, identity)
    return list(zip(mapped.fates, mapped.classes, strict=True))


def test_a_class_with_no_shared_domain_is_mapped_by_a_close_one_or_its_code_or_is_new():
    by_code, novel = (release_map.BY_CODE, "b"), (release_map.NOVEL, "z")
    assert fates_of("bz", []) == fates_of("bz", [(1, 2, 0.5)], identity=1) == [by_code, novel]
    assert fates_of("ayybz", [(0, 0, 1), (1, 2, 0.5)])[2:] == [(release_map.RENAMED, "c"), by_code, novel]
    # Where the shared domains show that the codes have changed, a code proves nothing.
    assert fates_of("xb", [(0, 0, 1)])[1] == (release_map.REUSED, "")


@needs_mmseqs
def test_a_file_of_new_domains_alone_is_tested_whole(releases, tmp_path):
    old, runner = punt_gui.load_study(releases / "old.punt"), punt_gui.Runner(cache=releases / "cache")
    random, (first, *_) = np.random.default_rng(0), proteins()
    new = [Domain("part", first.sequence[:40]), *(Domain(f"n{n}", random_sequence(random, 80)) for n in range(3))]
    fasta, ids = write_fasta(tmp_path / "new.fa", new), [each.id for each in new]
    labels = {"id": ids, "class": [old.classes[0], old.classes[1], "z.1.1", "z.1.1"]}
    study = punt_gui.release_study(old, fasta, labels, identity=100, runner=runner)
    assert (len(study.labels.test_rows), release_results(study).is_novel.sum()) == (4, 2)
    assert study.labels.unit == "groups of relatives"
    with pytest.raises(PuntError, match=r"none of its classes .* is the study's"):
        punt_gui.release_study(old, fasta, {"id": ids, "class": ["PF1"] * 4}, runner=runner)


@pytest.mark.parametrize(
    "text",
    [
        "x1\ta.1.1\nx2\tb.2.2\n",
        "id,class,predicted\nx1,c.9.9,a.1.1\nx2,c.9.9,b.2.2\nx3,c.9.9,\n",
        "Query;Prediction;Score\nx1;a.1.1;3\nx2;b.2.2;4\nx3;NA;0\n",
    ],
)
def test_another_tools_predictions_are_read(text, tmp_path):
    (tmp_path / "tool.txt").write_text(text)
    found = read_predictions(tmp_path / "tool.txt")
    assert dict(zip(found.ids, found.classes, strict=True)) == {"x1": "a.1.1", "x2": "b.2.2"}


@needs_mmseqs
def test_the_new_study_decides_as_the_old_policy_would(releases, punt, tmp_path):
    inputs = "--sequences", releases / "new.fa", "--cache", releases / "cache"
    status, out, _ = punt(
        "release",
        releases / "old.punt",
        *inputs,
        "--other",
        releases / "tool.tsv",
        "-o",
        tmp_path / "new.punt",
        "--json",
    )
    assert status == 0
    result, (old, new) = json.loads(out), map(punt_gui.load_study, (releases / "old.punt", tmp_path / "new.punt"))
    fates = {each["fate"]: each["domains"] for each in result["fates"]}
    assert fates == {release_map.SHARED: 30, release_map.CLOSE: 1, release_map.NOVEL: 1, release_map.RENAMED: 30}
    assert (result["n_test"], result["n_novel"], result["unmapped"]) == (31, 1, [])
    assert new.labels.references() == old.labels.references()
    methods = {each["method"]: each for each in result["methods"]}
    assert (result["n_with_svm"], methods["SVM alone"]["missed_without_svm"], methods["tool"]["missed"]) == (24, 6, 2)
    assert (methods["tool"]["missed_novel"], methods["NN → SVM"]["missed_novel"]) == (0, 1)
    for whole, known in zip(result["methods"], result["known_classes"], strict=True):
        assert whole["error"] == pytest.approx((known["missed"] + whole["missed_novel"]) / 31)
        assert known["error"] == pytest.approx(known["missed"] / 30)
    assert (result["answers"][-1]["coverage"], result["answers"][-1]["error"]) == pytest.approx((29 / 31, 1 / 29))

    settings = full_coverage_settings(old)
    assert release_results(new).settings == settings
    for each in (*settings, punt_gui.Settings(rho1=0.05, lra="both")):
        assert make_policy(new, each).rules == make_policy(old, each).rules
    scored = punt_gui.score_new(old, releases / "new.fa", runner=punt_gui.Runner(cache=releases / "cache"))
    predictions = classify(make_policy(old, settings[-1]), scored).predictions
    answers, rows = {row.id: row.predicted for row in predictions.rows()}, new.labels.test_rows
    right = [own if own in old.classes else "" for own in new.labels.classes[rows]]
    missed = [answers[name] != own for name, own in zip(new.labels.ids[rows], right, strict=True)]
    assert release_results(new).missed["NN → SVM"].tolist() == missed
    assert [row[0] for row in punt_gui.experiment(new, "release").tables[0].rows] == [*methods, "Present setting"]


@needs_mmseqs
def test_a_sample_is_stated_and_the_limit_is_kept(releases):
    old, runner = punt_gui.load_study(releases / "old.punt"), punt_gui.Runner(cache=releases / "cache")
    study = punt_gui.release_study(old, releases / "new.fa", sample=7, runner=runner)
    assert len(study.labels.test_rows) == 7
    assert "a sample with seed 0" in str(study.sources["test rows"])
    assert "close" in punt_gui.release_study(old, releases / "new.fa", identity=85, runner=runner).labels.ids
    with pytest.raises(PuntError, match=r"none of its domains can be tested \(30 in both releases"):
        punt_gui.release_study(
            old,
            releases / "new.fa",
            identity=1,
            labels={"id": list(old.labels.ids), "class": list(old.labels.classes)},
            runner=runner,
        )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["sequence"], "holds only scores"),
        (["old.punt", "--identity", 0.4], "a percentage"),
        (["old.punt", "-o", "old.punt"], "one of the input files"),
        (["old.punt", "-o", "no/such.punt"], "cannot be written"),
        (["old.punt", "--other", "new.fa"], "none of its classes"),
    ],
)
def test_refusals_come_before_the_work(words, cause, releases, punt, monkeypatch):
    monkeypatch.chdir(releases)
    status, out, err = punt("release", *words, "--sequences", "new.fa")
    assert (status, out) == (1, "")
    assert cause in err
