"""The cards that each show one side of a domain's evidence."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QStackedLayout, QWidget

from punt_gui.core.progress import Progress
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.plots.board import PlotBoard
from punt_gui.gui.theme import GAP, TIGHT, colour_of
from punt_gui.gui.views.evidence.alignment_view import AlignmentView
from punt_gui.gui.views.evidence.trace_view import TraceView
from punt_gui.gui.widgets.buttons import ComboBox, icon_button
from punt_gui.gui.widgets.files import Saver
from punt_gui.gui.widgets.layout import column, group, row
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.inspection.case import Case, Hit
from punt_gui.inspection.drivers import Drivers
from punt_gui.inspection.explanation import pairwise_scorer
from punt_gui.inspection.neighbour_map import neighbour_map, to_scale
from punt_gui.plotting.figure import FAINT, Figure

if TYPE_CHECKING:
    from punt_gui.inspection.alignments import PairAlignment


class Card(QWidget):
    """It draws a case when it is visible, or else says why it has nothing to show. `chosen` is a hit's id, or ""."""

    title = ""
    follows_cutoffs = False
    hit_chosen = Signal(str)

    def __init__(self, content: QLayout) -> None:
        super().__init__()
        self.case: Case | None = None
        self.chosen = ""
        self._drawn: object = None
        self.note = plain_label(wrap=True, role="caption")
        self.note.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(group(content))
        self._pages.addWidget(self.note)

    def show_case(self, case: Case | None, chosen: str) -> None:
        self.case, self.chosen = case, chosen
        if case is None:
            self._drawn = None
        elif self.isVisible():
            subject = case.id, case.study, case.contenders, case.hits, case.sequence, chosen
            if subject != self._drawn or self.follows_cutoffs:
                self._drawn = subject
                self.say("")
                self.draw(case)

    def draw(self, case: Case) -> None:
        raise NotImplementedError

    def say(self, note: str) -> None:
        self.note.setText(note)
        self._pages.setCurrentIndex(bool(note))

    def showEvent(self, event: QShowEvent) -> None:
        self.show_case(self.case, self.chosen)

    def dot_for(self, name: str) -> QColor | None:
        contender = self.case and self.case.contender(name)
        return colour_of(self, contender.colour) if contender else None


class PlotCard(Card):
    def __init__(self, saver: Saver, name: str, faint_caption: bool) -> None:
        self.board, self.caption = PlotBoard(saver, cards=False), Hint(faint=faint_caption)
        self.board.setFrameShape(QFrame.Shape.NoFrame)
        self.board.setMinimumHeight(60)
        self.plot = self.board.add(name, 0, 0)
        self.plot.has_header = self.plot.has_legend = False  # The heading above the cards is their key.
        content = column(row(self.caption, self.plot.reset, self.plot.more, stretch=0), self.board, stretch=1, gap=0)
        content.addStretch()  # For a plot of limited height.
        super().__init__(content)

    def show_figure(self, figure: Figure) -> None:
        self.caption.setText(figure.caption)
        self.board.setAccessibleName(figure.title)
        self.plot.draw(figure)


class DriversCard(PlotCard):
    title = "Why"

    def __init__(self, saver: Saver) -> None:
        super().__init__(saver, "drivers", faint_caption=False)

    def draw(self, case: Case) -> None:
        if drivers := Drivers.of(case):
            self.board.setMaximumHeight(3 * (len(drivers.sources) + 2) * self.fontMetrics().height())
            self.show_figure(drivers.figure())
        else:
            self.say("The fused model had no two classes to weigh for this domain.")


class MapCard(PlotCard):
    title = "Map"

    def __init__(self, saver: Saver) -> None:
        super().__init__(saver, "map", faint_caption=True)
        self._map: Figure | None = None
        self.plot.clicked.connect(self._choose_nearest)
        self.plot.canvas.sigResized.connect(self._draw_to_scale, Qt.ConnectionType.QueuedConnection)

    def draw(self, case: Case) -> None:
        self._map = neighbour_map(case, case.study.scorers[pairwise_scorer(case.study)])
        self._draw_to_scale()
        if not self._map:
            self.say("It has no hit in these classes, so it has no place on a map.")

    def _draw_to_scale(self) -> None:
        if self._map:
            self.show_figure(to_scale(self._map, self.plot.canvas.width(), self.plot.canvas.height()))

    def _choose_nearest(self, x: float, y: float) -> None:
        if self.plot.figure and self.case:
            clicked, hits = self.plot.pixel_of(x, y), {hit.id for hit in self.case.hits}
            distances = {
                name: (self.plot.pixel_of(*place) - clicked).manhattanLength()
                for series in self.plot.figure.series
                for name, *place in zip(series.extra.get("reference", ()), series.x, series.y, strict=False)
                if name in hits
            }
            if distances and distances[nearest := min(distances, key=distances.__getitem__)] <= 2 * GAP:
                self.hit_chosen.emit(nearest)


