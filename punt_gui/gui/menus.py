"""The menus, and the actions that concern the study and the curator's notes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.core.version import __version__
from punt_gui.exploring.plots import study_curves
from punt_gui.exploring.summary import command_line, study_facts
from punt_gui.gui.class_names_action import add_class_names
from punt_gui.gui.policy_actions import PolicyActions
from punt_gui.gui.widgets.files import STUDIES, ask_to_open, ask_to_save
from punt_gui.gui.widgets.messages import message_box
from punt_gui.session.recent import recent_files
from punt_gui.study.curation import read_curation, write_curation
from punt_gui.study.store.bundled import bundled_studies, load_study
from punt_gui.study.store.file_kinds import FileKind

if TYPE_CHECKING:
    from punt_gui.gui.window import Window

NOTES = "Notes (*.json)"
_Key = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._controller = window, (controller := window.controller)
        self.policies = policies = PolicyActions(window)
        self.actions: dict[str, QAction] = {}  # By their text, without marks.
        file, edit, policy, view, about = map(window.menuBar().addMenu, ("&File", "&Edit", "&Policy", "&View", "&Help"))
        self.add(file, "&Open…", lambda: ask_to_open(window, "Open a study", STUDIES, window.open_study), _Key.Open)
        self.recent = file.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self.add(file, "&Import scores…", lambda: self.import_files([]), "Ctrl+I")
        self.add(file, "&Build from sequences or structures…", lambda: self.build([]), "Ctrl+B")
        self.add(file, "&Test on a later release…", self.test_release)
        self.add(file, "&Attach a FASTA file…", lambda: ask_to_open(window, "Attach sequences", "", controller.attach))
        self.add(file, "Add &class names…", partial(add_class_names, window, controller, window.open_session))
        file.addSeparator()
        self.add(file, "Save re&port…", policies.ask_for_report, "Ctrl+R")
        self.add(file, "&Export notes…", lambda: ask_to_save(window, "Export notes", NOTES, "notes", self.export_notes))
        self.add(file, "Import &notes…", lambda: ask_to_open(window, "Import notes", NOTES, self.import_notes))
        file.addSeparator()
        self.add(file, "&Quit", window.close, "Ctrl+Q")
        self.add(edit, "&Undo", partial(controller.step, True), _Key.Undo)
        self.add(edit, "&Redo", partial(controller.step, False), _Key.Redo)
        edit.addSeparator()
        self.add(edit, "Correct &labels…", self.correct_labels, "Ctrl+L")
        self.add(edit, "Remove all class &overrides", lambda: controller.adjust(overrides=()))
        self.add(edit, "&Copy this setting as a command", self._copy_command)
        self.add(policy, "&Tune…", self.tune, "Ctrl+T")
        self.add(policy, "&Save this setting as a policy…", policies.ask_to_save, _Key.Save)
        self.add(policy, "&Export cutoffs…", policies.ask_to_export)
        self.add(policy, "&Apply to new domains…", policies.apply)
        policy.addSeparator()
        self.add(policy, "Take &up a policy's setting…", partial(policies.ask_for_policy, policies.take_up))
        self.add(policy, "&Compare with a policy…", partial(policies.ask_for_policy, policies.compare))
        self.add(policy, "St&op comparing", policies.stop_comparing)
        self.add(view, "Guided &tour", window.tour.start, "F1")
        self.add(view, "&Sandbox with simulated scores", lambda: window.open_session(window.sidebar.sandbox.session))
        presenting = self.add(view, "&Presentation mode", lambda: window.present(presenting.isChecked()), "F5")
        presenting.setCheckable(True)
        self.add(view, "Play &or stop the sweep", lambda: window.sidebar.player.play.click(), "F6")
        overlay = view.addMenu("Overlay &another study")
        for name, path in bundled_studies().items():
            overlay.addAction(name, partial(self.overlay, path))
        overlay.addAction("From a file…", lambda: ask_to_open(window, "Overlay a study", STUDIES, self.overlay))
        self.add(
            about, "About this &study", lambda: self._tell(study_facts(controller.session.study) | self._notes_place())
        )
        self.add(about, "&About Punt", lambda: self._tell(_ABOUT))
        self.add(about, "About &Qt", QApplication.aboutQt)
        controller.edited.connect(self._enable)
        self._enable()

    def add(self, menu: QMenu, text: str, run: Callable[[], object], keys: str | _Key = "") -> QAction:
        action = self.actions[text.replace("&", "").rstrip("…")] = menu.addAction(text)
        action.triggered.connect(lambda: run())
        if isinstance(keys, str):
            action.setShortcut(QKeySequence(keys))
        else:
            action.setShortcuts(keys)
        return action

    def _enable(self) -> None:
        session = self._controller.session
        self.actions["Undo"].setEnabled(bool(session.history.past))
        self.actions["Redo"].setEnabled(bool(session.history.future))
        self.actions["Remove all class overrides"].setEnabled(bool(session.settings.overrides))
        self.actions["Test on a later release"].setEnabled(session.study.scores_new_domains)
        self.actions["Stop comparing"].setEnabled(session.compared is not None)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            self.recent.addAction(str(path).replace("&", "&&"), partial(self._window.open_study, path))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def import_files(self, paths: list[Path]) -> None:
        self._window.open_dialog("importing.dialog", lambda module: module.ImportDialog(paths, self._window))

    def build(self, paths: list[Path]) -> None:
        self._window.open_dialog("build", lambda module: module.BuildDialog(paths, self._window))

    def test_release(self) -> None:
        window, session = self._window, self._controller.session
        window.open_dialog("release", lambda module: module.ReleaseDialog(session, window))

    def correct_labels(self) -> None:
        window = self._window
        window.open_dialog("corrections", lambda module: module.CorrectionsDialog(self._controller, window))

    def tune(self) -> None:
        window, save = self._window, self.policies.ask_to_save
        window.open_dialog("tune", lambda module: module.TuneDialog(self._controller, save, window))

    def overlay(self, path: Path) -> None:
        session = self._controller.session
        settings, balanced = session.settings, session.balanced

        def work(progress: Progress) -> object:
            return study_curves(load_study(path, progress), path.stem, settings, balanced, progress)

        self._controller.fetch(work, lambda curves: session.pin(curves, balanced))

    def export_notes(self, path: Path) -> None:
        curation = self._controller.session.curation
        self._controller.write(path, lambda _: write_curation(curation, path), FileKind.NOTES)

    def import_notes(self, path: Path) -> None:
        try:
            self._controller.session.take_in(read_curation(path))
        except PuntError as error:
            self._controller.refused.emit(str(error))
        self._controller.refresh()

    def _copy_command(self) -> None:
        session = self._controller.session
        QApplication.clipboard().setText(command_line("evaluate", session.argument, session.settings))

    def _notes_place(self) -> dict[str, str]:
        notes = self._controller.session.notes
        return {"your settings and notes": str(notes.path)} if notes else {}

    def _tell(self, facts: dict[str, str]) -> None:
        text = "\n\n".join(f"{name[0].upper()}{name[1:]}: {fact}" for name, fact in facts.items())
        message_box(self._window, text, QMessageBox.StandardButton.Ok).setIcon(QMessageBox.Icon.Information)


_ABOUT = {
    "Punt": f"version {__version__}, under the MIT licence. It uses Qt through PySide6, under the LGPL 3.",
    "punting": "Melvin, Weston, Leslie and Noble (2008), BMC Bioinformatics.",
    "the LRA": "Kaján et al. (2006), Bioinformatics 22(23):2865.",
}
