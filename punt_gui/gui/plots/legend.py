"""pyqtgraph's legend, under the plot where it covers no curve, on as many lines as it takes."""

import html
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSizeF, Qt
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


class Legend(pg.GraphicsWidget):
    """Each line is one `LegendItem`, whose own columns would all be as wide as their longest name."""

    def __init__(self, widget: QWidget, entries: Sequence[LegendEntry], width: float) -> None:
        super().__init__()
        self.names = [entry.name for entry in entries]
        self.items: list[tuple[pg.ItemSample, pg.LabelItem]] = []
        top = 0.0
        for line in _lines(widget, entries, width):
            part = _legend_line(widget, line, width)
            part.setParentItem(self)
            part.setPos(round((width - part.width()) / 2), top)
            top += part.height()
            self.items += part.items
        self.resize(width, top)

    def name_at(self, scene_point: QPointF) -> str:
        for name, parts in zip(self.names, self.items, strict=True):
            if any(part.sceneBoundingRect().contains(scene_point) for part in parts):
                return name
        return ""

    def dim(self, hidden: set[str]) -> None:
        for name, parts in zip(self.names, self.items, strict=True):
            for part in parts:
                part.setOpacity(_HIDDEN_OPACITY if name in hidden else 1)


def _width_of(widget: QWidget, entry: LegendEntry) -> int:
    return _SAMPLE + widget.fontMetrics().horizontalAdvance(entry.name) + 2 * TIGHT + GAP


def _lines(widget: QWidget, entries: Sequence[LegendEntry], room: float) -> list[list[LegendEntry]]:
    lines: list[list[LegendEntry]] = []
    left = 0.0
    for entry in entries:
        if (needed := _width_of(widget, entry)) > left:
            lines.append([])
            left = room
        lines[-1].append(entry)
        left -= needed
    return lines


def _legend_line(widget: QWidget, entries: Sequence[LegendEntry], room: float) -> pg.LegendItem:
    ink, size = colour_of(widget, INK), f"{widget.font().pointSizeF()}pt"
    line = pg.LegendItem(frame=False, horSpacing=TIGHT, colCount=len(entries), labelTextColor=ink, labelTextSize=size)
    line.layout.setContentsMargins(0, 0, 0, 0)
    line.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations, False)
    for entry in entries:
        line.addItem(_sample(widget, entry.look), html.escape(entry.name))
        label = line.items[-1][1]
        label.item.document().setDocumentMargin(0)
        label.item.setTextWidth(min(_width_of(widget, entry), room) - _SAMPLE - 2 * TIGHT)
        label.setText(label.text)
        label.setMaximumHeight(label.minimumHeight())
        line.layout.setAlignment(label, Qt.AlignmentFlag.AlignVCenter)
    line.resize(line.layout.minimumSize())
    return line


def fitting_entries(
    widget: QWidget, entries: Sequence[LegendEntry], hidden: set[str], room: QSizeF
) -> list[LegendEntry]:
    """All of them if they fit; else those that are shown; else none. The plot's menu always has them all."""
    line = max(_SAMPLE, widget.fontMetrics().height())
    for chosen in (list(entries), [entry for entry in entries if entry.name not in hidden]):
        if len(_lines(widget, chosen, room.width())) * line <= max(room.height(), line):
            return chosen
    return []


def _sample(widget: QWidget, look: Look) -> QGraphicsItem:
    if look.style not in _SYMBOLS:
        return pg.PlotCurveItem(pen=pen_of(widget, look), antialias=True)
    symbol, size = _SYMBOLS[look.style]
    brush = colour_of(widget, look.colour, max(look.opacity, 0.3))
    return pg.ScatterPlotItem(symbol=symbol, size=size, pen=None, brush=brush, antialias=True)
