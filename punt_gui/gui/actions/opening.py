"""Opening dialogs and studies, and leaving a study without losing work."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QMessageBox, QWidget

from punt_gui.core.progress import Progress
from punt_gui.gui.controller import Controller
from punt_gui.gui.jobs.worker import Worker, stop_workers
from punt_gui.gui.widgets.messages import message_box
from punt_gui.session.session import Session

_Button = QMessageBox.StandardButton


class Opener:
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        self.parent, self.controller = parent, controller
        self._importer = Worker(parent)

    def open_study(self, name: str | Path) -> None:
        self.open_session(lambda progress: Session.open(name, progress))

    def open_session(self, make: Callable[[Progress], Session]) -> None:
        """The present study stays in use until the next is ready."""
        self.controller.save()
        self.controller.loader.start(make, lambda session: self.leave(lambda: self.controller.adopt(session)))

    def open_dialog(self, module: str, make: Callable[[Any], QDialog]) -> None:
        """The dialog's module, with the libraries behind it, is loaded off the thread."""
        self._importer.start(
            lambda _: import_module(f"punt_gui.gui.dialogs.{module}"), lambda loaded: self._run(make(loaded))
        )

    def _run(self, dialog: QDialog) -> None:
        """If the dialog makes a study, its `output`, that is then opened."""
        dialog.accepted.connect(lambda: self.open_study(dialog.output) if hasattr(dialog, "output") else None)
        dialog.finished.connect(lambda: stop_workers(dialog))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def leave(self, then: Callable[[], object], writing: bool = False) -> None:
        """Go on at once if nothing would be lost, and otherwise only if the user agrees."""
        problem = self.controller.save()
        if not problem and not writing:
            then()
            return
        text = "A file is still being written."
        if problem:
            text = "Your settings and notes are not saved.\n\n"
            text += f"{problem}\n\nFile › Export notes can save them elsewhere."
        box = message_box(self.parent, text, _Button.Discard | _Button.Cancel)
        box.setDefaultButton(_Button.Cancel)
        box.button(_Button.Discard).clicked.connect(lambda: then())
