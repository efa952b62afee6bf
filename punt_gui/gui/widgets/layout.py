"""Rows, columns and cards."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLayout,
    QVBoxLayout,
    QWidget,
)

Box = TypeVar("Box", bound=QBoxLayout)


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
