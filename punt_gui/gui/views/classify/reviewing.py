"""Working through a batch from the keyboard: its queues, the evidence on one domain, and the verdict."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.theme import colour_of
from punt_gui.gui.views.classify.verdict_bar import KEYS, VerdictBar
from punt_gui.gui.views.evidence.pane import Available, EvidencePane
from punt_gui.gui.widgets.empty_state import EmptyState
from punt_gui.gui.widgets.layout import card, column
from punt_gui.gui.widgets.list_and_detail import ListAndDetail
from punt_gui.gui.widgets.listing_view import ListingView
from punt_gui.gui.widgets.switch import Switch
from punt_gui.gui.widgets.text import Hint
from punt_gui.inspection.new_domain import MOST_CANDIDATES, candidates, explain_new
from punt_gui.inspection.review import QUEUES, UNDECIDED, Review
from punt_gui.plotting.figure import PROPOSED, RIGHT, UNANSWERED, WRONG
from punt_gui.study.curation import REJECTED


class ReviewPanel(QWidget):
    """A verdict goes to all the selected rows. The next undecided one then comes up."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self._queue = controller, "answered"
        self._review: Review | None = None
        self._listed: object = None
        self._rows = np.empty(0, dtype=int)
        self.row: int | None = None
        self.queues, self.text = Switch("queue", {}), QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.text.setAccessibleName("Filter by id, class or description")
        self.table, self.status = ListingView("New domains", sortable=True, framed=False), Hint()
        self.table.dot = self._dot
        self.bar = VerdictBar()
        self.pane, self._detail = EvidencePane(controller.write, column(self.bar)), QStackedWidget()
        self._detail.addWidget(self.pane)
        self._detail.addWidget(EmptyState("tray", "Nothing in this list", "Choose another list, or clear the search."))
        listed = card(column(self.queues, self.text, self.table, self.status, stretch=2))
        self.setLayout(column(ListAndDetail(listed, self._detail)))
        self.queues.picked.connect(self.show_queue)
        self.text.textEdited.connect(lambda: self.show_queue(self._queue))
        self.text.returnPressed.connect(self.table.setFocus)
        self.table.chosen.connect(self._choose)
        self.bar.label.entered.connect(self._relabel)
        self.bar.label.left.connect(self.table.setFocus)
        self._bind_keys()

    def _bind_keys(self) -> None:
        def bind(key: str, action: Callable[[], object]) -> None:
            QShortcut(QKeySequence(key), self, action, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)

        actions = {
            "accept": partial(self._give_candidate, 0),
            "reject": partial(self._decide, lambda row: REJECTED),
            "clear": partial(self._decide, lambda row: None),
        }
        for name, action in actions.items():
            bind(KEYS[name], action)
            self.bar.buttons[name].clicked.connect(lambda _=False, action=action: action())
        bind(KEYS["relabel"], self.bar.label.setFocus)
        for place in range(MOST_CANDIDATES):
            bind(str(place + 1), partial(self._give_candidate, place))
        self.bar.candidate_chosen.connect(self._give_candidate)

    def forget(self) -> None:
        self._review = self._listed = self.row = None
        self.table.show_listing(self.table.listing.emptied())
        self.pane.forget()

    def show_review(self, review: Review) -> None:
        before, self._review = self._review, review
        if not before or before.batch is not review.batch:
            self.text.clear()
            self.show_queue("answered" if review.answered.any() else "unanswered")
            return
        if before is not review and len(changed := review.changed_since(before)) and self.row not in changed:
            self._go_to(int(changed[0]))  # Undo shows what it took back.
        self._draw()

    def show_queue(self, queue: str) -> None:
        """From its first undecided row."""
        self._queue, self.row = queue, None
        self._draw()
        self.table.scrollToTop()
        self.row = self._next_undecided(0)
        self._draw()

    def _go_to(self, row: int) -> None:
        assert self._review
        self.row = row
        if row not in self._review.rows(self._queue, self.text.text()):
            self._queue = "answered" if self._review.answered[row] else "unanswered"
            self.text.clear()

    def _draw(self) -> None:
        if not (review := self._review):
            return
        listed = review.batch, self._queue, self.text.text(), review if self._queue == "decided" else None
        if listed != self._listed:
            self._listed, self._rows = listed, review.rows(self._queue, self.text.text())
        if self.row is not None and self.row not in self._rows:
            self.row = int(self._rows[0]) if len(self._rows) else None
        self.table.show_listing(review.listing(self._queue, self._rows), self.row)
        self.table.viewport().update()
        self.queues.offer({key: queue.title for key, queue in QUEUES.items()})
        self.queues.display(self._queue)
        n_decided, order = np.count_nonzero(review.decisions[self._rows]), QUEUES[self._queue].order
        is_ranked = review.batch.predictions.estimate and not self.table.is_sorted
        self.status.setText(f"{len(self._rows):,} listed{f', {order}' if is_ranked else ''} · {n_decided:,} decided")
        self._detail.setCurrentIndex(self.row is None)
        if self.row is not None:
            self._draw_domain(review, self.row)

    def _draw_domain(self, review: Review, row: int) -> None:
        predictions, snapshot = review.batch.predictions, self._controller.snapshot
        study, verdict = snapshot.surface.study, review.verdicts.get(predictions.ids[row])
        case = explain_new(predictions, row, study, snapshot.sequences, verdict or "")
        like = next(iter(predictions.domains.values()), None)
        has_sequences = bool(like and like.sequence and snapshot.sequences)
        has_structures = bool(like and like.trace is not None and study.coordinates)
        self.pane.show_case(case, Available(predictions.hits is not None, has_sequences, has_structures))
        self.bar.show_choices(predictions, candidates(predictions, row), verdict)

    def _dot(self, row: int) -> QColor | None:
        if not (review := self._review):
            return None
        undecided = PROPOSED if review.answered[row] else UNANSWERED
        return colour_of(self, (undecided, RIGHT, RIGHT, WRONG)[review.decisions[row]])

    def _choose(self, row: int) -> None:
        self.row = row
        self._draw()

    def _next_undecided(self, start: int) -> int | None:
        """In the list's order from this place on. If there is none, the row at that place, or the last."""
        assert self._review
        items = self.table.listing.items
        undecided = (
            items[start:][self._review.decisions[items[start:]] == UNDECIDED] if self._queue != "decided" else items[:0]
        )
        return int(undecided[0] if len(undecided) else items[min(start, len(items) - 1)]) if len(items) else None

    def _give_candidate(self, place: int) -> None:
        """A row that has no such candidate stays as it is."""
        if review := self._review:
            offered = {row: candidates(review.batch.predictions, row)[place:] for row in self._selected()}
            self._decide(lambda row: offered[row][0], [row for row, names in offered.items() if names])

    def _relabel(self, name: str) -> None:
        if self._review and name:
            if name not in self._review.batch.predictions.names:
                self._controller.told.emit(f"{name} is a new class: the study's own labels do not have it.")
            self._decide(lambda row: name)

    def _selected(self) -> list[int]:
        return self.table.selected_items().tolist() or ([] if self.row is None else [self.row])

    def _decide(self, verdict_on: Callable[[int], str | None], rows: list[int] | None = None) -> None:
        rows = self._selected() if rows is None else rows
        if not self._review or not rows:
            return
        ids, last_place = (
            self._review.batch.predictions.ids,
            np.flatnonzero(np.isin(self.table.listing.items, rows))[-1],
        )
        self._controller.session.decide({ids[row]: verdict_on(row) for row in rows})
        self.row = rows[-1]
        self._controller.refresh()
        if verdict_on(rows[-1]) is not None:
            self.row = self._next_undecided(int(last_place) + 1)
            self._draw()
        self.table.setFocus()
