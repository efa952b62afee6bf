"""Labels, hints, tool tips and typed numbers."""

import html
import math

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QLabel,
    QSizePolicy,
    QToolTip,
    QWidget,
)


def plain_label(text: str = "", wrap: bool = False, bold: bool = False) -> QLabel:
    """A label that never reads its text as markup."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    label.setText(text)
    if bold:
        font = label.font()
        font.setBold(True)
        label.setFont(font)
    return label


def as_tip(text: str) -> str:
    """Tool tips guess whether they are markup, so text is turned into markup that shows it as it is."""
    return text and f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>")


def parse_number(text: str) -> float | None:
    """A finite number as people type it: with a decimal comma, a typographic minus or a percent sign."""
    plain = text.strip().replace(",", ".").replace("−", "-")
    try:
        value = float(plain.removesuffix("%")) / (100 if plain.endswith("%") else 1)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


class Hint(QWidget):
    """Plain text on a fixed number of lines, so that changing it moves nothing. Its tool tip has all of it."""

    def __init__(self, text: str = "", lines: int = 1, faint: bool = True) -> None:
        super().__init__()
        self._text, self._lines, self._faint = "", lines, faint
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setText(text)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self._lines * self.fontMetrics().lineSpacing() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setOpacity(0.72 if self._faint else 1)
            if self._lines > 1:
                painter.drawText(self.rect(), Qt.TextFlag.TextWordWrap, self._text)
            else:
                text = self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideRight, self.width())
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), as_tip(self._text), self)
            return True
        return super().event(event)
