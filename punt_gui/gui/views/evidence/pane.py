"""One domain: its two contending classes, the reason for its answer, and cards of evidence that fill the room."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QLayout, QSizePolicy, QTabWidget, QWidget

from punt_gui.gui.theme import GAP, PAD, TIGHT, set_icon
from punt_gui.gui.views.evidence.cards import (
    AlignmentCard,
    Card,
    DriversCard,
    HitsCard,
    MapCard,
    ScoresCard,
    StructureCard,
)
from punt_gui.gui.widgets.buttons import icon_button, tool_button
from punt_gui.gui.widgets.dot import Dot
from punt_gui.gui.widgets.files import Saver
from punt_gui.gui.widgets.layout import card, column, row
from punt_gui.gui.widgets.text import Hint, as_tip, plain_label
from punt_gui.inspection.case import Case
from punt_gui.inspection.explanation import pairwise_scorer
from punt_gui.study.web_pages import web_page

_CARD_WIDTH, _CARD_HEIGHT = 22, 14  # The least room for a card, in lines of text.
_LONGEST_DESCRIPTION = 200


class Available(NamedTuple):
    """What a study's or a batch's domains have, beside their scores."""

    hits: bool
    sequences: bool
    structures: bool


class EvidencePane(QWidget):
    """`actions` stand under the heading. `overview` is for a picture of the whole protein, above the cards."""

    hit_chosen = Signal(str)

    def __init__(self, saver: Saver, actions: QLayout) -> None:
        super().__init__()
        self.case: Case | None = None
        self.chosen_hit = ""
        self.heading, self.overview = CaseHeading(), column()
        self.drivers, self.map, self.scores, self.hits = DriversCard(saver), MapCard(saver), ScoresCard(), HitsCard()
        self.alignment, self.structure = AlignmentCard(), StructureCard()
        self._cards = self.drivers, self.map, self.alignment, self.structure, self.scores, self.hits
        for each in self._cards:
            each.hit_chosen.connect(self.choose_hit)
        self.deck = CardDeck(self._cards)
        self.setLayout(column(card(column(self.heading, actions, self.overview)), self.deck, stretch=1))

    def show_case(self, case: Case, available: Available) -> None:
        if not self.case or self.case.id != case.id:
            self.chosen_hit = ""
        self.case = case
        self.heading.show_case(case)
        leading = self.drivers if case.sources else self.scores
        applies = {
            leading: True,
            self.map: available.hits and bool(pairwise_scorer(case.study)),
            self.alignment: available.hits and available.sequences,
            self.structure: available.hits and available.structures,
            self.scores: True,
            self.hits: available.hits,
        }
        self.choose_hit(self.chosen_hit)
        self.deck.deal([each for each, does in applies.items() if does])

    def choose_hit(self, reference: str) -> None:
        """Its alignment and its structure then come first."""
        self.chosen_hit = reference
        for each in self._cards:
            each.show_case(self.case, reference)
        self.hit_chosen.emit(reference)

    def forget(self) -> None:
        self.case = None
        self.choose_hit("")


class CaseHeading(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.description, self.sentence = plain_label(wrap=True, role="title"), Hint(), Hint(lines=2)
        self.title.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.link = tool_button("Page", self._open_page, "Open this domain's page in the browser", "arrow-square-out")
        self._lines = [(Dot(), plain_label(role="caption"), plain_label(wrap=True, role="heading")) for _ in range(2)]
        contenders = QGridLayout()
        contenders.setHorizontalSpacing(GAP)
        contenders.setVerticalSpacing(TIGHT // 2)
        contenders.setColumnStretch(2, 1)
        for line, parts in enumerate(self._lines):
            for place, part in enumerate(parts):
                contenders.addWidget(part, line, place)
        for label in (self.title, *(name for *_, name in self._lines)):
            label.setMinimumWidth(1)
        top = row(self.title, self.link, stretch=0)
        self.setLayout(column(column(top, self.description, gap=0), contenders, self.sentence, gap=TIGHT))

    def show_case(self, case: Case) -> None:
        page, description = web_page(case.id), case.description
        self.title.setText(case.id)
        self.link.setVisible(bool(page))
        self.link.setText(f"{page[0]} page" if page else "")
        self.description.setText(description[:_LONGEST_DESCRIPTION] + "…" * (len(description) > _LONGEST_DESCRIPTION))
        self.description.setVisible(bool(description))
        self.sentence.setText(case.sentence)
        for (dot, role, name), contender in zip(self._lines, (*case.contenders, None, None), strict=False):
            dot.set_colour(contender.colour if contender else None)
            role.setText(contender.role if contender else "")
            name.setText(case.tree.label(contender.name) if contender else " ")
            name.setToolTip(as_tip(case.tree.describe(contender.name)) if contender else "")

    def _open_page(self) -> None:
        if page := web_page(self.title.text()):
            QDesktopServices.openUrl(QUrl(page[1]))


class CardDeck(QWidget):
    """As many cards side by side as there is room for, and the others behind them in tabs."""

    def __init__(self, cards: Sequence[Card]) -> None:
        super().__init__()
        self._all, self._cards = cards, list[Card]()
        self._dealt: object = None
        self._enlarged = False
        self._tab_groups = [QTabWidget(documentMode=True) for _ in cards]
        self._frames = [card(tabs, 0) for tabs in self._tab_groups]
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP)
        for tabs, frame, each in zip(self._tab_groups, self._frames, cards, strict=True):
            tabs.tabBar().setAccessibleName("Evidence")
            tabs.tabBar().setExpanding(False)
            tabs.setCornerWidget(icon_button("arrows-out-simple", partial(self._enlarge, tabs), "Enlarge, or go back"))
            frame.layout().setContentsMargins(PAD, 1, GAP, GAP)  # type: ignore[union-attr]
            frame.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            each.setContentsMargins(0, TIGHT, 0, 0)
            for waiting in (frame, each):
                waiting.setParent(self)
                waiting.hide()

    def deal(self, cards: list[Card]) -> None:
        """The first ones lie on top."""
        self._cards, line = cards, self.fontMetrics().height()
        across = 2 if self.width() >= 2 * _CARD_WIDTH * line and len(cards) > 1 else 1
        down = min(max(self.height() // (_CARD_HEIGHT * line), 1), 3)
        across, down = (1, 1) if self._enlarged else (across, down)
        n_groups = min(across * down, len(cards))
        if self._dealt == (cards, across, n_groups, self._enlarged):
            return
        self._dealt = cards, across, n_groups, self._enlarged
        for tabs, frame in zip(self._tab_groups, self._frames, strict=True):
            frame.hide()
            tabs.clear()
            self._grid.removeWidget(frame)
        for place in range(n_groups):
            for each in cards[place::n_groups]:
                self._tab_groups[place].addTab(each, each.title)
            grid_row, grid_column = divmod(place, across)
            span = across - grid_column if place == n_groups - 1 else 1
            self._grid.addWidget(self._frames[place], grid_row, grid_column, 1, span)
            self._frames[place].show()
            if isinstance(corner := self._tab_groups[place].cornerWidget(), QAbstractButton):
                corner.setVisible(n_groups > 1 or self._enlarged)
                set_icon(corner, "arrows-in-simple" if self._enlarged else "arrows-out-simple")

    def _enlarge(self, tabs: QTabWidget) -> None:
        """Give one card the whole deck, or share it out again."""
        on_top, self._enlarged = tabs.currentWidget(), not self._enlarged
        self.deal(self._cards)
        self.bring_up(on_top)

    def bring_up(self, wanted: QWidget) -> None:
        for tabs in self._tab_groups:
            tabs.setCurrentIndex(tabs.indexOf(wanted))

    def offers(self, wanted: Card) -> bool:
        return wanted in self._cards

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.deal(self._cards)
