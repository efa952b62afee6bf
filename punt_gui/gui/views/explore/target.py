"""The target error, and tuning for it. The sidebar's box and the plot's line both stand for it."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from punt_gui.gui.controller import Controller
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.theme import TIGHT
from punt_gui.gui.widgets.buttons import icon_button, push_button
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.gui.widgets.text import Hint
from punt_gui.tuning.goal import Goal
from punt_gui.tuning.result import Tuning
from punt_gui.tuning.search import tune

_USUAL = 0.05


class TargetControl(QWidget):
    changed = Signal(float)

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self.worker = controller, Worker(self)
        self._tuned: object = None
        self.box = QDoubleSpinBox(suffix="% wrong", decimals=1, minimum=0.1, maximum=99.9, value=100 * _USUAL)
        self.box.setAccessibleName("Target error")
        self.box.setObjectName("target")
        self.run = push_button("Tune", self.tune, primary=True)
        self.run.setToolTip("Search every direction, threshold kind, LRA, β and ρ, and move the controls to the best")
        more = icon_button("sliders", partial(controller.action_wanted.emit, "Tune"), "Tune for another kind of goal")
        self.problem = Hint(faint=False)
        self.problem.hide()
        strip = ProgressStrip(self.worker, narrow=True)
        self.setLayout(column(row(self.box, self.run, more, stretch=0, gap=TIGHT), strip, self.problem, gap=TIGHT))
        self.box.valueChanged.connect(lambda: self.changed.emit(self.value))
        self.worker.failed.connect(self._show_problem)
        controller.opened.connect(self._follow_study)
        controller.changed.connect(self._follow_tuning)
        self._follow_tuning()

    @property
    def value(self) -> float:
        return round(self.box.value() / 100, 4)

    def set_value(self, share: float) -> None:
        with QSignalBlocker(self.box):
            self.box.setValue(100 * share)
        self.changed.emit(self.value)

    def _follow_study(self) -> None:
        self.worker.cancel()
        self.problem.hide()

    def _follow_tuning(self) -> None:
        """After tuning by any means, the target is the one that was met."""
        tuned = self._controller.session.tuned_figures()
        if tuned and tuned is not self._tuned and tuned.goal.error:
            self.set_value(tuned.goal.error)
        self._tuned = tuned

    def tune(self) -> None:
        session = self._controller.session
        self.problem.hide()
        work = partial(tune, session.study, Goal(self.value), session.settings, session.curation.corrections)
        self.worker.start(work, partial(self._take, self._curators_work()))

    def _curators_work(self) -> object:
        session = self._controller.session
        return session.curation.corrections, session.settings.overrides

    def _take(self, work_at_start: object, tuning: Tuning) -> None:
        if work_at_start != self._curators_work():  # The result would undo an override, or be of other labels.
            self.tune()
            return
        self._controller.session.take_tuning(tuning)
        self._controller.refresh()

    def _show_problem(self, message: str) -> None:
        self.problem.setText(f"{message[0].upper()}{message[1:]}", shrink=True)
        self.problem.show()
