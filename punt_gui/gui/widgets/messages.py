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


def show_facts(parent: QWidget, facts: dict[str, str]) -> None:
    text = "\n\n".join(f"{name[0].upper()}{name[1:]}: {fact}" for name, fact in facts.items())
    message_box(parent, text, QMessageBox.StandardButton.Ok).setIcon(QMessageBox.Icon.Information)
