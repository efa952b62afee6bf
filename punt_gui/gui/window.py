"""The main window: its layout, and opening and leaving a study."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow, QMessageBox, QWidget

from punt_gui.core.progress import Progress
from punt_gui.exploring.simulation import is_simulated
from punt_gui.gui.controller import Controller
from punt_gui.gui.dialogs.build_paths import are_domains
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.menus import Menus
from punt_gui.gui.plots.figure_view import STAMP
from punt_gui.gui.teaching.tour import TourBar
from punt_gui.gui.views.explore.headline import HeadlinePanel
from punt_gui.gui.views.explore.sidebar import Sidebar
from punt_gui.gui.views.explore.view import Explorer
from punt_gui.gui.views.registry import VIEWS, PanelTabs
from punt_gui.gui.widgets.files import dropped_files
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.messages import message_box, show_problem
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.inspection.corrections import unused_corrections
from punt_gui.session.recent import remember
from punt_gui.session.session import Session
from punt_gui.study.store.bundled import RESOURCES

_Button = QMessageBox.StandardButton


class Window(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.controller = controller = Controller(session, self)
        self._may_close, self._importer = False, Worker(self)
        self.headline, self.views = HeadlinePanel(controller), PanelTabs(controller, "Views", VIEWS)
        self.tour = TourBar(self)
        self.menus = Menus(self)
        self.sidebar = Sidebar(controller, self.open_study, self.menus.tune)
        self.views.currentChanged.connect(lambda at: self.sidebar.controls.keep_live(VIEWS[at].follows))
        stage = column(self.headline, self.tour, self.views, stretch=2, gap=2)
        self._centre = centre = QWidget()
        centre.setLayout(row(self.sidebar, stage, stretch=1, gap=10))
        centre.setContentsMargins(8, 4, 6, 0)
        self.setCentralWidget(centre)
        for worker in (controller.loader, controller.writer, controller.engine):
            self.statusBar().addPermanentWidget(strip := ProgressStrip(worker))
        strip.cancel.clicked.connect(controller.give_up)
        controller.told.connect(self.statusBar().showMessage)
        controller.refused.connect(lambda message: show_problem(self, message))
        controller.opened.connect(self._greet)
        controller.moved.connect(self._show_name)
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(RESOURCES / "punt.svg")))
        self.resize(1366, 740)
        self._greet()

    def _greet(self) -> None:
        session = self.controller.session
        self._show_name()
        self.setProperty(STAMP, " (simulated)" * is_simulated(session.study))
        self.statusBar().showMessage(
            "Move a slider, or drag in a plot. F1 starts a tour. Drop a study, or scores and labels, here to open them."
        )
        self.controller.tell(*session.take_remarks(), unused_corrections(session.study, session.curation.corrections))
        if session.problem:
            show_problem(self, session.problem)

    def _show_name(self) -> None:
        session = self.controller.session
        self.setWindowTitle(f"{session.name} — Punt")
        if session.path:
            remember(session.path)

    def present(self, on: bool) -> None:
        """Large type, and so thick lines, with the plots alone."""
        font = QApplication.font()
        font.setPointSizeF(font.pointSizeF() * (1.5 if on else 1))
        self._centre.setFont(font)
        if isinstance(explorer := self.views.bring_up("Explore"), Explorer):
            explorer.below.setHidden(on)

    def open_study(self, name: str | Path) -> None:
        self.open_session(lambda progress: Session.open(name, progress))

    def open_session(self, make: Callable[[Progress], Session]) -> None:
        """The present study stays in use until the next is ready."""
        self.controller.save()
        self.controller.loader.start(make, lambda session: self._leave(lambda: self.controller.adopt(session)))

    def open_files(self, paths: list[Path]) -> None:
        """A study is opened, a policy is taken up, and anything else goes to the import or the build."""
        if len(paths) == 1 and paths[0].suffix.lower() == ".punt":
            self.open_study(paths[0])
        elif len(paths) == 1 and paths[0].suffix.lower() == ".json":
            self.menus.policies.take_up(paths[0])
        elif are_domains(paths) or any(path.is_dir() for path in paths):
            self.menus.build(paths)
        else:
            self.menus.import_files(paths)

    def open_dialog(self, module: str, make: Callable[[Any], QDialog]) -> None:
        """The dialog's module, with the libraries behind it, is loaded off the thread."""
        self._importer.start(
            lambda _: import_module(f"punt_gui.gui.dialogs.{module}"), lambda loaded: self._run(make(loaded))
        )

    def _run(self, dialog: QDialog) -> None:
        """If the dialog makes a study, its `output`, that is then opened."""
        dialog.accepted.connect(lambda: self.open_study(dialog.output) if hasattr(dialog, "output") else None)
        dialog.finished.connect(lambda: _stop_workers(dialog))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _leave(self, then: Callable[[], object], writing: bool = False) -> None:
        """Go on at once if nothing would be lost, and otherwise only if the user agrees."""
        problem = self.controller.save()
        if not problem and not writing:
            then()
            return
        text = f"Your settings and notes are not saved.\n\n{problem}\n\nFile › Export notes can save them elsewhere."
        box = message_box(self, text if problem else "A file is still being written.", _Button.Discard | _Button.Cancel)
        box.setDefaultButton(_Button.Cancel)
        box.button(_Button.Discard).clicked.connect(lambda: then())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and (self.controller.save() or self.controller.writing):
            event.ignore()
            self._leave(self._close_anyway, self.controller.writing)
            return
        self.sidebar.player.stop()
        self.controller.close()
        _stop_workers(self)

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        dropped_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_files(dropped_files(event))


def _stop_workers(owner: QWidget) -> None:
    for worker in owner.findChildren(Worker):
        worker.close()
