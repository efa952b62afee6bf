"""A table that follows the sliders within a frame, however many rows it has."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QTableView

from punt_gui.gui.widgets.listing_model import EMPTY, PAGE, ListingModel
from punt_gui.plotting.listing import Listing
from punt_gui.plotting.table import Table
from punt_gui.study.store.tsv import tsv_text


class ListingView(QTableView):
    """`chosen` gives the item and the column that the user went to, by mouse or keyboard.

    It paints its cells itself: Qt's own way asks the model seven times for each, which takes half a frame.
    """

    chosen = Signal(int, int)

    def __init__(self, name: str, sortable: bool = False, by_cell: bool = False) -> None:
        super().__init__()
        self.tint: Callable[[int, int, str], QColor | None] = lambda row, column, text: None
        self._model, self._unsorted, self._by_cell = ListingModel(self), EMPTY, by_cell
        self._following = self._pressed_again = False
        self._painted: object = None
        self._widths: list[int] = []
        self._marked: int | None = None
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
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

    def show_table(self, table: Table, marked: int | None = None) -> None:
        self.show_listing(Listing.of_rows(table.header, table.rows), marked)

    def show_listing(self, listing: Listing, marked: int | None = None) -> None:
        """`marked` is the item to show as the current one, wherever it now stands."""
        old, newly = self.listing, marked != self._marked
        self._unsorted, self._marked = listing, marked
        header = self.horizontalHeader()
        if header.isSortIndicatorShown() and 0 <= header.sortIndicatorSection() < len(listing.columns):
            listing = listing.sorted(
                header.sortIndicatorSection(), header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            )
        self._following = True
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
        metrics, header = self.fontMetrics(), self.horizontalHeader()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 2)
        lines = self.listing.texts(0, PAGE)
        header.setStretchLastSection(not any(column.numeric for column in self.listing.columns[-1:]))
        self._widths = [0] * len(self.listing.columns)
        for texts in (lines, [self.listing.header], [[column.widest for column in self.listing.columns]]):
            self._widen(texts)

    def _widen(self, lines: list[list[str]]) -> None:
        """Columns grow for a longer text and never shrink, so that they keep still under a moving slider."""
        metrics = self.fontMetrics()
        for at, texts in enumerate(zip(*lines, strict=True)):
            width = min(metrics.horizontalAdvance(max(texts, key=len)), 22 * metrics.height()) + 12
            if width > self._widths[at]:
                self._widths[at] = width
                self.horizontalHeader().resizeSection(at, width)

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
        self._painted = lines = self._visible()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QApplication.palette().base())
            for row, texts in lines:
                top = self.rowViewportPosition(row)
                selected = not self._by_cell and selection.isSelected(self._model.index(row, 0))
                if selected or row % 2:
                    painter.fillRect(0, top, width, height, palette.highlight() if selected else row_block)
                painter.setPen(selected_ink if selected else ink)
                for at, (text, (left, room, numeric)) in enumerate(zip(texts, columns, strict=True)):
                    if not text or left > width:
                        continue
                    if not selected and (tint := self.tint(row, at, text)):
                        painter.fillRect(left, top, room, height, tint)
                    if (needed := metrics.horizontalAdvance(text)) > room - 8:
                        text, needed = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room - 8), room - 8
                    painter.drawText(left + (room - 4 - needed if numeric else 4), top + 1 + metrics.ascent(), text)
            painter.setPen(ink)
            if current.isValid() and self.hasFocus():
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

    def copy(self) -> None:
        selection = self.selectionModel().selection()
        spans = [np.arange(span.top(), span.bottom() + 1) for span in map(selection.at, range(selection.count()))]
        items = self.listing.items[np.unique(np.concatenate(spans))] if spans else self.listing.items
        QApplication.clipboard().setText(tsv_text([self.listing.header, *self.listing.rows(items)]))
