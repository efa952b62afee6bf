"""Shows a `Figure` live. All but its live series is kept as a picture between redraws."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from punt_gui.gui.plots.paint import Frame
from punt_gui.gui.widgets.text import as_tip
from punt_gui.plotting.figure import Figure, Series

_REACH = 14  # Pixels within which the pointer is on a point.


class Canvas(QWidget):
    """`dragged` gives the pointer's place in the figure's units, and one object for each whole gesture."""

    dragged = Signal(float, float, object)

    def __init__(self) -> None:
        super().__init__()
        self.figure: Figure | None = None
        self._backdrop, self._backdrop_of = QPixmap(), object()
        self._gesture: object = None
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(90, 50)

    def draw(self, figure: Figure) -> None:
        self.figure = figure
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not (figure := self.figure):
                painter.fillRect(self.rect(), self.palette().base())
                return
            frame, still = Frame.of(self, figure), [series for series in figure.series if not series.live]
            look = self.devicePixelRatioF(), self.palette().cacheKey(), self.font().key()
            if self._backdrop_of != (wanted := (self.size(), frame, look, figure.heat, still)):
                self._backdrop, self._backdrop_of = self._paint_backdrop(frame, figure, still), wanted
            painter.drawPixmap(0, 0, self._backdrop)
            _paint_all(painter, frame, [series for series in figure.series if series.live])
            for text in figure.texts:
                frame.paint_text(painter, text)

    def _paint_backdrop(self, frame: Frame, figure: Figure, still: list[Series]) -> QPixmap:
        backdrop = QPixmap(self.size() * self.devicePixelRatioF())
        backdrop.setDevicePixelRatio(self.devicePixelRatioF())
        backdrop.fill(self.palette().base().color())
        with QPainter(backdrop) as painter:
            painter.setFont(self.font())
            frame.paint_axes(painter)
            if figure.heat:
                frame.paint_heat(painter, figure.heat)
            _paint_all(painter, frame, still)
        return backdrop

    def pixel_of(self, x: float, y: float) -> QPointF:
        assert self.figure
        return Frame.of(self, self.figure).pixel(x, y)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._gesture = object()
            self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._gesture = None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.figure:
            return
        frame = Frame.of(self, self.figure)
        x, y = frame.place(event.position())
        if self._gesture:
            self.dragged.emit(x, y, self._gesture)
        else:
            text = self.figure.describe(x, y, *(_REACH / scale for scale in frame.scale))
            QToolTip.showText(event.globalPosition().toPoint(), as_tip(text), self)


def _paint_all(painter: QPainter, frame: Frame, series: list[Series]) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setClipRect(QRectF(frame.box).adjusted(-9, -9, 9, 9).toRect())
    for each in series:
        frame.paint_series(painter, each)
    painter.restore()
