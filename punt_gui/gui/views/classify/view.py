"""The Classify view: the batch that is open, or how to get one."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QStackedLayout, QTabWidget, QToolButton, QWidget

from punt_gui.core.progress import Progress
from punt_gui.gui.controller import Controller
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.theme import GAP
from punt_gui.gui.views.classify.proteins.page import ProteinsPage
from punt_gui.gui.views.classify.reviewing import ReviewPanel
from punt_gui.gui.views.classify.summary import BatchSummary
from punt_gui.gui.views.fetch_offer import FetchOffer
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.widgets.buttons import icon_button, literal, push_button
from punt_gui.gui.widgets.empty_state import EmptyState
from punt_gui.gui.widgets.files import ask_to_save
from punt_gui.gui.widgets.layout import column, group
from punt_gui.gui.widgets.messages import show_problem
from punt_gui.inspection.review import Review
from punt_gui.predicting.batch import Batch
from punt_gui.session.session import Snapshot
from punt_gui.study.store.file_kinds import FileKind

_STUDY_TAB = 1
_FROM_SCORES = "Score them against this study's references with the same programs, and give Punt the files."
_FROM_DOMAINS = "Give Punt their sequences or structures, and it scores them as it scored this study."
_FROM_EMBEDDINGS = "Embed them as this study's domains were embedded, and give Punt the file."
_THEN = "It answers those that it is sure of and estimates its error. You check the rest, and export the release."


class ClassifyView(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._loader, self._menu = Worker(self), QMenu(self)
        self._tried: set[str] = set()  # The saved batches that opening the view has tried to bring back.
        self.review: Review | None = None
        ask = partial(controller.action_wanted.emit, "Apply to new domains")
        self.start = push_button("Classify new domains…", ask, "plus", primary=True)
        self.empty = EmptyState("tag", "", "", self.start)
        self.export = push_button("Export the release…", self._ask_for_release, "export", primary=True)
        self.more = icon_button("dots-three", lambda: None, "Other batches, and the table of all answers")
        self.more.setMenu(self._menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.summary = BatchSummary(push_button("New…", ask, "plus"), self.export, self.more)
        self.reviewing = ReviewPanel(controller)
        self._pages = QStackedLayout()
        self.tabs, self.proteins = QTabWidget(documentMode=True), ProteinsPage(controller)
        self._pages.addWidget(self.empty)
        self._pages.addWidget(group(column(self.summary, self.reviewing, stretch=1)))
        self._add_tabs({"Whole proteins": self.proteins, "New domains, with this study": self._pages})
        self._menu.aboutToShow.connect(self._fill_menu)
        self._loader.failed.connect(self._show_failure)

    def _add_tabs(self, pages: dict[str, QWidget | QStackedLayout]) -> None:
        for title, page in pages.items():
            box = column(page)
            box.setContentsMargins(0, GAP, 0, 0)
            self.tabs.addTab(group(box), title)
        self.tabs.tabBar().setAccessibleName("What to classify")
        self.tabs.tabBar().setExpanding(False)
        self.tabs.setCornerWidget(offer := FetchOffer(self.controller))
        self.tabs.currentChanged.connect(lambda place: offer.setVisible(place == _STUDY_TAB))
        offer.hide()
        self.setLayout(column(self.tabs))

    def forget(self) -> None:
        super().forget()
        self._loader.cancel()
        self._tried, self.review = set(), None
        self.reviewing.forget()

    def draw(self, snapshot: Snapshot) -> None:
        session = self.controller.session
        if not (batch := session.batch):
            self._show_none()
            return
        if not self.review or self.review.batch is not batch:
            self.tabs.setCurrentIndex(_STUDY_TAB)
        verdicts = session.curation.verdicts.get(batch.key, {})
        if not self.review or self.review.batch is not batch or self.review.verdicts != verdicts:
            self.review = Review(batch, verdicts)
            self.summary.show_review(self.review)
        is_new = self._pages.currentIndex() == 0
        self._pages.setCurrentIndex(1)
        self.reviewing.show_review(self.review)
        if is_new:
            self.reviewing.table.setFocus()

    def _show_none(self) -> None:
        """The latest of the saved batches comes back, if there is one."""
        session, self.review = self.controller.session, None
        self.reviewing.forget()
        self._pages.setCurrentIndex(0)
        latest = next(reversed(list(session.curation.batches)), None)
        if latest is None:
            how = _FROM_DOMAINS if session.study.scores_new_domains else _FROM_SCORES
            how = _FROM_EMBEDDINGS if session.study.scores_new_embeddings else how
            self.empty.say("Classify new domains", f"{how} {_THEN}")
        elif latest not in self._tried:
            self._tried.add(latest)
            self.empty.say(f"Opening {session.curation.batches[latest].title}…", "")
            self.open_batch(latest)

    def open_batch(self, key: str) -> None:
        session = self.controller.session
        saved = session.curation.batches[key]

        def work(progress: Progress) -> Batch:
            from punt_gui.session.batches import load_batch  # The readers take long to load.

            return load_batch(saved)

        def done(batch: Batch) -> None:
            session.batch = batch
            self.controller.refresh()

        self._loader.start(work, done)

    def remove_batch(self) -> None:
        """The verdicts stay in the notes, and apply again if the same files are classified."""
        from punt_gui.session.batches import forget_batch

        forget_batch(self.controller.session)
        self._tried.clear()
        self.controller.told.emit(
            "The answers are removed. Your decisions return if you classify the same files again."
        )
        self.controller.refresh()

    def _show_failure(self, cause: str) -> None:
        if self.review:
            show_problem(self, cause)
        else:
            self.empty.say("The saved answers cannot be opened", cause)

    def _fill_menu(self) -> None:
        session, menu = self.controller.session, self._menu
        menu.clear()
        ask = partial(ask_to_save, self, "Save all answers", "Table (*.tsv)", "answers", self.save_answers)
        menu.addAction("Save the table of all answers…", ask)
        menu.addAction("Remove this batch", self.remove_batch)
        menu.addSeparator()
        for key, saved in reversed(list(session.curation.batches.items())):
            action = menu.addAction(literal(saved.title), partial(self.open_batch, key))
            action.setCheckable(True)
            action.setChecked(bool(session.batch and session.batch.key == key))

    def _ask_for_release(self) -> None:
        ask_to_save(self, "Export the release", "Table (*.tsv)", "release", self.save_release)

    def save_release(self, path: Path) -> None:
        if review := self.review:
            self.controller.write(path, lambda _: review.save_release(path), FileKind.RELEASE)

    def save_answers(self, path: Path) -> None:
        if review := self.review:
            self.controller.write(path, lambda _: review.batch.predictions.save(path), FileKind.ANSWERS)
