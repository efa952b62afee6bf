"""A corrected reference acts as if the labels had been mended, and tuned figures last as long as they hold."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import punt_gui
from punt_gui import Goal, Settings
from punt_gui.core.arrays import strings
from punt_gui.core.progress import silent
from punt_gui.scorers.domain import Domain
from punt_gui.session.session import Session
from punt_gui.study.curation import read_curation
from tests.samples import FIXTURES, read_rows, small_study, write_plain_files
from tests.scorers.proteins import dense, proteins, write_fasta

SETTING = Settings(rho1=0.02, rho2=0.1, lra="nn")
# Two whole families of references, one to a class that is new and sorts first; and a test row.
CORRECTIONS = {f"d1{row}a_": "a.0.1" if row < 503 else "b.1.2" for row in range(500, 506)} | {"d1010a_": "a.1.1"}


def mended(study, corrections):
    labels = study.labels
    classes = strings(corrections.get(name, own) for name, own in zip(labels.ids, labels.classes, strict=True))
    return replace(study, labels=replace(labels, classes=classes))


def correct(punt, path, corrections):
    assert punt("correct", path, *(f"{domain}={name}" for domain, name in corrections.items()))[0] == 0


@settings(max_examples=25)
@given(
    st.dictionaries(st.integers(2, 599).map("d1{:03}a_".format), st.sampled_from(["a.0.1", "a.1.1", "z.1.1"])),
    st.sampled_from([SETTING, Settings("svm-first", "single", 0.3, 0.6, neighbours=3)]),
)
def test_corrections_give_what_mended_labels_give(corrections, setting):
    small = small_study()
    other = mended(small, corrections)
    figures = punt_gui.evaluate(small, setting, corrections).to_json()
    expected = punt_gui.evaluate(other, setting).to_json()
    for counts in ("answered_by", "coverage_by_level"):
        assert figures.pop(counts) == expected.pop(counts)
    assert figures == pytest.approx(expected)
    policy = punt_gui.make_policy(small, setting, corrections=corrections)
    assert replace(policy, original_classes={}, corrected_test_rows={}) == punt_gui.make_policy(other, setting)
    assert punt_gui.evaluate_policy(small, policy, corrections).wrong == punt_gui.evaluate(other, setting).wrong


@pytest.mark.parametrize("name", ["table", "flow", "size"])
def test_experiments(small, name):
    given, wanted = (
        punt_gui.experiment(study, name, SETTING, corrections)
        for study, corrections in ((small, CORRECTIONS), (mended(small, CORRECTIONS), None))
    )
    assert list(map(str, given.tables)) == list(map(str, wanted.tables))
    assert [str(list(each.table())) for each in given.figures] == [str(list(each.table())) for each in wanted.figures]


@pytest.mark.parametrize("command", ["tune --target-error 0.1", "evaluate --rho1 0.02 --areas", "roc"])
def test_commands(small, small_file, tmp_path, punt, command):
    punt_gui.save_study(mended(small, CORRECTIONS), tmp_path / "mended.punt")
    words = [*command.split(), "--json"]
    before = punt(*words, small_file)[1]
    correct(punt, small_file, CORRECTIONS)
    assert punt(*words, small_file)[1] == punt(*words, tmp_path / "mended.punt")[1] != before
    assert punt(*words, small_file, "--original-labels")[1] == before


def test_correct_lists_restores_and_refuses(small_file, punt):
    _, out, _ = punt("correct", small_file, "d1500a_=B.1.2", "=1+1=a.1.3")
    assert [line.split() for line in out.splitlines()[2:]] == [
        ["=1+1", "test", "a.1.1", "a.1.3"],
        ["d1500a_", "reference", "a.2.11", "b.1.2"],
    ]
    for bad, cause in (("nobody=a.1.1", "no domain 'nobody'"), ("d1501a_", "ID=CLASS"), ("d1500a_=x", "twice")):
        assert cause in punt("correct", small_file, "d1500a_=", bad)[2]
    assert punt("correct", small_file)[1] == out
    assert "d1500a_" not in punt("correct", small_file, "d1500a_=")[1]


def test_a_session_follows_a_correction_and_its_undo():
    small = small_study()
    session = Session(small, start=SETTING)
    before = session.snapshot().outcome.to_json()
    session.edit(corrections=CORRECTIONS)
    assert not session.is_quick
    assert session.snapshot().outcome.to_json() == punt_gui.evaluate(mended(small, CORRECTIONS), SETTING).to_json()
    assert session.policy_work()(silent).references["d1500a_"] == "a.0.1"
    session.step(back=True)
    assert (session.snapshot().outcome.to_json(), session.surface.study) == (before, small)


@pytest.mark.parametrize("when", ["before fusing", "after fusing"])
def test_a_fused_study_answers_score_files_with_the_corrected_class(small, small_file, tmp_path, punt, when):
    fused, policy, out = (tmp_path / name for name in ("fused.punt", "p.json", "out.tsv"))
    corrections = {name: "a.0.1" for name, own in small.labels.references().items() if own == "b.2.12"}
    if when == "before fusing":
        correct(punt, small_file, corrections)
    punt("fuse", small_file, "-o", fused)
    correct(punt, fused, corrections)
    punt("evaluate", fused, "--direction", "fused", "--thresholds", "single", "--rho1", 0.8, "--save-policy", policy)
    _, nn, svm = write_plain_files(small, tmp_path, only_test=True)
    assert punt("apply", policy, "--study", fused, "--nn", nn, "--svm", svm, "-o", out)[0] == 0
    answers = {row["predicted"] for row in read_rows(out)}
    assert "a.0.1" in answers and "b.2.12" not in answers
    if when == "before fusing":
        wanted = punt_gui.fuse(mended(small, corrections)).fused
        np.testing.assert_array_equal(dense(punt_gui.load_study(fused).fused), dense(wanted))


def test_a_built_study_answers_new_domains_with_the_corrected_class_and_a_rebuild_fits_it(tmp_path, punt, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_fasta(tmp_path / "in.fa", proteins())
    assert punt("build", "--sequences", "in.fa", "-o", "s.punt")[0] == 0
    study = punt_gui.load_study("s.punt")
    row = np.flatnonzero(study.labels.splits == 0)[0]
    reference, own = study.labels.ids[row], study.labels.classes[row]
    write_fasta(tmp_path / "new.fa", [Domain("new", study.sequences[reference])])

    def answer(policy):
        said = punt("apply", policy, "--study", "s.punt", "--sequences", "new.fa", "-o", "out.tsv")[2]
        return read_rows(tmp_path / "out.tsv")[0]["predicted"], "the policy lacks 1 corrections" in said

    saving = "evaluate", "s.punt", "--direction", "nn-only", "--rho1", 1, "--save-policy"
    punt(*saving, "old.json")
    correct(punt, "s.punt", {reference: "z.9.9"})
    punt(*saving, "new.json")
    assert (answer("old.json"), answer("new.json")) == ((own, True), ("z.9.9", False))

    for options, fitted in (
        ("-o s.punt", True),
        ("--labels s.punt -o t.punt", True),
        ("--original-labels -o s.punt", False),
    ):
        assert punt("build", "--sequences", "in.fa", *options.split())[0] == 0
        session = Session.open(options.split()[-1])
        assert ("z.9.9" in session.study.svm.targets) == fitted
        assert (session.study.labels.classes[row], session.curation.corrections) == (own, {reference: "z.9.9"})


def test_tuned_figures_survive_a_restart_for_as_long_as_they_hold(small_file, tmp_path, punt):
    def measured(session):
        return session.policy_work()(silent).measured

    session = Session.open(small_file)
    session.take_tuning(tuning := punt_gui.tune(session.study, Goal(error=0.1)))
    session.save()
    figures, session = json.loads(json.dumps(tuning.to_json())), Session.open(small_file)
    assert measured(session) == figures and figures["goal"]["error"] == 0.1
    punt("evaluate", small_file, "--saved", "--save-policy", tmp_path / "p.json")
    assert punt_gui.load_policy(tmp_path / "p.json").measured == figures

    for change in (lambda: session.adjust(rho1=0.777), lambda: session.correct("d1500a_", "b.1.2")):
        change()
        assert measured(session) == {}
        session.step(back=True)
        assert measured(session) == figures
    punt_gui.save_study(small_study(seed=1), small_file)
    assert measured(Session.open(small_file)) == {}


def test_notes_of_format_2_still_open(small):
    notes = read_curation(FIXTURES / "notes-2.json")
    assert notes.tuned_figures(small, notes.settings) == {"error": 0.04, "goal": {"error": 0.05}}
