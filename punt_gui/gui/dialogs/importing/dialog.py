"""The dialog that makes a study from dropped files. Each change reads them again, and says what was read."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFontDatabase
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from punt_gui.compute.job_process import in_process
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.formats.options import Question
from punt_gui.gui.dialogs.importing.options import SplitControls
from punt_gui.gui.dialogs.importing.page import ROLES, FilePage
from punt_gui.gui.dialogs.importing.report import ReportView
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.widgets.buttons import push_button
from punt_gui.gui.widgets.files import FileField, Mode, dropped_files, file_dialog, unused_study_name
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.gui.widgets.text import plain_label
from punt_gui.importing.importer import Imported, Plan
from punt_gui.importing.sniffing import (
    SHARED_ROLES,
    Preview,
    Role,
    free_role,
    guess_roles,
    preview,
    preview_embeddings,
    suggested_name,
)
from punt_gui.session.jobs import import_job
from punt_gui.study.scorer_names import named_inputs
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.study_file import save_study


class ImportDialog(QDialog):
    """Once it is accepted, `output` is the study that it wrote."""

    def __init__(self, paths: list[Path], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import scores and labels")
        self.setAcceptDrops(True)
        self.output = Path()
        self.pages: list[FilePage] = []
        self.worker = Worker(self)
        self._previews: list[Preview] = []
        self._imported: Imported | None = None

        self.tabs = QTabWidget()
        self.report = ReportView()
        self.split_controls = SplitControls()
        self.destination = FileField("The study to write", saves=True)
        self.command = QLineEdit(readOnly=True)
        self.tabs.tabBar().setAccessibleName("Files")
        self.command.setAccessibleName("The matching command")
        self.command.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.open_button = self.buttons.addButton("Save and open", QDialogButtonBox.ButtonRole.AcceptRole)
        for button in self.buttons.findChildren(QPushButton):
            button.setAutoDefault(False)
        self.open_button.setDefault(True)
        self.open_button.setEnabled(False)
        self._lay_out()

        self.split_controls.changed.connect(self._read)
        self.destination.box.textChanged.connect(self._show_command)
        self.buttons.accepted.connect(self._save)
        self.buttons.rejected.connect(self.reject)
        self.worker.failed.connect(self._show_failure)
        self.worker.busy_changed.connect(self._enable_open)
        self.resize(920, 680)
        self.add_files(paths)

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.addWidget(plain_label("Save as"), 0, 0)
        grid.addWidget(self.destination, 0, 1, 1, 2)
        grid.addWidget(plain_label("Command"), 1, 0)
        grid.addWidget(self.command, 1, 1)
        grid.addWidget(push_button("Copy", self._copy_command), 1, 2)
        strip = ProgressStrip(self.worker)
        strip.cancel.setText("Stop")
        strip.cancel.clicked.connect(self._show_stopped)
        bottom = QHBoxLayout()
        bottom.addWidget(push_button("Add files…", self._choose_files))
        bottom.addWidget(strip)
        bottom.addWidget(self.buttons, 1)
        column = QVBoxLayout(self)
        column.addWidget(self.tabs, 1)
        column.addWidget(self.split_controls)
        column.addWidget(self.report, 1)
        column.addLayout(grid)
        column.addLayout(bottom)

    def add_files(self, paths: list[Path]) -> None:
        """Files that are already here keep their roles, if they were read without a fault."""
        known = len(self.pages)
        for path in dict.fromkeys(map(Path.absolute, map(Path, paths))):
            if path not in (page.path for page in self.pages):
                page = FilePage(path, suggested_name(path, [page.name_box.text() for page in self.pages]))
                page.changed.connect(self._read)
                self.pages.append(page)
                self.tabs.addTab(page, path.name.replace("&", "&&"))
        if self.pages and not self.destination.path:
            folder = self.pages[0].path.parent
            self.destination.set_path(unused_study_name(folder, folder.name))
        self.tabs.setVisible(bool(self.pages))
        every = [page.path for page in self.pages]
        settled = known if self._imported else 0

        def assign(roles: list[Role]) -> None:
            for page, role in list(zip(self.pages, roles, strict=True))[settled:]:
                page.set_role(free_role(role, [other.role for other in self.pages[:settled]]))
            self._read()

        self._imported = None
        self.worker.start(lambda progress: guess_roles(every, progress), assign)

    def plan(self) -> Plan:
        """What the controls say. It is refused while a needed file is missing."""
        for role, times in Counter(page.role for page in self.pages).items():
            if times > 1 and role not in SHARED_ROLES:
                raise PuntError(f"{times} files are marked as {ROLES[role].lower()}; mark all but one as not used.")
        pages = {page.role: page for page in self.pages}
        if "labels" not in pages:
            raise PuntError("Drop or add the labels: a table of ids and classes, or a SCOP, CATH or ECOD list.")
        by_role = sorted(self.pages, key=lambda page: list(ROLES).index(page.role))
        scorers = named_inputs((page.scorer, page) for page in by_role if page.scorer is not None)
        if not scorers and "embeddings" not in pages:
            raise PuntError("Drop or add scores: a search's hits, a matrix, a classifier's table, or embeddings.")
        return Plan(
            pages["labels"].path,
            {name: page.path for name, page in scorers.items()},
            pages["labels"].forms["labels"].options(),
            {name: page.forms[page.role].options() for name, page in scorers.items()},
            pages["sequences"].path if "sequences" in pages else None,
            *self.split_controls.values(),
            embeddings=pages["embeddings"].path if "embeddings" in pages else None,
        )

    def _read(self) -> None:
        self._imported = None
        self._show_command()
        self.report.show_problem("Reading…")
        for at, page in enumerate(self.pages):
            self.tabs.setTabText(at, page.title.replace("&", "&&"))
        looks = [
            partial(preview_embeddings, page.path)
            if page.role == "embeddings"
            else partial(preview, page.path, page.options())
            for page in self.pages
        ]

        def show(previews: list[Preview]) -> None:
            self._previews = previews
            self._show_previews()
            try:
                plan = self.plan()
            except PuntError as error:
                self._show_failure(str(error))
            else:
                self.worker.start(in_process(partial(import_job, plan)), lambda box: self._show_result(*box))

        self.worker.start(lambda progress: [look() for look in looks], show)

    def _show_previews(self) -> None:
        for page, shown in zip(self.pages, self._previews, strict=True):
            page.show_preview(shown)

    def _show_result(self, result: Imported | Question) -> None:
        said = str(result) if isinstance(result, Question) else "\n".join((result.report, *result.warnings))
        for page in self.pages:
            if form := page.form:
                form.offer(said)
                if isinstance(result, Question) and page.options().prefix == result.prefix:
                    form.offer_answers(result.option, result.answers)
                form.show_guesses({} if isinstance(result, Question) else result.guesses.get(page.scorer or "", {}))
        self._show_previews()
        if isinstance(result, Question):
            self._ask(result)
        else:
            self._imported = result
            self.split_controls.setVisible(result.made_split)
            self.report.show_import(result)
            self._enable_open()

    def _ask(self, question: Question) -> None:
        for page in self.pages:
            if page.form and page.options().prefix == question.prefix:
                box = page.form.boxes[question.option]
                self.tabs.setCurrentWidget(page)
                box.setFocus()
                self.report.show_problem(f"Please choose “{box.accessibleName()}” above.", str(question))

    def _show_failure(self, message: str) -> None:
        self.report.show_problem(message)
        self._enable_open()

    def _show_stopped(self) -> None:
        if not self._imported:
            self.report.show_problem("Stopped. Change any choice to read the files again.")

    def _enable_open(self) -> None:
        self.open_button.setEnabled(self._imported is not None and not self.worker.busy)

    def _show_command(self) -> None:
        try:
            self.command.setText(self.plan().command(self._destination()))
        except PuntError:
            self.command.clear()
        self.command.setCursorPosition(0)

    def _copy_command(self) -> None:
        self.command.selectAll()
        self.command.copy()

    def _destination(self) -> Path:
        return self.destination.path or Path("study.punt")

    def _save(self) -> None:
        if self._imported is None:
            return
        output, plan, imported = self._destination(), self.plan(), self._imported
        self.destination.set_path(output)
        try:
            check_output(output, FileKind.STUDY, *plan.paths)
            objection = self.destination.objection()
        except PuntError as refusal:
            objection = str(refusal)
        if objection:
            self.report.show_import(imported, objection)
            return

        def save(progress: Progress) -> None:
            study = replace(imported.study, title=output.stem)
            study.rankings.update(imported.study.rankings)
            save_study(study, output, progress)

        def saved(nothing: None) -> None:
            self.output = output
            print(plan.command(output), flush=True)
            self.accept()

        self.worker.start(save, saved)

    def _choose_files(self) -> None:
        dialog = file_dialog(self, "Add files", mode=Mode.ExistingFiles)
        dialog.filesSelected.connect(self.add_files)
        dialog.open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        dropped_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self.add_files(dropped_files(event))

    def done(self, result: int) -> None:
        self.worker.close()
        self._imported = None
        super().done(result)
