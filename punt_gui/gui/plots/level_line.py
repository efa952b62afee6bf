"""A level across a plot, which the user can drag up and down."""

from collections.abc import Callable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from punt_gui.gui.plots.items import weight_of
from punt_gui.gui.plots.plot import Plot
from punt_gui.gui.theme import PAD, TIGHT, colour_of
from punt_gui.plotting.figure import FAINT, INK

_HANDLE = 7  # Pixels to each side of the line, within which it can be grabbed.


class LevelLine(QObject):
    """`moved` follows a drag, and `dropped` ends it. `wording` gives the text that stands on the line."""

    moved = Signal(float)
    dropped = Signal(float)

    def __init__(self, plot: Plot, value: float, wording: Callable[[float], str]) -> None:
        super().__init__(plot.board)
        self._plot, self._wording, self.value, self._shown = plot, wording, value, True
        self.line, self.label = pg.InfiniteLine(angle=0, movable=True), QGraphicsSimpleTextItem(plot.canvas)
        self.line.setZValue(1000)
        self.line.addMarker("<|>", 0.975, _HANDLE)
        plot.canvas.addItem(self.line, ignoreBounds=True)
        self.line.sigDragged.connect(self._dragged)
        self.line.sigPositionChangeFinished.connect(self._dropped)
        plot.arranged.connect(self._restyle)
        plot.canvas.sigRangeChanged.connect(self._place)

    def display(self, value: float) -> None:
        self.value = value
        self._place()

    def set_shown(self, shown: bool) -> None:
        if shown != self._shown:
            self._shown = shown
            self._place()

    def _restyle(self) -> None:
        board = self._plot.board
        self.line.setPen(colour_of(board, FAINT), width=1.5 * weight_of(board), style=Qt.PenStyle.DashLine)
        self.line.setHoverPen(colour_of(board, INK), width=2.5 * weight_of(board))
        self.label.setFont(board.font())
        self.label.setBrush(colour_of(board, FAINT))
        self._place()

    def _place(self) -> None:
        canvas, ruler = self._plot.canvas, self._plot.canvas.figure.y
        level = canvas.point_of(0, self.value).y()
        self.line.setPos(float(ruler.place(self.value)))
        self.line.setVisible(self._shown)
        self.label.setText(self._wording(self.value))
        height = self.label.boundingRect().height() + TIGHT / 2
        self.label.setPos(PAD, round(level - height if level > height else level + TIGHT))
        self.label.setVisible(self._shown and 0 <= level <= canvas.height())

    def _dragged(self) -> None:
        canvas = self._plot.canvas
        self.moved.emit(float(canvas.figure.y.value(np.clip(self.line.value(), *canvas.viewRange()[1]))))

    def _dropped(self) -> None:
        self.dropped.emit(self.value)
