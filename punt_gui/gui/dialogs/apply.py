"""The form that asks for new domains. Their answers open in the Classify view."""

from functools import partial

from PySide6.QtWidgets import QWidget

from punt_gui.compute.job_process import in_process
from punt_gui.gui.controller import Controller
from punt_gui.gui.dialogs.job import JobDialog
from punt_gui.gui.widgets.files import FileField
from punt_gui.predicting.batch import Batch
from punt_gui.session.batches import BatchInputs, classify_batch, take_batch
from punt_gui.session.jobs import policy_from_file
from punt_gui.study.curation import SavedBatch
from punt_gui.study.scorer_names import scorer_title

_FROM_SCORES = "Give the new domains' scores against the same references and classes as the policy was tuned on."
_FROM_DOMAINS = "Give the new domains, and Punt scores them as it scored this study. Or give scores of your own."


class ApplyDialog(JobDialog):
    def __init__(self, controller: Controller, parent: QWidget) -> None:
        study = controller.session.study
        has_model = study.scores_new_domains or study.scores_new_embeddings
        super().__init__(parent, "Classify new domains", _FROM_DOMAINS if has_model else _FROM_SCORES)
        self._controller = controller
        offered = {}
        if study.scores_new_domains:
            offered["sequences"] = "Sequences", "a FASTA file"
            offered["structures"] = "Structures", "a file, a folder or an archive"
        if study.scores_new_embeddings:
            offered["embeddings"] = "Embeddings", "made as this study's were"
        offered["queries"] = "List of queries", "optional: ids or FASTA, to list those with no hit"
        offered["policy"] = "Policy", "the window's present setting"
        self.fields = {key: FileField(*texts, folders=key == "structures") for key, texts in offered.items()}
        titles = {name: f"Scores of the {scorer_title(name)}" for name in study.unfused}
        self.score_fields = {name: FileField(title) for name, title in titles.items()}
        named = [(offered[key][0], field) for key, field in self.fields.items()]
        scores = [(titles[name], field) for name, field in self.score_fields.items()]
        self.add_fields(dict(named[:-2] + scores + named[-2:]))
        self.add_button("Classify", self.classify).setDefault(True)

    def classify(self) -> None:
        session, paths = self._controller.session, {key: field.path for key, field in self.fields.items()}
        policy_path = paths.pop("policy")
        scores = {name: field.path for name, field in self.score_fields.items() if field.path}
        inputs = BatchInputs(scores, **paths)
        if not inputs.paths:
            self.message.setText("Choose the file with the new domains first.")
            return
        policy = partial(policy_from_file, policy_path) if policy_path else session.policy_work()
        self.start(in_process(partial(classify_batch, session.study, policy, inputs)), self._show_answers)

    def _show_answers(self, result: tuple[Batch, SavedBatch]) -> None:
        take_batch(self._controller.session, *result)
        self._controller.refresh()
        self.accept()
        self._controller.view_wanted.emit("Classify")
