import shlex

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

import punt_gui
from punt_gui.gui.dialogs.importing.dialog import ImportDialog
from tests.named import NamedWorld
from tests.world import World


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def settle(qtbot):
    return lambda dialog: qtbot.waitUntil(lambda: not dialog.worker.busy, timeout=60_000)


@pytest.fixture
def opened(qtbot, settle):
    def opened(*paths):
        dialog = ImportDialog(list(paths), None)
        qtbot.addWidget(dialog)
        dialog.show()
        settle(dialog)
        return dialog

    return opened


def test_the_printed_command_writes_the_same_study(world, opened, settle, qtbot, punt, capsys):
    labels = world.table("my labels.csv", [row[:2] for row in world.label_rows], ",")
    dialog = opened(world.table("margins.tsv", world.wide(world.margins)), labels, world.table("b.m8", world.blast()))
    assert [page.role for page in dialog.pages] == ["svm", "labels", "nn"]
    assert dialog.pages[2].table.horizontalHeaderItem(11).text() == "12: bitscore"
    qtbot.keyClick(dialog.split_controls.seed, Qt.Key.Key_Up)
    settle(dialog)
    assert "split made with seed 1" in dialog.report.toPlainText()
    saved_as_its_command_saves(dialog, settle, qtbot, punt, capsys)
    assert dialog.result() == dialog.DialogCode.Accepted


def saved_as_its_command_saves(dialog, settle, qtbot, punt, capsys):
    qtbot.mouseClick(dialog.open_button, Qt.MouseButton.LeftButton)
    settle(dialog)
    written = dialog.output.read_bytes()
    dialog.output.unlink()
    assert punt(*shlex.split(capsys.readouterr().out)[1:])[0] == 0
    assert dialog.output.read_bytes() == written
    return punt_gui.load_study(dialog.output)


def test_further_scorers_are_named_after_their_files_and_can_be_renamed(world, opened, settle, qtbot, punt, capsys):
    tables = (world.table(name, world.wide(world.margins)) for name in ("forest.tsv", "forest.csv"))
    dialog = opened(world.labels, *tables, world.table("hits.m8", world.blast()))
    assert [page.scorer for page in dialog.pages] == [None, "forest", "forest_2", "nn"]
    page = dialog.pages[2]
    for name, said in (
        ("forest", "given twice"),
        ("a,b", "cannot be named"),
        ("", "cannot be named"),
        ("my net", "Scorer my net"),
    ):
        page.name_box.setText(name)
        page.name_box.editingFinished.emit()
        settle(dialog)
        assert said in dialog.report.toPlainText()
    qtbot.keyClick(page.form.boxes["better"], Qt.Key.Key_Down)
    settle(dialog)
    assert "--scorer-option 'my net:better=higher'" in dialog.command.text()
    assert list(saved_as_its_command_saves(dialog, settle, qtbot, punt, capsys).scorers) == ["nn", "forest", "my net"]


def test_embeddings_are_told_by_their_file(opened, settle, qtbot, punt, capsys, tmp_path):
    named = NamedWorld()
    named.write(tmp_path, "blast")
    np.savez(tmp_path / "by-id.npz", **dict(zip(named.ids, named.points, strict=True)))
    dialog = opened(tmp_path / "blast.tsv", tmp_path / "by-id.npz", named.write_labels(tmp_path))
    assert [page.role for page in dialog.pages] == ["named", "embeddings", "labels"]
    assert dialog.pages[1].table.item(0, 0).text() == "p0000"
    study = saved_as_its_command_saves(dialog, settle, qtbot, punt, capsys)
    assert list(study.scorers) == ["nn", "svm", "blast", "fused"]


def test_an_open_point_is_asked_and_answered(world, opened, settle, qtbot):
    noise = dict(zip(world.bits, np.random.default_rng(0).random(144), strict=True))
    dialog = opened(world.labels, world.table("<b>noise.tsv", world.wide(noise)))
    assert not dialog.open_button.isEnabled()
    assert "Better scores are" in dialog.report.toPlainText()
    assert "<b>noise.tsv" in dialog.report.toPlainText()
    assert dialog.tabs.currentWidget() is dialog.pages[1]
    qtbot.keyClick(dialog.pages[1].form.boxes["better"], Qt.Key.Key_End)
    settle(dialog)
    assert dialog.open_button.isEnabled()
    assert "--nn-better lower" in dialog.command.text()


def test_a_stand_in_is_asked_about_and_answered(world, opened, settle, qtbot):
    dialog = opened(world.labels, world.table("hits", world.wide(world.bits | {world.ids[:2]: -999})))
    box = dialog.pages[1].form.boxes["missing"]
    assert box.isVisible()
    qtbot.keyClick(box, Qt.Key.Key_Down)
    settle(dialog)
    assert "143 pairwise scores" in dialog.report.toPlainText()
    assert "--nn-missing=-999" in dialog.command.text()


def test_a_bare_matrix_is_given_its_names(world, opened, settle):
    np.save(path := world.folder / "m.npy", [row[1:] for row in world.wide(world.bits)[1:]])
    dialog = opened(world.labels, path)
    form = dialog.pages[1].form
    assert form.boxes["rows"].isVisible()
    form.use_file(form.boxes["rows"], world.write("names", "\n".join(world.ids)))
    settle(dialog)
    assert "144 pairwise scores" in dialog.report.toPlainText()


def test_missing_labels_can_be_dropped_later(world, opened, settle):
    dialog = opened(world.table("hits", world.blast()))
    assert "Drop or add the labels" in dialog.report.toPlainText()
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(world.labels)])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    dialog.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *buttons))
    settle(dialog)
    assert dialog.open_button.isEnabled()


def test_a_file_is_replaced_only_on_a_second_press_and_an_input_never(world, opened, settle):
    dialog = opened(world.labels, world.table("hits", world.blast()))
    for path, replaced in ((world.labels, False), (world.write("old.punt", "old"), True)):
        before = path.read_bytes()
        dialog.destination.box.setText(str(path))
        for expected in (False, replaced):
            dialog.open_button.click()
            settle(dialog)
            assert (path.read_bytes() != before) == expected
