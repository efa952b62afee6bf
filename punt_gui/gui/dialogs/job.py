"""A form that starts one piece of long work and shows how it went."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QPushButton, QWidget

from punt_gui.core.progress import Progress
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.widgets.buttons import push_button
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.gui.widgets.text import plain_label


class JobDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, purpose: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.worker = Worker(self)
        self.form, self.message = QFormLayout(), plain_label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.message.setMinimumSize(90 * self.fontMetrics().averageCharWidth(), 8 * self.fontMetrics().lineSpacing())
        self._buttons = row(ProgressStrip(self.worker))
        self._buttons.addStretch()
        self.add_button("Close", self.reject)
        self.setLayout(
            column(plain_label(purpose, wrap=True), self.form, self.message, self._buttons, stretch=2, gap=10)
        )
        self.setContentsMargins(12, 12, 12, 12)
        self.worker.failed.connect(self.message.setText)

    def add_fields(self, fields: Mapping[str, QWidget]) -> None:
        for name, field in fields.items():
            field.setAccessibleName(name)
            self.form.addRow(name, field)

    def add_button(self, text: str, action: Callable[[], object]) -> QPushButton:
        self._buttons.addWidget(button := push_button(text, action))
        return button

    def start(self, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        self.message.clear()
        self.worker.start(work, done)
