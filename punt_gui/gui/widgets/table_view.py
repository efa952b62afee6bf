"""A small table with its title and a button that saves it."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from punt_gui.gui.theme import TIGHT
from punt_gui.gui.widgets.buttons import icon_button
from punt_gui.gui.widgets.files import Saver, ask_to_save
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import plain_label
from punt_gui.plotting.table import Table, shown
from punt_gui.study.store.tsv import write_tsv

_MOST_ROWS = 15
_CELL_MARGIN = 12


class TableView(QWidget):
    def __init__(self, saver: Saver) -> None:
        super().__init__()
        self._saver, self.table = saver, Table("", (), ())
        self._title, self.listing = plain_label(wrap=True, role="heading"), ListingView("Results")
        save = icon_button("download-simple", self._ask_where, "Save this table")
        self.setLayout(column(row(self._title, save, stretch=0), self.listing, stretch=2, gap=TIGHT))

    def draw(self, table: Table) -> None:
        self.table = table
        self._title.setText(table.title)
        self.listing.setAccessibleName(table.title)
        self.listing.show_table(table)
        self._fit()

    def _fit(self) -> None:
        """A short table shows all its rows."""
        listing, rows = self.listing, min(len(self.table.rows), _MOST_ROWS) or 1
        bar = listing.horizontalScrollBar().sizeHint().height()
        header = listing.horizontalHeader().sizeHint().height()
        listing.setFixedHeight(header + rows * listing.verticalHeader().defaultSectionSize() + bar + 2)

    def needed_width(self) -> int:
        metrics = self.listing.fontMetrics()
        lines = [self.table.header, *([shown(cell) for cell in cells] for cells in self.table.rows[:_MOST_ROWS])]
        return (
            sum(max(map(metrics.horizontalAdvance, texts)) + _CELL_MARGIN for texts in zip(*lines, strict=True)) + TIGHT
        )

    def _ask_where(self) -> None:
        ask_to_save(self, "Save table", "Table (*.tsv)", "table", self.save)

    def save(self, path: Path) -> None:
        table = self.table
        self._saver(path, lambda _: write_tsv(path, table.header, table.rows))
