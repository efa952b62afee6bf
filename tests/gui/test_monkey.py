"""Seeded random use of the real window. PUNT_MONKEY sets the number of actions."""

import ctypes
import gc
import json
import os
import platform
import random
import shlex
import sys

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QSlider,
    QTabBar,
    QTableView,
    QToolButton,
)

import punt_gui
from punt_gui.exploring.summary import command_line, headline
from punt_gui.gui.plots.board import PlotBoard
from punt_gui.session import session as session_module
from tests.gui.gestures import LEFT, drag, type_in
from tests.samples import small_study

ACTIONS = int(os.environ.get("PUNT_MONKEY", 1500))
SMALL_OBJECT_BYTES = 100  # About the mean size of those that Python allocates by itself.
KEYS = [
    getattr(Qt.Key, f"Key_{name}")
    for name in ("Up", "Down", "Left", "Right", "PageUp", "PageDown", "Home", "End", "Space", "S")
]
TEXTS = ["0", "1", "0.01", "1e-4", "5%", "-3", "nan", "", " ", "a.1.1", "z.9", "<b>", "=1+1", "d10"]
MENU = [
    "Undo",
    "Undo",
    "Undo",
    "Redo",
    "Remove all class overrides",
    "Guided tour",
    "Presentation mode",
    "Tune",
    "About this study",
    "Sandbox with simulated scores",
]


class Monkey:
    def __init__(self, drive, studies):
        self.random, self.drive, self.studies = random.Random(0), drive, studies
        self.app = drive(studies[0])

    def pick(self, kind):
        found = [each for each in self.app.window.findChildren(kind) if each.isVisible() and each.isEnabled()]
        return self.random.choice(found) if found else None

    def spot(self, widget):
        return QPoint(self.random.randrange(max(widget.width(), 1)), self.random.randrange(max(widget.height(), 1)))

    def use(self, widget):
        choice = self.random.choice
        if isinstance(widget, QAbstractButton):
            # One would start a browser, and a menu would wait for a choice.
            if not widget.text().endswith(" page") and not (isinstance(widget, QToolButton) and widget.menu()):
                widget.click()
        elif isinstance(widget, QLineEdit):
            type_in(widget, choice(TEXTS))
        elif isinstance(widget, QTabBar):
            QTest.mouseClick(widget, LEFT, pos=widget.tabRect(self.random.randrange(widget.count())).center())
        elif isinstance(widget, QComboBox):
            QTest.keyClick(widget, choice(KEYS[:2]))
        elif not isinstance(widget, PlotBoard) and choice([True, False]):
            QTest.keyClick(widget, choice(KEYS))
        else:
            area = (
                choice([widget, widget, widget.horizontalHeader()]).viewport()
                if isinstance(widget, QTableView)
                else widget.viewport()
                if isinstance(widget, PlotBoard)
                else widget
            )
            drag(area, self.spot(area), self.spot(area))

    def act(self):
        window, roll = self.app.window, self.random.random()
        if roll < 0.002:
            assert window.close()
            window.deleteLater()
            self.app = self.drive(self.random.choice(self.studies[:3]))
        elif roll < 0.015:
            window.open_study(self.random.choice(self.studies))
        elif roll < 0.03:
            session_module.QUICK_ROWS = self.random.choice([0, 30_000])
        elif roll < 0.09:
            window.menus.actions[self.random.choice(MENU)].trigger()
        elif widget := self.pick(
            self.random.choice(
                [QAbstractButton] * 4 + [QSlider, QSlider, QLineEdit, QTabBar, QComboBox, PlotBoard, QTableView]
            )
        ):
            self.use(widget)
        QApplication.processEvents()
        for dialog in self.app.window.findChildren(QDialog):
            if isinstance(run := getattr(dialog, "run", None), QAbstractButton):
                run.click()
            dialog.reject()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class MallocInfo(ctypes.Structure):
    _fields_ = [("fields", ctypes.c_size_t * 10)]


def megabytes(app, study):
    """What is allocated while the window idles on one study. Resident memory would also follow the system's paging."""
    app.settle()
    app.window.open_study(study)
    app.settle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    ask = ctypes.CDLL(None).mallinfo2
    ask.restype = MallocInfo
    _, _, _, _, mapped, _, _, in_heaps, _, _ = ask().fields
    return (mapped + in_heaps + SMALL_OBJECT_BYTES * sys.getallocatedblocks()) / 1e6


@pytest.mark.slow
@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="asks glibc for the memory in use")
def test_random_use(drive, small, small_file, punt, tmp_path, monkeypatch):
    monkeypatch.setattr(session_module, "QUICK_ROWS", session_module.QUICK_ROWS)
    studies = [small_file, tmp_path / "other.punt", tmp_path / "alone.punt", tmp_path / "missing.punt"]
    punt_gui.save_study(small_study(seed=1), studies[1])
    punt_gui.save_study(small.with_scorers({"svm": None}), studies[2])
    monkey, memory = Monkey(drive, studies), []
    for action in range(ACTIONS):
        monkey.act()
        app = monkey.app
        session, shown = app.session, app.find("summary").text()
        if not app.controller.engine.busy:
            assert shown.endswith(
                headline(punt_gui.evaluate(session.study, session.settings, session.curation.corrections))
            ), action
            if action % 100 == 0 and session.path:
                session.save()
                words = shlex.split(command_line("evaluate", str(session.path), session.settings, "--json"))
                assert json.loads(punt(*words[1:])[1])["wrong"] == app.outcome.wrong, action
        if action % (ACTIONS // 10) == 0:
            memory.append(megabytes(app, studies[0]))
    print("MB at each tenth:", *map(round, memory))
    # A leak raises the floor. Single readings are higher when a timer has just started background work.
    assert min(memory[7:]) - min(memory[2:5]) < 60
