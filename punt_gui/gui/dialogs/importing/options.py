"""The controls with which the import dialog's guesses are corrected."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QHBoxLayout, QSpinBox, QWidget

from punt_gui.formats.options import LabelOptions, Option, ScoreOptions
from punt_gui.gui.widgets.files import ask_to_open
from punt_gui.gui.widgets.text import plain_label
from punt_gui.importing.sniffing import Preview

_TITLES = {
    "score": "Score column",
    "better": "Better scores are",
    "query": "Query column",
    "target": "Target column",
    "transpose": "Transpose",
    "zeros": "A zero is",
    "missing": "Stand-in for no score",
    "rounds": "PSI-BLAST round",
    "unknown": "Unlabelled classes",
    "rows": "Row names",
    "columns": "Column names",
    "names": "Class names",
    "level": "The class is the",
}
_WORDS = {"score": "a score", "missing": "no score"}
_RARE = (
    "zeros",
    "missing",
    "rounds",
    "unknown",
    "rows",
    "columns",
)  # Shown once the import asks for them, or has used them.
_BROWSE = "\0"


class OptionsForm(QWidget):
    """A box for each option that applies to one file. Its first entry leaves the point to Punt."""

    changed = Signal()

    def __init__(self, kind: type[ScoreOptions] | type[LabelOptions], prefix: str) -> None:
        super().__init__()
        self._kind, self.prefix = kind, prefix
        self._offered: set[str] = set()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.boxes = {option.name: self._box(option) for option in kind.offered()}
        self._labels = {name: plain_label(box.accessibleName()) for name, box in self.boxes.items()}
        for column in (1, 3, 5):
            self._grid.setColumnStretch(column, 1)
        self.show_file(Preview([], [], []))

    def _box(self, option: Option) -> QComboBox:
        box = QComboBox(self, minimumContentsLength=10)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setAccessibleName(_TITLES.get(option.name, option.name.replace("_", " ").capitalize()))
        box.setToolTip(f"{option.help[0].upper()}{option.help[1:]}.")
        box.addItem("automatic", None)
        for choice in option.choices:
            box.addItem(_WORDS.get(choice, choice), choice)
        if option.kind == "FILE":
            box.addItem("Choose a file…", _BROWSE)
        box.activated.connect(lambda: self._browse(box) if box.currentData() == _BROWSE else self.changed.emit())
        return box

    def _browse(self, box: QComboBox) -> None:
        box.setCurrentIndex(0)
        ask_to_open(self, box.accessibleName(), "", lambda path: self.use_file(box, path))

    def use_file(self, box: QComboBox, path: Path) -> None:
        box.insertItem(1, path.name, str(path))
        box.setCurrentIndex(1)
        self.changed.emit()

    def options(self) -> Any:
        return self._kind(prefix=self.prefix, **{name: box.currentData() for name, box in self.boxes.items()})

    def offer(self, said: str) -> None:
        """Show the rarely needed options that a message names."""
        self._offered.update(name for name in self.boxes if self.options().flag(name) in said)

    def offer_answers(self, name: str, answers: tuple[str, ...]) -> None:
        """Fill a box whose entries only the import can know."""
        _refill(self.boxes[name], [(answer, answer) for answer in answers])

    def show_guesses(self, guesses: dict[str, str]) -> None:
        for name, box in self.boxes.items():
            guess = guesses.get(name) if box.currentData() is None else None
            box.setItemText(0, f"auto: {guess}" if guess else "automatic")

    def show_file(self, preview: Preview) -> None:
        columns = [(f"{at}: {name}" if name else str(at), str(at)) for at, name in enumerate(preview.header[:200], 1)]
        entries = {"COLUMN": columns or [(name, name) for name in preview.scores]}
        entries["NAME"] = [(title, title) for title in preview.sheets]
        place = 0
        for option in self._kind.offered():
            box, label = self.boxes[option.name], self._labels[option.name]
            if option.kind in entries and (preview.header or option.name in ("score", "sheet")):
                _refill(box, entries[option.kind])
            shown = box.count() > 1 and (option.name not in _RARE or option.name in self._offered)
            for column, widget in enumerate((label, box)):
                self._grid.addWidget(widget, place // 3, place % 3 * 2 + column)
                widget.setVisible(shown)
            place += shown


class SplitControls(QWidget):
    """How the split is made; hidden until it is known that the labels have none."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.seed.setKeyboardTracking(False)
        self.seed.setAccessibleName("Seed of the split")
        self.seed.valueChanged.connect(self.changed)
        self.open_set, self.keep_automatic = QCheckBox("Open set"), QCheckBox("Keep .0 families")
        self.open_set.setToolTip("Let whole classes be held out as test.")
        self.keep_automatic.setToolTip("SCOPe's .0 families hold automatic matches to other families, so they leak.")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(plain_label("The labels have no split, so Punt makes one. Seed"))
        row.addWidget(self.seed)
        for box in (self.open_set, self.keep_automatic):
            box.setAccessibleName(box.text())
            box.toggled.connect(self.changed)
            row.addWidget(box)
        row.addStretch()
        self.hide()

    def values(self) -> tuple[int, bool, bool]:
        return self.seed.value(), self.open_set.isChecked(), self.keep_automatic.isChecked()


def _refill(box: QComboBox, entries: list[tuple[str, str]]) -> None:
    chosen = box.currentData()
    if entries and entries != [(box.itemText(at), box.itemData(at)) for at in range(1, box.count())]:
        box.clear()
        for text, value in (("automatic", None), *entries):
            box.addItem(text, value)
        box.setCurrentIndex(max(box.findData(chosen), 0))
