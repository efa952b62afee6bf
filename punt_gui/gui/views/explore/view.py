"""The main view: the plots above, and the domains beside their inspectors below."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter

from punt_gui.gui.controller import Controller
from punt_gui.gui.views.explore.plots import PlotsPanel
from punt_gui.gui.views.inspect.domains import DomainsPanel
from punt_gui.gui.views.registry import INSPECTORS, PanelTabs


class Explorer(QSplitter):
    def __init__(self, controller: Controller) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self.plots, self.domains = PlotsPanel(controller), DomainsPanel(controller)
        self.inspectors = PanelTabs(controller, "Inspectors", INSPECTORS)
        self.below = QSplitter()
        self.below.addWidget(self.domains)
        self.below.addWidget(self.inspectors)
        self.below.setSizes([5200, 5400])
        self.addWidget(self.plots)
        self.addWidget(self.below)
        self.setSizes([5700, 4300])
