"""The LRA paper's tasks, following β, its family and the number of neighbours."""

from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QCheckBox, QStackedWidget

from punt_gui.core.progress import Progress, silent
from punt_gui.experiments.lra.auc import Roc
from punt_gui.experiments.lra.plots import SWEEPS, RocFigures, RocPlots
from punt_gui.experiments.lra.sources import BUNDLED, bundled_roc, has_neighbours, study_roc
from punt_gui.gui.controller import Controller
from punt_gui.gui.dialogs.roc import RocDialog
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.plots.board import Cell, PlotBoard
from punt_gui.gui.theme import PAD
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.views.shared_controls import BetaSlider, family_switch, neighbours_switch
from punt_gui.gui.widgets.buttons import ComboBox, icon_button
from punt_gui.gui.widgets.empty_state import EmptyState
from punt_gui.gui.widgets.files import STAMP
from punt_gui.gui.widgets.layout import card, column, group, row
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.gui.widgets.side_card import SideCard, section
from punt_gui.gui.widgets.table_view import TableView
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.plotting.table import Table, shortened
from punt_gui.session.session import Snapshot

QUICK_TRIALS = 100_000  # Up to this many, summed over scorers, a step of β takes less than a frame.
STUDY, OPENED = "study", "opened"
_ABOUT = "The likelihood ratio approximation (LRA) sets the nearest positive against the nearest negative."
_WIDEST_TABLE = 340
_CELLS = {
    "curve": Cell(0, 0, columns=3),
    "scatter": Cell(0, 3, columns=3),
    "tasks": Cell(1, 0, columns=2),
    "cumulative": Cell(1, 2, columns=2),
    "sweep": Cell(1, 4, columns=2),
}


class _Frame(NamedTuple):
    origin: object  # What the tasks came from.
    plots: RocPlots
    task: int
    figures: RocFigures
    table: Table


class RocPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.worker = Worker(self)
        self._opened: Roc | None = None
        self._frame: _Frame | None = None
        self._wanted: object = None
        self.source, self.task = (ComboBox(name, {}, fills=True) for name in ("Tasks", "Task"))
        self.scorer = ComboBox("Scorer", {})
        self.every = QCheckBox("All")
        self.every.setToolTip("Draw every task's curve")
        self.about, self.table, self.beta = Hint(), TableView(controller.write), BetaSlider(controller, "tasks_beta")
        self.board = PlotBoard(controller.write)
        self.plots = {
            name: self.board.add(name, 0, 0, *[self.every] * (name == "curve")) for name in RocFigures._fields
        }
        self.board.place(_CELLS)
        self.refusal = EmptyState("flask", "This study has no LRA tasks", "")
        for signal in (self.source.picked, self.scorer.picked, self.task.picked, self.every.toggled):
            signal.connect(lambda _: self.draw(controller.snapshot))
        self.table.listing.chosen.connect(lambda at, _: self._pick(self.scorer, at))
        for name, follow in (("tasks", self._pick_nearest_task), ("sweep", self._set_beta)):
            self.plots[name].draggable = True
            self.plots[name].dragged.connect(follow)
        self.worker.failed.connect(self._show_refusal)
        controller.edited.connect(self._follow_beta)
        self._lay_out()
        self._follow_beta()

    def _lay_out(self) -> None:
        open_tasks = icon_button("folder-open", self.ask_for_tasks, "Open tasks from files")
        switches = family_switch(self.controller, "tasks_"), neighbours_switch(self.controller, "tasks_")
        self._choices = group(row(self.scorer, self.task, stretch=1))
        side = column(
            section("Tasks", row(self.source, open_tasks, stretch=0), self.about, self._choices),
            section(
                "The LRA (Kaján et al., 2006)", plain_label(_ABOUT, wrap=True, role="caption"), self.beta, *switches
            ),
            ProgressStrip(self.worker, narrow=True),
            self.table,
            stretch=4,
            gap=PAD,
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.board)
        self._pages.addWidget(card(self.refusal))
        self.setLayout(row(SideCard(side), self._pages, stretch=1))

    def _follow_beta(self) -> None:
        if self.isVisible() or not self._frame:
            self.beta.follow(self.controller.session.settings)

    def draw(self, snapshot: Snapshot) -> None:
        study, truth, settings = snapshot.surface.study, snapshot.surface.truth, snapshot.settings
        sources = {STUDY: "This study's families"} if has_neighbours(study) else {}
        self._follow_beta()
        self.source.offer({BUNDLED: "3PGK (bundled)"} | sources | ({OPENED: "Opened tasks"} if self._opened else {}))
        source, opened, old, every = self.source.value, self._opened, self._frame, self.every.isChecked()
        origin = {STUDY: truth, OPENED: opened}.get(source, source)
        scorer, task = self.scorer.value, self.task.value
        wanted = origin, scorer, task, every, settings.neighbours, settings.beta, settings.beta_family
        if wanted == self._wanted:
            return
        self._wanted, kept = wanted, old.plots if old and old.origin == origin else None
        same_plots = kept and (kept.scorer, kept.neighbours) == (scorer, settings.neighbours)

        def load(progress: Progress) -> Roc:
            if source == STUDY:
                return study_roc(study, truth, progress)
            return opened if opened and source == OPENED else bundled_roc()

        def work(progress: Progress) -> _Frame:
            roc = kept.roc if kept else load(progress)
            name = scorer if scorer in roc.scorers else next(iter(roc.scorers))
            plots = kept if kept and same_plots else RocPlots(roc, name, settings.neighbours, progress)
            shown = task if kept else plots.typical_task
            figures = plots.figures(settings, shown, every)
            progress("Measuring each scorer", None)
            return _Frame(origin, plots, shown, figures, roc.table(settings.beta, settings.beta_family))

        if kept and same_plots and len(kept.roc.trials.rows) * len(kept.roc.scorers) <= QUICK_TRIALS:
            self.worker.cancel()
            self._show(work(silent))
        else:
            self.worker.start(work, self._show)

    def _show(self, frame: _Frame) -> None:
        roc, old = frame.plots.roc, self._frame
        self._frame = frame
        if not old or old.plots is not frame.plots:
            self.scorer.offer({name: shortened(name, 16) for name in roc.scorers})
            self.task.offer(dict(enumerate(roc.tasks.names)))
            self.scorer.display(frame.plots.scorer)
            self.task.display(frame.task)
            self.about.setText(f"{len(roc.tasks):,} tasks: {roc.tasks.about}.", shrink=True)
            self._offer_choices(True)
            self.setProperty(STAMP, None if self.source.value == STUDY else "")
        for plot, figure in zip(self.plots.values(), frame.figures, strict=True):
            plot.draw(figure)
        self.table.draw(frame.table)
        if not old or old.plots is not frame.plots:
            self.table.setMinimumWidth(min(self.table.needed_width(), _WIDEST_TABLE))

    def _offer_choices(self, shown: bool) -> None:
        self._pages.setCurrentIndex(0 if shown else 1)
        self._choices.setVisible(shown)
        self.table.setVisible(shown)
        self.scorer.setVisible(shown and self.scorer.count() > 1)

    def _show_refusal(self, cause: str) -> None:
        self._frame = None
        self.about.setText("", shrink=True)
        self.refusal.text.setText(f"{cause[0].upper()}{cause[1:]}. Choose the bundled 3PGK tasks on the left.")
        self._offer_choices(False)

    def _pick(self, choice: ComboBox, at: int) -> None:
        choice.setCurrentIndex(at)
        self.draw(self.controller.snapshot)

    def _pick_nearest_task(self, x: float, y: float, gesture: object) -> None:
        if self._frame:
            points = next(series for series in self._frame.figures.tasks.series if series.style == "points")
            self._pick(self.task, int(np.hypot(points.x - x, points.y - y).argmin()))

    def _set_beta(self, x: float, y: float, gesture: object) -> None:
        betas = SWEEPS[self.controller.session.settings.beta_family]
        self.controller.adjust(gesture, beta=float(np.clip(round(x, 3), betas[0], betas[-1])))

    def ask_for_tasks(self) -> RocDialog:
        dialog = RocDialog(self, self._take)
        dialog.finished.connect(dialog.worker.close)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
        return dialog

    def _take(self, roc: Roc, notes: list[str]) -> None:
        self._opened = roc
        self.draw(self.controller.snapshot)
        self.source.display(OPENED)
        self.draw(self.controller.snapshot)
        if notes:
            self.controller.told.emit(" ".join(notes))
