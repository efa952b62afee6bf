"""Buttons and lists of choices."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QPushButton, QToolButton

from punt_gui.gui.theme import set_icon


def tool_button(text: str, action: Callable[[], object], tip: str, icon: str = "") -> QToolButton:
    """A flat button, for a lesser action."""
    button = QToolButton(autoRaise=True)
    button.setText(text)
    button.setToolTip(tip)
    button.setAccessibleName(tip)
    button.clicked.connect(lambda: action())
    if icon:
        set_icon(button, icon, 16)
    if icon and text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def icon_button(icon: str, action: Callable[[], object], tip: str) -> QToolButton:
    return tool_button("", action, tip, icon)


def push_button(text: str, action: Callable[[], object], icon: str = "", primary: bool = False) -> QPushButton:
    """`primary` marks the one action that a view leads to."""
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(lambda: action())
    if primary:
        button.setProperty("role", "primary")
    if icon:
        set_icon(button, icon, 16)
    return button


def literal(text: str) -> str:
    """A user's words for a button or a menu, where "&" would otherwise mark a key."""
    return text.replace("&", "&&")


class ComboBox(QComboBox):
    """A list of named values. `picked` is for the user's choices only.

    It is as wide as its longest choice, unless it `fills` whatever room it is given.
    """

    picked = Signal(object)

    def __init__(self, name: str, choices: Mapping[Any, str], fills: bool = False) -> None:
        super().__init__()
        self._choices: dict[Any, str] = {}
        self.setAccessibleName(name)
        self.setToolTip(name)
        sizing = QComboBox.SizeAdjustPolicy
        self.setSizeAdjustPolicy(sizing.AdjustToMinimumContentsLengthWithIcon if fills else sizing.AdjustToContents)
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
