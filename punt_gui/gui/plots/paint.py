"""Paints the parts of a `Figure` with QPainter."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from punt_gui.core.arrays import Floats
from punt_gui.plotting.figure import HEAT_COLOURS, INK, Figure, Heat, Ruler, Series, Text

_DASHES = {"dash": Qt.PenStyle.DashLine, "dot": Qt.PenStyle.DotLine, "dashdot": Qt.PenStyle.DashDotLine}
_TICK = 4


def colour_of(widget: QWidget, colour: str, opacity: float = 1.0) -> QColor:
    solid = widget.palette().text().color() if colour == INK else QColor(colour)
    solid.setAlphaF(opacity)
    return solid


def weight_of(widget: QWidget) -> float:
    """Lines grow with the type, as in presentation mode."""
    return max(1.0, widget.font().pointSizeF() / 10)


def pen_of(widget: QWidget, series: Series) -> QPen:
    pen = QPen(colour_of(widget, series.colour, series.opacity), series.width * weight_of(widget))
    pen.setStyle(_DASHES.get(series.style, Qt.PenStyle.SolidLine))
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    return pen


@cache
def _heat_table() -> np.ndarray:
    anchors = np.array([QColor(name).getRgb() for name in HEAT_COLOURS])
    ramp = [np.interp(np.linspace(0, 1, 256), np.linspace(0, 1, len(anchors)), channel) for channel in anchors.T]
    return np.vstack([np.transpose(ramp), np.zeros(4)]).astype(np.uint8)


def heat_image(shares: Floats) -> QImage:
    """Shares from 0 to 1, shape (rows from the top, columns); NaN is left clear."""
    pixels = _heat_table().take(np.where(np.isnan(shares), 256, shares.clip(0, 1) * 255).astype(np.intp), axis=0)
    return QImage(pixels.tobytes(), shares.shape[1], shares.shape[0], QImage.Format.Format_RGBA8888).copy()


@dataclass(frozen=True)
class Frame:
    """The plotting area within a widget, and the map between its pixels and the figure's units."""

    widget: QWidget
    x: Ruler
    y: Ruler
    box: QRectF

    @classmethod
    def of(cls, widget: QWidget, figure: Figure) -> "Frame":
        line = widget.fontMetrics().height()
        left = 3.2 * line if figure.y.label else line if figure.x.label else 2
        right, top, bottom = (line, line / 2, 2.2 * line) if figure.x.label else (2, 0, 2)
        box = QRectF(
            round(left),
            round(top),
            max(widget.width() - round(left) - right, 1),
            max(widget.height() - round(top + bottom), 1),
        )
        return cls(widget, figure.x, figure.y, box)

    @property
    def scale(self) -> tuple[float, float]:
        """Pixels to a unit."""
        return self.box.width() / (self.x.high - self.x.low or 1), self.box.height() / (self.y.high - self.y.low or 1)

    def pixel(self, x: float, y: float) -> QPointF:
        across, up = self.scale
        return QPointF(self.box.left() + (x - self.x.low) * across, self.box.bottom() - (y - self.y.low) * up)

    def place(self, pixel: QPointF) -> tuple[float, float]:
        across, up = self.scale
        return self.x.low + (pixel.x() - self.box.left()) / across, self.y.low + (self.box.bottom() - pixel.y()) / up

    def pixels(self, x: Floats, y: Floats, step: float = 0) -> list[QPointF]:
        """The finite points. With `step`, of those in a row within one square of that size, only the first."""
        (across, up), origin = self.scale, self.pixel(0, 0)
        x, y = origin.x() + x * across, origin.y() - y * up
        kept = np.isfinite(x + y)
        if step and len(x) > 2:
            square = np.floor(x / step) + 1e5 * np.floor(y / step)
            kept[1:-1] &= square[1:-1] != square[:-2]
        return list(map(QPointF, x[kept].tolist(), y[kept].tolist()))

    def paint_axes(self, painter: QPainter) -> None:
        box, metrics, ink = self.box, self.widget.fontMetrics(), colour_of(self.widget, INK)
        line, faint = metrics.height(), colour_of(self.widget, INK, 0.09)
        if self.x.label:
            clear_from = -np.inf
            for at, text in self.x.marks():
                x, half = self.pixel(at, 0).x(), metrics.horizontalAdvance(text) / 2
                painter.fillRect(QRectF(x - 0.5, box.top(), 1, box.height() + _TICK), faint)
                if x - half > clear_from:
                    clear_from = x + half + 4
                    self._write(painter, QPointF(x, box.bottom() + _TICK - 1), text, ink, (0.5, 0))
            self._write(painter, QPointF(box.center().x(), self.widget.height()), self.x.label, ink, (0.5, 1))
        if self.y.label:
            clear_to = np.inf
            for at, text in self.y.marks():
                y = self.pixel(0, at).y()
                painter.fillRect(QRectF(box.left() - _TICK, y - 0.5, box.width() + _TICK, 1), faint)
                if y < clear_to:
                    clear_to = y - 0.85 * line
                    self._write(painter, QPointF(box.left() - _TICK - 2, y), text, ink, (1, 0.5))
            painter.save()
            painter.rotate(-90)
            label = metrics.elidedText(self.y.label, Qt.TextElideMode.ElideRight, self.widget.height())
            middle = max(box.center().y(), metrics.horizontalAdvance(label) / 2)
            painter.drawText(QPointF(-middle - metrics.horizontalAdvance(label) / 2, metrics.ascent() - 2), label)
            painter.restore()

    def paint_heat(self, painter: QPainter, heat: Heat) -> None:
        """The outermost cells are centred on the edges, so half of each shows."""
        across, up = heat.values.shape
        painter.drawImage(self.box, heat_image(heat.values.T[::-1] / heat.high), QRectF(0.5, 0.5, across - 1, up - 1))

    def paint_series(self, painter: QPainter, series: Series) -> None:
        colour, weight = colour_of(self.widget, series.colour, series.opacity), weight_of(self.widget)
        painter.setBrush(colour)
        painter.setPen(Qt.PenStyle.NoPen)
        if series.base is not None:
            outline = np.concatenate((series.x, series.x[::-1])), np.concatenate((series.y, series.base[::-1]))
            painter.drawPolygon(QPolygonF(self.pixels(*outline)))
        elif series.style in ("marker", "points"):
            radius = weight * (6 if series.style == "marker" else series.width)
            if series.style == "marker":
                painter.setPen(QPen(self.widget.palette().base(), 2))
            for point in self.pixels(series.x, series.y, radius):
                painter.drawEllipse(point, radius, radius)
        else:
            pen, points = pen_of(self.widget, series), self.pixels(series.x, series.y, 3)
            painter.setPen(pen)
            if series.style == "solid" and series.opacity == 1:  # Segments are far quicker than one wide, jagged path.
                painter.drawLines([QLineF(*ends) for ends in pairwise(points)])
            else:
                painter.drawPolyline(QPolygonF(points))

    def paint_text(self, painter: QPainter, text: Text) -> None:
        self._write(painter, self.pixel(text.x, text.y), text.text, colour_of(self.widget, text.colour), text.anchor)

    def _write(self, painter: QPainter, at: QPointF, text: str, colour: QColor, anchor: tuple[float, float]) -> None:
        metrics, lines = self.widget.fontMetrics(), text.split("\n")
        painter.setPen(colour)
        top = max(at.y() - anchor[1] * len(lines) * metrics.height(), -2)
        for number, line in enumerate(lines):
            if (width := metrics.horizontalAdvance(line)) > self.widget.width():
                line, width = (
                    metrics.elidedText(line, Qt.TextElideMode.ElideRight, self.widget.width()),
                    self.widget.width(),
                )
            left = min(max(at.x() - anchor[0] * width, 0), self.widget.width() - width)
            painter.drawText(QPointF(left, top + number * metrics.height() + metrics.ascent()), line)
