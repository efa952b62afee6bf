"""Annotated proteins: their figures and the target error, the list of bars, and the chosen protein."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from punt_gui.gui.theme import GAP, PAD, TIGHT, WIDE
from punt_gui.gui.views.classify.proteins.detail import ProteinDetail
from punt_gui.gui.views.classify.proteins.protein_list import ProteinList
from punt_gui.gui.views.classify.proteins.target import TargetSlider
from punt_gui.gui.widgets.buttons import ComboBox
from punt_gui.gui.widgets.layout import card, column, row
from punt_gui.gui.widgets.text import Hint, as_tip, plain_label
from punt_gui.inspection.proteome import PROTEIN_KINDS, Proteome
from punt_gui.session.annotating import AnnotationRun

_DETAIL_LINES = 16  # The first height of the chosen protein's card. The list has the rest.


class ProteomeResults(QWidget):
    """`buttons` stand beside the figures, and `offers` under the target."""

    def __init__(self, buttons: list[QWidget], offers: list[QWidget]) -> None:
        super().__init__()
        self.proteome: Proteome | None = None
        self._chosen = 0
        self.headline, self.caption, self.target = plain_label(role="title"), Hint(), TargetSlider()
        self.search = QLineEdit(placeholderText="Search by protein, class name or code", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the proteins")
        self.search.setAcceptDrops(False)
        self.kind, self.count = ComboBox("Which proteins", PROTEIN_KINDS), plain_label(role="caption")
        self.list, self.detail = ProteinList(), ProteinDetail()
        summary = card(
            column(
                row(column(self.headline, self.caption, gap=0), *buttons, stretch=0),
                row(self.target, *offers, stretch=0, gap=WIDE),
            )
        )
        filters = row(self.search, self.kind, self.count, stretch=0)
        filters.setContentsMargins(TIGHT, TIGHT, TIGHT, 0)
        self._list_card, self._detail_card = card(column(filters, self.list), GAP), card(self.detail, PAD)
        halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=GAP)
        halves.addWidget(self._list_card)
        halves.addWidget(self._detail_card)
        halves.setStretchFactor(0, 1)
        halves.setSizes([1, _DETAIL_LINES * self.fontMetrics().height()])
        self.setLayout(column(summary, halves, stretch=1))
        for changed in (self.target.changed, self.search.textChanged, self.kind.picked):
            changed.connect(self.draw)
        self.list.chosen.connect(self._choose)

    def show_run(self, run: AnnotationRun, proteome: Proteome, is_new: bool) -> None:
        """One that `is_new` has other proteins than the last, and not only other names."""
        self.proteome = proteome
        remarks = (f"{remark[0].upper()}{remark[1:]}." for remark in run.remarks[:2])
        self.caption.setText(" ".join([f"From {run.request.title}, against {run.pack_title}.", *remarks]), shrink=True)
        self.caption.setToolTip(as_tip("\n".join(run.remarks)))
        self._list_card.setVisible(len(proteome.proteins) > 1)
        if is_new:
            self._chosen = 0
            self.kind.display("all")
            self.search.clear()
        self.draw()

    def draw(self) -> None:
        if not (proteome := self.proteome):
            return
        target, n_proteins = self.target.value, len(proteome.proteins)
        self.headline.setText(proteome.headline(target))
        items = proteome.listed(target, self.kind.value, self.search.text())
        self.count.setText(f"{len(items):,} of {n_proteins:,}")
        self.count.setMinimumWidth(self.count.fontMetrics().horizontalAdvance(f"{n_proteins:,} of {n_proteins:,} "))
        if len(items) and self._chosen not in items:
            self._chosen = int(items[0])
        self.list.show_proteins(proteome, items, target, self._chosen if len(items) else None)
        self._choose(self._chosen)

    def _choose(self, protein: int) -> None:
        if proteome := self.proteome:
            self._chosen = protein
            self.detail.show_protein(proteome.proteins[protein], self.target.value, proteome.annotations.tree)
