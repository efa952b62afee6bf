"""The Inspect view: the domains, beside their inspectors."""

from PySide6.QtWidgets import QSplitter

from punt_gui.gui.controller import Controller
from punt_gui.gui.views.inspect.domains import DomainsPanel
from punt_gui.gui.views.tabs import PanelEntry, PanelTabs
from punt_gui.study.study import Study


def _has_neighbours(study: Study) -> bool:
    return any(scores.pairwise for scores in study.scorers.values())


INSPECTORS = [
    PanelEntry("Why", "inspect.domain:DomainPanel"),
    PanelEntry("Neighbours", "inspect.neighbours:NeighboursPanel", _has_neighbours),
    PanelEntry("Structure", "inspect.structure:StructurePanel", lambda study: bool(study.coordinates)),
    PanelEntry("Mistakes", "inspect.mistakes:MistakesPanel"),
    PanelEntry("Confusions", "inspect.confusions:ConfusionsPanel"),
    PanelEntry("Classes", "inspect.classes:ClassesPanel"),
]


class InspectView(QSplitter):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.domains, self.inspectors = DomainsPanel(controller), PanelTabs(controller, "Inspectors", INSPECTORS)
        self.addWidget(self.domains)
        self.addWidget(self.inspectors)
        self.setSizes([5200, 5400])
