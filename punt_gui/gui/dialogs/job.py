"""A form that starts one piece of long work and shows how it went."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLabel, QPushButton, QWidget

from punt_gui.core.progress import Progress
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.theme import GAP, PAD, WIDE
from punt_gui.gui.widgets.buttons import push_button
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.gui.widgets.text import plain_label


class MessageLabel(QLabel):
    """Plain text that makes its dialog grow to hold it."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText, alignment=Qt.AlignmentFlag.AlignTop)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setMinimumSize(90 * self.fontMetrics().averageCharWidth(), 3 * self.fontMetrics().lineSpacing())

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setMinimumHeight(max(self.minimumHeight(), self.heightForWidth(self.minimumWidth())))


class JobDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, purpose: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.worker = Worker(self)
        self.form, self.message = QFormLayout(), MessageLabel()
        self._buttons = row(ProgressStrip(self.worker))
        self._buttons.addStretch()
        self.add_button("Close", self.reject)
        self.setLayout(
            column(plain_label(purpose, wrap=True), self.form, self.message, self._buttons, stretch=2, gap=PAD)
        )
        self.setContentsMargins(WIDE, WIDE, WIDE, PAD)
        self.form.setSpacing(GAP)
        self.worker.failed.connect(self.message.setText)

    def add_fields(self, fields: Mapping[str, QWidget]) -> None:
        for name, field in fields.items():
            field.setAccessibleName(name)
            self.form.addRow(name, field)
            if self.form.rowCount() == 1:
                field.setFocus()

    def add_button(self, text: str, action: Callable[[], object]) -> QPushButton:
        self._buttons.addWidget(button := push_button(text, action))
        return button

    def start(self, work: Callable[[Progress], Any], done: Callable[[Any], None]) -> None:
        self.message.clear()
        self.worker.start(work, done)
