"""The references whose labels look wrong, each with its evidence."""

from pathlib import Path

from punt_gui.core.progress import Progress
from punt_gui.gui.controller import Controller
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.views.inspect.labelled import LabelledEvidence
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.buttons import icon_button
from punt_gui.gui.widgets.empty_state import EmptyState
from punt_gui.gui.widgets.files import ask_to_save
from punt_gui.gui.widgets.layout import card, column, row
from punt_gui.gui.widgets.list_and_detail import ListAndDetail
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint
from punt_gui.inspection.explanation import explain_suspect
from punt_gui.inspection.suspects import Suspects
from punt_gui.session.session import Snapshot
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.store.tsv import write_tsv


class SuspectsPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._worker = Worker(self)
        self._suspects: Suspects | None = None
        self._row: int | None = None
        self.table, self.status = ListingView("Suspect references", sortable=True, framed=False), Hint()
        self.table.chosen.connect(self._choose)
        self._empty = EmptyState("check-circle", "Checking the references…", "")
        self.evidence = LabelledEvidence(controller, self._empty)
        self.evidence.show_nothing()
        purpose = Hint(
            "Each of these, when held out, is surely taken for another class. Most suspect first.", faint=False
        )
        export = icon_button("download-simple", self._ask_where, "Save this list as a table")
        listed = card(column(purpose, self.table, row(self.status, export, stretch=0), stretch=1))
        self.setLayout(column(ListAndDetail(listed, self.evidence)))

    def forget(self) -> None:
        super().forget()
        self._worker.cancel()
        self._suspects = self._row = None
        self._empty.say("Checking the references…", "")
        self.evidence.show_nothing()

    def draw(self, snapshot: Snapshot) -> None:
        study = snapshot.surface.study
        if self.shown is not study:
            self.shown = study

            def work(progress: Progress) -> Suspects:
                suspects = Suspects.of(study, progress)
                suspects.rows  # noqa: B018  (It is remembered.)
                return suspects

            self._worker.start(work, self._take)
        elif self._suspects and self._suspects.study is study:
            self._show(self._suspects, snapshot)

    def _take(self, suspects: Suspects) -> None:
        self._suspects = suspects
        self.draw(self.controller.snapshot)

    def _show(self, suspects: Suspects, snapshot: Snapshot) -> None:
        if self._row not in suspects.rows:
            self._row = int(suspects.rows[0]) if len(suspects.rows) else None
        self.table.show_listing(suspects.listing(snapshot.view.curation), self._row)
        checked = f"{len(suspects.checked):,} references that the {scorer_title(suspects.scorer)} can check"
        self.status.setText(f"{len(suspects.rows):,} of the {checked}")
        if self._row is None:
            self._empty.say("No label looks wrong", f"None of the {checked} is surely taken for another class.")
            self.evidence.show_nothing()
        else:
            case = explain_suspect(suspects, self._row, snapshot.view.descriptions, snapshot.sequences)
            self.evidence.show_case(case, suspects.study.labels.classes[self._row])

    def _choose(self, row: int) -> None:
        self._row = row
        self.draw(self.controller.snapshot)

    def _ask_where(self) -> None:
        ask_to_save(self, "Export suspect references", "Table (*.tsv)", "suspects", self.export)

    def export(self, path: Path) -> None:
        listing = self.table.listing
        self.controller.write(path, lambda _: write_tsv(path, listing.header, listing.rows()))
