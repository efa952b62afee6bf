"""The confusion matrix, the commonest confusions and the kinds of mistake. Choosing any of them filters the list."""

import numpy as np
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QTabWidget

from punt_gui.core.arrays import strings
from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import PAD, TIGHT, colour_of
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.buttons import ComboBox
from punt_gui.gui.widgets.layout import card, column, row
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.inspection.confusions import Confusions, applicable_kinds, kinds_of_mistake
from punt_gui.plotting.figure import RIGHT, WRONG
from punt_gui.plotting.listing import Column, Listing
from punt_gui.session.session import Snapshot
from punt_gui.study.class_tree import Level

_MOST_GROUPS = 20
_LONGEST_HEADING = 10
_LINES_AROUND = 6  # For the matrix's title, its header and its last row.


class ConfusionsPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._pairs: list[tuple[str, str]] = []
        self._groups: list[str] = []
        self._kinds: list[str] = []
        self._most = 1
        self.matrix = ListingView("Confusion matrix", by_cell=True, framed=False)
        self.pairs, self.kinds = (
            ListingView("Commonest confusions", framed=False),
            ListingView("Kinds of mistake", framed=False),
        )
        self.level = ComboBox("Level of the matrix", {})
        self.level.picked.connect(lambda _: controller.refresh())
        self.matrix.chosen.connect(self._choose_cell)
        self.matrix.tint = self._tint
        self.pairs.chosen.connect(lambda at, _: self._choose_pair("class", *self._pairs[at]))
        self.kinds.chosen.connect(self._choose_kind)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setAccessibleName("Lists of mistakes")
        self.tabs.tabBar().setExpanding(False)
        for table in (self.pairs, self.kinds):
            self.tabs.addTab(table, table.accessibleName())
        top = row(plain_label("Confusion matrix", role="heading"), self.level, stretch=0)
        hint = Hint("Rows are true and columns answered. Choose a cell to list its domains.")
        layout = column(card(column(top, hint, self.matrix, stretch=2, gap=TIGHT)), lists := card(self.tabs))
        lists.layout().setContentsMargins(PAD, 1, PAD, PAD)  # type: ignore[union-attr]
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.draw(self.controller.snapshot)

    def draw(self, snapshot: Snapshot) -> None:
        view, selection, tree = snapshot.view, snapshot.selection, snapshot.outcome.truth.tree
        self.level.offer({level: f"By {name}" for level, name in tree.levels.items()})
        self.level.setVisible(len(tree.levels) > 1)
        by_class = Confusions.of(view, selection, "class")
        self._pairs = [(true, predicted) for true, predicted, _ in by_class.commonest()]
        chosen = selection.pair[1:] if selection.pair and selection.pair[0] == "class" else None
        marked = self._pairs.index(chosen) if chosen and chosen in self._pairs else None
        self.pairs.show_table(by_class.commonest_table(tree), marked, flexible=["True", "Taken for"])
        self._kinds = applicable_kinds(view)
        marked = self._kinds.index(selection.kind) if selection.kind in self._kinds else None
        self.kinds.show_table(kinds_of_mistake(view, selection), marked, flexible=["Kind"])
        self._draw_matrix(snapshot)

    def _draw_matrix(self, snapshot: Snapshot) -> None:
        """With as many groups as there is room for. Long codes give way to numbers above the columns."""
        confusions, metrics = Confusions.of(snapshot.view, snapshot.selection, self.level.value), self.fontMetrics()
        codes, widest_count = confusions.matrix(_MOST_GROUPS)[0], f"{len(confusions.true):,}"
        is_numbered = max(map(len, codes), default=0) > _LONGEST_HEADING
        cell = max(map(metrics.horizontalAdvance, ["other", widest_count, *([] if is_numbered else codes)])) + PAD
        across = (self.width() - 3 * PAD) // cell - (6 if is_numbered else 2)
        down = self.height() // 2 // self.matrix.row_height - _LINES_AROUND
        self._groups, counts = confusions.matrix(max(min(across, down, _MOST_GROUPS), 2))
        self._most = int(counts[~np.eye(len(counts), dtype=bool)].max(initial=1))

        labels = [snapshot.outcome.truth.tree.label(code) or "other" for code in self._groups]
        titles = [(str(at) if code and is_numbered else code or "other") for at, code in enumerate(self._groups, 1)]
        names = strings(
            f"{title}. {label}" if is_numbered and title != label else label
            for title, label in zip(titles, labels, strict=True)
        )
        columns = [
            Column(title, cells.take, _count_text, numeric=True, tip=label, widest=widest_count)
            for title, label, cells in zip(titles, labels, counts.T, strict=True)
        ]
        self.matrix.show_listing(
            Listing([Column("", names.take, flexible=True, least_lines=3), *columns], np.arange(len(names)))
        )

    def _tint(self, row: int, column: int, text: str) -> QColor | None:
        if not column:
            return None
        if row == column - 1:
            return colour_of(self, RIGHT, 0.25) if self._groups[row] else None
        return colour_of(self, WRONG, 0.1 + 0.5 * (int(text.replace(",", "")) / self._most) ** 0.5)

    def _choose_cell(self, row: int, column: int) -> None:
        if column and self._groups[row] and self._groups[column - 1]:
            self._choose_pair(self.level.value, self._groups[row], self._groups[column - 1])

    def _choose_pair(self, level: Level, true: str, predicted: str) -> None:
        pair = level, true, predicted
        if pair == self.controller.session.selection.pair:
            self.controller.select(pair=None, result="wrong")
        else:
            self.controller.select(pair=pair, result="" if true == predicted else "wrong")

    def _choose_kind(self, row: int) -> None:
        kind = self._kinds[row]
        self.controller.select(kind="" if kind == self.controller.session.selection.kind else kind, result="wrong")


def _count_text(count: int) -> str:
    return f"{count:,}" if count else ""
