import subprocess
import sys

import gemmi
import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from punt_gui.gui.views.evidence.trace_view import TraceView
from tests.scorers.structure.chains import fold, moved

QUERY = fold(1, 60)
HIT = moved(QUERY[5:], 2)


@pytest.fixture
def view(qtbot):
    view = TraceView()
    qtbot.addWidget(view, before_close_func=lambda view: view.worker.close())
    view.show()
    view.show_pair("sp|<b>é", QUERY, "hit", HIT, ("W" * 60, ""))
    qtbot.waitUntil(view.save.isEnabled, timeout=120_000)
    return view


def picture(view):
    return view.canvas.grab().toImage()


def save_as(view, path):
    view.save.click()
    dialog = view.findChild(QFileDialog)
    dialog.fileSelected.emit(str(path))
    dialog.close()


def test_the_mouse_and_the_keys_turn_it(view, qtbot):
    assert "55 of 60 residues" in view.caption.text() and "0.0 Å" in view.caption.text()
    first = picture(view)
    qtbot.mousePress(view.canvas.viewport(), Qt.LeftButton, pos=QPoint(50, 50))
    qtbot.mouseMove(view.canvas.viewport(), QPoint(100, 50))
    qtbot.mouseRelease(view.canvas.viewport(), Qt.LeftButton, pos=QPoint(100, 50))
    dragged = picture(view)
    view.show_pair("sp|<b>é", QUERY, "hit", HIT)
    assert picture(view) == dragged != first
    qtbot.keyClick(view.canvas, Qt.Key_Home)
    home = picture(view)
    for key in Qt.Key_Left, Qt.Key_Up, Qt.Key_Plus:
        qtbot.keyClick(view.canvas, key)
        assert picture(view) != home
        qtbot.keyClick(view.canvas, Qt.Key_Home)
        assert picture(view) == home


def test_it_follows_the_palette(view):
    before, palette = QApplication.palette(), QPalette()
    palette.setColor(QPalette.Base, QColor("#102030"))
    QApplication.setPalette(palette)
    QApplication.processEvents()
    corner = picture(view).pixelColor(2, 2).name()
    QApplication.setPalette(before)
    assert corner == "#102030"


def test_the_saved_pair_is_superposed(view, tmp_path):
    save_as(view, tmp_path / "pair.pdb")
    model = gemmi.read_structure(str(tmp_path / "pair.pdb"))[0]
    query, hit = (np.array([residue[0].pos.tolist() for residue in model[chain]]) for chain in "AB")
    assert query == pytest.approx(QUERY, abs=1e-3) and hit == pytest.approx(QUERY[5:], abs=2e-3)
    assert (model["A"][0].name, model["B"][0].name) == ("TRP", "UNK")


def test_a_file_that_cannot_be_written_is_reported(view, tmp_path):
    save_as(view, tmp_path / "absent" / "pair.pdb")
    assert "cannot be written" in view.findChild(QMessageBox).text()


def test_only_the_last_pair_shows(view, qtbot):
    view.show_pair("a", QUERY, "b", QUERY[:40])
    view.show_pair("a", QUERY, "c", QUERY[:30])
    qtbot.waitUntil(view.save.isEnabled)
    assert view.caption.text().startswith("30 of 60")
    with qtbot.waitSignal(view.worker.failed):
        view.show_pair("a", QUERY, "tiny", QUERY[:3])
    assert not view.save.isEnabled() and view.caption.text().startswith("Cannot be shown")


def test_importing_it_loads_no_compiler():
    code = "import sys, punt_gui.gui.views.evidence.trace_view;"
    code += "print(sorted({'numba', 'scipy', 'gemmi'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
