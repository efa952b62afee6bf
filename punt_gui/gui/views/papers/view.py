"""The Papers view: a tab for each paper."""

from punt_gui.gui.controller import Controller
from punt_gui.gui.views.tabs import PanelEntry, PanelTabs

PAPERS = [
    PanelEntry("LRA tasks", "papers.roc:RocPanel"),
    PanelEntry("Punting experiments", "papers.experiments:ExperimentsPanel"),
]


class PapersView(PanelTabs):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "Papers", PAPERS)
