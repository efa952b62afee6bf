"""Warnings that do not block the event loop."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QMessageBox,
    QWidget,
)


def message_box(parent: QWidget, message: str, buttons: QMessageBox.StandardButton) -> QMessageBox:
    """Open a warning in plain text, without blocking the event loop."""
    box = QMessageBox(QMessageBox.Icon.Warning, "Punt", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(message)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def show_problem(parent: QWidget, message: str) -> None:
    message_box(parent, message, QMessageBox.StandardButton.Ok)
