"""Every control of every view and dialog has a name, and Tab reaches it and leaves it."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTabBar,
    QTableView,
    QTextEdit,
    QWidget,
)

COMPOUND = (QAbstractSpinBox, QComboBox, QTabBar, QTableView)  # Their inner widgets are not stops of their own.
CONTROLS = (*COMPOUND, QAbstractButton, QLineEdit, QPlainTextEdit, QSlider, QTextEdit)


def check(top):
    top.activateWindow()
    QApplication.processEvents()
    controls = {
        each
        for each in top.findChildren(QWidget)
        if isinstance(each, CONTROLS) and not isinstance(each.parent(), COMPOUND)
        if each.isVisible() and each.isEnabled() and each.window() is top
    }
    reached = set()
    for _ in range(3 * len(controls)):
        QTest.keyClick(top.focusWidget() or top, Qt.Key.Key_Tab)
        reached.add(top.focusWidget())
    for button in [
        each for each in reached if isinstance(each, QAbstractButton) and each.group()
    ]:  # Arrow keys lead to the others.
        reached |= set(button.group().buttons())

    def name(widget):
        return widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)

    assert len(controls) > 2
    assert [name(each) or each for each in controls - reached] == []
    assert [each for each in controls if not name(each)] == []


def test_the_views(app):
    app.explore.sidebar.more.button.click()
    for _ in app.pages():
        check(app.window)
    app.window.tour.start()
    app.settle()
    check(app.window)
    app.window.menus.actions["Sandbox with simulated scores"].trigger()
    app.settle()
    check(app.window)


@pytest.mark.parametrize(
    "action",
    ["Tune", "Apply to new domains", "Import scores", "Build from sequences or structures", "Test on a later release"],
)
def test_the_dialogs(action, drive, releases):
    app = drive(releases / "old.punt")
    app.window.menus.actions[action].trigger()
    app.settle()
    app.settle()
    dialog = app.window.findChild(QDialog)
    check(dialog)
    QTest.keyClick(dialog, Qt.Key.Key_Escape)
    assert not dialog.isVisible()
