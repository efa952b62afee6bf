"""The list of test domains, with the filters that all panels share."""

from dataclasses import asdict
from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit

from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import colour_of
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.buttons import ComboBox, tool_button
from punt_gui.gui.widgets.files import ask_to_save
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint
from punt_gui.inspection.domains import domain_listing
from punt_gui.inspection.selection import KINDS, RESULTS, Selection
from punt_gui.plotting.figure import RIGHT, WRONG
from punt_gui.session.session import Snapshot
from punt_gui.study.scorer_names import scorer_tag
from punt_gui.study.store.tsv import write_tsv


class DomainsPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.result = ComboBox(
            "Filter by result", {"": "All domains"} | {key: name for key, (name, _) in RESULTS.items()}
        )
        self.scorer = ComboBox("Filter by scorer", {})
        self.text = QLineEdit(placeholderText="Id, class or text", clearButtonEnabled=True)
        self.text.setAccessibleName("Filter by id, class, description or note")
        self.result.picked.connect(lambda value: controller.select(result=value))
        self.scorer.picked.connect(lambda value: controller.select(scorer=value))
        self.text.textEdited.connect(lambda value: controller.select(text=value))
        self.table = ListingView("Test domains", sortable=True)
        self.table.tint = self._tint
        self.table.chosen.connect(self._choose)
        self.status = Hint()
        self.clear = tool_button("Clear filters", lambda: controller.select(**asdict(Selection())), "Show all domains")
        export = tool_button("Export", self._ask_where, "Save the listed domains as a table")
        filters, footer = (
            row(self.result, self.scorer, self.text, stretch=2),
            row(self.status, self.clear, export, stretch=0),
        )
        self.setLayout(column(filters, self.table, footer, stretch=1, gap=2))

    def draw(self, snapshot: Snapshot) -> None:
        selection, session = snapshot.selection, self.controller.session
        self.table.show_listing(domain_listing(snapshot.view, selection), snapshot.domain)
        self.result.display(selection.result)
        self.scorer.offer({"": "Any scorer"} | {slot: f"By {scorer_tag(slot)}" for slot in session.study.scorers})
        self.scorer.display(selection.scorer)
        if self.text.text() != session.selection.text:
            self.text.setText(session.selection.text)
        parts = [f"{len(self.table.listing.items):,} listed"]
        parts += [f"class {selection.true_class}"] * bool(selection.true_class)
        parts += [f"{selection.pair[1]} taken for {selection.pair[2]}"] if selection.pair else []
        parts += [KINDS[selection.kind][0]] if selection.kind else []
        if snapshot.view.before is not None:
            fixed, broken = snapshot.view.changes
            since = "last change" if session.compared is None else "against the policy"
            parts.append(f"{since}: {fixed:,} fixed, {broken:,} broken")
        self.status.setText(" · ".join(parts))
        self.clear.setEnabled(selection != Selection())

    def _tint(self, row: int, column: int, text: str) -> QColor | None:
        if column == 4 and text not in ("right", "unanswered"):
            return colour_of(self, RIGHT if text.endswith("fixed") else WRONG, 0.35 if "," in text else 0.16)
        return None

    def _choose(self, domain: int) -> None:
        self.controller.session.domain = domain
        self.controller.refresh()

    def _ask_where(self) -> None:
        ask_to_save(self, "Export domains", "Table (*.tsv)", "domains", self.export)

    def export(self, path: Path) -> None:
        listing = self.table.listing
        self.controller.write(path, lambda _: write_tsv(path, listing.header, listing.rows()))
