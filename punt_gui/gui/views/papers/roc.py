"""The LRA paper's tasks, following β, its family and the number of neighbours."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from punt_gui.core.progress import Progress, silent
from punt_gui.experiments.lra.auc import Roc
from punt_gui.experiments.lra.plots import SWEEPS, RocFigures, RocPlots
from punt_gui.experiments.lra.sources import BUNDLED, bundled_roc, has_neighbours, study_roc
from punt_gui.gui.controller import Controller
from punt_gui.gui.dialogs.roc import RocDialog
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.plots.figure_view import STAMP, FigureView
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.views.papers.result_view import TableView
from punt_gui.gui.widgets.buttons import ComboBox, push_button
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.gui.widgets.text import Hint
from punt_gui.plotting.table import Table
from punt_gui.session.session import Snapshot

QUICK_TRIALS = 100_000  # Up to this many, summed over scorers, a step of β takes less than a frame.
STUDY, OPENED = "study", "opened"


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
        self.source, self.scorer, self.task = (ComboBox(name, {}) for name in ("Tasks", "Scorer", "Task"))
        self.every = QCheckBox("All")
        self.every.setToolTip("Draw every task's curve")
        self.about, self.table = Hint(), TableView(controller.write)
        self.views = {
            name: FigureView(controller.write, *[self.every] * (name == "curve")) for name in RocFigures._fields
        }
        for signal in (self.source.picked, self.scorer.picked, self.task.picked, self.every.toggled):
            signal.connect(lambda _: self.draw(controller.snapshot))
        self.table.listing.chosen.connect(lambda at, _: self._pick(self.scorer, at))
        self.views["tasks"].canvas.dragged.connect(self._pick_nearest_task)
        self.views["sweep"].canvas.dragged.connect(self._set_beta)
        self.worker.failed.connect(self._show_refusal)
        self._plots = QWidget()
        policy = self._plots.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._plots.setSizePolicy(policy)
        grid = QGridLayout(self._plots)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        for at, view in enumerate((*self.views.values(), self.table)):
            grid.addWidget(view, *divmod(at, 3))
            grid.setRowStretch(at // 3, 1)
            grid.setColumnStretch(at % 3, 1)
        for name in ("tasks", "sweep"):
            self.views[name].canvas.setCursor(Qt.CursorShape.CrossCursor)
        top = row(self.source, self.scorer, self.task, push_button("Open tasks…", self.ask_for_tasks))
        top.addStretch()
        top.addWidget(ProgressStrip(self.worker))
        self.setLayout(column(top, self.about, self._plots, stretch=2, gap=3))

    def draw(self, snapshot: Snapshot) -> None:
        study, truth, settings = snapshot.surface.study, snapshot.surface.truth, snapshot.settings
        sources = {STUDY: "This study's families"} if has_neighbours(study) else {}
        self.source.offer(sources | {BUNDLED: "3PGK (bundled)"} | ({OPENED: "Opened tasks"} if self._opened else {}))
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
            self.scorer.offer({name: name for name in roc.scorers})
            self.task.offer(dict(enumerate(roc.tasks.names)))
            self.scorer.display(frame.plots.scorer)
            self.task.display(frame.task)
            self.about.setText(f"{len(roc.tasks):,} tasks: {roc.tasks.about}.")
            self._offer_choices(True)
            self.setProperty(STAMP, None if self.source.value == STUDY else "")
        for view, figure in zip(self.views.values(), frame.figures, strict=True):
            view.draw(figure)
        self.table.draw(frame.table)

    def _offer_choices(self, shown: bool) -> None:
        self._plots.setVisible(shown)
        self.task.setVisible(shown)
        self.scorer.setVisible(shown and self.scorer.count() > 1)

    def _show_refusal(self, cause: str) -> None:
        self._frame = None
        self.about.setText(f"Not possible on this study: {cause}. The bundled 3PGK tasks are in the list above.")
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
