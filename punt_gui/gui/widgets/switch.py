"""A few choices side by side, of which one is on."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QButtonGroup, QFrame, QGridLayout, QSizePolicy, QToolButton

from punt_gui.gui.widgets.buttons import literal


def _blank() -> QPixmap:
    """Qt centres a button's text unless there is an icon beside it."""
    blank = QPixmap(1, 1)
    blank.fill(Qt.GlobalColor.transparent)
    return blank


class Switch(QFrame):
    """Each button's object name is `name_value`. `picked` is for the user's choices only."""

    picked = Signal(object)

    def __init__(self, name: str, choices: Mapping[Any, str], across: int = 3) -> None:
        super().__init__()
        self._name, self._across = name, across
        self._choices: dict[Any, str] = {}
        self.buttons: dict[Any, QToolButton] = {}
        self._group, self._grid = QButtonGroup(self), QGridLayout(self)
        self._grid.setContentsMargins(1, 1, 1, 1)
        self._grid.setSpacing(1)
        self.setObjectName(name)
        self.setProperty("role", "segments")
        self.offer(choices)

    def offer(self, choices: Mapping[Any, str], across: int = 0) -> None:
        if choices == self._choices:
            return
        for button in self.buttons.values():
            button.setParent(None)
            button.deleteLater()
        self._choices, self.buttons, across = dict(choices), {}, across or self._across
        for at, (value, text) in enumerate(choices.items()):
            button = self.buttons[value] = QToolButton(self)
            button.setText(literal(text))
            button.setCheckable(True)
            button.setObjectName(f"{self._name}_{value}")
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            if across == 1:  # A list, whose texts start at the left.
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
                button.setIcon(_blank())
                button.setIconSize(QSize(1, 1))
            button.clicked.connect(partial(self._pick, value))
            self._group.addButton(button)
            line, place = divmod(at, across)
            self._grid.setColumnStretch(place, 1)
            self._grid.addWidget(button, line, place, 1, across - place if at == len(choices) - 1 else 1)

    @property
    def value(self) -> Any:
        return next((value for value, button in self.buttons.items() if button.isChecked()), None)

    def _pick(self, value: Any, _checked: bool = True) -> None:
        self.picked.emit(value)

    def display(self, value: Any) -> None:
        """A value that is not among the choices leaves them all off."""
        if value in self.buttons:
            self.buttons[value].setChecked(True)
        elif button := self._group.checkedButton():
            self._group.setExclusive(False)
            button.setChecked(False)
            self._group.setExclusive(True)
