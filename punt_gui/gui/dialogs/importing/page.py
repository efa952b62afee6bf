"""One file's page in the import dialog: what it is for, how it is read, and its first rows."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from punt_gui.formats.options import FLAGGED_SCORERS, LabelOptions, ScoreOptions, flag_prefix
from punt_gui.gui.dialogs.importing.options import OptionsForm
from punt_gui.gui.widgets.text import plain_label
from punt_gui.importing.sniffing import Preview, Role

ROLES: dict[Role, str] = {
    "labels": "Labels",
    "nn": "Nearest-neighbour scores",
    "svm": "SVM scores",
    "named": "Another scorer's scores",
    "embeddings": "Embeddings",
    "sequences": "Sequences",
    "unused": "Not used",
}


class FilePage(QWidget):
    changed = Signal()

    def __init__(self, path: Path, scorer_name: str) -> None:
        super().__init__()
        self.path = path
        self.role_box = QComboBox()
        self.role_box.setAccessibleName(f"What {path.name} holds")
        for role, text in ROLES.items():
            self.role_box.addItem(text, role)
        self.forms = {"labels": OptionsForm(LabelOptions, "--")}
        self.forms |= {name: OptionsForm(ScoreOptions, flag_prefix(name)) for name in FLAGGED_SCORERS}
        self.forms["named"] = OptionsForm(ScoreOptions, flag_prefix(scorer_name))
        self._name_label, self.name_box = plain_label("Its name"), QLineEdit(scorer_name)
        self.name_box.setAccessibleName(f"The name of the scorer of {path.name}")
        self.name_box.setToolTip("The plots, reports and answers call the scorer by this name.")
        self.name_box.editingFinished.connect(self._rename)
        self._scorer_name = scorer_name
        self.table = QTableWidget()
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setWordWrap(False)
        self.table.setAccessibleName(f"The first rows of {path.name}")
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)

        top = QHBoxLayout()
        top.addWidget(plain_label("This file holds"))
        top.addWidget(self.role_box)
        top.addWidget(self._name_label)
        top.addWidget(self.name_box)
        top.addStretch()
        column = QVBoxLayout(self)
        column.addLayout(top)
        for form in self.forms.values():
            column.addWidget(form)
            form.changed.connect(self.changed)
        column.addWidget(self.table, 1)
        self.role_box.activated.connect(self.changed)
        self.role_box.currentIndexChanged.connect(self._show_form)
        self.set_role("unused")

    @property
    def role(self) -> Role:
        return self.role_box.currentData()

    @property
    def scorer(self) -> str | None:
        """The name of the scorer whose scores it holds."""
        return self._scorer_name if self.role == "named" else self.role if self.role in FLAGGED_SCORERS else None

    @property
    def title(self) -> str:
        return f"{self._scorer_name if self.role == 'named' else ROLES[self.role]}: {self.path.name}"

    def _rename(self) -> None:
        if (name := self.name_box.text().strip()) != self._scorer_name:
            self._scorer_name = name
            self.forms["named"].prefix = flag_prefix(name)
            self.changed.emit()

    def set_role(self, role: Role) -> None:
        self.role_box.setCurrentIndex(list(ROLES).index(role))

    @property
    def form(self) -> OptionsForm | None:
        return self.forms.get(self.role)

    def options(self) -> ScoreOptions | LabelOptions:
        return self.form.options() if self.form else LabelOptions()

    def _show_form(self) -> None:
        for role, form in self.forms.items():
            form.setVisible(role == self.role)
        for widget in (self._name_label, self.name_box):
            widget.setVisible(self.role == "named")

    def show_preview(self, preview: Preview) -> None:
        if self.form:
            self.form.show_file(preview)
        table, width = self.table, max(map(len, preview.rows), default=0)
        table.clear()
        table.setRowCount(len(preview.rows))
        table.setColumnCount(width)
        table.horizontalHeader().setVisible(bool(preview.header))
        table.setHorizontalHeaderLabels(
            [f"{at}: {name}" if name else str(at) for at, name in enumerate(preview.header[:width], 1)]
        )
        for row, cells in enumerate(preview.rows):
            for column, cell in enumerate(cells):
                table.setItem(row, column, QTableWidgetItem(cell))
        table.resizeColumnsToContents()
        table.horizontalHeader().setStretchLastSection(width == 1)
