"""Buttons and lists of choices."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QPushButton,
    QToolButton,
)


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
