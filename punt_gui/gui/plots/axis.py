"""pyqtgraph's axis, marked as a `Ruler` says and sized by the window's type."""

import html
from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QTextOption
from PySide6.QtWidgets import QGraphicsItem, QWidget

from punt_gui.gui.theme import GAP, TIGHT, colour_of
from punt_gui.plotting.figure import FAINT, INK, Ruler, Ticks

_GRID_OPACITY = 22  # Of 255.
_MOST_TICKS = 9
_OVERHANG = 60
_LINES_A_TICK = {"bottom": 6.0, "left": 2.4}  # The room between ticks, in heights of a line of text.


class RulerAxis(pg.AxisItem):
    def __init__(self, side: str, box: pg.ViewBox, parent: QGraphicsItem) -> None:
        super().__init__(side, linkView=box, parent=parent)
        self._ruler, self._metrics = Ruler(""), QFontMetrics(self.font())
        self.enableAutoSIPrefix(False)
        self.setGrid(255)
        self.setZValue(-1000)
        self.setStyle(tickAlpha=_GRID_OPACITY, autoExpandTextSpace=False)
        self.setStyle(tickTextOffset=TIGHT)
        self.label.document().setDefaultTextOption(QTextOption(Qt.AlignmentFlag.AlignCenter))
        self.label.document().setDocumentMargin(0)

    def boundingRect(self) -> QRectF:
        """pyqtgraph leaves out a tick's text if it juts beyond this, as those at the ends do."""
        return super().boundingRect().adjusted(-_OVERHANG, -_OVERHANG, _OVERHANG, _OVERHANG)

    def resizeEvent(self, event: object = None) -> None:
        """The label stays within the axis, where pyqtgraph would nudge it out."""
        self.picture, label = None, self.label.boundingRect()
        if self.orientation == "left":
            self.label.setPos(0, round((self.height() + label.width()) / 2))
        else:
            self.label.setPos(round((self.width() - label.width()) / 2), self.height() - label.height())

    def take_look(self, widget: QWidget) -> None:
        self._metrics = widget.fontMetrics()
        self.setTickFont(widget.font())
        self.label.setFont(widget.font())
        self.setPen(colour_of(widget, INK, 0))
        self.setTickPen(colour_of(widget, INK))
        self.setTextPen(colour_of(widget, FAINT))

    def take_ruler(self, ruler: Ruler) -> None:
        if ruler.label != self._ruler.label:
            self.setLabel(html.escape(ruler.label))
        self._ruler = ruler
        self.setVisible(bool(ruler.label))

    def thickness(self, length: float) -> float:
        """The room for the ticks' texts and for the label, which wraps if it is longer than `length`."""
        if not self._ruler.label:
            return 0
        self.label.setTextWidth(length)
        if self.orientation == "bottom":
            ticks = self._metrics.height()
        else:
            texts = [text for _, text in self._ruler.marks()] + ["0.5%"] * (self._ruler.ticks is None)
            ticks = max(map(self._metrics.horizontalAdvance, texts), default=0)
        return ticks + self.label.boundingRect().height() + TIGHT

    def mark(self, low: float, high: float, length: float) -> None:
        """Set the ticks for the part in view, which runs from `low` to `high` over `length` pixels."""
        ruler, room = self._ruler, _LINES_A_TICK[self.orientation] * self._metrics.height()
        in_view = replace(ruler, low=ruler.value(low), high=ruler.value(high))
        marks = sorted(
            (float(in_view.place(at)), text) for at, text in in_view.marks(min(max(2, int(length / room)), _MOST_TICKS))
        )
        self.resizeEvent()
        self.setTicks([self._apart(marks, length / (high - low or 1))])

    def _apart(self, marks: Ticks, pixels_a_unit: float) -> Ticks:
        """A tick whose text would touch the one before it goes without."""
        spaced, free_from = [], -float("inf")
        for at, text in marks:
            upright = self.orientation == "left"
            half = (0.85 * self._metrics.height() if upright else self._metrics.horizontalAdvance(text) + GAP) / 2
            fits = at * pixels_a_unit - half >= free_from
            spaced.append((at, text if fits else ""))
            free_from = at * pixels_a_unit + half if fits else free_from
        return spaced
