"""The key under a plot, where it can hide no curve."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from punt_gui.gui.plots.paint import colour_of, heat_image, pen_of, weight_of
from punt_gui.plotting.figure import Figure, Series


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._series: list[Series] = []
        self._heat = ""
        self._key: object = None
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def describe(self, figure: Figure) -> None:
        series = [each for each in figure.series if each.in_legend]
        heat = f"{figure.heat.high:.0%} {figure.heat.label.lower()}" if figure.heat else ""
        key = [(each.name, each.colour, each.style) for each in series], heat
        if key != self._key:
            self._series, self._heat, self._key = series, heat, key
            self._fit()
            self.update()

    def _places(self, width: int) -> list[QPointF]:
        metrics, places, x, y = self.fontMetrics(), [], 0.0, 0.0
        for series in self._series:
            room = 2.2 * metrics.height() + metrics.horizontalAdvance(series.name)
            if x and x + room > width:
                x, y = 0, y + metrics.height()
            places.append(QPointF(x + 6, y))
            x += room
        return places

    def _fit(self) -> None:
        lowest = max((place.y() for place in self._places(self.width())), default=0)
        self.setFixedHeight(int(lowest) + self.fontMetrics().height() + 2)

    def resizeEvent(self, event: QEvent) -> None:
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        line, baseline = self.fontMetrics().height(), self.fontMetrics().ascent()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._heat:
                painter.drawText(QPointF(6, baseline), "0")
                painter.drawImage(
                    QRectF(line, line / 4, 2.5 * line, line / 2),
                    heat_image(np.linspace(0, 1, 64)[None]),
                )
                painter.drawText(QPointF(3.8 * line, baseline), f"{self._heat}; lines: coverage")
            for series, place in zip(self._series, self._places(self.width()), strict=True):
                painter.setPen(self.palette().text().color())
                painter.drawText(place + QPointF(1.6 * line, baseline), series.name)
                middle, half = place + QPointF(0.7 * line, line / 2), QPointF(0.7 * line, 0)
                painter.setBrush(colour_of(self, series.colour, max(series.opacity, 0.3)))
                painter.setPen(Qt.PenStyle.NoPen)
                if series.style == "area":
                    painter.drawRect(QRectF(middle.x() - line / 2, middle.y() - line / 4, line, line / 2))
                elif series.style in ("marker", "points"):
                    radius = (5 if series.style == "marker" else 3) * weight_of(self)
                    painter.drawEllipse(middle, radius, radius)
                else:
                    painter.setPen(pen_of(self, series))
                    painter.drawLine(middle - half, middle + half)
