"""The papers' experiments on the open study. They follow the controls, off the window's thread."""

from punt_gui.experiments.registry import EXPERIMENTS, Result
from punt_gui.gui.controller import Controller
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.views.panel import Panel
from punt_gui.gui.views.papers.result_view import ResultView
from punt_gui.gui.widgets.buttons import ComboBox
from punt_gui.gui.widgets.layout import column, row
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.gui.widgets.text import Hint
from punt_gui.session.session import Snapshot


class ExperimentsPanel(Panel):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.worker = Worker(self)
        self.choice, self.about, self.view = ComboBox("Experiment", {}), Hint(lines=3), ResultView(controller.write)
        self.choice.picked.connect(lambda _: self.draw(controller.snapshot))
        self.worker.failed.connect(self._show_refusal)
        top = row(self.choice, self.about, ProgressStrip(self.worker), stretch=1, gap=12)
        self.setLayout(column(top, self.view, stretch=1))

    def draw(self, snapshot: Snapshot) -> None:
        surface, settings = snapshot.surface, snapshot.settings
        offered = (name for name, each in EXPERIMENTS.items() if each.applies(surface.study) and not each.own_view)
        self.choice.offer({name: EXPERIMENTS[name].title for name in offered})
        experiment = EXPERIMENTS[self.choice.value]
        if self.shown != (wanted := (experiment, surface.truth, surface.balanced, experiment.needs(settings))):
            self.shown = wanted
            self.about.setText(experiment.about)
            self.worker.start(lambda progress: experiment.run(surface, settings, progress), self.view.draw)

    def _show_refusal(self, cause: str) -> None:
        self.about.setText(f"Not possible on this study: {cause}.")
        self.view.draw(Result())
