"""A slider with a box for the exact value and a line that says what it does."""

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QWidget

from punt_gui.gui.theme import WIDE
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.text import Hint, parse_number, plain_label

POSITIONS = 1000


def plain_slider(name: str, spoken: str, positions: int, step: int) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setObjectName(name)
    slider.setAccessibleName(spoken)
    slider.setMaximum(positions)
    slider.setSingleStep(step)
    slider.setPageStep(positions // 10)
    return slider


class ValueSlider(QWidget):
    """For a value from 0 to 1. `moved` gives the value, and one object for each drag or held key."""

    moved = Signal(float, object)
    refused = Signal(str)

    def __init__(self, name: str, symbol: str) -> None:
        super().__init__()
        self.symbol = symbol
        self._value, self._gesture = 0.0, object()
        self.slider = plain_slider(name, symbol, POSITIONS, 10)
        self.box = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
        self.box.setObjectName(f"{name}_value")
        self.box.setAccessibleName(f"Exact value of {symbol}")
        self.hint = Hint()
        self._label = plain_label(symbol, bold=True)
        self.setLayout(column(row(self._label, self.slider, self.box, stretch=1), self.hint, gap=0))
        self.slider.valueChanged.connect(lambda at: self.moved.emit(self.value_at(at / POSITIONS), self._gesture))
        self.box.editingFinished.connect(self._typed)
        self.slider.installEventFilter(self)
        self.box.installEventFilter(self)

    def value_at(self, position: float) -> float:
        """`position` runs from 0 to 1 along the slider."""
        return position

    def display(self, value: float, position: float, meaning: str) -> None:
        if self.value_at(self.slider.value() / POSITIONS) != value:
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(position * POSITIONS))
        if value != self._value or not (self.box.text() or self.box.isModified()):
            self._value = value
            self._show_value()
        self.hint.setText(meaning)

    def _fit(self) -> None:
        """Every slider's track starts and ends at the same places."""
        self._label.setMinimumWidth(self.fontMetrics().horizontalAdvance("ρ0") + 2)
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("0.0008888") + WIDE)

    def showEvent(self, event: QEvent) -> None:
        self._fit()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def _show_value(self) -> None:
        """To four digits. The tool tip has them all."""
        if self.box.text() != (text := f"{self._value:.4g}"):
            self.box.setText(text)
        self.box.setToolTip(f"{self._value:.12g}")

    def _typed(self) -> None:
        if not self.box.isModified():
            return
        value = parse_number(self.box.text())
        self.box.setModified(False)
        if value is not None and 0 <= value <= 1:
            self.moved.emit(value, None)
        else:
            self.refused.emit(f"{self.symbol} must be a number from 0 to 1, not {self.box.text()!r}")
        self._show_value()

    def _begin_gesture(self) -> None:
        self._gesture = object()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick, QEvent.Type.Enter):
            if not self.slider.isSliderDown():
                self._begin_gesture()
        elif event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if not event.isAutoRepeat():
                self._begin_gesture()
            if watched is self.box and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
                self.slider.keyPressEvent(event)
                return True
        return False
