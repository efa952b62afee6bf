"""Testing the open study on a later release of its database."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from punt_gui.compute.job_process import in_process
from punt_gui.core.progress import Progress
from punt_gui.gui.dialogs.job import JobDialog
from punt_gui.gui.widgets.files import FileField, unused_study_name
from punt_gui.session.jobs import release_job
from punt_gui.session.session import Session
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output

PURPOSE = (
    "Classify those domains of a later release that are unlike all of this study's. "
    "The result opens as a study, with the test under Papers."
)


class ReleaseDialog(JobDialog):
    """Once accepted, `output` is the study that it wrote. It stays open if the test had anything to remark on."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, "Test on a later release", PURPOSE)
        self._session, self._written, self.output = session, False, Path()
        offered = {
            "sequences": ("Sequences", "FASTA: the release, or its new domains"),
            "structures": ("Structures", "if this study was built from structures"),
            "labels": ("Labels", "optional where the headers have SCOP codes"),
            "other": ("Another tool's answers", "optional: ids, and classes as this study names them"),
        }
        self.fields = {key: FileField(*texts, folders=key == "structures") for key, texts in offered.items()}
        self.identity = QSpinBox(minimum=1, maximum=100, value=40, prefix="under ", suffix="%")
        self.identity.setToolTip("At 100%, every domain that the study lacks is tested.")
        self.keep_automatic = QCheckBox("Test SCOPe's automatic .0 families too")
        self.save_as = FileField("Save as", saves=True)
        folder = session.path.parent if session.path else Path.cwd()
        self.save_as.set_path(unused_study_name(folder, f"{Path(session.name).stem}-release"))
        self.add_fields({offered[key][0]: field for key, field in self.fields.items()})
        self.add_fields({"Identity to any old domain": self.identity, "": self.keep_automatic, "Save as": self.save_as})
        self.go = self.add_button("Test", self._test)
        self.go.setDefault(True)

    def _test(self) -> None:
        output, session, identity = self.save_as.path, self._session, self.identity.value()
        if self._written:
            return self.accept()
        if not output or (objection := self.save_as.objection()):
            return self.message.setText(objection if output else "Give the result a name.")
        corrections, keep_automatic = session.curation.corrections, self.keep_automatic.isChecked()
        inputs: dict[str, Any] = {key: field.path for key, field in self.fields.items()}
        others, notes = list(filter(None, [inputs.pop("other")])), list[str]()

        options = inputs | {"others": others, "identity": identity, "keep_automatic": keep_automatic}

        def work(progress: Progress) -> None:
            check_output(output, FileKind.STUDY, session.path, *others, *inputs.values())
            in_process(partial(release_job, session.study.corrected(corrections), output, options), notes.append)(
                progress
            )

        def done(_: None) -> None:
            self.output, self._written = output, True
            self.go.setText("Open the study")
            self.message.setText("\n".join([*notes, f"Wrote {output}"]))
            if not notes:
                self.accept()

        self.start(work, done)
