"""The kinds of mistake. Choosing one filters the other panels."""

from punt_gui.gui.controller import Controller
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.layout import column
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint
from punt_gui.inspection.confusions import kinds_of_mistake
from punt_gui.inspection.selection import KINDS
from punt_gui.session.session import Snapshot


class MistakesPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.table = ListingView("Kinds of mistake")
        self.table.chosen.connect(self._choose)
        hint = Hint("Choose a kind to list its domains, and again to list all. One mistake can be of several kinds.", 2)
        self.setLayout(column(self.table, hint, stretch=0))

    def draw(self, snapshot: Snapshot) -> None:
        kind = snapshot.selection.kind
        self.table.show_table(
            kinds_of_mistake(snapshot.view, snapshot.selection), list(KINDS).index(kind) if kind else None
        )

    def _choose(self, row: int) -> None:
        kind = list(KINDS)[row]
        self.controller.select(kind="" if kind == self.controller.session.selection.kind else kind)
