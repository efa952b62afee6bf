"""A protein as a line with a rounded, named bar for each domain."""

from itertools import pairwise
from zlib import crc32

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QApplication

from punt_gui.gui.theme import TIGHT
from punt_gui.inspection.proteome import parts_of, residue_ranges
from punt_gui.plotting.table import percent
from punt_gui.predicting.annotating.domain_files import UNEXPLAINED
from punt_gui.predicting.annotating.domains import AnnotatedProtein, FoundDomain, Segment
from punt_gui.study.class_tree import ClassTree

# Paler than any colour of the plots, since these only tell classes apart. They bear dark text in either theme.
_FILLS = (
    "#9ec5f0", "#f6c38b", "#a9dbb4", "#d0b8ef", "#f3df88", "#8fd8dc",
    "#f4b0c8", "#c9dc8e", "#b4bdf5", "#dfc0a6", "#e9b3ec", "#f7b4a4",
)  # fmt: skip
_ON_FILL = "#1b2330"
_LEAST_LETTERS = 20  # A name that must be cut shorter gives way to the class's code.
ARCH = 6  # Pixels above a bar, for the line that joins the segments of a split domain.


def class_colours(protein: AnnotatedProtein) -> dict[str, QColor]:
    """A class has the same colour in every protein, unless a surer class of this one has taken it."""
    places: dict[str, int] = {}
    for domain in sorted(protein.candidates, key=lambda domain: domain.q_value):
        if domain.predicted not in places:
            usual = crc32(domain.predicted.encode())
            in_turn = [(usual + step) % len(_FILLS) for step in range(len(_FILLS))]
            places[domain.predicted] = next((each for each in in_turn if each not in places.values()), in_turn[0])
    return {code: QColor(_FILLS[place]) for code, place in places.items()}


class ProteinBar:
    """The whole chain spans `area`, which is as high as a domain's bar."""

    def __init__(self, protein: AnnotatedProtein, target_error: float, area: QRectF) -> None:
        self._protein, self._target, self._area = protein, target_error, area

    def x_after(self, position: float) -> float:
        return self._area.left() + self._area.width() * position / self._protein.length

    def box_of(self, segment: Segment) -> QRectF:
        left, right = self.x_after(segment.start - 1), self.x_after(segment.end)
        return QRectF(left, self._area.top(), max(right - left, 2), self._area.height())

    def part_at(self, x: float) -> FoundDomain | Segment | None:
        for part in parts_of(self._protein, self._target):
            segments = part.segments if isinstance(part, FoundDomain) else (part,)
            if any(box.left() <= x <= box.right() for box in map(self.box_of, segments)):
                return part
        return None

    def describe(self, x: float, tree: ClassTree) -> str:
        """For a tool tip."""
        part = self.part_at(x)
        if isinstance(part, FoundDomain):
            figures = f"probability {percent(part.probability)}, q-value {percent(part.q_value)}"
            return f"{tree.describe(part.predicted)}\nresidues {residue_ranges(self._protein, part)}\n{figures}"
        if part:
            return f"Residues {residue_ranges(self._protein, part)} are in no domain at this target error."
        for segment in self._protein.left_out:
            if self.box_of(segment).left() <= x <= self.box_of(segment).right():
                return f"Residues {residue_ranges(self._protein, segment)} are left out: their pLDDT is low."
        return ""

    def paint(self, painter: QPainter, marked: FoundDomain | Segment | None = None) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_chain(painter)
        for stretch in self._protein.unexplained(self._target):
            self._paint_unexplained(painter, stretch, stretch == marked)
        colours = class_colours(self._protein)
        for domain in self._protein.domains(self._target):
            self._paint_domain(painter, domain, colours[domain.predicted], domain == marked)
        painter.restore()

    def _paint_chain(self, painter: QPainter) -> None:
        """Dotted where a predicted structure has low confidence."""
        colour, y = QApplication.palette().placeholderText().color(), round(self._area.center().y())
        edges = [0, *(edge for start, end in self._protein.left_out for edge in (start - 1, end)), self._protein.length]
        for place, (before, end) in enumerate(pairwise(edges)):
            if before == end:
                continue
            style = Qt.PenStyle.DotLine if place % 2 else Qt.PenStyle.SolidLine
            painter.setPen(QPen(colour, 2, style, Qt.PenCapStyle.FlatCap))
            painter.drawLine(QPointF(self.x_after(before), y), QPointF(self.x_after(end), y))

    def _paint_unexplained(self, painter: QPainter, stretch: Segment, is_marked: bool) -> None:
        palette, box = QApplication.palette(), self.box_of(stretch).adjusted(0.5, 0.5, -0.5, -0.5)
        faint, fainter = palette.placeholderText().color(), palette.placeholderText().color()
        fainter.setAlphaF(0.5)
        painter.setPen(QPen(palette.text(), 2) if is_marked else QPen(fainter, 1, Qt.PenStyle.DashLine))
        painter.setBrush(palette.base())
        painter.drawRoundedRect(box, TIGHT, TIGHT)
        if painter.fontMetrics().horizontalAdvance(UNEXPLAINED) <= box.width() - 2 * TIGHT:
            painter.setPen(faint)
            painter.drawText(self.box_of(stretch), Qt.AlignmentFlag.AlignCenter, UNEXPLAINED)

    def _paint_domain(self, painter: QPainter, domain: FoundDomain, fill: QColor, is_marked: bool) -> None:
        boxes = [self.box_of(segment).adjusted(0.5, 0.5, -0.5, -0.5) for segment in domain.segments]
        painter.setPen(QPen(fill.darker(130), 1.5))
        is_nested = any(other.start < domain.start < other.end for other in self._protein.candidates)
        rise = ARCH / 2 if is_nested else ARCH
        for first, second in pairwise(boxes):
            inset = min(first.width(), second.width(), first.height()) / 2
            ends, top = (first.right() - inset, second.left() + inset), first.top()
            corners = (ends[0], top), (ends[0], top - rise), (ends[1], top - rise), (ends[1], top)
            painter.drawPolyline(QPolygonF([QPointF(*corner) for corner in corners]))
        painter.setPen(QPen(QApplication.palette().text(), 2) if is_marked else QPen(fill.darker(130), 1))
        painter.setBrush(fill)
        for box in boxes:
            radius = min(box.height(), box.width()) / 2
            painter.drawRoundedRect(box, radius, radius)
        painter.setPen(QColor(_ON_FILL))
        for box in boxes:
            text = _fitting_label(painter, domain, int(box.width() - box.height() / 2))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _fitting_label(painter: QPainter, domain: FoundDomain, room: int) -> str:
    metrics = painter.fontMetrics()
    name = metrics.elidedText(domain.name, Qt.TextElideMode.ElideRight, room)
    if name and (name == domain.name or len(name) > _LEAST_LETTERS):
        return name
    return domain.predicted if metrics.horizontalAdvance(domain.predicted) <= room else ""
