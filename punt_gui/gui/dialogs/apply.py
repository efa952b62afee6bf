"""Classifying new domains, in the window."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from punt_gui.core.progress import Progress
from punt_gui.formats.scores.side_files import side_files
from punt_gui.gui.dialogs.job import JobDialog
from punt_gui.gui.widgets.files import FileField, ask_to_save
from punt_gui.predicting.apply import apply_policy
from punt_gui.session.session import Session
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.policy_file import load_policy


class ApplyDialog(JobDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        purpose = "Give the new domains' scores against the same references and classes as the policy was tuned on."
        super().__init__(parent, "Apply to new domains", purpose)
        self._session = session
        offered = {
            "policy": ("Policy", "the window's present setting"),
            "nn": ("Nearest neighbour's hits", ""),
            "svm": ("SVM's scores", ""),
            "queries": ("List of queries", "optional: so that those with no hit are listed too"),
        }
        if session.study.scores_new_domains:
            offered |= {
                kind: (f"Or new {kind}", "to score as this study's were") for kind in ("sequences", "structures")
            }
        self.fields = {key: FileField(*texts, folders=key == "structures") for key, texts in offered.items()}
        self.add_fields({offered[key][0]: field for key, field in self.fields.items()})
        self.add_button("Classify…", self._ask_where).setDefault(True)

    def _ask_where(self) -> None:
        ask_to_save(self, "Save the answers", "Table (*.tsv)", "answers", self.classify)

    def classify(self, output: Path) -> None:
        inputs = {key: field.path for key, field in self.fields.items()}
        policy_path, present, session = inputs.pop("policy"), self._session.policy_work(), self._session

        def work(progress: Progress) -> str:
            sides = side_files(inputs["nn"]) + side_files(inputs["svm"])
            check_output(output, FileKind.ANSWERS, policy_path, session.path, *inputs.values(), *sides)
            policy = load_policy(policy_path) if policy_path else present(progress)
            notes: list[str] = []
            answers = apply_policy(policy, study=session.study, progress=progress, note=notes.append, **inputs)  # type: ignore[arg-type]
            answers.save(output)
            return "\n".join([str(answers), f"Saved {output}", *notes])

        self.start(work, self.message.setText)
