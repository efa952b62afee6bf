"""A table that follows the sliders within a frame, however many rows it has."""

from collections.abc import Callable, Container

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QTableView

from punt_gui.core.arrays import Ints
from punt_gui.gui.widgets.dot import DOT, draw_dot
from punt_gui.gui.widgets.listing_model import EMPTY, PAGE, ListingModel
from punt_gui.plotting.listing import Listing, fitted_widths
from punt_gui.plotting.table import Table
from punt_gui.study.store.tsv import tsv_text

_ROW_PADDING = 6


class ListingView(QTableView):
    """`chosen` gives the item and the column that the user went to, by mouse or keyboard.

    It paints its cells itself: Qt's own way asks the model seven times for each, which takes half a frame.
    """

    chosen = Signal(int, int)

    def __init__(self, name: str, sortable: bool = False, by_cell: bool = False, framed: bool = True) -> None:
        super().__init__()
        self.tint: Callable[[int, int, str], QColor | None] = lambda row, column, text: None
        self.dot: Callable[[int], QColor | None] | None = None  # The colour of a key before each item.
        self._model, self._unsorted, self._by_cell = ListingModel(self), EMPTY, by_cell
        self._following = self._pressed_again = False
        self._painted: object = None
        self._widths: list[int] = []
        self._marked: int | None = None
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setProperty("framed", framed)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        if not by_cell:
            self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(sortable)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(sortable)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(lambda: self.show_listing(self._unsorted, self._marked))
        self.clicked.connect(lambda index: self._announce(index) if self._pressed_again or by_cell else None)
        self.selectionModel().selectionChanged.connect(self._selected)
        self.selectionModel().currentChanged.connect(self._selected)

    @property
    def listing(self) -> Listing:
        return self._model.listing

    @property
    def is_sorted(self) -> bool:
        header = self.horizontalHeader()
        return header.isSortIndicatorShown() and 0 <= header.sortIndicatorSection() < len(self._unsorted.columns)

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() + _ROW_PADDING

    def show_table(self, table: Table, marked: int | None = None, flexible: Container[str] = ()) -> None:
        self.show_listing(Listing.of_rows(table.header, table.rows, flexible), marked)

    def show_listing(self, listing: Listing, marked: int | None = None) -> None:
        """`marked` is the item to show as the current one, wherever it now stands."""
        old, newly = self.listing, marked != self._marked
        self._unsorted, self._marked = listing, marked
        header = self.horizontalHeader()
        if self.is_sorted:
            listing = listing.sorted(
                header.sortIndicatorSection(), header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            )
        self._following = True
        if old.header != listing.header:  # The new header may resize the view at once.
            self._widths = [0] * len(listing.columns)
        self._model.replace(listing)
        if old.header != listing.header or not len(old.items):
            self._fit()
        moved = old.items is not listing.items and not np.array_equal(old.items, listing.items)
        if not self._by_cell and (moved or newly or not self._is_marked(self.currentIndex())):
            self._mark(np.flatnonzero(listing.items == (-1 if marked is None else marked)), moved, newly)
        self._following = False
        if (lines := self._visible()) != self._painted:
            self._widen([texts for _, texts in lines])
            self.viewport().update()

    def _mark(self, rows: np.ndarray, moved: bool, newly: bool) -> None:
        current = self.currentIndex()
        if self._marked is None and not moved and self.hasFocus():
            return
        if not len(rows):
            self.selectionModel().clear()
        elif rows[0] != current.row():
            flags = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows
            self.setAutoScroll(newly)
            self.selectionModel().setCurrentIndex(self._model.index(rows[0], max(current.column(), 0)), flags)
            self.setAutoScroll(True)

    def _fit(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.row_height)
        lines = self.listing.texts(0, PAGE)
        self._widths = [0] * len(self.listing.columns)
        for texts in (lines, [self.listing.header], [[column.widest for column in self.listing.columns]]):
            self._widen(texts)

    def _widen(self, lines: list[list[str]]) -> None:
        """Columns grow for a longer text and never shrink, so that they keep still under a moving slider."""
        metrics, before = self.fontMetrics(), list(self._widths)
        for at, texts in enumerate(zip(*lines, strict=True)):
            widest = max(map(metrics.horizontalAdvance, texts))
            width = min(widest, 30 * metrics.height()) + 12 + self._indent * (at == 0)
            self._widths[at] = max(self._widths[at], width)
        if self._widths != before:
            self._share_out()

    @property
    def _indent(self) -> int:
        return DOT + 6 if self.dot else 0

    def _share_out(self) -> None:
        widths = fitted_widths(self.listing.columns, self._widths, self.viewport().width(), self.fontMetrics().height())
        for at, width in enumerate(widths):
            self.setColumnHidden(at, not width)
            if width:
                self.horizontalHeader().resizeSection(at, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._widen([texts for _, texts in self._visible()])
        self._share_out()

    def scrollContentsBy(self, across: int, down: int) -> None:
        super().scrollContentsBy(across, down)
        if down:
            self._widen([texts for _, texts in self._visible()])

    def _visible(self) -> list[tuple[int, list[str]]]:
        first = max(self.rowAt(0), 0)
        last = min(
            first + self.viewport().height() // self.verticalHeader().defaultSectionSize() + 1, len(self.listing.items)
        )
        return [(row, self._model.texts(row)) for row in range(first, last)]

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, selection, metrics = QApplication.palette(), self.selectionModel(), self.fontMetrics()
        height, width, current = (
            self.verticalHeader().defaultSectionSize(),
            self.viewport().width(),
            self.currentIndex(),
        )
        columns = [
            (self.columnViewportPosition(at), self.columnWidth(at), c.numeric)
            for at, c in enumerate(self.listing.columns)
        ]
        ink, row_block, selected_ink = palette.text().color(), palette.text().color(), palette.highlightedText().color()
        row_block.setAlphaF(0.04)
        baseline = _ROW_PADDING // 2 + metrics.ascent()
        self._painted = lines = self._visible()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QApplication.palette().base())
            for row, texts in lines:
                top = self.rowViewportPosition(row)
                selected = not self._by_cell and selection.isSelected(self._model.index(row, 0))
                if selected or row % 2:
                    painter.fillRect(0, top, width, height, palette.highlight() if selected else row_block)
                if self.dot and (colour := self.dot(int(self.listing.items[row]))):
                    draw_dot(painter, QPointF(columns[0][0] + 4 + DOT / 2, top + height / 2), colour)
                painter.setPen(selected_ink if selected else ink)
                for at, (text, (left, room, numeric)) in enumerate(zip(texts, columns, strict=True)):
                    if not text or not room or left > width:
                        continue
                    if at == 0:
                        left, room = left + self._indent, room - self._indent
                    if not selected and (tint := self.tint(row, at, text)):
                        painter.fillRect(left, top, room, height, tint)
                    if (needed := metrics.horizontalAdvance(text)) > room - 8:
                        text, needed = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room - 8), room - 8
                    painter.drawText(left + (room - 4 - needed if numeric else 4), top + baseline, text)
            painter.setPen(palette.placeholderText().color())
            if current.isValid() and self.hasFocus():
                painter.setPen(palette.accent().color())
                painter.drawRect(self.visualRect(current).adjusted(0, 0, -1, -1))
            if not lines:
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, "Nothing to list")

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def _is_marked(self, index: QModelIndex) -> bool:
        return index.isValid() and self.listing.items[index.row()] == self._marked

    def _selected(self) -> None:
        current = self.currentIndex()
        if not (self._following or self._by_cell or self._is_marked(current)) and self.selectionModel().isSelected(
            current
        ):
            self._announce(current)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_again = self._is_marked(self.indexAt(event.position().toPoint()))
        super().mousePressEvent(event)

    def _announce(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            self.chosen.emit(int(self.listing.items[index.row()]), index.column())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Arrows, Space and Enter choose; S sorts by the current column; Copy takes the selected rows."""
        before, header = self.currentIndex(), self.horizontalHeader()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() == Qt.Key.Key_S and header.isSortIndicatorShown():
            ascending = (header.sortIndicatorSection(), header.sortIndicatorOrder()) == (
                before.column(),
                Qt.SortOrder.AscendingOrder,
            )
            header.setSortIndicator(before.column(), Qt.SortOrder(int(ascending)))
        elif event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._announce(before)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's search would make every cell's text."""

    def selected_items(self) -> Ints:
        selection = self.selectionModel().selection()
        spans = [np.arange(span.top(), span.bottom() + 1) for span in map(selection.at, range(selection.count()))]
        return self.listing.items[np.unique(np.concatenate([np.empty(0, dtype=int), *spans]))]

    def copy(self) -> None:
        items = selected if len(selected := self.selected_items()) else self.listing.items
        QApplication.clipboard().setText(tsv_text([self.listing.header, *self.listing.rows(items)]))
