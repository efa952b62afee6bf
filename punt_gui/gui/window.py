"""The main window: the frame around the four views."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow

from punt_gui.exploring.simulation import is_simulated
from punt_gui.gui.actions.opening import Opener
from punt_gui.gui.controller import Controller
from punt_gui.gui.dialogs.build_paths import are_domains
from punt_gui.gui.header import Header
from punt_gui.gui.jobs.worker import stop_workers
from punt_gui.gui.menus import Menus
from punt_gui.gui.rail import Rail
from punt_gui.gui.teaching.presentation import MAGNIFICATION, Presentation
from punt_gui.gui.teaching.sandbox import sandbox_session
from punt_gui.gui.teaching.tour import TourBar
from punt_gui.gui.theme import GAP, PAD, apply_theme, system_theme
from punt_gui.gui.views.explore.view import ExploreView
from punt_gui.gui.views.registry import VIEWS, ViewStack
from punt_gui.gui.widgets.files import STAMP, dropped_files
from punt_gui.gui.widgets.layout import column, group, row
from punt_gui.gui.widgets.messages import show_problem
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.inspection.corrections import unused_corrections
from punt_gui.session.preferences import prefer_theme, preferred_theme
from punt_gui.session.recent import remember
from punt_gui.session.session import Session
from punt_gui.study.store.bundled import RESOURCES

_DROP = "Drop a study, or scores and labels, here to open them."
_GREETING = f"Move a slider, or drag in a plot; the wheel zooms. {_DROP}"


class Window(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.theme, self._may_close = preferred_theme() or system_theme(), False
        apply_theme(self, self.theme)
        self.controller = controller = Controller(session, self)
        self.opener = Opener(self, controller)
        self.menus = Menus(self.menuBar(), self.opener)
        self.rail, self.header = Rail(controller), Header(controller, self.open_study)
        self.views, self.tour = ViewStack(controller), TourBar(controller, self)
        self._lay_out()
        self.explore = cast(ExploreView, self.views.bring_up("Explore"))
        frame = self.menuBar(), self.rail, self.header, self.statusBar()
        self.presentation = Presentation(self, controller, self.tour, frame)
        self.presentation.turned.connect(self._present)
        self._fill_menus()
        self.views.currentChanged.connect(self._show_view)
        controller.told.connect(self.statusBar().showMessage)
        controller.refused.connect(lambda message: show_problem(self, message))
        controller.opened.connect(self._greet)
        controller.moved.connect(self._show_name)
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(RESOURCES / "punt.svg")))
        self.resize(1366, 740)
        self._show_view(0)
        self._greet()

    def _lay_out(self) -> None:
        page = column(self.header, self.tour, self.views, stretch=2)
        page.setContentsMargins(PAD, GAP, PAD, GAP)
        self.setCentralWidget(group(row(self.rail, page, stretch=1, gap=0)))
        self.statusBar().setSizeGripEnabled(False)
        for worker in (self.controller.loader, self.controller.writer, self.controller.engine):
            self.statusBar().addPermanentWidget(strip := ProgressStrip(worker))
        strip.cancel.clicked.connect(self.controller.give_up)

    def _fill_menus(self) -> None:
        menus = self.menus
        for number, entry in enumerate(VIEWS, 1):
            menus.add(
                menus.view, f"&{entry.title}", partial(self.controller.view_wanted.emit, entry.title), f"Ctrl+{number}"
            )
        menus.view.addSeparator()
        dark = menus.add_switch(menus.view, "&Dark theme", lambda on: self.set_theme("dark" if on else "light"))
        dark.setChecked(self.theme == "dark")
        menus.add(menus.teach, "Guided &tour", self.tour.start, "F1")
        menus.add(menus.teach, "&Sandbox with simulated scores", partial(self.opener.open_session, sandbox_session))
        menus.add_switch(menus.teach, "&Presentation mode", self.presentation.turn, "F5")
        menus.add(menus.teach, "Play &or stop the sweep", self.explore.sidebar.player.play.click, "F6")

    def _show_view(self, place: int) -> None:
        if place:
            self.presentation.turn(False)
        if self.statusBar().currentMessage() in (_GREETING, _DROP):
            self.statusBar().showMessage(_DROP if place else _GREETING)
        self.rail.display(place)
        self.header.purpose.setText(VIEWS[place].purpose)

    def _greet(self) -> None:
        session = self.controller.session
        self._show_name()
        self.setProperty(STAMP, " (simulated)" * is_simulated(session.study))
        self.statusBar().showMessage(_DROP if self.views.currentIndex() else _GREETING)
        self.controller.tell(*session.take_remarks(), unused_corrections(session.study, session.curation.corrections))
        if session.problem:
            show_problem(self, session.problem)

    def _show_name(self) -> None:
        session = self.controller.session
        self.setWindowTitle(f"{session.name} — Punt")
        if session.path:
            remember(session.path)

    def set_theme(self, name: str) -> None:
        self.theme = name
        self.menus.actions["Dark theme"].setChecked(name == "dark")
        prefer_theme(name)
        self._dress()

    def _dress(self) -> None:
        apply_theme(self, self.theme, MAGNIFICATION if self.presentation.on else 1)

    def _present(self, on: bool) -> None:
        self.menus.actions["Presentation mode"].setChecked(on)
        if on:
            self.views.bring_up("Explore")
        self.explore.present(on)
        self._dress()

    def open_study(self, name: str | Path) -> None:
        self.opener.open_study(name)

    def open_files(self, paths: list[Path]) -> None:
        """A study is opened, a policy is taken up, and anything else goes to the import or the build."""
        if len(paths) == 1 and paths[0].suffix.lower() == ".punt":
            self.open_study(paths[0])
        elif len(paths) == 1 and paths[0].suffix.lower() == ".json":
            self.menus.policies.take_up(paths[0])
        elif are_domains(paths) or any(path.is_dir() for path in paths):
            self.menus.studies.build(paths)
        else:
            self.menus.studies.import_files(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and (self.controller.save() or self.controller.writing):
            event.ignore()
            self.opener.leave(self._close_anyway, self.controller.writing)
            return
        self.explore.sidebar.player.stop()
        self.controller.close()
        stop_workers(self)

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        dropped_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_files(dropped_files(event))
