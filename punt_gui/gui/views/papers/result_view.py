"""An experiment's figures, over its tables."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea

from punt_gui.experiments.result import Result
from punt_gui.gui.plots.board import Cell, PlotBoard
from punt_gui.gui.theme import GAP, PAD, WIDE
from punt_gui.gui.widgets.files import Saver
from punt_gui.gui.widgets.layout import card, column, group
from punt_gui.gui.widgets.table_view import TableView

_LEAST_FIGURE_LINES = 20  # Their height. The page scrolls rather than squeeze them.


class ResultView(QScrollArea):
    """Plots and tables are made as they are needed, and then reused."""

    def __init__(self, saver: Saver) -> None:
        super().__init__(widgetResizable=True)
        self._saver, self._n_tables = saver, 0
        self.board = PlotBoard(saver)
        self.tables: list[TableView] = []
        self._cards: list[QFrame] = []
        self._table_grid = QGridLayout()
        self._table_grid.setSpacing(GAP)
        self.setWidget(group(column(self.board, self._table_grid, stretch=0)))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def draw(self, result: Result) -> None:
        self._draw_figures(result)
        self._draw_tables(result)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_tables()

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
        self.board.setMinimumHeight(_LEAST_FIGURE_LINES * self.fontMetrics().height())
        self.board.setVisible(bool(cells))

    def _draw_tables(self, result: Result) -> None:
        while len(self.tables) < len(result.tables):
            self.tables.append(TableView(self._saver))
            self._cards.append(card(self.tables[-1]))
        self._n_tables = len(result.tables)
        for view, table in zip(self.tables, result.tables, strict=False):
            view.draw(table)
        self._place_tables()

    def _place_tables(self) -> None:
        """In two columns, if every table fits in half the width."""
        widest = max((view.needed_width() for view in self.tables[: self._n_tables]), default=0) + 2 * PAD
        n_columns = 2 if self._n_tables > 1 and 2 * widest + WIDE < self.width() else 1
        self._table_grid.setColumnStretch(0, 1)
        self._table_grid.setColumnStretch(1, n_columns - 1)
        for at, frame in enumerate(self._cards):
            self._table_grid.addWidget(frame, *divmod(at, n_columns))
            frame.setVisible(at < self._n_tables)
