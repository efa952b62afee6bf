"""Sliders that remake a simulated study, to see when punting stops paying."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFrame, QWidget

from punt_gui.core.progress import Progress
from punt_gui.experiments.punting.full_coverage import FullCoverage, full_coverage
from punt_gui.exploring.simulation import Simulation, is_simulated, simulate
from punt_gui.gui.controller import Controller
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.theme import GAP, PAD, TIGHT, WIDE
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.slider import plain_slider
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.session.session import Session
from punt_gui.study.study import Study

_SLIDERS = {
    "nn_skill": ("NN's skill", "How good the nearest neighbour is"),
    "svm_skill": ("SVM's skill", "How good the SVM is on the classes that it knows"),
    "likeness": ("Alike mistakes", "How alike the two scorers' mistakes are"),
    "small_share": ("Small classes", "The share of classes that are too small for an SVM"),
}


def sandbox_session(progress: Progress) -> Session:
    return Session(simulate(Simulation()), keep=False)


class Sandbox(QFrame):
    """Visible while the open study is a simulated one."""

    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__(parent)
        self._controller, self._simulation = controller, Simulation()
        self._own_study: Study | None = None  # The last that these sliders made.
        self.worker, self.verdict = Worker(self), Hint(faint=False)
        self.sliders = {field: plain_slider(field, meaning, 100, 5) for field, (_, meaning) in _SLIDERS.items()}
        self.values = {field: plain_label(role="heading") for field in _SLIDERS}
        across = row(gap=WIDE)
        for field, (name, meaning) in _SLIDERS.items():
            self.sliders[field].setToolTip(meaning)
            self.sliders[field].valueChanged.connect(partial(self._change, field))
            words = row(plain_label(name, role="caption"), self.values[field], stretch=0, gap=TIGHT)
            across.addLayout(column(words, self.sliders[field], gap=0), 1)
        layout = column(across, self.verdict, gap=TIGHT)
        layout.setContentsMargins(PAD, GAP, PAD, GAP)
        self.setLayout(layout)
        self.setProperty("role", "card")
        controller.opened.connect(self._follow)
        self._follow()

    def _change(self, field: str, percent: int) -> None:
        changes: dict[str, Any] = {field: percent / 100}
        self._simulation = replace(self._simulation, **changes)
        self._own_study = simulate(self._simulation)
        self._controller.adopt(self._controller.session.on(self._own_study))

    def _follow(self) -> None:
        study = self._controller.session.study
        if study is not self._own_study:
            self._simulation, self._own_study = Simulation(), None
        for field, slider in self.sliders.items():
            with QSignalBlocker(slider):
                slider.setValue(round(100 * getattr(self._simulation, field)))
            self.values[field].setText(f"{slider.value()}%")
        self.setVisible(is_simulated(study))
        if is_simulated(study):
            self.worker.start(lambda progress: full_coverage(study, progress=progress), self._give_verdict)

    def _give_verdict(self, result: FullCoverage) -> None:
        alone = min(result.error("nn-only"), result.error("svm-only"))
        hybrid = min(result.error("nn-first"), result.error("svm-first"))
        verdict = "pays" if hybrid < alone - 0.005 else "does not pay"
        self.verdict.setText(
            f"Punting {verdict}: {hybrid:.0%} error at full coverage, against {alone:.0%} for the better scorer."
        )
