"""Notes follow their study, and stay away from other studies."""

import os
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import punt_gui
from punt_gui.core.arrays import strings
from punt_gui.session.session import Session
from punt_gui.study.curation import BETWEEN_TEXTS, Curation, read_curation
from tests.samples import FIXTURES, small_study

DOMAIN = "d1010a_"


def annotate(path, text="a week of work"):
    session = Session.open(path)
    session.annotate("notes", DOMAIN, text)
    session.correct(DOMAIN, "b.1.2")
    session.adjust(rho1=0.123)
    session.save()
    return session


def work_on(path):
    return Session.open(path).curation


def notes_files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*.notes.json"))


@pytest.fixture(params=["with links to open files", "without"])
def any_system(request, monkeypatch):
    if request.param == "without":
        monkeypatch.delattr(os, "O_PATH", raising=False)


@pytest.mark.parametrize("name", ["renamed.punt", "archive/small.punt", "archive/no ending"])
def test_a_rename_or_move(small_file, tmp_path, punt, name):
    saved = annotate(small_file).curation
    (tmp_path / "archive").mkdir()
    moved = small_file.rename(tmp_path / name)
    _, out, said = punt("evaluate", moved)
    assert "Corrected labels: 1." in out and "have followed the study" in said
    assert (work_on(moved), notes_files(tmp_path)) == (saved, [f"{name}.notes.json"])
    assert work_on(moved.rename(small_file)) == saved


def test_notes_of_format_1_follow_a_rename_that_this_user_never_saw(tmp_path):
    shutil.copy(FIXTURES / "study-1.punt", tmp_path / "new.punt")
    shutil.copy(FIXTURES / "notes-1.json", tmp_path / "old.punt.notes.json")
    assert work_on(tmp_path / "new.punt") == read_curation(FIXTURES / "notes-1.json")
    assert notes_files(tmp_path) == ["new.punt.notes.json"]


def test_notes_that_two_studies_could_have_lost_are_named_and_left(tmp_path, punt):
    for name in ("one.punt", "two.punt"):
        shutil.copy(FIXTURES / "study-1.punt", tmp_path / name)
    shutil.copy(FIXTURES / "notes-1.json", tmp_path / "old.punt.notes.json")
    assert "rename the file to one.punt.notes.json" in punt("evaluate", tmp_path / "one.punt")[2]
    assert notes_files(tmp_path) == ["old.punt.notes.json"]


def test_a_copy_or_another_study_of_the_same_domains_takes_no_notes(small_file, tmp_path):
    saved = annotate(small_file).curation
    assert not work_on(shutil.copy(small_file, tmp_path / "copy.punt")).marked
    punt_gui.save_study(small_study(seed=1), tmp_path / "other.punt")
    moved = small_file.rename(tmp_path / "moved.punt")
    assert not work_on(tmp_path / "other.punt").marked
    assert work_on(moved) == saved


def test_a_new_import_keeps_them_and_so_does_the_study_that_made_way(small_file, tmp_path):
    saved = annotate(small_file).curation
    old = small_file.rename(tmp_path / "old.punt")
    punt_gui.save_study(small_study(seed=1), small_file)
    new = small_file.rename(tmp_path / "new.punt")
    assert work_on(old) == work_on(new) == saved


def test_a_correction_whose_domain_has_gone_is_reported_and_kept(small, small_file, punt):
    annotate(small_file)
    ids = strings(name.replace(DOMAIN, "other") for name in small.labels.ids)
    punt_gui.save_study(replace(small, labels=replace(small.labels, ids=ids), scorers={"svm": small.svm}), small_file)
    _, out, said = punt("evaluate", small_file)
    assert "unused" in said and DOMAIN in said and "labels are corrected" not in said and "Corrected" not in out
    assert work_on(small_file).corrections == {DOMAIN: "b.1.2"}
    assert "No label" in punt("correct", small_file, f"{DOMAIN}=")[1]


