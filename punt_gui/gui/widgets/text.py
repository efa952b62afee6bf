"""Labels, hints, tool tips and typed numbers."""

import html
import math
from typing import Literal

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

TextRole = Literal["display", "title", "heading", "body", "caption"]


def plain_label(text: str = "", wrap: bool = False, bold: bool = False, role: TextRole = "body") -> QLabel:
    """A label that never reads its text as markup. `bold` is short for the role "heading"."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    label.setText(text)
    label.setProperty("role", "heading" if bold else role)
    return label


def set_role(label: QLabel, role: TextRole) -> None:
    if label.property("role") != role:
        label.setProperty("role", role)
        label.style().unpolish(label)
        label.style().polish(label)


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
    """Plain text on at least some `lines`, for words that change under a moving slider.

    It grows for a longer text, but shrinks only when it is resized or told to, so that what is around it keeps still.
    """

    def __init__(self, text: str = "", lines: int = 1, faint: bool = True) -> None:
        super().__init__()
        self._text, self._lines, self._faint = "", lines, faint
        self._flags = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter
        self.setProperty("faint", faint)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._fit()
        self.setText(text)

    def text(self) -> str:
        return self._text

    def setText(self, text: str, shrink: bool = False) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            if self.isVisible():
                self._fit(at_least=0 if shrink else self.minimumHeight())
            self.update()

    def text_rect(self) -> QRect:
        """The room that the text takes at the present width."""
        return self.fontMetrics().boundingRect(QRect(0, 0, self.width(), 0), self._flags, self._text)

    def _fit(self, at_least: int = 0) -> None:
        self.setFixedHeight(max(at_least, self._lines * self.fontMetrics().lineSpacing(), self.text_rect().height()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()

    def showEvent(self, event: QEvent) -> None:
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            role = QPalette.ColorRole.PlaceholderText if self._faint else QPalette.ColorRole.Text
            painter.setPen(self.palette().color(role))
            painter.drawText(self.rect(), Qt.TextFlag.TextWordWrap, self._text)
