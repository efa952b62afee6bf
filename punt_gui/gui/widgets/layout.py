"""Rows, columns and cards."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from punt_gui.gui.theme import GAP, PAD

Box = TypeVar("Box", bound=QBoxLayout)


def _filled(box: Box, parts: Sequence[QWidget | QLayout], stretch: int | None, gap: int) -> Box:
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(gap)
    for at, part in enumerate(parts):
        if isinstance(part, QLayout):
            box.addLayout(part, at == stretch)
        else:
            box.addWidget(part, at == stretch)
    if stretch == len(parts):
        box.addStretch(1)
    return box


def row(*parts: QWidget | QLayout, stretch: int | None = None, gap: int = GAP) -> QHBoxLayout:
    """Side by side. The part at `stretch` takes the spare room; one place past the last, the room is left empty."""
    return _filled(QHBoxLayout(), parts, stretch, gap)


def column(*parts: QWidget | QLayout, stretch: int | None = None, gap: int = GAP) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, stretch, gap)


def group(layout: QLayout) -> QWidget:
    """Parts that are shown and hidden together."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(content: QWidget | QLayout, padding: int = PAD) -> QFrame:
    """A rounded panel that sets its content off from the window."""
    frame = QFrame()
    frame.setProperty("role", "card")
    layout = column(content)
    layout.setContentsMargins(padding, padding, padding, padding)
    frame.setLayout(layout)
    return frame
