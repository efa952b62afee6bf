"""Several plots in one pyqtgraph widget. Each widget flushes the window on its own, so a view has as few as it can."""

from functools import partial
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QToolTip, QWidget

from punt_gui.gui.plots.plot import Plot
from punt_gui.gui.theme import GAP, set_icon
from punt_gui.gui.widgets.files import Saver
from punt_gui.gui.widgets.text import as_tip


class Cell(NamedTuple):
    row: int
    column: int
    rows: int = 1
    columns: int = 1


def _shares(room: int, count: int, stretches: tuple[int, ...], fixed: dict[int, float]) -> list[float]:
    weights = [0 if at in fixed else stretches[at] if at < len(stretches) else 1 for at in range(count)]
    spare = max(room - GAP * (count - 1) - sum(fixed.values()), 0)
    return [round(fixed.get(at, spare * weight / max(sum(weights), 1))) for at, weight in enumerate(weights)]


class PlotBoard(pg.GraphicsLayoutWidget):
    """`saver` runs the writing of a file off the window's thread. With `cards`, each plot stands on one of its own."""

    def __init__(self, saver: Saver, cards: bool = True) -> None:
        super().__init__()
        self._saver, self._cards = saver, cards
        self.plots: dict[str, Plot] = {}
        self._cells: dict[str, Cell] = {}
        self._stretches: tuple[tuple[int, ...], tuple[int, ...]] = (), ()
        self._heights: dict[int, float] = {}
        self.enlarged: Plot | None = None
        self._dragging: tuple[Plot, object] | None = None
        self.ci.setContentsMargins(0, 0, 0, 0)
        self.ci.setSpacing(GAP)
        self.scene().setItemIndexMethod(self.scene().ItemIndexMethod.NoIndex)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 100)

    def sizeHint(self) -> QSize:
        return QSize(400, 260)

    def add(self, name: str, row: int, column: int, *tools: QWidget, rows: int = 1, columns: int = 1) -> Plot:
        """`tools` stand beside the plot's title. A plot that has the same cell makes way."""
        plot = self.plots[name] = Plot(self, self._saver, tools)
        plot.header.setObjectName(f"{name}_plot")
        plot.enlarging.connect(partial(self._toggle_enlarged, plot))
        plot.arranged.connect(self._repaint_cards)
        self.scene().addItem(plot)
        cell = Cell(row, column, rows, columns)
        others = {other: place for other, place in self._cells.items() if place != cell}
        self.place(others | {name: cell}, *self._stretches)
        return plot

    def place(
        self,
        cells: dict[str, Cell],
        rows: tuple[int, ...] = (),
        columns: tuple[int, ...] = (),
        heights: dict[int, float] | None = None,
    ) -> None:
        """Show these plots and no others. `rows` and `columns` share out the room; `heights` fixes some rows."""
        wanted = cells, (rows, columns), heights or {}
        if wanted != (self._cells, self._stretches, self._heights):
            self._cells, self._stretches, self._heights = wanted
            if not any(self.plots[name] is self.enlarged for name in cells):
                self.enlarged = None
            self._lay_out()

    def _toggle_enlarged(self, plot: Plot) -> None:
        self.enlarged = None if self.enlarged is plot else plot
        self._lay_out()

    def _shown_cells(self) -> dict[Plot, Cell]:
        if self.enlarged:
            return {self.enlarged: Cell(0, 0)}
        return {self.plots[name]: cell for name, cell in self._cells.items()}

    def _share_out(self) -> None:
        """Qt's grid would not keep to its stretch factors around a plot that spans cells, so each size is set."""
        grid, cells = self.ci.layout, self._shown_cells().values()
        n_rows = max((cell.row + cell.rows for cell in cells), default=0)
        n_columns = max((cell.column + cell.columns for cell in cells), default=0)
        rows, columns = self._stretches
        for at, height in enumerate(_shares(self.height(), n_rows, rows, {} if self.enlarged else self._heights)):
            grid.setRowPreferredHeight(at, height)
        for at, width in enumerate(_shares(self.width(), n_columns, columns, {})):
            grid.setColumnPreferredWidth(at, width)
        grid.activate()

    def _lay_out(self) -> None:
        grid, cells = self.ci.layout, self._shown_cells()
        while grid.count():
            grid.removeAt(0)
        for at in range(grid.rowCount()):
            grid.setRowPreferredHeight(at, 0)
        for at in range(grid.columnCount()):
            grid.setColumnPreferredWidth(at, 0)
        for plot, cell in cells.items():
            grid.addItem(plot, *cell)
        for plot in self.plots.values():
            plot.setVisible(plot in cells)
            plot.enlarge.setVisible(len(self._cells) > 1)
            set_icon(plot.enlarge, "arrows-in-simple" if plot is self.enlarged else "arrows-out-simple")
        self._share_out()
        for plot in self.plots.values():
            plot.arrange()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event:
            self._share_out()

    def close(self) -> bool:
        """pyqtgraph's own would destroy the viewport, and with it the plots' buttons while they are in use."""
        return QWidget.close(self)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        for plot in self.plots.values():
            plot.arrange()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and "plots" in vars(self):
            for plot in self.plots.values():
                plot.restyle()

    def _repaint_cards(self) -> None:
        self.resetCachedContent()
        self.viewport().update()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        palette = QApplication.palette()
        painter.fillRect(rect, palette.window() if self._cards else palette.base())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(palette.mid().color())
        painter.setBrush(palette.base())
        for plot in self.plots.values():
            if self._cards and plot.isVisible():
                painter.drawRoundedRect(QRectF(plot.area()).adjusted(0.5, 0.5, -0.5, -0.5), GAP, GAP)

    def _plot_at(self, pixel: QPointF) -> Plot | None:
        """The plot whose canvas is there."""
        shown = (plot for plot in self.plots.values() if plot.isVisible() and plot.figure)
        return next((plot for plot in shown if plot.canvas.sceneBoundingRect().contains(pixel)), None)

    def _legend_entry_at(self, pixel: QPointF) -> tuple[Plot, str] | None:
        for plot in self.plots.values():
            has_curves = plot.isVisible() and plot.figure and not plot.figure.heat
            if has_curves and plot.legend and (name := plot.legend.name_at(pixel)):
                return plot, name
        return None

    def _is_on_line(self, pixel: QPointF) -> bool:
        return any(isinstance(item, pg.InfiniteLine) and item.movable for item in self.items(pixel.toPoint()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel = event.position()
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        plot = self._plot_at(pixel) if plain and not self._is_on_line(pixel) else None
        if plot:
            plot.clicked.emit(*plot.values_at(pixel))
        if plain and (entry := self._legend_entry_at(pixel)):
            entry[0].toggle(entry[1])
        elif plot and plot.clickable:
            event.accept()
        elif plot and plot.draggable:
            self._dragging = plot, object()
            self.mouseMoveEvent(event)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = event.position()
        if self._dragging:
            dragged, gesture = self._dragging
            dragged.dragged.emit(*dragged.values_at(pixel), gesture)
            return
        super().mouseMoveEvent(event)
        if not event.buttons():
            plot = self._plot_at(pixel)
            self.viewport().setCursor(self._cursor_at(pixel, plot))
            tip = as_tip(plot.describe(pixel)) if plot else ""
            QToolTip.showText(event.globalPosition().toPoint(), tip, self)
            self.ci.setToolTip(tip)  # Or the scene would hide it once the pointer rests.

    def _cursor_at(self, pixel: QPointF, plot: Plot | None) -> Qt.CursorShape:
        if self._is_on_line(pixel):
            return Qt.CursorShape.SizeVerCursor
        if plot and (plot.draggable or plot.clickable):
            return plot.cursor_shape
        return Qt.CursorShape.PointingHandCursor if self._legend_entry_at(pixel) else Qt.CursorShape.ArrowCursor

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            self._dragging = None
        else:
            super().mouseReleaseEvent(event)
