"""A `Listing` as Qt's table model."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QTableView

from punt_gui.gui.widgets.text import as_tip
from punt_gui.plotting.listing import Listing

_ROOT = QModelIndex()
PAGE = 16
EMPTY = Listing([], np.empty(0, dtype=int))


class ListingModel(QAbstractTableModel):
    """Cell texts are made a page at a time."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.listing = EMPTY
        self._pages: dict[int, list[list[str]]] = {}

    def replace(self, listing: Listing) -> None:
        old, new = len(self.listing.items), len(listing.items)
        end: Callable[[], None] | None = None
        if listing.header != self.listing.header:
            self.beginResetModel()
            end = self.endResetModel
        elif new > old:
            self.beginInsertRows(_ROOT, old, new - 1)
            end = self.endInsertRows
        elif new < old:
            self.beginRemoveRows(_ROOT, new, old - 1)
            end = self.endRemoveRows
        self.listing, self._pages = listing, {}
        if end:
            end()

    def texts(self, row: int) -> list[str]:
        page = row // PAGE
        if page not in self._pages:
            self._pages[page] = self.listing.texts(page * PAGE, (page + 1) * PAGE)
        return self._pages[page][row % PAGE]

    def rowCount(self, parent: Any = _ROOT) -> int:
        return len(self.listing.items)

    def columnCount(self, parent: Any = _ROOT) -> int:
        return len(self.listing.columns)

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.texts(index.row())[index.column()]
        if role == Qt.ItemDataRole.ToolTipRole and len(text := self.texts(index.row())[index.column()]) > 12:
            return as_tip(text)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.listing.columns):
            column = self.listing.columns[section]
            if role == Qt.ItemDataRole.DisplayRole:
                return column.title
            if role == Qt.ItemDataRole.ToolTipRole and column.tip:
                return as_tip(column.tip)
            if role == Qt.ItemDataRole.TextAlignmentRole:
                side = Qt.AlignmentFlag.AlignRight if column.numeric else Qt.AlignmentFlag.AlignLeft
                return side | Qt.AlignmentFlag.AlignVCenter
        return None
