"""One protein: its bar over a ruler, and a table of its domains."""

from collections.abc import Sequence
from itertools import count

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QToolTip, QWidget

from punt_gui.gui.theme import GAP, PAD, TIGHT, WIDE
from punt_gui.gui.views.classify.proteins.bar import ARCH, ProteinBar, class_colours
from punt_gui.gui.widgets.layout import column
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint, as_tip, plain_label
from punt_gui.inspection.proteome import next_domain_note, parts_listing, parts_of
from punt_gui.plotting.table import shortened
from punt_gui.predicting.annotating.domains import AnnotatedProtein, FoundDomain, Segment
from punt_gui.study.class_tree import ClassTree

_LONGEST_ID = 72


def _round_positions(protein: AnnotatedProtein, step: int) -> Sequence[int]:
    """The places whose residue numbers are multiples of `step`."""
    if not protein.numbers:
        return range(step, protein.length, step)
    return [at for at, number in enumerate(protein.numbers, 1) if number.isdecimal() and int(number) % step == 0]


class RuledProtein(QWidget):
    """The ruler has a structure's own residue numbers."""

    part_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._protein: AnnotatedProtein | None = None
        self._target, self._tree = 0.0, ClassTree()
        self._marked: FoundDomain | Segment | None = None
        self.setAccessibleName("The protein's domains, drawn along its chain")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def show_protein(
        self, protein: AnnotatedProtein, target_error: float, tree: ClassTree, marked: FoundDomain | Segment | None
    ) -> None:
        self._protein, self._target, self._tree, self._marked = protein, target_error, tree, marked
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, int(self._area.bottom()) + GAP + TIGHT + self.fontMetrics().height() + 1)

    @property
    def _area(self) -> QRectF:
        return QRectF(1, ARCH + 1, self.width() - 2, self.fontMetrics().height() + PAD)

    @property
    def bar(self) -> ProteinBar | None:
        return ProteinBar(self._protein, self._target, self._area) if self._protein else None

    def paintEvent(self, event: QPaintEvent) -> None:
        if (bar := self.bar) and self._protein:
            with QPainter(self) as painter:
                bar.paint(painter, self._marked)
                self._paint_ruler(painter, bar, self._protein)

    def _paint_ruler(self, painter: QPainter, bar: ProteinBar, protein: AnnotatedProtein) -> None:
        metrics, area = self.fontMetrics(), self._area
        y, room = area.bottom() + GAP, metrics.horizontalAdvance(f"{protein.length}8") + 2 * WIDE
        steps = (each * 10**power for power in count() for each in (1, 2, 5))
        step = next(each for each in steps if each * max(area.width(), 1) / protein.length >= room)
        ticks = {1: area.left()}
        for position in _round_positions(protein, step):
            if max(ticks.values()) + 0.8 * room < (x := bar.x_after(position - 0.5)) < area.right() - 0.8 * room:
                ticks[position] = x
        painter.setPen(QApplication.palette().placeholderText().color())
        painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
        for position, x in {**ticks, protein.length: area.right()}.items():
            width = metrics.horizontalAdvance(text := protein.number(position))
            left = min(max(x - width / 2, area.left()), area.right() - width)
            painter.drawLine(QPointF(x, y), QPointF(x, y + TIGHT))
            painter.drawText(QPointF(left, y + TIGHT + 1 + metrics.ascent()), text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if bar := self.bar:
            self.part_chosen.emit(bar.part_at(event.position().x()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (bar := self.bar):
            QToolTip.showText(event.globalPos(), as_tip(bar.describe(event.x(), self._tree)), self)
            return True
        return super().event(event)


class ProteinDetail(QWidget):
    """A click on a domain, in the picture or in the table, marks it in both."""

    def __init__(self) -> None:
        super().__init__()
        self.protein: AnnotatedProtein | None = None
        self.parts: list[FoundDomain | Segment] = []
        self._marked: FoundDomain | Segment | None = None
        self._target, self._tree, self._colours = 0.0, ClassTree(), dict[str, QColor]()
        self.title, self.note = plain_label(role="heading"), Hint()
        self.title.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.picture, self.table = RuledProtein(), ListingView("Domains of the protein", framed=False)
        self.table.dot = self._colour_of_row
        self.table.chosen.connect(lambda item, _: self._mark(self.parts[item]))
        self.picture.part_chosen.connect(self._mark)
        heading = column(self.title, self.note, gap=0)
        self.setLayout(column(heading, self.picture, self.table, stretch=2, gap=TIGHT))

    def show_protein(self, protein: AnnotatedProtein, target_error: float, tree: ClassTree) -> None:
        if protein is not self.protein:
            self._marked, self._colours = None, class_colours(protein)
        self.protein, self._target, self._tree = protein, target_error, tree
        self.parts = parts_of(protein, target_error)
        self.title.setText(shortened(protein.id, _LONGEST_ID))
        left_out = sum(segment.length for segment in protein.left_out)
        dotted = f", of which {left_out:,} (dotted) are left out for their low pLDDT" if left_out else ""
        self.note.setText(f"{protein.length:,} residues{dotted}. {next_domain_note(protein, target_error)}".strip())
        self._mark(self._marked)

    def _mark(self, part: FoundDomain | Segment | None) -> None:
        if self.protein:
            self._marked = part
            place = self.parts.index(part) if part and part in self.parts else None
            self.picture.show_protein(self.protein, self._target, self._tree, part)
            self.table.show_listing(parts_listing(self.protein, self.parts), place)
            self.table.viewport().update()

    def _colour_of_row(self, item: int) -> QColor | None:
        part = self.parts[item]
        return self._colours[part.predicted] if isinstance(part, FoundDomain) else None
