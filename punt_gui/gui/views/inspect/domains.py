"""The list of test domains, with the filters that all panels share."""

from dataclasses import asdict
from pathlib import Path

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLineEdit

from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import colour_of
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.buttons import ComboBox, icon_button, tool_button
from punt_gui.gui.widgets.files import ask_to_save
from punt_gui.gui.widgets.layout import card, column, row
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint
from punt_gui.inspection.domains import domain_listing
from punt_gui.inspection.selection import RESULTS, Selection
from punt_gui.plotting.figure import RIGHT, UNANSWERED, WRONG
from punt_gui.session.session import Snapshot
from punt_gui.study.scorer_names import scorer_tag
from punt_gui.study.store.tsv import write_tsv


class DomainsPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        results = {key: name for key, (name, _) in RESULTS.items()}
        self.result = ComboBox("Filter by result", {"": "All domains"} | results)
        self.scorer = ComboBox("Filter by scorer", {})
        self.text = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.text.setAccessibleName("Filter by id, class, description or note")
        self.text.setToolTip(self.text.accessibleName())
        self.result.picked.connect(lambda value: controller.select(result=value))
        self.scorer.picked.connect(lambda value: controller.select(scorer=value))
        self.text.textEdited.connect(lambda value: controller.select(text=value))
        self.table = ListingView("Test domains", sortable=True, framed=False)
        self.table.dot = self._dot
        self.table.chosen.connect(self._choose)
        self.status = Hint()
        self.clear = tool_button("Show all", lambda: controller.select(**asdict(Selection())), "Clear the filters")
        export = icon_button("download-simple", self._ask_where, "Save the listed domains as a table")
        filters = row(self.result, self.scorer, self.text, stretch=2)
        footer = row(self.status, self.clear, export, stretch=0)
        self.setLayout(column(card(column(filters, self.table, footer, stretch=1))))

    def draw(self, snapshot: Snapshot) -> None:
        selection, stages = snapshot.selection, snapshot.settings.stages
        self.table.show_listing(domain_listing(snapshot.view, selection), snapshot.domain)
        self.result.display(selection.result)
        scorers = filter(None, dict.fromkeys([*stages, selection.scorer]))
        self.scorer.offer({"": "Any scorer"} | {name: f"By {scorer_tag(name)}" for name in scorers})
        self.scorer.display(selection.scorer)
        self.scorer.setVisible(len(stages) > 1 or selection.scorer not in ("", *stages))
        if self.text.text() != (text := self.controller.session.selection.text):
            self.text.setText(text)
        self.status.setText(" · ".join(self._status(snapshot)))
        self.clear.setVisible(selection != Selection())
        if selection != self.shown:  # A new filter starts at the top, where the worst mistake is.
            self.shown, items = selection, self.table.listing.items
            self.table.scrollToTop()
            self._choose(int(items[0]) if len(items) else None)
        elif snapshot.domain is None and len(self.table.listing.items):
            self._choose(int(self.table.listing.items[0]))

    def _status(self, snapshot: Snapshot) -> list[str]:
        selection = snapshot.selection
        is_ranked = selection.result == "wrong" and not self.table.is_sorted
        parts = [f"{len(self.table.listing.items):,} listed" + ", worst first" * is_ranked]
        parts += [f"class {selection.true_class}"] * bool(selection.true_class)
        parts += [f"{selection.pair[1]} taken for {selection.pair[2]}"] if selection.pair else []
        parts += [snapshot.view.kind_title(selection.kind)] if selection.kind else []
        if snapshot.view.before is not None:
            fixed, broken = snapshot.view.changes
            since = "last change" if self.controller.session.compared is None else "against the policy"
            parts.append(f"{since}: {fixed:,} fixed, {broken:,} broken")
        return parts

    def _dot(self, domain: int) -> QColor:
        return colour_of(self, (UNANSWERED, RIGHT, WRONG)[self.controller.snapshot.outcome.decisions.state[domain]])

    def _choose(self, domain: int | None) -> None:
        if domain != self.controller.session.domain:
            self.controller.session.domain = domain
            self.controller.refresh()

    def _ask_where(self) -> None:
        ask_to_save(self, "Export domains", "Table (*.tsv)", "domains", self.export)

    def export(self, path: Path) -> None:
        listing = self.table.listing
        self.controller.write(path, lambda _: write_tsv(path, listing.header, listing.rows()))
