"""A small disc in one of the figures' colours, as a key."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from punt_gui.gui.theme import colour_of

DOT = 8  # Pixels across.


def draw_dot(painter: QPainter, centre: QPointF, colour: QColor) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawEllipse(centre, DOT / 2, DOT / 2)
    painter.restore()


class Dot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._colour: str | None = None
        self.setFixedSize(DOT + 2, DOT + 2)

    def set_colour(self, colour: str | None) -> None:
        self._colour = colour
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._colour:
            with QPainter(self) as painter:
                draw_dot(painter, QRectF(self.rect()).center(), colour_of(self, self._colour))
