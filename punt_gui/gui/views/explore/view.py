"""The Explore view: the controls, the present figures and the plots."""

from PySide6.QtWidgets import QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.views.explore.headline import HeadlinePanel
from punt_gui.gui.views.explore.plots import PlotsPanel
from punt_gui.gui.views.explore.sidebar import Sidebar
from punt_gui.gui.widgets.layout import card, column, row


class ExploreView(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.sidebar, self.headline, self.plots = Sidebar(controller), HeadlinePanel(controller), PlotsPanel(controller)
        self.headline.summary.setProperty("role", "title")
        self.setLayout(row(card(self.sidebar), column(card(self.headline), self.plots, stretch=1), stretch=1))
