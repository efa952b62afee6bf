"""The Inspect view: a list on the left, and on the right what explains it."""

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.views.fetch_offer import FetchOffer
from punt_gui.gui.views.inspect.domains import DomainsPanel
from punt_gui.gui.views.tabs import LazyPage, PanelEntry
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.list_and_detail import ListAndDetail

INSPECTORS = [
    PanelEntry("Test domains", "inspect.domain:DomainPanel"),
    PanelEntry("Confusions", "inspect.confusions:ConfusionsPanel"),
    PanelEntry("Classes", "inspect.classes:ClassesPanel"),
]
SUSPECTS = PanelEntry("Suspect references", "inspect.suspects:SuspectsPanel")


class InspectView(QWidget):
    """The `INSPECTORS` stand beside the test domains, which they filter. The suspects have a list of their own."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._pages = {entry.title: LazyPage(controller, entry.home) for entry in (*INSPECTORS, SUSPECTS)}
        self.domains, self.tabs = DomainsPanel(controller), QTabBar()
        self._inspectors, self._lists = QStackedWidget(), QStackedWidget()
        for entry in INSPECTORS:
            self._inspectors.addWidget(self._pages[entry.title])
        self._lists.addWidget(ListAndDetail(self.domains, self._inspectors))
        self._lists.addWidget(self._pages[SUSPECTS.title])
        self.tabs.setAccessibleName("Inspectors")
        self.tabs.setExpanding(False)
        for title in self._pages:
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self._show_page)
        controller.view_wanted.connect(self._come_up)
        self.setLayout(column(row(self.tabs, FetchOffer(controller), stretch=0), self._lists, stretch=1))

    def bring_up(self, title: str) -> QWidget:
        self.tabs.setCurrentIndex(list(self._pages).index(title))
        return self._pages[title].made()

    def _show_page(self, place: int) -> None:
        self._inspectors.setCurrentIndex(place)
        self._lists.setCurrentIndex(place == len(INSPECTORS))

    def _come_up(self, view: str) -> None:
        """Another view that opens this one has chosen some test domains to be shown."""
        if view == "Inspect" and self._lists.currentIndex():
            self.tabs.setCurrentIndex(0)
