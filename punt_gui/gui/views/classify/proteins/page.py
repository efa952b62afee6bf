"""The page for whole proteins: the form, the work, and what can be done with its results."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu, QStackedLayout, QToolButton, QWidget

from punt_gui.compute.job_process import in_process
from punt_gui.core.progress import Progress
from punt_gui.gui.actions.opening import Opener
from punt_gui.gui.controller import Controller
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.views.classify.proteins.results import ProteomeResults
from punt_gui.gui.views.classify.proteins.start import StartForm
from punt_gui.gui.widgets.buttons import icon_button, push_button, tool_button
from punt_gui.gui.widgets.files import ask_to_open, ask_to_save, dropped_files
from punt_gui.gui.widgets.progress import ProgressStrip
from punt_gui.inspection.proteome import Proteome
from punt_gui.predicting.annotating.domain_files import FORMATS
from punt_gui.session.annotating import AnnotationRequest, AnnotationRun, annotate_job, naming_job
from punt_gui.study.store.guard import check_output

if TYPE_CHECKING:
    from punt_gui.importing.fetching.fetch import FetchedRelease

_EXPORTS = {"tsv": "Table of domains", "gff3": "GFF3", "chopping": "Chopping strings"}
_FOR_THE_WINDOW = (".punt", ".json")  # A dropped study or policy is opened, as it is anywhere else.


class ProteinsPage(QWidget):
    """Its results stay when another study is opened."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self._opener = controller, Opener(self, controller)
        self.worker, self._namer = Worker(self), Worker(self)
        self.run: AnnotationRun | None = None
        self.form, self._pages = StartForm(self.worker), QStackedLayout(self)
        self.export = push_button("Export", lambda: None, "export", primary=True)
        self.export.setMenu(exports := QMenu(self.export))
        for name, title in _EXPORTS.items():
            exports.addAction(f"{title}…", partial(self._ask_to_export, name))
        more = icon_button("dots-three", lambda: None, "More")
        more.setMenu(menu := QMenu(more))
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu.addAction("Class names from a file…", self._ask_for_names)
        self.new = push_button("New…", self._show_form, "plus")
        tip = "The pack has only codes. Download their names from the database's site"
        self.get_names = tool_button("Get class names…", self._offer_names, tip, "cloud-arrow-down")
        self.results = ProteomeResults([self.new, self.export, more], [self.get_names, ProgressStrip(self._namer)])
        self._pages.addWidget(self.form)
        self._pages.addWidget(self.results)
        self.setAcceptDrops(True)
        self.form.requested.connect(self.annotate)
        self.form.back.clicked.connect(lambda: self._pages.setCurrentWidget(self.results))
        self.worker.busy_changed.connect(lambda busy: self.form.back.setVisible(bool(self.run) and not busy))
        self.worker.failed.connect(self.form.show_problem)
        self._namer.failed.connect(controller.refused)
        self._namer.busy_changed.connect(self._show_offer)
        controller.opened.connect(self.results.draw)  # The view around this page empties all its tables then.

    def annotate(self, request: AnnotationRequest) -> None:
        """Names that the user gave for a pack serve for its next run too."""
        if self.run and self.run.request.pack == request.pack:
            request = request._replace(names=self.run.request.names)
        self._namer.cancel()
        self._show_form()
        self.worker.start(partial(_indexed, partial(annotate_job, request)), partial(self.show_run, is_new=True))

    def show_run(self, indexed: tuple[AnnotationRun, Proteome], is_new: bool) -> None:
        self.run, proteome = indexed
        self._pages.setCurrentWidget(self.results)
        self.results.show_run(self.run, proteome, is_new)
        self._show_offer()

    def _show_form(self) -> None:
        self.form.back.setVisible(bool(self.run) and not self.worker.busy)
        self._pages.setCurrentWidget(self.form)
        self.form.text.setFocus()

    def _show_offer(self) -> None:
        lacks_names = self.run and self.run.release and self.results.proteome and self.results.proteome.lacks_names
        self.get_names.setVisible(bool(lacks_names) and not self._namer.busy)

    def _offer_names(self) -> None:
        def use(fetched: "FetchedRelease") -> None:
            assert fetched.names
            self.name_classes(fetched.names)

        if self.run and (release := self.run.release):
            self._opener.open_dialog("fetch", lambda module: module.FetchDialog(self, release, ["names"], use))

    def _ask_for_names(self) -> None:
        ask_to_open(self, "Class names: SCOPe's dir.des, CATH's names, ECOD's list or a table", "", self.name_classes)

    def name_classes(self, names: Path) -> None:
        if self.run:
            work = partial(_indexed, partial(naming_job, self.run, names))
            self._namer.start(work, partial(self.show_run, is_new=False))

    def _ask_to_export(self, format_name: str) -> None:
        kinds = f"{_EXPORTS[format_name]} ({' '.join(f'*{ending}' for ending in FORMATS[format_name].endings)})"
        ask_to_save(self, "Export the domains", kinds, "domains", partial(self.save, format_name))

    def save(self, format_name: str, path: Path) -> None:
        """All the proteins, whichever are listed, at the present target."""
        if not (run := self.run):
            return
        annotations, kind = run.annotations.at(self.results.target.value), FORMATS[format_name].kind

        def work(progress: Progress) -> None:
            check_output(path, kind, *run.request.files)
            progress("Writing the domains", None)
            annotations.save(path, format_name)

        self._controller.write(path, work, kind)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(path.suffix.lower() in _FOR_THE_WINDOW for path in dropped_files(event)):
            event.ignore()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = dropped_files(event)
        if packs := [path for path in paths if path.suffix.lower() == ".pack"]:
            self.form.use_pack(packs[0])
        self._show_form()
        if proteins := sorted(set(paths) - set(packs)):
            self.form.request_files(proteins)


def _indexed(job: Callable[..., AnnotationRun], progress: Progress) -> tuple[AnnotationRun, Proteome]:
    run = in_process(job)(progress)
    return run, Proteome(run.annotations)
