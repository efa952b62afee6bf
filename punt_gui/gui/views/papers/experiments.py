"""The punting paper's experiments on the open study. They follow the setting, off the window's thread."""

from PySide6.QtWidgets import QStackedWidget

from punt_gui.experiments.registry import EXPERIMENTS
from punt_gui.experiments.result import Result
from punt_gui.exploring.summary import describe_settings
from punt_gui.gui.controller import Controller
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.theme import PAD, TIGHT
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.views.papers.result_view import ResultView
from punt_gui.gui.widgets.empty_state import EmptyState
from punt_gui.gui.widgets.layout import card, column, row
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.gui.widgets.side_card import SideCard
from punt_gui.gui.widgets.switch import Switch
from punt_gui.gui.widgets.text import Hint, plain_label
from punt_gui.session.session import Snapshot


class ExperimentsPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.worker, self._name = Worker(self), next(iter(EXPERIMENTS))
        self.choice, self.about, self.setting = Switch("experiment", {}, across=1), Hint(faint=False), Hint()
        self.view, self.refusal = ResultView(controller.write), EmptyState("flask", "Not possible on this study", "")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.view)
        self._pages.addWidget(card(self.refusal))
        self.choice.picked.connect(self.choose)
        self.worker.failed.connect(self._show_refusal)
        source = plain_label("Melvin, Weston, Leslie and Noble (2008), on the open study", wrap=True, role="caption")
        parts = column(source, self.choice, gap=TIGHT), self.about, self.setting, ProgressStrip(self.worker, True)
        self.setLayout(row(SideCard(column(*parts, stretch=len(parts), gap=PAD)), self._pages, stretch=1))

    def choose(self, name: str) -> None:
        self._name = name
        self.draw(self.controller.snapshot)

    def draw(self, snapshot: Snapshot) -> None:
        surface, settings = snapshot.surface, snapshot.settings
        offered = {
            name: e.worded_for(surface.study).title
            for name, e in EXPERIMENTS.items()
            if e.applies(surface.study) and not e.own_view
        }
        self._name = self._name if self._name in offered else next(iter(offered))
        self.choice.offer(offered)
        self.choice.display(self._name)
        self.setting.setText(f"The setting, from Explore: {describe_settings(settings)}.")
        experiment = EXPERIMENTS[self._name].worded_for(surface.study)
        if self.shown != (wanted := (experiment, surface.truth, surface.balanced, experiment.needs(settings))):
            self.shown = wanted
            self.about.setText(experiment.about, shrink=True)
            self.worker.start(lambda progress: experiment.run(surface, settings, progress), self._show)

    def _show(self, result: Result) -> None:
        self._pages.setCurrentIndex(0)
        self.view.draw(result)

    def _show_refusal(self, cause: str) -> None:
        self.refusal.text.setText(f"{cause[0].upper()}{cause[1:]}. Choose another experiment, or another study.")
        self._pages.setCurrentIndex(1)
