"""The commonest confusions, and their matrix at a chosen level. Choosing a pair filters the other panels."""

from PySide6.QtGui import QColor

from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import colour_of
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.buttons import ComboBox
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint
from punt_gui.inspection.confusions import Confusions
from punt_gui.plotting.figure import WRONG
from punt_gui.plotting.table import Table
from punt_gui.session.session import Snapshot
from punt_gui.study.class_tree import Level


class ConfusionsPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._pairs: list[tuple[str, str]] = []
        self._sides: tuple[list[str], list[str]] = [], []
        self._most = 1
        self.pairs, self.matrix = ListingView("Commonest confusions"), ListingView("Confusion matrix", by_cell=True)
        self.level = ComboBox("Level of the matrix", {"top": "By SCOP class", "fold": "By fold", "class": "By class"})
        self.level.picked.connect(lambda _: controller.refresh())
        self.pairs.chosen.connect(lambda at, _: self._choose("class", *self._pairs[at]))
        self.matrix.chosen.connect(self._choose_cell)
        self.matrix.tint = self._tint
        hint = Hint("Rows: true. Columns: answered.")
        layout = row(self.pairs, column(row(self.level, hint, stretch=1), self.matrix, stretch=1, gap=2))
        layout.setStretch(0, 1)
        layout.setStretch(1, 2)
        self.setLayout(layout)

    def draw(self, snapshot: Snapshot) -> None:
        chosen = snapshot.selection.pair
        commonest = Confusions.of(snapshot.view, snapshot.selection, "class").commonest()
        self._pairs = [(line[0], line[1]) for line in commonest.rows]
        marked = chosen and chosen[0] == "class" and chosen[1:] in self._pairs
        self.pairs.show_table(commonest, self._pairs.index(chosen[1:]) if chosen and marked else None)
        true, predicted, counts = Confusions.of(snapshot.view, snapshot.selection, self.level.value).matrix()
        self._sides, self._most = (true, predicted), int(counts.max(initial=1))
        rows = [
            (name or "other", *(count or "" for count in line))
            for name, line in zip(true, counts.tolist(), strict=True)
        ]
        self.matrix.show_table(Table("Confusions", ["", *(name or "other" for name in predicted)], rows))

    def _tint(self, row: int, column: int, text: str) -> QColor | None:
        return colour_of(self, WRONG, 0.1 + 0.6 * (int(text.replace(",", "")) / self._most) ** 0.5) if column else None

    def _choose_cell(self, row: int, column: int) -> None:
        if column and self._sides[0][row] and self._sides[1][column - 1]:
            self._choose(self.level.value, self._sides[0][row], self._sides[1][column - 1])

    def _choose(self, level: Level, true: str, predicted: str) -> None:
        pair = level, true, predicted
        self.controller.select(pair=None if pair == self.controller.session.selection.pair else pair)
