"""Panels that are made when they are first shown, so that start-up pays only for what is on screen."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import GAP
from punt_gui.gui.widgets.layout import column
from punt_gui.study.study import Study


class PanelEntry(NamedTuple):
    title: str
    home: str  # The module under `punt_gui.gui.views`, a colon and the class.
    applies: Callable[[Study], bool] = lambda study: True


class LazyPage(QWidget):
    def __init__(self, controller: Controller, home: str, top_margin: int = 0) -> None:
        super().__init__()
        self._controller, self._home = controller, home
        self.panel: QWidget | None = None
        self._box = column()
        self._box.setContentsMargins(0, top_margin, 0, 0)
        self.setLayout(self._box)

    def made(self) -> QWidget:
        if self.panel is None:
            module, name = self._home.split(":")
            self.panel = panel = getattr(import_module(f"punt_gui.gui.views.{module}"), name)(self._controller)
            self._box.addWidget(panel)
            panel.show()
            self._box.activate()
        assert self.panel
        return self.panel

    def showEvent(self, event: QShowEvent) -> None:
        self.made()


class PanelTabs(QTabWidget):
    def __init__(self, controller: Controller, name: str, entries: list[PanelEntry]) -> None:
        super().__init__(documentMode=True)
        self._controller, self._entries = controller, entries
        self._pages = {entry.title: LazyPage(controller, entry.home, GAP) for entry in entries}
        self.tabBar().setAccessibleName(name)
        self.tabBar().setExpanding(False)
        for title, page in self._pages.items():
            self.addTab(page, title)
        controller.opened.connect(self._offer)
        self._offer()

    def _offer(self) -> None:
        for at, entry in enumerate(self._entries):
            self.setTabVisible(at, entry.applies(self._controller.session.study))

    def bring_up(self, title: str) -> QWidget | None:
        """Show a panel and give it; None while the tabs themselves are hidden."""
        self.setCurrentWidget(self._pages[title])
        return self._pages[title].panel
