"""Which views there are, and the stack that shows one at a time. A new view is a folder here and a line below."""

from typing import NamedTuple

from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.views.tabs import LazyPage


class ViewEntry(NamedTuple):
    title: str
    home: str  # The module under `punt_gui.gui.views`, a colon and the class.
    icon: str
    purpose: str


VIEWS = [
    ViewEntry(
        "Explore",
        "explore.view:ExploreView",
        "chart-line-up",
        "Classify more domains, or make fewer mistakes: Punt lets you choose.",
    ),
    ViewEntry("Inspect", "inspect.view:InspectView", "magnifying-glass", "See which answers are wrong, and why."),
    ViewEntry(
        "Classify", "classify.view:ClassifyView", "tag", "Find the domains of proteins, or classify new domains."
    ),
    ViewEntry("Papers", "papers.view:PapersView", "book-open", "Repeat the experiments of the two papers behind Punt."),
]


class ViewStack(QStackedWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._pages = {entry.title: LazyPage(controller, entry.home) for entry in VIEWS}
        for page in self._pages.values():
            self.addWidget(page)
        self.currentChanged.connect(self._size_by_current)
        controller.view_wanted.connect(self.bring_up)

    def bring_up(self, title: str) -> QWidget:
        self.setCurrentWidget(self._pages[title])
        return self._pages[title].made()

    def _size_by_current(self) -> None:
        """A hidden view has no say in how small the window can be."""
        for page in self._pages.values():
            policy = QSizePolicy.Policy.Preferred if page is self.currentWidget() else QSizePolicy.Policy.Ignored
            page.setSizePolicy(policy, policy)
