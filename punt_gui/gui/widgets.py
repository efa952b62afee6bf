"""Small widgets and layouts that the window and its dialogs share."""

import html
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from punt_gui.gui.tasks import Worker

Box = TypeVar("Box", bound=QBoxLayout)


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


def tool_button(text: str, action: Callable[[], object], tip: str) -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setText(text)
    button.setToolTip(tip)
    button.setAccessibleName(tip)
    button.clicked.connect(lambda: action())
    return button


def push_button(text: str, action: Callable[[], object]) -> QPushButton:
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(lambda: action())
    return button


def _filled(box: Box, parts: Sequence[QWidget | QLayout], stretch: int | None, gap: int) -> Box:
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(gap)
    for at, part in enumerate(parts):
        if isinstance(part, QLayout):
            box.addLayout(part, at == stretch)
        else:
            box.addWidget(part, at == stretch)
    return box


def row(*parts: QWidget | QLayout, stretch: int | None = None, gap: int = 6) -> QHBoxLayout:
    """Side by side; the part at `stretch` takes the spare room."""
    return _filled(QHBoxLayout(), parts, stretch, gap)


def column(*parts: QWidget | QLayout, stretch: int | None = None, gap: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, stretch, gap)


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


class ComboBox(QComboBox):
    """A list of named values. `picked` is for the user's choices only."""

    picked = Signal(object)

    def __init__(self, name: str, choices: Mapping[Any, str]) -> None:
        super().__init__()
        self._choices: dict[Any, str] = {}
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.offer(choices)
        self.activated.connect(lambda: self.picked.emit(self.value))

    def offer(self, choices: Mapping[Any, str]) -> None:
        if choices != self._choices:
            old = self.value
            self._choices = dict(choices)
            self.clear()
            self.addItems(list(choices.values()))
            self.display(old)

    @property
    def value(self) -> Any:
        return list(self._choices)[self.currentIndex()] if self._choices else None

    def display(self, value: Any) -> None:
        self.setCurrentIndex(list(self._choices).index(value) if value in self._choices else 0)


def message_box(parent: QWidget, message: str, buttons: QMessageBox.StandardButton) -> QMessageBox:
    """Open a warning in plain text, without blocking the event loop."""
    box = QMessageBox(QMessageBox.Icon.Warning, "Punt", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(message)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def show_problem(parent: QWidget, message: str) -> None:
    message_box(parent, message, QMessageBox.StandardButton.Ok)


class ProgressStrip(QWidget):
    """A worker's step, its progress and a Cancel button; hidden while it is idle."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._step = plain_label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setMaximumWidth(180)
        self._bar.setAccessibleName("Progress")
        self.cancel = QPushButton("Cancel")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self._step, self._bar, self.cancel):
            row.addWidget(widget)
        self.cancel.clicked.connect(worker.cancel)
        worker.progressed.connect(self._show_progress)
        worker.busy_changed.connect(self._show_busy)
        self.hide()

    def _show_busy(self, busy: bool) -> None:
        self._show_progress("Working", None)
        self.setVisible(busy)

    def _show_progress(self, step: str, done: float | None) -> None:
        self._step.setText(f"{step}…")
        self._bar.setMaximum(0 if done is None else 1000)
        self._bar.setValue(round(1000 * (done or 0)))
