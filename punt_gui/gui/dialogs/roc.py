"""Opens ROC tasks from the user's files."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from punt_gui.compute.job_process import in_process
from punt_gui.experiments.lra.auc import Roc
from punt_gui.gui.dialogs.job import JobDialog
from punt_gui.gui.widgets.buttons import ComboBox
from punt_gui.gui.widgets.files import FileField
from punt_gui.scorers.registry import SCORERS
from punt_gui.session.jobs import roc_job


class RocDialog(JobDialog):
    """`use` gets the tasks, and what the reading had to remark."""

    def __init__(self, parent: QWidget, use: Callable[[Roc, list[str]], None]) -> None:
        super().__init__(parent, "Open ROC tasks", "Give sequences to score, or scores between domains.")
        self._use = use
        offered = {
            "sequences": ("Sequences", "FASTA"),
            "scores": ("Or scores", "a matrix or a hit list"),
            "tasks": ("Tasks", "a cast matrix"),
            "labels": ("Or labels", "classes and families; by default, those in the FASTA headers"),
        }
        self.fields = {key: FileField(*texts) for key, texts in offered.items()}
        summaries = {name: entry.summary for name, entry in SCORERS.items() if not entry.structural}
        self.scorer = ComboBox("Scorer", summaries | {"all": "the paper's five"})
        self.add_fields({offered[key][0]: field for key, field in self.fields.items()} | {"Scorer": self.scorer})
        self.fields["scores"].box.textChanged.connect(lambda text: self.scorer.setEnabled(not text))
        self.add_button("Open", self.read).setDefault(True)

    def read(self) -> None:
        paths = {key: field.path for key, field in self.fields.items()}
        if (paths["sequences"] is None) == (paths["scores"] is None):
            self.message.setText("Give either sequences or scores.")
            return
        scorers, notes = () if paths["scores"] else self.scorer.value, list[str]()

        def done(result: Roc) -> None:
            self._use(result, notes)
            self.accept()

        self.start(in_process(partial(roc_job, {**paths, "scorers": scorers}), notes.append), done)
