"""A domain's alignments to some references, coloured by kind of residue and wrapped to the width at hand."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontDatabase, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from punt_gui.gui.theme import GAP, TIGHT, colour_of
from punt_gui.plotting.figure import FAINT, INK

if TYPE_CHECKING:
    from punt_gui.inspection.alignments import AlignedBlock, AlignedRow, PairAlignment

# Clustal X's groups, as Jalview colours them.
RESIDUE_KINDS = {
    "hydrophobic": ("AILMFWVC", "#80a0f0"),
    "positive": ("KR", "#f0705f"),
    "negative": ("DE", "#c048c0"),
    "polar": ("NQST", "#15c015"),
    "aromatic": ("HY", "#15a4a4"),
    "glycine": ("G", "#f09048"),
    "proline": ("P", "#c0c000"),
}
_COLOURS = {letter: colour for letters, colour in RESIDUE_KINDS.values() for letter in letters}
_OPACITY = {"identical": 0.7, "similar": 0.25}
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_LONGEST_ID = 12
_BLOCK_LINES = 3  # The ruler, the query and the reference.


class AlignmentView(QWidget):
    """One alignment: a bar for the part of the query that it covers, and then its blocks."""

    def __init__(self, pair: "PairAlignment", colour: str) -> None:
        super().__init__()
        self.pair, self._colour = pair, colour
        self._fixed = QFont(self.font())
        self._fixed.setFamilies([QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family(), "monospace"])
        self._metrics = QFontMetrics(self._fixed)
        self._cell, self._line = self._metrics.horizontalAdvance("M") + 2, self._metrics.height()
        are_short = max(len(pair.query_id), len(pair.target_id)) <= _LONGEST_ID
        self._names = (pair.query_id, pair.target_id) if are_short else ("domain", "hit")
        self._id_width = max(map(self._metrics.horizontalAdvance, self._names)) + TIGHT
        self._number_width = len(str(max(pair.query_length, pair.target_length))) * (self._cell - 2) + TIGHT
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setAccessibleName(f"Alignment to {pair.target_id}")
        self.setAccessibleDescription(pair.summary)
        kinds = ", ".join(f"{kind} ({letters})" for kind, (letters, _) in RESIDUE_KINDS.items())
        self.setToolTip(f"<qt>Strong colours are identical residues, and pale ones similar. By kind: {kinds}.</qt>")

    def copy(self) -> None:
        QApplication.clipboard().setText(self.pair.text())

    def columns_in(self, width: int) -> int:
        room = width - self._id_width - 2 * self._number_width - TIGHT
        return max(10, room // self._cell // 5 * 5)

    def heightForWidth(self, width: int) -> int:
        n_blocks = -(-len(self.pair.matches) // self.columns_in(width))
        return GAP + n_blocks * (_BLOCK_LINES * self._line + TIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self._fixed)
            self._draw_coverage(painter)
            height = _BLOCK_LINES * self._line + TIGHT
            for place, block in enumerate(self.pair.blocks(self.columns_in(self.width()))):
                top = GAP + place * height
                if top <= event.rect().bottom() and top + height >= event.rect().top():
                    self._draw_ruler(painter, block, top)
                    self._draw_row(painter, self._names[0], block.query, block, top + self._line)
                    self._draw_row(painter, self._names[1], block.target, block, top + 2 * self._line)

    @property
    def _left(self) -> int:
        return self._id_width + self._number_width + TIGHT

    def _draw_coverage(self, painter: QPainter) -> None:
        aligned, residue = self.pair.aligned, self.width() / self.pair.query_length
        covered = aligned.query_end - aligned.query_start + 1
        painter.fillRect(QRectF(0, 2, self.width(), 2), colour_of(self, FAINT, 0.5))
        painter.fillRect(
            QRectF((aligned.query_start - 1) * residue, 0, covered * residue, 6), colour_of(self, self._colour)
        )

    def _draw_ruler(self, painter: QPainter, block: "AlignedBlock", top: int) -> None:
        painter.setPen(colour_of(self, INK, 0.6))
        for column, residue in block.ruler:
            middle = self._left + column * self._cell + self._cell // 2
            painter.drawLine(middle, top + self._line // 2, middle, top + self._line - 1)
            painter.drawText(QRectF(0, top, middle - 2, self._line), _RIGHT, str(residue))

    def _draw_row(self, painter: QPainter, name: str, row: "AlignedRow", block: "AlignedBlock", top: int) -> None:
        painter.setPen(colour_of(self, INK, 0.6))
        painter.drawText(QRectF(0, top, self._id_width, self._line), _LEFT, name)
        if row.first:
            end = self._left + len(row.letters) * self._cell + TIGHT
            painter.drawText(QRectF(self._id_width, top, self._number_width, self._line), _RIGHT, str(row.first))
            painter.drawText(QRectF(end, top, self._number_width, self._line), _LEFT, str(row.last))
        for column, (letter, match) in enumerate(zip(row.letters, block.matches, strict=True)):
            cell = QRectF(self._left + column * self._cell, top, self._cell, self._line)
            if match and letter in _COLOURS:
                painter.fillRect(cell, colour_of(self, _COLOURS[letter], _OPACITY[match]))
            painter.setPen(colour_of(self, INK, 1.0 if match else 0.65))
            painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, letter)
