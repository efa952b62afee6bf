"""The dialog that builds a study from sequences or structures."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QGroupBox,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from punt_gui.compute.job_process import in_process
from punt_gui.gui.dialogs.build_paths import sort_paths
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.widgets.files import FileField, unused_study_name
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.gui.widgets.text import plain_label
from punt_gui.scorers.embedding.checkpoint import LARGE, MEDIUM, SMALL, installed
from punt_gui.scorers.registry import NONE, SCORERS
from punt_gui.session.jobs import build_job

MODELS = {
    LARGE: "ESM-2 650M: the most accurate; downloads up to 2.8 GB, once",
    MEDIUM: "ESM-2 150M: three times as fast; up to 740 MB",
    SMALL: "ESM-2 35M: for a quick look; 140 MB",
}


class BuildDialog(QDialog):
    """Once accepted, `output` is the study that it wrote. It stays open if the build had anything to remark on."""

    _noted = Signal(str)

    def __init__(self, paths: list[Path], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Build a study")
        self.setMinimumWidth(680)
        self.output = Path()
        self._built = False
        self._worker = Worker(self)

        self.sequences = FileField("Sequences", "a FASTA file of amino acids")
        self.structures = FileField("Structures", "PDB or mmCIF files, or 3Di strings in FASTA", folders=True)
        self.labels = FileField("Labels", "optional where the headers have SCOP codes")
        self.save_as = FileField("Save as", "the study to write", saves=True)
        self.profile_db = FileField("Profile database", "optional: a large FASTA file or BLAST database")
        self.recipe, self.nn, self.svm = QComboBox(), QComboBox(), QComboBox()
        usual = "best, unless a scorer is chosen below" if installed() else "plain (best needs the esm extra)"
        self.recipe.addItem(f"Default: {usual}", None)
        self.recipe.addItem("best: the two scorers, and a fused model with ESM-2", "best")
        self.recipe.addItem("plain: the two scorers alone", "plain")
        self.esm_model = QComboBox()
        for name, text in MODELS.items():
            self.esm_model.addItem(text, name)
        self.seed = QSpinBox(maximum=999_999)
        self.open_set = QCheckBox("Open set: a small class may go to test whole")
        self.codes = QCheckBox("Code learning: weigh each class's SVM with its fold's")
        self.cv_thresholds = QCheckBox("Thresholds from cross-validation: set no training rows aside")
        self.scheduler = QLineEdit(placeholderText="optional: a Dask scheduler's address; otherwise all cores here")
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("Remarks on the build")
        self.notes.hide()
        self.notes.setFixedHeight(5 * self.fontMetrics().lineSpacing() + 12)
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.start = self._buttons.addButton("Build", QDialogButtonBox.ButtonRole.AcceptRole)
        self.start.setDefault(True)
        self._lay_out()

        self._buttons.accepted.connect(self._start)
        self._buttons.rejected.connect(self.reject)
        self._worker.busy_changed.connect(self._refresh)
        self._worker.failed.connect(self._note)
        self._noted.connect(self._note)
        for field in (self.sequences, self.structures):
            field.box.textChanged.connect(self._input_changed)
        self.save_as.box.textChanged.connect(self._refresh)
        for box in (self.recipe, self.nn, self.svm):
            box.currentIndexChanged.connect(self._refresh)
        for role, path in sort_paths(paths).items():
            getattr(self, role).box.setText(str(path))
        self._input_changed()

    def _lay_out(self) -> None:
        groups: dict[str, list[tuple[str, QWidget]]] = {
            "Labelled domains": [
                ("&Sequences", self.sequences),
                ("S&tructures", self.structures),
                ("&Labels", self.labels),
            ],
            "Methods": [
                ("&Recipe", self.recipe),
                ("&Nearest neighbour", self.nn),
                ("SVM &kernel", self.svm),
                ("Language &model", self.esm_model),
                ("&Profile database", self.profile_db),
                ("", self.codes),
                ("", self.cv_thresholds),
            ],
            "Split, unless the labels have one": [("S&eed", self.seed), ("", self.open_set)],
            "Run": [("&Cluster", self.scheduler), ("Save &as", self.save_as)],
        }
        self._form = QWidget()
        column = QVBoxLayout(self._form)
        column.setContentsMargins(0, 0, 0, 0)
        width = self.fontMetrics().horizontalAdvance("Nearest neighbour ")
        for title, rows in groups.items():
            group = QGroupBox(title)
            form = QFormLayout(group)
            for text, widget in rows:
                label = plain_label(text)
                label.setBuddy(widget)
                label.setMinimumWidth(width)
                widget.setAccessibleName(widget.text() if isinstance(widget, QCheckBox) else text.replace("&", ""))
                form.addRow(label, widget)
            column.addWidget(group)
        self.seed.setMaximumWidth(width)
        bottom = QHBoxLayout()
        bottom.addWidget(ProgressStrip(self._worker))
        bottom.addWidget(self._buttons, 1)
        layout = QVBoxLayout(self)
        layout.addWidget(self._form)
        layout.addWidget(self.notes)
        layout.addLayout(bottom)

    def _input_changed(self) -> None:
        given = self.structures.path or self.sequences.path
        if given and not self.save_as.box.isModified():
            self.save_as.box.setText(str(unused_study_name(given.parent, given.name.partition(".")[0])))
        names = [name for name, entry in SCORERS.items() if self.structures.path or not entry.structural]
        scorers = [(f"{name}: {SCORERS[name].summary}", name) for name in names]
        usual = "3di if best, mammoth or 3di if plain" if self.structures.path else "esm if best, sw if plain"
        for box, first in (
            (self.nn, f"Default: {usual}"),
            (self.svm, "Default: esm if best, the nearest neighbour's scores if plain"),
        ):
            chosen = box.currentData()
            box.clear()
            for text, name in ((first, None), *scorers, ("None", NONE)):
                box.addItem(text, name)
            box.setCurrentIndex(max(0, box.findData(chosen)))
        self._refresh()

    def _refresh(self) -> None:
        idle = not self._worker.busy
        self._form.setEnabled(idle and not self._built)
        scorers = {self.nn.currentData(), self.svm.currentData()}
        best = self.recipe.currentData() == "best" or (scorers == {None} and not self.recipe.currentData())
        self.esm_model.setEnabled(installed() and (best or "esm" in scorers))
        self.profile_db.setEnabled(bool({"psiblast", "profile"} & scorers))
        for box in (self.codes, self.cv_thresholds):
            box.setEnabled(self.svm.currentData() != NONE)
        self.start.setEnabled(idle and bool(self.save_as.path and (self.sequences.path or self.structures.path)))
        replacing = self.save_as.confirmed and self.save_as.confirmed == self.save_as.path
        self.start.setText("Open the study" if self._built else "Build and replace" if replacing else "Build")

    def _note(self, remark: str) -> None:
        self.notes.appendPlainText(remark)
        self.notes.show()

    def _start(self) -> None:
        output = self.save_as.path
        if self._built or not output:
            return self.accept()
        self.notes.clear()
        self.notes.hide()
        if objection := self.save_as.objection():
            self._note(objection)
            return self._refresh()
        options: dict[str, Any] = {
            "sequences": self.sequences.path,
            "structures": self.structures.path,
            "labels": self.labels.path,
            "recipe": self.recipe.currentData(),
            "nn": self.nn.currentData(),
            "svm": self.svm.currentData(),
            "esm_model": self.esm_model.currentData(),
            "profile_db": self.profile_db.path if self.profile_db.isEnabled() else None,
            "seed": self.seed.value(),
        }
        for name in ("open_set", "codes", "cv_thresholds"):
            options[name] = getattr(self, name).isEnabled() and getattr(self, name).isChecked()
        scheduler = self.scheduler.text().strip()

        self._worker.start(in_process(partial(build_job, output, scheduler, options), self._noted.emit), self._finish)

    def _finish(self, output: Path) -> None:
        self.output, self._built = output, True
        if self.notes.document().isEmpty():
            return self.accept()
        self._note(f"Wrote {output}")
        self._refresh()
        self.start.setFocus()

    def done(self, result: int) -> None:
        self._worker.close()
        super().done(result)
