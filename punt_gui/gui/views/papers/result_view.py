"""An experiment's figures, over its tables."""

from math import ceil

from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from punt_gui.experiments.result import Result
from punt_gui.gui.plots.board import Cell, PlotBoard
from punt_gui.gui.theme import GAP
from punt_gui.gui.widgets.files import Saver
from punt_gui.gui.widgets.layout import card, column
from punt_gui.gui.widgets.table_view import TableView

_FIGURE_LINES = 16  # The figures' height, against the tables' in lines.
_LINES_AROUND_A_TABLE = 5  # For its title, its header and its card.


class ResultView(QWidget):
    """Plots and tables are made as they are needed, and then reused."""

    def __init__(self, saver: Saver) -> None:
        super().__init__()
        self._saver = saver
        self.board = PlotBoard(saver)
        self.tables: list[TableView] = []
        self._cards: list[QFrame] = []
        self._table_grid = QGridLayout()
        self._table_grid.setSpacing(GAP)
        self._column = column(self.board, self._table_grid)
        self.setLayout(self._column)

    def draw(self, result: Result) -> None:
        self._draw_figures(result)
        n_rows = self._draw_tables(result)
        lines = max((len(table.rows) + _LINES_AROUND_A_TABLE for table in result.tables), default=0)
        self._column.setStretch(0, _FIGURE_LINES * bool(result.figures))
        self._column.setStretch(1, min(n_rows * lines, _FIGURE_LINES + 4))

    def _draw_figures(self, result: Result) -> None:
        stacked = not any(figure.x.label for figure in result.figures)  # Bars with no axis need the whole width.
        cells = {}
        for at, figure in enumerate(result.figures):
            name = f"result{at}"
            cells[name] = Cell(at, 0) if stacked else Cell(0, at)
            plot = self.board.plots.get(name) or self.board.add(name, *cells[name][:2])
            if plot.figure and plot.figure.title != figure.title:
                plot.forget_choices()
            plot.draw(figure)
        self.board.place(cells)
        self.board.setVisible(bool(cells))

    def _draw_tables(self, result: Result) -> int:
        """Gives the number of rows of tables."""
        while len(self.tables) < len(result.tables):
            self.tables.append(TableView(self._saver))
            self._cards.append(card(self.tables[-1], GAP))
        n_columns = 2 if len(result.tables) > 2 else 1
        for at, frame in enumerate(self._cards):
            self._table_grid.addWidget(frame, *divmod(at, n_columns))
            frame.setVisible(at < len(result.tables))
        for view, table in zip(self.tables, result.tables, strict=False):
            view.draw(table)
        return ceil(len(result.tables) / n_columns)
