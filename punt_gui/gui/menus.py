"""The menus, and the keys that go with them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar

from punt_gui.core.version import __version__
from punt_gui.gui.actions.class_names import add_class_names
from punt_gui.gui.actions.fetching import fetch_database, fetch_for_study
from punt_gui.gui.actions.opening import Opener
from punt_gui.gui.actions.policies import PolicyActions
from punt_gui.gui.actions.studies import StudyActions
from punt_gui.gui.widgets.buttons import literal
from punt_gui.gui.widgets.messages import show_facts
from punt_gui.importing.fetching.sites import site_of
from punt_gui.session.recent import recent_files
from punt_gui.study.store.bundled import bundled_studies

_Key = QKeySequence.StandardKey
_ABOUT = {
    "Punt": f"version {__version__}, under the MIT licence. It uses Qt through PySide6, under the LGPL 3.",
    "punting": "Melvin, Weston, Leslie and Noble (2008), BMC Bioinformatics.",
    "the LRA": "Kaján et al. (2006), Bioinformatics 22(23):2865.",
}


class Menus(QObject):
    """The window fills `view` and `teach` itself, with `add`."""

    def __init__(self, bar: QMenuBar, opener: Opener) -> None:
        super().__init__(bar)
        self._opener, self._controller = opener, opener.controller
        self.studies, self.policies = StudyActions(opener), PolicyActions(opener)
        self.actions: dict[str, QAction] = {}  # By their text, without marks.
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(bar.addMenu("&Edit"))
        self._fill_policy(bar.addMenu("&Policy"))
        self.view, self.teach = bar.addMenu("&View"), bar.addMenu("&Teach")
        self._fill_help(bar.addMenu("&Help"))
        self._controller.action_wanted.connect(lambda text: self.actions[text].trigger())
        self._controller.edited.connect(self._enable)
        self._enable()

    def add(self, menu: QMenu, text: str, run: Callable[[], object], keys: str | _Key = "") -> QAction:
        action = self.actions[text.replace("&", "").rstrip("…")] = menu.addAction(text)
        action.triggered.connect(lambda: run())
        if isinstance(keys, str):
            action.setShortcut(QKeySequence(keys))
        else:
            action.setShortcuts(keys)
        self._opener.parent.addAction(action)  # Its key then works while the menu bar is hidden.
        return action

    def add_switch(self, menu: QMenu, text: str, turn: Callable[[bool], object], keys: str = "") -> QAction:
        action = self.add(menu, text, lambda: turn(action.isChecked()), keys)
        action.setCheckable(True)
        return action

    def _fill_file(self, menu: QMenu) -> None:
        studies = self.studies
        self.add(menu, "&Open…", studies.ask_to_open, _Key.Open)
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self.add(menu, "&Import scores…", lambda: studies.import_files([]), "Ctrl+I")
        self.add(menu, "&Build from sequences or structures…", lambda: studies.build([]), "Ctrl+B")
        self.add(menu, "&Test on a later release…", studies.test_release)
        self.add(menu, "&Attach a FASTA file…", studies.ask_to_attach)
        name_classes = partial(add_class_names, self._opener.parent, self._controller, self._opener.open_session)
        self.add(menu, "Add &class names…", name_classes)
        self.add(menu, "&Download names and sequences…", partial(fetch_for_study, self._opener))
        self.add(menu, "Download a p&ublic database…", partial(fetch_database, self._opener))
        menu.addSeparator()
        self.add(menu, "Save re&port…", self.policies.ask_for_report, "Ctrl+R")
        self.add(menu, "&Export notes…", studies.ask_to_export_notes)
        self.add(menu, "Import &notes…", studies.ask_to_import_notes)
        menu.addSeparator()
        self.add(menu, "&Quit", self._opener.parent.close, "Ctrl+Q")

    def _fill_edit(self, menu: QMenu) -> None:
        controller = self._controller
        self.add(menu, "&Undo", partial(controller.step, True), _Key.Undo)
        self.add(menu, "&Redo", partial(controller.step, False), _Key.Redo)
        menu.addSeparator()
        self.add(menu, "Correct &labels…", self.studies.correct_labels, "Ctrl+L")
        self.add(menu, "Remove all class &overrides", lambda: controller.adjust(overrides=()))
        self.add(menu, "&Copy this setting as a command", self.studies.copy_command)

    def _fill_policy(self, menu: QMenu) -> None:
        policies = self.policies
        self.add(menu, "&Tune…", policies.tune, "Ctrl+T")
        self.add(menu, "&Save this setting as a policy…", policies.ask_to_save, _Key.Save)
        self.add(menu, "&Export cutoffs…", policies.ask_to_export)
        self.add(menu, "&Apply to new domains…", policies.apply)
        menu.addSeparator()
        self.add(menu, "Take &up a policy's setting…", partial(policies.ask_for_policy, policies.take_up))
        self.add(menu, "&Compare with a policy…", partial(policies.ask_for_policy, policies.compare))
        self.add(menu, "St&op comparing", policies.stop_comparing)
        overlay = menu.addMenu("O&verlay another study")
        for name, path in bundled_studies().items():
            overlay.addAction(name, partial(self.studies.overlay, path))
        overlay.addAction("From a file…", self.studies.ask_to_overlay)

    def _fill_help(self, menu: QMenu) -> None:
        parent = self._opener.parent
        self.add(menu, "&Manual", self._open_manual, "Shift+F1")
        menu.addSeparator()
        self.add(menu, "About this &study", self.studies.describe)
        self.add(menu, "&About Punt", partial(show_facts, parent, _ABOUT))
        self.add(menu, "About &Qt", QApplication.aboutQt)

    def _open_manual(self) -> None:
        self._opener.open_dialog("manual", lambda module: module.ManualDialog(self._opener.parent))

    def _enable(self) -> None:
        session = self._controller.session
        self.actions["Undo"].setEnabled(bool(session.history.past))
        self.actions["Redo"].setEnabled(bool(session.history.future))
        self.actions["Remove all class overrides"].setEnabled(bool(session.settings.overrides))
        self.actions["Test on a later release"].setEnabled(session.study.scores_new_domains)
        self.actions["Download names and sequences"].setEnabled(bool(site_of(session.study.tree.database)))
        self.actions["Stop comparing"].setEnabled(session.compared is not None)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            self.recent.addAction(literal(str(path)), partial(self._opener.open_study, path))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)
