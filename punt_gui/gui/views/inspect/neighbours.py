"""One domain's nearest references, and its alignments to the best wrong hit and the best right one."""

from PySide6.QtGui import QFont, QFontDatabase, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from punt_gui.core.progress import Progress
from punt_gui.gui.controller import Controller
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint
from punt_gui.inspection.explanation import Hit, nearest_references
from punt_gui.plotting.table import Table, number
from punt_gui.session.session import Snapshot

_MOST = 50


class NeighboursPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._worker = Worker(self)
        self.hits, self.alignments = ListingView("Nearest references"), QPlainTextEdit(readOnly=True)
        self.alignments.setAccessibleName("Alignments")
        fixed = QFont()
        fixed.setFamilies([QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family(), "monospace"])
        self.alignments.setFont(fixed)
        self._listed: list[Hit] = []
        self._reference: Hit | None = None  # The one chosen in the list.
        self.caption, self.label = Hint(faint=False), QLineEdit()
        self.label.setAccessibleName("The chosen reference's class")
        self.label.setToolTip("Type another class to correct the reference's label; empty the box to restore it")
        self.hits.chosen.connect(lambda place: self._choose(self._listed[place].id))
        self.label.editingFinished.connect(self._correct)
        editor = row(self.caption, self.label)
        editor.setStretch(0, 3)
        editor.setStretch(1, 2)
        layout = row(column(self.hits, editor, stretch=0, gap=2), self.alignments)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _choose(self, domain: str) -> int | None:
        """Offer that reference's class for correction, or else the nearest one's. Gives its place in the list."""
        place = next((at for at, hit in enumerate(self._listed) if hit.id == domain), 0 if self._listed else None)
        self._reference = None if place is None else self._listed[place]
        self.caption.setText(f"Class of {self._reference.id}" if self._reference else "")
        self.label.setText(self._reference.name if self._reference else "")
        self.label.setEnabled(bool(self._reference))
        return place

    def _correct(self) -> None:
        if self._reference and self.label.isModified():
            typed = self.label.text()
            self.label.setText(self._reference.name)  # Until the redraw, if anything changes.
            self.controller.correct(self._reference.id, typed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.draw(self.controller.snapshot)

    def draw(self, snapshot: Snapshot) -> None:
        truth, index, sequences = snapshot.outcome.truth, snapshot.domain, snapshot.sequences
        letters = 0.5 * self.width() / self.alignments.fontMetrics().horizontalAdvance("M")
        width = max(20, int(letters - 11) // 5 * 5)
        if index is None or self.shown == (key := (truth, index, id(sequences), width)):
            return
        self.shown = key
        name, true_class = truth.ids[index], truth.names[truth.classes[index]]
        hits = nearest_references(snapshot.surface.study, index)
        rows = [(hit.id, hit.name + " (true)" * (hit.name == true_class), number(hit.score)) for hit in hits[:_MOST]]
        self._listed = hits[:_MOST]
        marked = self._choose(self._reference.id if self._reference else "")
        self.hits.show_table(Table("Nearest references", ("Reference", "Class", "Score"), rows), marked)
        self._worker.cancel()
        if name not in sequences:
            self.alignments.setPlainText(
                f"No sequence for {name}. Attach a FASTA file from the File menu to see alignments."
            )
            return

        def work(progress: Progress) -> str:
            from punt_gui.inspection.alignments import alignment_text

            return alignment_text(name, true_class, hits, sequences, width)

        self.alignments.clear()
        self._worker.start(work, self.alignments.setPlainText)