def test_fuse_carries_them_over_and_keeps_later_work(small_file, tmp_path, punt):
    saved, fused = annotate(small_file).curation, tmp_path / "fused.punt"
    assert punt("fuse", small_file, "-o", fused)[0] == 0
    assert work_on(fused) == work_on(small_file) == saved
    session = Session.open(fused)
    session.annotate("notes", "d1011a_", "on the fused study")
    session.adjust(direction="fused")
    session.save()
    assert punt("fuse", small_file, "-o", fused, "--seed", 1)[0] == 0
    assert work_on(fused) == session.curation
    assert work_on(fused.replace(small_file)) == session.curation


@pytest.mark.parametrize("move", ["rename", "file", "file and notes", "folder", "folder, to another disk"])
def test_a_move_while_it_is_open(small, tmp_path, any_system, move):
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    punt_gui.save_study(small, old / "s.punt")
    session, moved = annotate(old / "s.punt"), new / "s.punt"
    if move == "rename":
        moved = (old / "s.punt").rename(old / "t.punt")
    elif move == "folder":
        old.rename(new)
    elif move == "folder, to another disk":
        shutil.copytree(old, new)
        shutil.rmtree(old)
    else:
        new.mkdir()
        for path in list(old.glob("s.punt" if move == "file" else "s.*")):
            path.rename(new / path.name)
    session.annotate("notes", "d1011a_", "after the move")
    session.save()
    if move == "rename" or (hasattr(os, "O_PATH") and "disk" not in move):
        assert (session.path, read_curation(f"{moved}.notes.json")) == (moved, session.curation)
    assert work_on(moved) == session.curation
    assert notes_files(tmp_path) == [f"{moved.relative_to(tmp_path)}.notes.json"]
    assert old.exists() == ("folder" not in move)


def test_a_new_import_while_it_is_open(small_file, any_system):
    session = annotate(small_file)
    punt_gui.save_study(small_study(seed=1), small_file)
    session.flag(DOMAIN, True)
    session.save()
    assert (session.path, work_on(small_file)) == (small_file, session.curation)


def test_two_windows_that_annotate_one_domain_keep_both_texts(small_file):
    first, second = Session.open(small_file), Session.open(small_file)
    for window, text in [
        (first, "odd"),
        (second, "a"),
        (second, "a fragment"),
        (first, "odd fold"),
        (second, "a fragment?"),
    ]:
        window.annotate("notes", DOMAIN, text)
        window.save()
    assert work_on(small_file).notes == {DOMAIN: "a fragment? | odd fold"}
    second.annotate("notes", DOMAIN, "")
    second.save()
    assert work_on(small_file).notes == {DOMAIN: "odd fold"}


def test_two_windows_that_correct_one_domain_keep_both_classes(small_file):
    first, second = Session.open(small_file), Session.open(small_file)
    for window, name in ((first, "b.1.2"), (second, "b.1.6")):
        window.correct(DOMAIN, name)
        window.save()
    saved = work_on(small_file)
    assert (saved.corrections, saved.notes) == ({DOMAIN: "b.1.6"}, {DOMAIN: "also corrected to b.1.2"})


def test_a_note_in_one_window_leaves_the_others_setting(small_file):
    second = Session.open(small_file)
    annotate(small_file)
    second.flag(DOMAIN, True)
    second.save()
    assert work_on(small_file).settings.rho1 == 0.123


TEXTS = st.dictionaries(st.sampled_from("ab"), st.sampled_from(["x", "y", "z", "x | y", "z | x"]))


@given(TEXTS, TEXTS, TEXTS)
def test_a_merge_keeps_whatever_either_side_added(ours, before, theirs):
    def parts(notes):
        return {(domain, part) for domain, text in notes.items() for part in text.split(BETWEEN_TEXTS)}

    merged = parts(Curation(notes=ours).merged(Curation(notes=before), Curation(notes=theirs)).notes)
    assert (parts(ours) | parts(theirs)) - parts(before) <= merged <= parts(ours) | parts(theirs)