class ScoresCard(Card):
    title, follows_cutoffs = "Scores", True

    def __init__(self) -> None:
        self.table = ListingView("Each scorer's best classes", framed=False)
        super().__init__(column(self.table))
        self.table.dot = lambda line: self.dot_for(self.case.class_scores[line].name) if self.case else None

    def draw(self, case: Case) -> None:
        self.table.show_table(case.scores_table(), flexible=["Class"])
        self.table.viewport().update()


class HitsCard(Card):
    """`footer` is for the view to fill."""

    title = "Hits"

    def __init__(self) -> None:
        self.table = ListingView("Nearest references", framed=False)
        self.footer = column()
        super().__init__(column(self.table, self.footer, stretch=0, gap=TIGHT))
        self.table.dot = lambda place: self.dot_for(self.case.hits[place].name) if self.case else None
        self.table.chosen.connect(self._choose)

    def _choose(self, place: int) -> None:
        if self.case:
            self.hit_chosen.emit(self.case.hits[place].id)

    def draw(self, case: Case) -> None:
        marked = next((place for place, hit in enumerate(case.hits) if hit.id == self.chosen), None)
        self.table.show_table(case.hits_table(), marked, flexible=["Reference", "Class"])
        if marked is None:
            self.table.scrollToTop()
        if not case.hits:
            self.say("It has no hit.")


class AlignmentCard(Card):
    title = "Alignment"

    def __init__(self) -> None:
        self.area = QScrollArea(widgetResizable=True)
        self.area.setFrameShape(QFrame.Shape.NoFrame)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # Or it would change the wrapping.
        self.area.setAccessibleName("Alignments")
        super().__init__(column(self.area))
        self._worker = Worker(self)
        self.views: list[AlignmentView] = []

    def draw(self, case: Case) -> None:
        self._worker.cancel()
        hits = [hit for hit in case.compared_hits(self.chosen) if hit.id in case.sequences]
        if not case.sequence:
            self.say(f"There is no sequence for {case.id}.")
        elif not hits:
            self.say("It has no hit whose sequence is known.")
        else:

            def work(progress: Progress) -> "list[PairAlignment]":
                from punt_gui.inspection.alignments import PairAlignment  # The aligner takes long to load.

                return [PairAlignment.of(case.id, case.sequence, hit.id, case.sequences[hit.id]) for hit in hits]

            self._worker.start(work, lambda pairs: self._show_pairs(case, hits, pairs))

    def _show_pairs(self, case: Case, hits: list[Hit], pairs: "list[PairAlignment]") -> None:
        sections, self.views = [], []
        for hit, pair in zip(hits, pairs, strict=True):
            contender = case.contender(hit.name)
            self.views.append(view := AlignmentView(pair, contender.colour if contender else FAINT))
            heading = plain_label(f"{hit.id}, of {case.tree.label(hit.name)}", wrap=True, role="heading")
            copy = icon_button("copy", view.copy, f"Copy the alignment to {hit.id}")
            summary = plain_label(pair.summary, wrap=True, role="caption")
            sections.append(column(row(column(heading, summary, gap=0), copy, stretch=0), view, gap=TIGHT))
        page = column(*sections, stretch=len(sections))
        page.setContentsMargins(0, 0, TIGHT, 0)
        self.area.setWidget(group(page))


class StructureCard(Card):
    title = "Structure"

    def __init__(self) -> None:
        self.partner = ComboBox("The reference that it is laid over", {}, fills=True)
        self.view = TraceView(self.partner)
        super().__init__(column(self.view))
        self.partner.picked.connect(self.hit_chosen.emit)

    def draw(self, case: Case) -> None:
        traces = case.study.coordinates
        hits = [hit for hit in case.compared_hits(self.chosen) if hit.id in traces]
        if case.trace is None or not hits:
            self.view.clear()
            self.say(f"There are no coordinates for {case.id if case.trace is None else 'any of its hits'}.")
            return
        hit, contender = hits[0], case.contender(hits[0].name)
        self.partner.offer({each.id: f"{each.id}, of {each.name}" for each in hits})
        self.partner.display(hit.id)
        self.view.canvas.hit_colour = contender.colour if contender else FAINT
        self.view.show_pair(
            case.id, case.trace, hit.id, traces[hit.id], (case.sequence, case.sequences.get(hit.id, ""))
        )
