"""Sliders that remake a simulated study, to see when punting stops paying."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget

from punt_gui.core.progress import Progress
from punt_gui.experiments.punting.full_coverage import FullCoverage, full_coverage
from punt_gui.exploring.simulation import Simulation, is_simulated, simulate
from punt_gui.gui.controller import Controller
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.widgets.layout import column
from punt_gui.gui.widgets.slider import plain_slider
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.session.session import Session

_SLIDERS = {
    "nn_skill": ("NN's skill", "How good the nearest neighbour is"),
    "svm_skill": ("SVM's skill", "How good the SVM is on the classes that it knows"),
    "likeness": ("Alike mistakes", "How alike the two scorers' mistakes are"),
    "small_share": ("Small classes", "The share of classes that are too small for an SVM"),
}


def sandbox_session(progress: Progress) -> Session:
    return Session(simulate(Simulation()), keep=False)


class Sandbox(QWidget):
    """Visible while the open study is a simulated one."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self._simulation = controller, Simulation()
        self.worker, self.verdict, form = Worker(self), Hint(lines=2, faint=False), QFormLayout()
        form.setVerticalSpacing(2)
        for field, (name, meaning) in _SLIDERS.items():
            slider = plain_slider(field, meaning, 100, 5)
            slider.setValue(round(100 * getattr(self._simulation, field)))
            slider.setToolTip(meaning)
            slider.valueChanged.connect(lambda value, field=field: self._change(field, value / 100))
            slider.setMinimumHeight(self.fontMetrics().height() + 4)
            form.addRow(name, slider)
        self.setLayout(column(plain_label("Simulated scores", bold=True), form, self.verdict, gap=3))
        controller.opened.connect(self._follow)
        self._follow()

    def _change(self, field: str, value: Any) -> None:
        self._simulation = replace(self._simulation, **{field: value})
        self._controller.adopt(self._controller.session.on(simulate(self._simulation)))

    def _follow(self) -> None:
        study = self._controller.session.study
        self.setVisible(is_simulated(study))
        if is_simulated(study):
            self.worker.start(lambda progress: full_coverage(study, progress=progress), self._thresholded)

    def _thresholded(self, result: FullCoverage) -> None:
        alone, hybrid = (
            min(result.error("nn-only"), result.error("svm-only")),
            min(result.error("nn-first"), result.error("svm-first")),
        )
        verdict = "pays" if hybrid < alone - 0.005 else "does not pay"
        self.verdict.setText(
            f"Punting {verdict}: {hybrid:.0%} error at full coverage, against {alone:.0%} for the better scorer."
        )
