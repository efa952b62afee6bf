"""A job's progress, with a button that cancels it."""

from PySide6.QtWidgets import QProgressBar, QWidget

from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.theme import TIGHT
from punt_gui.gui.widgets.buttons import tool_button
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.text import plain_label

_STEPS = 1000


class ProgressStrip(QWidget):
    """It is hidden while the worker is idle. A `narrow` one has the step's name above the bar."""

    def __init__(self, worker: Worker, narrow: bool = False) -> None:
        super().__init__()
        self._step = plain_label(wrap=narrow, role="caption")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self.cancel = tool_button("Cancel", worker.cancel, "Stop this work")
        if narrow:
            self.setLayout(column(self._step, row(self._bar, self.cancel, stretch=0), gap=TIGHT))
        else:
            self._bar.setMaximumWidth(180)
            self.setLayout(row(self._step, self._bar, self.cancel))
        worker.progressed.connect(self._show_progress)
        worker.busy_changed.connect(self._show_busy)
        self.hide()

    def _show_busy(self, busy: bool) -> None:
        self._show_progress("Working", None)
        self.setVisible(busy)

    def _show_progress(self, step: str, done: float | None) -> None:
        self._step.setText(f"{step}…")
        self._bar.setMaximum(0 if done is None else _STEPS)
        self._bar.setValue(round(_STEPS * (done or 0)))
