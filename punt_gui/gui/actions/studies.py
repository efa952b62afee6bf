"""The actions that make, extend or describe a study, and those on the curator's notes."""

from pathlib import Path

from PySide6.QtWidgets import QApplication

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.exploring.plots import study_curves
from punt_gui.exploring.summary import command_line, study_facts
from punt_gui.gui.actions.opening import Opener
from punt_gui.gui.widgets.files import STUDIES, ask_to_open, ask_to_save
from punt_gui.gui.widgets.messages import show_facts
from punt_gui.study.curation import read_curation, write_curation
from punt_gui.study.store.bundled import load_study
from punt_gui.study.store.file_kinds import FileKind

_NOTES = "Notes (*.json)"


class StudyActions:
    def __init__(self, opener: Opener) -> None:
        self._opener, self._parent, self._controller = opener, opener.parent, opener.controller

    def ask_to_open(self) -> None:
        ask_to_open(self._parent, "Open a study", STUDIES, self._opener.open_study)

    def import_files(self, paths: list[Path]) -> None:
        self._opener.open_dialog("importing.dialog", lambda module: module.ImportDialog(paths, self._parent))

    def build(self, paths: list[Path]) -> None:
        self._opener.open_dialog("build", lambda module: module.BuildDialog(paths, self._parent))

    def test_release(self) -> None:
        session = self._controller.session
        self._opener.open_dialog("release", lambda module: module.ReleaseDialog(session, self._parent))

    def ask_to_attach(self) -> None:
        ask_to_open(self._parent, "Attach sequences", "", self._controller.attach)

    def correct_labels(self) -> None:
        self._opener.open_dialog("corrections", lambda module: module.CorrectionsDialog(self._controller, self._parent))

    def ask_to_overlay(self) -> None:
        ask_to_open(self._parent, "Overlay a study", STUDIES, self.overlay)

    def overlay(self, path: Path) -> None:
        session = self._controller.session
        settings, balanced = session.settings, session.balanced

        def work(progress: Progress) -> object:
            return study_curves(load_study(path, progress), path.stem, settings, balanced, progress)

        self._controller.fetch(work, lambda curves: session.pin(curves, balanced))

    def ask_to_export_notes(self) -> None:
        ask_to_save(self._parent, "Export notes", _NOTES, "notes", self.export_notes)

    def export_notes(self, path: Path) -> None:
        curation = self._controller.session.curation
        self._controller.write(path, lambda _: write_curation(curation, path), FileKind.NOTES)

    def ask_to_import_notes(self) -> None:
        ask_to_open(self._parent, "Import notes", _NOTES, self.import_notes)

    def import_notes(self, path: Path) -> None:
        try:
            self._controller.session.take_in(read_curation(path))
        except PuntError as error:
            self._controller.refused.emit(str(error))
        self._controller.refresh()

    def copy_command(self) -> None:
        session = self._controller.session
        QApplication.clipboard().setText(command_line("evaluate", session.argument, session.settings))

    def describe(self) -> None:
        session = self._controller.session
        place = {"your settings and notes": str(session.notes.path)} if session.notes else {}
        show_facts(self._parent, study_facts(session.study) | place)
