"""The pyqtgraph item that draws each kind of series. An item is made once for a look, and then given new data."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QApplication, QGraphicsEllipseItem, QGraphicsItem, QGraphicsPathItem, QWidget

from punt_gui.core.arrays import Floats
from punt_gui.gui.theme import colour_of
from punt_gui.plotting.figure import HEAT_COLOURS, Figure, Heat, Series, Style

_DASHES = {"dash": Qt.PenStyle.DashLine, "dot": Qt.PenStyle.DotLine, "dashdot": Qt.PenStyle.DashDotLine}
_MARKER = 13  # Pixels across.
_FINEST = 2  # Pixels within which a long line's points are drawn as one.
_FEW_POINTS = 100
SeriesItem = Any  # A Qt shape, or one of pyqtgraph's curves or scatters, which have no types.


class Look(NamedTuple):
    colour: str
    style: Style
    width: float
    opacity: float
    single: bool = False  # A marker of one point.

    @classmethod
    def of(cls, series: Series) -> "Look":
        style = "area" if series.base is not None else series.style
        return cls(series.colour, style, series.width, series.opacity, style == "marker" and len(series.x) == 1)


def weight_of(widget: QWidget) -> float:
    """Lines grow with the type, as in presentation mode."""
    return max(1.0, widget.font().pointSizeF() / 10)


def pen_of(widget: QWidget, look: Look) -> QPen:
    colour, style = colour_of(widget, look.colour, look.opacity), _DASHES.get(look.style, Qt.PenStyle.SolidLine)
    pen = pg.mkPen(colour, width=look.width * weight_of(widget), style=style)
    pen.setCapStyle(Qt.PenCapStyle.SquareCap if look.style == "solid" else Qt.PenCapStyle.FlatCap)
    return pen


def make_item(widget: QWidget, look: Look) -> QGraphicsItem:
    brush = pg.mkBrush(colour_of(widget, look.colour, look.opacity))
    if look.style == "area":
        area = QGraphicsPathItem()
        area.setPen(Qt.PenStyle.NoPen)
        area.setBrush(brush)
        return area
    if look.style == "marker" and look.single:
        radius = _MARKER * weight_of(widget) / 2
        marker = QGraphicsEllipseItem(-radius, -radius, 2 * radius, 2 * radius)  # Far quicker than a scatter of one.
        marker.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations)
        marker.setPen(QPen(QApplication.palette().base(), 2))
        marker.setBrush(brush)
        return marker
    if look.style in ("points", "marker"):
        size = _MARKER if look.style == "marker" else 2 * look.width
        return pg.ScatterPlotItem(size=size * weight_of(widget), pen=None, brush=brush, antialias=True)
    return pg.PlotCurveItem(pen=pen_of(widget, look), antialias=True, connect="finite")


def fill_item(item: SeriesItem, series: Series, figure: Figure, pixel: tuple[float, float]) -> None:
    """`pixel` is the width and the height of one, in the axes' units."""
    x, y = figure.x.place(np.asarray(series.x, float)), figure.y.place(np.asarray(series.y, float))
    if isinstance(item, QGraphicsPathItem):
        assert series.base is not None
        x, y = np.concatenate((x, x[::-1])), np.concatenate((y, figure.y.place(series.base)[::-1]))
        finite = np.isfinite(x + y)
        item.setPath(pg.arrayToQPath(x[finite], y[finite], finiteCheck=False))
        return
    finite = np.isfinite(x + y)
    x, y = _thinned(x[finite], y[finite], pixel)
    if isinstance(item, pg.PlotCurveItem):
        # Separate segments are far quicker than one long, jagged path, but restart dashes and darken their joints.
        in_segments = len(x) > _FEW_POINTS and series.style == "solid" and series.opacity == 1
        item.setSegmentedLineMode("on" if in_segments else "off")
    if isinstance(item, QGraphicsEllipseItem):
        item.setVisible(len(x) == 1)
        if len(x):
            item.setPos(x[0], y[0])
    else:
        item.setData(x=x, y=y)


def _thinned(x: Floats, y: Floats, pixel: tuple[float, float]) -> tuple[Floats, Floats]:
    """Of the points in a row that fall within one small square, only the first."""
    if len(x) <= _FEW_POINTS:
        return x, y
    across, up = np.floor(x / (_FINEST * pixel[0])), np.floor(y / (_FINEST * pixel[1]))
    kept = np.ones(len(x), bool)
    kept[1:-1] = (across[1:-1] != across[:-2]) | (up[1:-1] != up[:-2])
    return x[kept], y[kept]


@cache
def _heat_colours() -> np.ndarray:
    return pg.ColorMap(None, list(HEAT_COLOURS)).getLookupTable(nPts=256)


def fill_image(image: pg.ImageItem, heat: Heat) -> None:
    """The outermost cells are centred on the edges of the unit square, so half of each shows."""
    image.setImage(heat.values, levels=(0, heat.high), lut=_heat_colours())
    width, height = (1 / max(size - 1, 1) for size in heat.values.shape)
    image.setRect(QRectF(-width / 2, -height / 2, 1 + width, 1 + height))
