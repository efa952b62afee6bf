"""A job's progress, with a button that cancels it."""

from PySide6.QtWidgets import (
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QWidget,
)

from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.widgets.text import plain_label


class ProgressStrip(QWidget):
    """A worker's step, its progress and a Cancel button; hidden while it is idle."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._step = plain_label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setMaximumWidth(180)
        self._bar.setAccessibleName("Progress")
        self.cancel = QPushButton("Cancel")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self._step, self._bar, self.cancel):
            row.addWidget(widget)
        self.cancel.clicked.connect(worker.cancel)
        worker.progressed.connect(self._show_progress)
        worker.busy_changed.connect(self._show_busy)
        self.hide()

    def _show_busy(self, busy: bool) -> None:
        self._show_progress("Working", None)
        self.setVisible(busy)

    def _show_progress(self, step: str, done: float | None) -> None:
        self._step.setText(f"{step}…")
        self._bar.setMaximum(0 if done is None else 1000)
        self._bar.setValue(round(1000 * (done or 0)))
