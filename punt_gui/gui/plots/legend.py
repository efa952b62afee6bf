"""pyqtgraph's legend, under the plot where it covers no curve, in as many columns as fit."""

import html
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QGraphicsItem, QWidget

from punt_gui.gui.plots.items import Look, pen_of
from punt_gui.gui.theme import GAP, TIGHT, colour_of
from punt_gui.plotting.figure import HEAT_COLOURS, INK, Figure

_SAMPLE = 20  # Pixels across, as pyqtgraph draws one.
_SYMBOLS = {"area": ("s", 11), "marker": ("o", 11), "points": ("o", 7)}
_HIDDEN_OPACITY = 0.4


class LegendEntry(NamedTuple):
    name: str
    look: Look


def legend_entries(figure: Figure) -> list[LegendEntry]:
    if heat := figure.heat:
        shares = np.linspace(0, heat.high, len(HEAT_COLOURS))
        names = [f"{share:.0%}" for share in shares[:-1]] + [f"{heat.high:.0%} {heat.label.lower()}"]
        return [LegendEntry(name, Look(colour, "area", 0, 1)) for name, colour in zip(names, HEAT_COLOURS, strict=True)]
    return [LegendEntry(series.name, Look.of(series)) for series in figure.series if series.in_legend]


class Legend(pg.LegendItem):
    def __init__(self, widget: QWidget, entries: Sequence[LegendEntry], width: float) -> None:
        metrics = widget.fontMetrics()
        widths = [_SAMPLE + metrics.horizontalAdvance(entry.name) + 2 * TIGHT + GAP for entry in entries]
        super().__init__(
            frame=False,
            horSpacing=TIGHT,
            colCount=_columns_that_fit(widths, width),
            labelTextColor=colour_of(widget, INK),
            labelTextSize=f"{widget.font().pointSizeF()}pt",
        )
        self.names = [entry.name for entry in entries]
        self.layout.setContentsMargins(0, 0, 0, 0)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations, False)
        for entry, needed in zip(entries, widths, strict=True):
            self.addItem(_sample(widget, entry.look), html.escape(entry.name))
            label = self.items[-1][1]
            label.item.document().setDocumentMargin(0)
            label.item.setTextWidth(min(needed, width) - _SAMPLE - TIGHT)
            label.setText(label.text)
            self.layout.setAlignment(label, Qt.AlignmentFlag.AlignVCenter)
            label.setMaximumHeight(label.minimumHeight())
        self.resize(self.layout.minimumSize())

    def name_at(self, scene_point: QPointF) -> str:
        for name, parts in zip(self.names, self.items, strict=True):
            if any(part.sceneBoundingRect().contains(scene_point) for part in parts):
                return name
        return ""

    def dim(self, hidden: set[str]) -> None:
        for name, parts in zip(self.names, self.items, strict=True):
            for part in parts:
                part.setOpacity(_HIDDEN_OPACITY if name in hidden else 1)


def _columns_that_fit(widths: list[int], room: float) -> int:
    def total(columns: int) -> int:
        return sum(max(widths[at::columns]) + TIGHT for at in range(columns))

    return next((columns for columns in range(len(widths), 1, -1) if total(columns) <= room), 1)


def _sample(widget: QWidget, look: Look) -> QGraphicsItem:
    if look.style not in _SYMBOLS:
        return pg.PlotCurveItem(pen=pen_of(widget, look), antialias=True)
    symbol, size = _SYMBOLS[look.style]
    brush = colour_of(widget, look.colour, max(look.opacity, 0.3))
    return pg.ScatterPlotItem(symbol=symbol, size=size, pen=None, brush=brush, antialias=True)
