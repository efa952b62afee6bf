"""Real mouse and key events."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

import punt_gui
from punt_gui.exploring.summary import headline

LEFT = Qt.MouseButton.LeftButton


def click(widget):
    QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))


def drag(widget, *points, pause=0, keys=Qt.KeyboardModifier.NoModifier):
    """pyqtgraph's own drags need a `pause`, in milliseconds: it drops moves that follow each other too closely."""
    QTest.mousePress(widget, LEFT, keys, points[0])
    for point in points[1:]:
        if pause:
            QTest.qWait(pause)
        places = QPointF(point), QPointF(widget.mapToGlobal(point))
        QApplication.sendEvent(widget, QMouseEvent(QEvent.Type.MouseMove, *places, Qt.MouseButton.NoButton, LEFT, keys))
    QTest.mouseRelease(widget, LEFT, keys, points[-1])


def type_in(box, text):
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)


def assert_headline_is_evaluate(app):
    expected = punt_gui.evaluate(app.session.study, app.session.settings, app.session.curation.corrections)
    assert app.window.findChild(QLabel, "summary").text() == headline(expected)


def click_cell(table, row, column=0):
    index = table.model().index(row, column)
    table.scrollTo(index)
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(index).center())
