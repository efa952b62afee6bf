"""The target error of an annotation, as a slider and a box."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from punt_gui.gui.widgets.layout import row
from punt_gui.gui.widgets.slider import plain_slider
from punt_gui.gui.widgets.text import as_tip, plain_label
from punt_gui.predicting.annotating.annotations import DEFAULT_TARGET

# In percent. The stops lie closer where the target is strict.
_STOPS = (*(n / 10 for n in range(1, 10)), *(n / 2 for n in range(2, 20)), *range(10, 20), *range(20, 51, 2))
_TRACK_LETTERS = 36
_MEANING = "The share of the reported domains that may have a wrong class or wrong ends"


class TargetSlider(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.slider = plain_slider("annotation_target", "Target error", len(_STOPS) - 1, 1)
        self.box = QDoubleSpinBox(suffix="%", decimals=1, minimum=_STOPS[0], maximum=100, singleStep=0.5)
        self.box.setAccessibleName("Exact target error")
        self.setToolTip(as_tip(_MEANING))
        fewer, more = plain_label("surer", role="caption"), plain_label("more domains", role="caption")
        self.slider.setFixedWidth(_TRACK_LETTERS * self.fontMetrics().horizontalAdvance("n"))
        self.setLayout(row(plain_label("Target error", role="heading"), self.box, fewer, self.slider, more, stretch=5))
        self.slider.valueChanged.connect(lambda stop: self.box.setValue(_STOPS[stop]))
        self.box.valueChanged.connect(self._follow_box)
        self.box.setValue(100 * DEFAULT_TARGET)

    @property
    def value(self) -> float:
        return round(self.box.value() / 100, 3)

    def _follow_box(self, percent: float) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(min(range(len(_STOPS)), key=lambda stop: abs(_STOPS[stop] - percent)))
        self.changed.emit()
