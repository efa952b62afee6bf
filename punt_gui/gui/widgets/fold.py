"""A heading that shows or hides what is under it."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLayout, QWidget

from punt_gui.gui.theme import set_icon
from punt_gui.gui.widgets.buttons import tool_button
from punt_gui.gui.widgets.layout import column, group, row


class Fold(QWidget):
    opened = Signal()  # Once its content has been laid out.

    def __init__(self, title: str, content: QLayout) -> None:
        super().__init__()
        self.button = tool_button(title, self._toggle, f"Show or hide {title.lower()}", "caret-right")
        self.content = group(content)
        self.content.hide()
        self.setLayout(column(row(self.button, stretch=1), self.content))

    def _toggle(self) -> None:
        opening = self.content.isHidden()
        self.content.setVisible(opening)
        set_icon(self.button, "caret-down" if opening else "caret-right")
        if opening:
            QTimer.singleShot(50, self, self.opened.emit)
