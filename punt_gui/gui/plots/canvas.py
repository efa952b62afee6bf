"""The part of a plot inside its axes: the series, the heat map and the texts, with zoom and pan."""

import textwrap
from collections.abc import Container
from dataclasses import dataclass, replace

import pyqtgraph as pg
from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtWidgets import QGraphicsItem, QGraphicsSimpleTextItem, QWidget

from punt_gui.gui.plots.items import Look, fill_image, fill_item, make_item
from punt_gui.gui.theme import colour_of
from punt_gui.plotting.figure import Figure, Heat, Ruler, Series, Text

_MARGIN = 8  # Pixels around the axes' range, so that a marker on its edge shows whole.
_CLOSEST = 1e-4  # The smallest share of an axis that can fill the view.


@dataclass
class _Drawn:
    look: Look
    item: QGraphicsItem
    series: Series | None = None


class Canvas(pg.ViewBox):
    """The wheel zooms, a drag pans, and a drag with Ctrl zooms to a box."""

    def __init__(self, widget: QWidget, parent: QGraphicsItem) -> None:
        super().__init__(parent, enableMenu=False, defaultPadding=0)
        self._widget = widget
        self.figure = Figure("", Ruler(""), Ruler(""), ())
        self.zoomed = False
        self._drawn: list[_Drawn] = []
        self._image: pg.ImageItem | None = None
        self._heat: Heat | None = None
        self.texts: list[QGraphicsSimpleTextItem] = []
        self._written: list[Text] = []
        self._hidden: Container[str] = ()
        self.disableAutoRange()
        self.sigRangeChangedManually.connect(self._moved_by_hand)

    def draw(self, figure: Figure, hidden: Container[str]) -> None:
        old, self.figure, self._hidden = self.figure, figure, hidden
        if (old.x, old.y) != (figure.x, figure.y):
            same_kind = all(replace(a, high=b.high) == b for a, b in ((old.x, figure.x), (old.y, figure.y)))
            self.zoomed = self.zoomed and same_kind
            self.fit()
        else:
            self._draw_all()

    def fit(self) -> None:
        """Follow new rulers or a new size. A zoom stays as it is."""
        figure = self.figure
        margin = _MARGIN if figure.x.label and not figure.heat else 0
        x, y = _span(figure.x, self.width(), margin), _span(figure.y, self.height(), margin)
        top = max(y[1], float(figure.y.place(1.0))) if figure.y.percent else y[1]  # A curve may run off the top.
        self.setLimits(xMin=x[0], xMax=x[1], yMin=y[0], yMax=top)
        self.setLimits(minXRange=_CLOSEST * (x[1] - x[0]), minYRange=_CLOSEST * (y[1] - y[0]))
        self.setMouseEnabled(bool(figure.x.label), bool(figure.y.label))
        if not self.zoomed:
            self.setRange(xRange=x, yRange=y, padding=0)
        self._redraw()

    def zoom(self, factor: float) -> None:
        """About the lower left corner of the view, where the low errors are."""
        (left, _), (bottom, _) = self.viewRange()
        self.scaleBy((1 / factor, 1 / factor), center=QPointF(left, bottom))
        self.sigRangeChangedManually.emit([True, True])

    def reset(self) -> None:
        self.zoomed = False
        self.fit()

    def _moved_by_hand(self) -> None:
        self.zoomed = True
        self._redraw()

    def mouseDragEvent(self, event: pg.GraphicsScene, axis: int | None = None) -> None:
        if event.isStart():
            boxing = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            self.setMouseMode(self.RectMode if boxing else self.PanMode)
        super().mouseDragEvent(event, axis)

    def restyle(self) -> None:
        """Make every item anew, after a change of theme or type."""
        for drawn in self._drawn:
            self._discard(drawn.item)
        self._drawn = []
        self._redraw()

    def _redraw(self) -> None:
        for drawn in self._drawn:
            drawn.series = None
        self._written = []
        self._draw_all()

    def _draw_all(self) -> None:
        self._draw_heat(self.figure.heat)
        self._draw_series()
        self._write_texts()

    def _draw_heat(self, heat: Heat | None) -> None:
        if heat is self._heat:
            return
        if not self._image:
            self._image = pg.ImageItem(axisOrder="col-major")
            self._image.setZValue(-1)
            self.addItem(self._image, ignoreBounds=True)
        self._heat = heat
        self._image.setVisible(heat is not None)
        if heat:
            fill_image(self._image, heat)

    @property
    def pixel_size(self) -> tuple[float, float]:
        (left, right), (bottom, top) = self.viewRange()
        return (right - left) / max(self.width(), 1), (top - bottom) / max(self.height(), 1)

    def _draw_series(self) -> None:
        """Each series takes over an item of its look: if it can, the one that shows it already."""
        wanted = [each for each in self.figure.series if (each.follows or each.name) not in self._hidden]
        unchanged = {id(drawn.series): drawn for drawn in self._drawn if drawn.series in wanted}
        spare = [drawn for drawn in self._drawn if unchanged.get(id(drawn.series)) is not drawn]
        pixel, self._drawn = self.pixel_size, []
        for place, series in enumerate(wanted):
            drawn = unchanged.pop(id(series), None) or self._take(spare, Look.of(series))
            if drawn.series is not series:
                drawn.series = series
                fill_item(drawn.item, series, self.figure, pixel)
            drawn.item.setZValue(place + len(wanted) * series.live)
            self._drawn.append(drawn)
        for drawn in spare:
            self._discard(drawn.item)

    def _discard(self, item: QGraphicsItem) -> None:
        """Left to the garbage collector, it might be destroyed on a worker's thread."""
        self.removeItem(item)
        if isinstance(item, QObject):
            item.deleteLater()

    def _take(self, spare: list[_Drawn], look: Look) -> _Drawn:
        for at, drawn in enumerate(spare):
            if drawn.look == look:
                return spare.pop(at)
        drawn = _Drawn(look, make_item(self._widget, look))
        self.addItem(drawn.item, ignoreBounds=True)
        return drawn

    def _write_texts(self) -> None:
        texts = list(self.figure.texts)
        while len(self.texts) < len(texts):
            self.texts.append(QGraphicsSimpleTextItem(self))
        for at, item in enumerate(self.texts):
            if at >= len(texts):
                item.hide()
            elif at >= len(self._written):
                self._write(item, texts[at], restyle=True)
            elif texts[at] != self._written[at]:
                self._write(item, texts[at], restyle=texts[at].colour != self._written[at].colour)
        self._written = texts

    def _write(self, item: QGraphicsSimpleTextItem, text: Text, restyle: bool) -> None:
        """A text is wrapped and moved to stay whole, and is hidden while its place is out of view."""
        if restyle:
            item.setFont(self._widget.font())
            item.setBrush(colour_of(self._widget, text.colour))
        item.setText(text.text)
        letters = max(map(len, text.text.splitlines()), default=0)
        while item.boundingRect().width() > self.width() and letters > 4:
            letters = int(0.9 * letters)
            item.setText("\n".join(textwrap.fill(line, letters) for line in text.text.splitlines()))
        size, point = item.boundingRect().size(), self.point_of(text.x, text.y)
        item.setVisible(not self.zoomed or self.rect().contains(point))
        left = min(point.x() - text.anchor[0] * size.width(), self.width() - size.width())
        top = min(point.y() - text.anchor[1] * size.height(), self.height() - size.height())
        item.setPos(round(max(left, 0)), round(max(top, 0)))

    def point_of(self, x: float, y: float) -> QPointF:
        """Where values lie, in pixels from the top left corner."""
        ((left, _), (_, top)), (across, up) = self.viewRange(), self.pixel_size
        return QPointF((self.figure.x.place(x) - left) / across, (top - self.figure.y.place(y)) / up)

    def values_at(self, point: QPointF) -> tuple[float, float]:
        ((left, _), (_, top)), (across, up) = self.viewRange(), self.pixel_size
        return self.figure.x.value(left + point.x() * across), self.figure.y.value(top - point.y() * up)

    def figure_in_view(self) -> Figure:
        """The figure as it is shown: zoomed, and without the hidden series."""
        figure = self.figure
        figure = replace(figure, series=[s for s in figure.series if (s.follows or s.name) not in self._hidden])
        if not self.zoomed:
            return figure
        x, y = (
            replace(ruler, low=ruler.value(low), high=ruler.value(high))
            for ruler, (low, high) in zip((figure.x, figure.y), self.viewRange(), strict=True)
        )
        texts = [text for text, item in zip(figure.texts, self.texts, strict=False) if item.isVisible()]
        return replace(figure, x=x, y=y, texts=texts)


def _span(ruler: Ruler, pixels: float, margin: int) -> tuple[float, float]:
    low, high = float(ruler.place(ruler.low)), float(ruler.place(ruler.high))
    high = high if high > low else low + 1
    beyond = (high - low) * margin / max(pixels - 2 * margin, 4 * _MARGIN)
    return low - beyond, high + beyond
