"""A row for each protein: its id, its bar and its length. Only the rows in sight cost anything."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QEvent, QModelIndex, QPersistentModelIndex, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QTableView, QToolTip

from punt_gui.core.arrays import Ints
from punt_gui.gui.theme import GAP, PAD, TIGHT
from punt_gui.gui.views.classify.proteins.bar import ARCH, ProteinBar
from punt_gui.gui.widgets.text import as_tip
from punt_gui.inspection.proteome import Proteome

_MOST_FOR_IDS = 0.28  # Of the width.
_Index = QModelIndex | QPersistentModelIndex
_CENTRED = Qt.AlignmentFlag.AlignVCenter


class ProteinRows(QAbstractListModel):
    """What the keyboard and a screen reader know of the list. `items` are places in the proteome."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.proteome: Proteome | None = None
        self.items: Ints = np.empty(0, dtype=int)
        self.target_error = 0.0

    def rowCount(self, parent: _Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.items)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not self.proteome or role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        protein = self.proteome.proteins[self.items[index.row()]]
        names = ", ".join(each.name or each.predicted for each in protein.domains(self.target_error))
        return f"{protein.id}\t{names or 'no domain'}"


class ProteinList(QTableView):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.rows, self._longest_id, self._following = ProteinRows(self), "", False
        self.setModel(self.rows)
        self.setAccessibleName("Proteins")
        self.setProperty("framed", False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        self.selectionModel().currentChanged.connect(self._announce)

    def show_proteins(self, proteome: Proteome, items: Ints, target_error: float, marked: int | None) -> None:
        """If the rows change, the protein at the top stays there, or the one after it."""
        rows, is_new = self.rows, proteome is not self.rows.proteome
        rows.target_error, self._following = target_error, True
        if is_new:
            self._longest_id = max((protein.id for protein in proteome.proteins), key=len)
            self.verticalHeader().setDefaultSectionSize(self._bar_height + 2 * (ARCH + 1))
        if is_new or not np.array_equal(items, rows.items):
            top = rows.items[self.rowAt(0)] if self.rowAt(0) > 0 and not is_new else 0
            rows.beginResetModel()
            rows.proteome, rows.items = proteome, items
            rows.endResetModel()
            self.updateGeometries()
            self.verticalScrollBar().setValue(int(np.searchsorted(items, top)))
        if marked is not None:
            self.setAutoScroll(False)
            self.setCurrentIndex(rows.index(int(np.searchsorted(items, marked))))
            self.setAutoScroll(True)
        self._following = False
        self.viewport().update()

    def _announce(self, index: QModelIndex) -> None:
        if index.isValid() and not self._following:
            self.chosen.emit(int(self.rows.items[index.row()]))

    def keyboardSearch(self, search: str) -> None:
        """The search box does this, without making every row's text."""

    @property
    def _bar_height(self) -> int:
        return self.fontMetrics().height() + TIGHT

    def _cells(self, row: int) -> tuple[QRect, QRectF, QRect]:
        """For the id, the bar and the length."""
        metrics, width = self.fontMetrics(), self.viewport().width()
        top, height = self.rowViewportPosition(row), self.rowHeight(row)
        for_id = min(metrics.horizontalAdvance(f"{self._longest_id}MM"), int(_MOST_FOR_IDS * width))
        for_length = metrics.horizontalAdvance("88,888 aa")
        name, length = QRect(GAP, top, for_id, height), QRect(width - GAP - for_length, top, for_length, height)
        left = name.right() + PAD
        return name, QRectF(left, top + ARCH + 1, length.left() - GAP - left, self._bar_height), length

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, rows, area = QApplication.palette(), self.rows, self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(area, palette.base())
            if not (rows.proteome and len(rows.items)):
                painter.setPen(palette.placeholderText().color())
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "No protein fits, at this target error")
                return
            last = self.rowAt(area.bottom())
            for row in range(max(self.rowAt(0), 0), len(rows.items) if last < 0 else last + 1):
                protein, (name, bar, length) = rows.proteome.proteins[rows.items[row]], self._cells(row)
                if row == self.currentIndex().row():
                    whole = QRect(0, name.top(), area.width(), name.height())
                    painter.fillRect(whole, palette.highlight())
                    if self.hasFocus():
                        painter.setPen(palette.accent().color())
                        painter.drawRect(whole.adjusted(0, 0, -1, -1))
                painter.setPen(palette.text().color())
                shown_id = self.fontMetrics().elidedText(protein.id, Qt.TextElideMode.ElideMiddle, name.width())
                painter.drawText(name, _CENTRED, shown_id)
                painter.setPen(palette.placeholderText().color())
                painter.drawText(length, _CENTRED | Qt.AlignmentFlag.AlignRight, f"{protein.length:,} aa")
                ProteinBar(protein, rows.target_error, bar).paint(painter)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.rows.proteome and (row := self.rowAt(event.y())) >= 0:
            protein = self.rows.proteome.proteins[self.rows.items[row]]
            bar = ProteinBar(protein, self.rows.target_error, self._cells(row)[1])
            tip = bar.describe(event.x(), self.rows.proteome.annotations.tree) or protein.id
            QToolTip.showText(event.globalPos(), as_tip(tip), self)
            return True
        return super().viewportEvent(event)
