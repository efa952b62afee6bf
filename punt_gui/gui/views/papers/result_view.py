"""Some figures and tables, side by side."""

from math import ceil
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from punt_gui.experiments.registry import Result
from punt_gui.gui.plots.figure_view import FigureView, Saver
from punt_gui.gui.widgets.buttons import tool_button
from punt_gui.gui.widgets.files import ask_to_save
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import plain_label
from punt_gui.plotting.table import Table
from punt_gui.study.store.tsv import write_tsv

FIGURE_LINES = 14  # The figures' height, against the tables' in lines.
TABLES_IN_A_ROW = 3  # More go into two rows.


class TableView(QWidget):
    """A small table with its title and a button that saves it."""

    def __init__(self, saver: Saver) -> None:
        super().__init__()
        self._saver, self.table = saver, Table("", (), ())
        self._title, self.listing = plain_label(bold=True), ListingView("Results")
        self._title.setWordWrap(True)
        save = tool_button("Save", self._ask_where, "Save this table")
        self.setLayout(column(row(self._title, save, stretch=0), self.listing, stretch=1, gap=0))

    def draw(self, table: Table) -> None:
        self.table = table
        self._title.setText(table.title)
        self.listing.setAccessibleName(table.title)
        self.listing.show_table(table)

    def _ask_where(self) -> None:
        table = self.table
        ask_to_save(
            self,
            "Save table",
            "Table (*.tsv)",
            "table",
            lambda path: self._saver(path, lambda _: write_tsv(path, table.header, table.rows)),
        )


class ResultView(QWidget):
    """Views are made as needed and then reused."""

    def __init__(self, saver: Saver) -> None:
        super().__init__()
        self._saver = saver
        self.figures: list[FigureView] = []
        self.tables: list[TableView] = []
        self._figure_row, self._table_grid = row(), QGridLayout()
        self._column = column(self._figure_row, self._table_grid)
        self.setLayout(self._column)

    def draw(self, result: Result) -> None:
        while len(self.figures) < len(result.figures):
            self.figures.append(FigureView(self._saver))
            self._figure_row.addWidget(self.figures[-1], 1)
        self.tables += [TableView(self._saver) for _ in result.tables[len(self.tables) :]]
        n_rows = 1 if len(result.tables) <= TABLES_IN_A_ROW else 2
        n_columns = max(1, ceil(len(result.tables) / n_rows))
        for place, table in enumerate(self.tables):
            self._table_grid.addWidget(table, *divmod(place, n_columns))
            self._table_grid.setColumnStretch(place, int(place < n_columns))
        kinds: Any = (self.figures, result.figures), (self.tables, result.tables)
        for views, parts in kinds:
            for place, view in enumerate(views):
                view.setVisible(place < len(parts))
                if place < len(parts):
                    view.draw(parts[place])
        self._column.setStretch(0, FIGURE_LINES * bool(result.figures))
        lines = [len(table.rows) + 3 for table in result.tables]  # With the title, the header and a margin.
        self._column.setStretch(1, min(n_rows * max(lines, default=0), FIGURE_LINES))
