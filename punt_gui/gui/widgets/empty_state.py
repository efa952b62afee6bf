"""What a view shows while it has nothing to show: what it is for, and what to do."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from punt_gui.gui import theme
from punt_gui.gui.widgets.layout import column, group, row
from punt_gui.gui.widgets.text import plain_label
from punt_gui.plotting.figure import FAINT

_ICON_SIZE = 48
_LINE_LENGTH = 70  # Characters.


class EmptyState(QWidget):
    def __init__(self, icon: str, title: str, text: str, *buttons: QAbstractButton) -> None:
        super().__init__()
        self._icon, self._picture = icon, QLabel()
        self.title, self.text = plain_label(title, wrap=True, role="title"), plain_label(text, wrap=True)
        for label in (self._picture, self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        actions = row(*buttons, stretch=len(buttons))
        actions.insertStretch(0, 1)
        actions.setContentsMargins(0, theme.GAP, 0, 0)
        words = column(self._picture, self.title, self.text, actions, stretch=4)
        words.insertStretch(0, 1)
        self._middle = group(words)
        across = row(self._middle, stretch=1)
        across.insertStretch(0, 1)
        across.setStretch(1, 100)
        self.setLayout(across)
        self._follow_theme()

    def say(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)

    def _follow_theme(self) -> None:
        self._picture.setPixmap(theme.icon(self._icon, theme.colour_of(self, FAINT)).pixmap(_ICON_SIZE))
        self._middle.setMaximumWidth(_LINE_LENGTH * self.fontMetrics().horizontalAdvance("n"))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and self.layout():
            self._follow_theme()
