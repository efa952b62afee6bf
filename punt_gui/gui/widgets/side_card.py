"""A card of controls down one side of a view. It scrolls if the window is too low for it."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QSizePolicy, QWidget

from punt_gui.gui.theme import PAD, TIGHT
from punt_gui.gui.widgets.layout import column, group
from punt_gui.gui.widgets.text import plain_label

_LETTERS = 34  # Its least width.


def section(title: str, *parts: QWidget | QLayout) -> QLayout:
    """Some controls under their heading."""
    return column(plain_label(title, wrap=True, role="heading"), *parts, gap=TIGHT)


class SideCard(QFrame):
    def __init__(self, content: QLayout) -> None:
        super().__init__()
        content.setContentsMargins(PAD, PAD, PAD, PAD)
        self._inner = group(content)
        self.area = QScrollArea(widgetResizable=True)
        self.area.setFrameShape(QFrame.Shape.NoFrame)
        self.area.setWidget(self._inner)
        self.area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._inner.installEventFilter(self)
        self.setProperty("role", "card")
        self.setLayout(column(self.area))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        needed = self._inner.minimumSizeHint().width() + self.area.verticalScrollBar().sizeHint().width() + 2
        return QSize(max(needed, _LETTERS * self.fontMetrics().horizontalAdvance("n") + 2 * PAD), 100)

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and self.sizeHint().width() != self.width():
            self.updateGeometry()
        return False
