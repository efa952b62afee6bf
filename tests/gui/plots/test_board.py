"""Zoom, pan, the legend and enlarging, under real mouse events."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from punt_gui.core.progress import silent
from punt_gui.gui.plots.board import PlotBoard
from punt_gui.plotting.figure import BLUE, GOLD, Figure, Ruler, Series
from tests.gui.gestures import LEFT, drag
from tests.samples import read_rows

X = np.linspace(0, 1, 11)
FIGURE = Figure(
    "Lines",
    Ruler("x"),
    Ruler("y", 0, 0.5, percent=True),
    [Series("<b>low</b>", X, np.full(11, 0.02), BLUE, width=4), Series("high", X, np.full(11, 0.3), GOLD, width=4)],
)


@pytest.fixture
def board(qtbot):
    qtbot.addWidget(board := PlotBoard(lambda path, work: work(silent)))
    for column, name in enumerate(("left", "right")):
        board.add(name, 0, column).draw(FIGURE)
    board.resize(780, 400)
    with qtbot.waitExposed(board):
        board.show()
    return board


def is_drawn(plot, colour, x, y):
    QApplication.processEvents()
    return plot.board.viewport().grab().toImage().pixelColor(plot.pixel_of(x, y)) == QColor(colour)


def in_view(plot):
    figure = plot.canvas.figure_in_view()
    return figure.x.low, figure.x.high, figure.y.low, figure.y.high


def turn_wheel(board, pixel, notches):
    places = QPointF(pixel), QPointF(board.viewport().mapToGlobal(pixel)), QPoint(), QPoint(0, 120 * notches)
    held = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(board.viewport(), QWheelEvent(*places, *held))


def test_the_wheel_zooms_a_drag_pans_and_the_button_resets(board):
    plot = board.plots["left"]
    turn_wheel(board, plot.pixel_of(0.5, 0.02), 6)
    left, right, _, top = in_view(plot)
    assert top < 0.15
    assert is_drawn(plot, BLUE, 0.5, 0.02)
    assert in_view(board.plots["right"]) == (0, 1, 0, 0.5)
    plot.draw(replace(FIGURE, y=replace(FIGURE.y, high=0.6)))
    assert in_view(plot)[3] == pytest.approx(top)
    start = plot.pixel_of(0.5, 0.04)
    drag(board.viewport(), start, start + QPoint(30, 0), start + QPoint(60, 0), pause=20)
    assert in_view(plot)[0] < left
    assert in_view(plot)[1] - in_view(plot)[0] == pytest.approx(right - left)
    QTest.mouseClick(plot.reset, LEFT)
    assert (in_view(plot), plot.reset.isVisible()) == ((0, 1, 0, 0.6), False)


def test_ctrl_and_a_drag_zoom_to_a_box_even_where_a_drag_has_another_use(board):
    plot, dragged = board.plots["left"], []
    plot.draggable = True
    plot.dragged.connect(lambda x, y, gesture: dragged.append((x, y)))
    corners = [plot.pixel_of(*corner) for corner in ((0.2, 0.05), (0.4, 0.03), (0.6, 0.0))]
    drag(board.viewport(), *corners, pause=20, keys=Qt.KeyboardModifier.ControlModifier)
    assert in_view(plot) == pytest.approx((0.2, 0.6, 0, 0.05), abs=0.01)
    drag(board.viewport(), plot.pixel_of(0.3, 0.04))
    assert dragged == [pytest.approx((0.3, 0.04), abs=0.002)]


def test_the_legend_hides_a_curve_on_screen_and_in_a_saved_plot(board, tmp_path):
    plot = board.plots["left"]
    assert plot.legend.items[0][1].item.toPlainText() == "<b>low</b>"
    for shown in (False, True, False):
        QTest.mouseClick(board.viewport(), LEFT, pos=plot.legend.items[1][1].sceneBoundingRect().center().toPoint())
        plot.draw(replace(FIGURE))
        assert is_drawn(plot, GOLD, 0.55, 0.3) == shown
    plot.save(tmp_path / "plot.tsv")
    assert {row["series"] for row in read_rows(tmp_path / "plot.tsv")} == {"<b>low</b>"}


def test_the_menu_does_the_same_from_the_keyboard(board):
    plot = board.plots["left"]
    for text in ("Zoom in", "high"):
        plot.menu.aboutToShow.emit()
        next(action for action in plot.menu.actions() if action.text() == text).trigger()
    assert in_view(plot)[3] == pytest.approx(0.25, abs=0.02)
    assert len(plot.canvas.figure_in_view().series) == 1


def test_a_logarithmic_axis(board, tmp_path):
    plot = board.plots["left"]
    plot.draw(replace(FIGURE, y=replace(FIGURE.y, low=0.001, log=True)))
    tenth, one, ten = (plot.pixel_of(0.5, y).y() for y in (0.001, 0.01, 0.1))
    assert tenth - one == pytest.approx(one - ten, abs=2)
    assert is_drawn(plot, BLUE, 0.55, 0.02)
    assert "y: 2.0%" in plot.describe(QPointF(plot.pixel_of(0.5, 0.02)))
    plot.save(tmp_path / "log.svg")
    assert "0.2%" in (tmp_path / "log.svg").read_text()


def test_one_plot_is_enlarged_and_goes_back(board):
    left, right = board.plots.values()
    half = right.area()
    QTest.mouseClick(right.enlarge, LEFT)
    assert (right.area().size(), left.isVisible(), left.header.isVisible()) == (board.size(), False, False)
    QTest.mouseClick(right.enlarge, LEFT)
    assert (right.area(), left.header.isVisible()) == (half, True)


@given(st.floats(1e-5, 0.5), st.floats(1.001, 1000), st.booleans(), st.integers(2, 12))
def test_any_zoom_has_distinct_marks_within_it(low, ratio, log, about):
    marks = Ruler("y", low, low * ratio, log=log).marks(about)
    assert 1 <= len(marks) <= 3 * about + 6
    assert all(0.998 * low <= at <= 1.002 * low * ratio for at, _ in marks)
    assert len({text for _, text in marks}) == len(marks)
