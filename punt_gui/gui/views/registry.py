"""Which panels there are. A new one is a module in this folder and a line here."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.widgets.layout import column
from punt_gui.study.study import Study


class PanelEntry(NamedTuple):
    title: str
    home: str  # The module, a colon and the class.
    applies: Callable[[Study], bool] = lambda study: True
    follows: tuple[str, ...] = ()  # Controls that it follows even where they have no effect on the punting.


def _has_neighbours(study: Study) -> bool:
    return any(scores.pairwise for scores in study.scorers.values())


INSPECTORS = [
    PanelEntry("Why", "inspect.domain:DomainPanel"),
    PanelEntry(
        "Neighbours",
        "inspect.neighbours:NeighboursPanel",
        _has_neighbours,
    ),
    PanelEntry("Structure", "inspect.structure:StructurePanel", lambda study: bool(study.coordinates)),
    PanelEntry("Mistakes", "inspect.mistakes:MistakesPanel"),
    PanelEntry("Confusions", "inspect.confusions:ConfusionsPanel"),
    PanelEntry("Classes", "inspect.classes:ClassesPanel"),
]
VIEWS = [
    PanelEntry("Explore", "explore.view:Explorer"),
    PanelEntry("Experiments", "papers.experiments:ExperimentsPanel"),
    PanelEntry("LRA tasks", "papers.roc:RocPanel", follows=("beta", "neighbours")),
]


class _Page(QWidget):
    """Makes its panel when it is first shown, so that start-up pays only for what is on screen."""

    def __init__(self, controller: Controller, home: str) -> None:
        super().__init__()
        self._controller, self._home = controller, home
        self.panel: QWidget | None = None
        self._box = column()
        self._box.setContentsMargins(0, 4, 0, 0)
        self.setLayout(self._box)

    def showEvent(self, event: QShowEvent) -> None:
        if self.panel is None:
            module, name = self._home.split(":")
            self.panel = panel = getattr(import_module(f"punt_gui.gui.views.{module}"), name)(self._controller)
            self._box.addWidget(panel)
            panel.show()
            self._box.activate()


class PanelTabs(QTabWidget):
    def __init__(self, controller: Controller, name: str, entries: list[PanelEntry]) -> None:
        super().__init__(documentMode=True)
        self._controller, self._entries = controller, entries
        self._pages = {entry.title: _Page(controller, entry.home) for entry in entries}
        self.tabBar().setAccessibleName(name)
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
