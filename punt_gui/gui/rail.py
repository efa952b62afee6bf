"""The strip on the left that leads to each view."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QSizePolicy, QToolButton

from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import GAP, TIGHT, set_icon
from punt_gui.gui.views.registry import VIEWS
from punt_gui.gui.widgets.buttons import tool_button
from punt_gui.gui.widgets.layout import column

_EXTRAS = (
    ("Tour", "Guided tour", "graduation-cap"),
    ("Theme", "Dark theme", "circle-half"),
    ("Manual", "Manual", "question"),
)  # A button's text, its action in the menus, and its icon.


class Rail(QFrame):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.setProperty("role", "rail")
        self.views = [
            _button(entry.title, partial(controller.view_wanted.emit, entry.title), entry.purpose, entry.icon, 24)
            for entry in VIEWS
        ]
        choice = QButtonGroup(self)
        for entry, button in zip(VIEWS, self.views, strict=True):
            button.setObjectName(f"view_{entry.title.lower()}")
            button.setCheckable(True)
            choice.addButton(button)
        extras = [
            _button(text, partial(controller.action_wanted.emit, action), action, icon, 18)
            for text, action, icon in _EXTRAS
        ]
        layout = column(*self.views, *extras, gap=TIGHT)
        layout.insertStretch(len(VIEWS))
        layout.setContentsMargins(TIGHT, GAP, TIGHT + 1, GAP)
        self.setLayout(layout)

    def display(self, place: int) -> None:
        self.views[place].setChecked(True)


def _button(text: str, action: Callable[[], object], tip: str, icon: str, size: int) -> QToolButton:
    button = tool_button(text, action, tip)
    button.setAccessibleName(text)
    set_icon(button, icon, size)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    button.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
    button.setMinimumWidth(60)
    return button
