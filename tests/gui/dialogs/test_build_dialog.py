from pathlib import Path

import pytest
from PySide6.QtWidgets import QDialog

import punt_gui
from punt_gui.gui.dialogs.build import BuildDialog
from punt_gui.gui.dialogs.build_paths import sort_paths
from punt_gui.models.recipe import Recipe
from punt_gui.scorers.embedding.checkpoint import MEDIUM
from tests.scorers.proteins import dense, proteins, write_fasta


@pytest.fixture
def dialog(qtbot, tmp_path):
    dialog = BuildDialog([write_fasta(tmp_path / "mine.fa", proteins())])
    qtbot.addWidget(dialog)
    dialog.open()
    return dialog


def build(qtbot, dialog):
    dialog.start.click()
    qtbot.waitUntil(dialog.start.isEnabled, timeout=120_000)


def test_one_click_builds_what_python_builds(qtbot, dialog, tmp_path):
    dialog.seed.setValue(3)
    dialog.codes.setChecked(True)
    build(qtbot, dialog)
    assert dialog.result() == QDialog.DialogCode.Accepted and dialog.output == tmp_path / "mine.punt"
    expected = punt_gui.build_study(tmp_path / "mine.fa", seed=3, codes=True)
    assert (dense(punt_gui.load_study(dialog.output).svm) == dense(expected.svm)).all()


def test_refusals_and_remarks_are_read_before_the_dialog_closes(qtbot, dialog, tmp_path):
    (tmp_path / "mine.fa").write_text("><b>gene</b>\nACGTACGTACGTACGT\n")
    build(qtbot, dialog)
    assert dialog.isVisible() and "<b>gene</b> holds nucleotides" in dialog.notes.toPlainText()
    write_fasta(tmp_path / "mine.fa", proteins(large=1))
    build(qtbot, dialog)
    assert dialog.isVisible() and "no SVM" in dialog.notes.toPlainText()
    dialog.start.click()
    assert dialog.result() == QDialog.DialogCode.Accepted


def test_the_language_model_is_offered_where_it_is_used_and_reaches_the_build(qtbot, dialog, monkeypatch):
    asked, offered = {}, []
    monkeypatch.setattr("punt_gui.gui.dialogs.build.installed", lambda: True)
    monkeypatch.setattr("punt_gui.gui.dialogs.build.in_process", lambda job, note: lambda _: asked.update(job.args[2]))
    for recipe, nn in (("plain", None), (None, None), (None, "sw"), ("best", "sw"), ("plain", "esm")):
        for box, choice in ((dialog.recipe, recipe), (dialog.nn, nn)):
            box.setCurrentIndex(box.findData(choice) if choice else 0)
        offered.append(dialog.esm_model.isEnabled())
    assert offered == [False, True, False, True, True]
    assert dialog.esm_model.currentData() == Recipe.esm_model
    dialog.esm_model.setCurrentIndex(1)
    build(qtbot, dialog)
    assert asked["esm_model"] == MEDIUM


def test_a_file_is_replaced_only_after_a_warning(qtbot, dialog, tmp_path):
    (tmp_path / "mine.punt").write_text("earlier")
    build(qtbot, dialog)
    assert (tmp_path / "mine.punt").read_text() == "earlier" and "replace" in dialog.start.text()
    build(qtbot, dialog)
    assert len(punt_gui.load_study(dialog.output).labels) == len(proteins())


def test_closing_stops_the_build(dialog, tmp_path):
    dialog.start.click()
    dialog.reject()
    assert not (tmp_path / "mine.punt").exists()


def test_dropped_files_find_their_fields():
    names = {"structures": Path("set.3di.fa.gz"), "sequences": Path("set.aa.fa.gz"), "labels": Path("dir.cla.txt")}
    assert sort_paths(list(names.values())) == names
    assert sort_paths([Path("x/a.pdb"), Path("x/b.cif.gz"), Path("x/c.ent")]) == {"structures": Path("x")}
    assert sort_paths([Path("astral-2.08")]) == {"sequences": Path("astral-2.08")}
