"""Tuning for a target, in the window."""

from collections.abc import Callable

from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from punt_gui.exploring.summary import describe_settings
from punt_gui.gui.controller import Controller
from punt_gui.gui.dialogs.job import JobDialog
from punt_gui.gui.widgets.buttons import ComboBox
from punt_gui.tuning.goal import Goal
from punt_gui.tuning.result import Tuning
from punt_gui.tuning.search import tune


def _percent_box(value: float, low: float, high: float) -> QDoubleSpinBox:
    return QDoubleSpinBox(suffix=" %", decimals=1, minimum=low, maximum=high, value=value)


class TuneDialog(JobDialog):
    def __init__(self, controller: Controller, save_policy: Callable[[], None], parent: QWidget) -> None:
        purpose = "Punt searches every direction, threshold kind, LRA, β and ρ, and moves the controls to the best."
        super().__init__(parent, "Tune", purpose)
        self._controller, study = controller, controller.session.study
        self.kind = ComboBox(
            "Kind of target",
            {"error": "At most this share of answers wrong", "coverage": "At least this share answered"},
        )
        self.target, self.novel = _percent_box(5, 0.1, 99.9), _percent_box(0, 0, 99)
        sure = {level: f"With {level:.0%} confidence" for level in (0.8, 0.9, 0.95, 0.99)}
        self.confidence = ComboBox("How surely", {None: "On average", **sure})
        self.any_cost = ComboBox("Speed", {False: "The fastest of the best", True: "The best, however slow"})
        self.kind.picked.connect(self._kind_changed)
        self.add_fields(
            {
                "Goal": self.kind,
                "Target": self.target,
                "Meet it": self.confidence,
                "Queries from classes with no reference": self.novel,
                "Take": self.any_cost,
            }
        )
        self.form.setRowVisible(self.any_cost, any(scores.cost for scores in study.scorers.values()))
        self.save = self.add_button("Save policy…", self.accept)
        self.accepted.connect(save_policy)
        self.save.setEnabled(False)
        self.run = self.add_button("Tune", self._tune)
        self.run.setDefault(True)

    def _kind_changed(self, kind: str) -> None:
        self.confidence.display(None)
        self.confidence.setEnabled(kind == "error")
        self.target.setValue(5 if kind == "error" else 50)

    def _tune(self) -> None:
        session = self._controller.session
        target, novel = (round(box.value() / 100, 4) for box in (self.target, self.novel))
        error, coverage = (target, None) if self.kind.value == "error" else (None, target)
        goal, settings, corrections = (
            Goal(error, coverage, self.confidence.value, novel, self.any_cost.value),
            session.settings,
            session.curation.corrections,
        )
        self.save.setEnabled(False)
        self.start(lambda progress: tune(session.study, goal, settings, corrections, progress), self._show)

    def _show(self, tuning: Tuning) -> None:
        self._controller.session.take_tuning(tuning)
        self._controller.refresh()
        caveat = (
            "Trust these figures over the headline's, which are of the very families that the setting was chosen on."
        )
        self.message.setText(f"{tuning}\n\nSetting: {describe_settings(tuning.settings)}\n{caveat}")
        self.save.setEnabled(True)
