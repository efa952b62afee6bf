"""Joins the session to the widgets: redraws after each edit, moves slow work off the thread, and saves."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.exploring.surface import RiskCoverageSurface, without_rho
from punt_gui.exploring.uncertainty import Uncertainty, uncertainty
from punt_gui.gui.jobs.worker import Worker
from punt_gui.inspection.corrections import fitted_parts
from punt_gui.session.attachment import Attachment, attach
from punt_gui.session.session import Session, Snapshot
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output

_REST_MS = 250  # A pause of this length ends a burst of edits.


class Controller(QObject):
    """Widgets edit through its methods, or edit `session` and call `refresh`; they draw `snapshot` on `changed`."""

    opened = Signal()
    moved = Signal()  # The open study's file has another name or place.
    edited = Signal()  # At once, even while the snapshot lags.
    changed = Signal()
    told = Signal(str)
    refused = Signal(str)
    view_wanted = Signal(str)  # The title of a view to bring up.
    action_wanted = Signal(str)  # The text of an action in the menus.

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.snapshot: Snapshot = session.snapshot()
        self.loader, self.writer, self.engine, self._bands = (Worker(self) for _ in range(4))
        self._awaited: object = None
        self._writes: list[tuple[Path, Callable[[Progress], object]]] = []
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._at_rest)
        QTimer.singleShot(0, self, self._rest.start)  # From the first paint on, so as not to delay that.
        for worker in (self.loader, self.writer, self.engine):
            worker.failed.connect(self.refused)
        self.writer.busy_changed.connect(lambda: QTimer.singleShot(0, self, self._write_next))

    def adopt(self, session: Session) -> None:
        self.engine.cancel()
        self.session, self._awaited = session, None
        self.snapshot = session.snapshot()
        self.opened.emit()
        self.refresh()

    def adjust(self, gesture: object = None, **changes: Any) -> None:
        self.session.adjust(gesture, **changes)
        self.refresh()

    def select(self, **filters: Any) -> None:
        self.session.selection = replace(self.session.selection, **filters)
        self.refresh()

    def correct(self, domain: str, typed: str) -> str:
        """Correct a test row's or a reference's label, and say what the user should know of it."""
        session, remarks = self.session, []
        if not session.correct(domain, typed):
            remarks.append(f"{typed.strip()} is a new class: the study's own labels do not have it.")
        labels, fitted = session.study.labels, fitted_parts(session.study)
        if fitted and domain in labels.changed_references(session.curation.corrections):
            remarks.append(f"The reference's old class stays in the scores of {fitted} until a rebuild.")
        self.told.emit(said := " ".join(remarks))
        self.refresh()
        return said

    def step(self, back: bool) -> None:
        self.session.step(back)
        self.refresh()

    def refresh(self) -> None:
        session = self.session
        wanted = without_rho(session.settings), session.balanced, session.curation.corrections
        if session.is_current or session.is_quick:
            self.engine.cancel()
            self._awaited = None
            if not session.is_current:
                self._bands.cancel()
            self.snapshot = session.snapshot()
            self.changed.emit()
        elif self._awaited != wanted:
            self._awaited = wanted
            self._bands.cancel()
            self.engine.start(session.pending_work(), self._caught_up)
        self.edited.emit()
        self._rest.start()

    def _caught_up(self, surface: RiskCoverageSurface) -> None:
        self.session.surface = surface
        self.refresh()

    def give_up(self) -> None:
        """After Cancel, put the controls back to what the plots show."""
        self.session.revert()
        self.refresh()

    def fetch(self, work: Callable[[Progress], Any], use: Callable[[Any], object]) -> None:
        """Read something off the thread, let `use` put it in the session, and redraw."""

        def done(result: Any) -> None:
            use(result)
            self.refresh()

        self.loader.start(work, done)

    def attach(self, path: Path | str, then: Callable[[], object] = lambda: None) -> None:
        """Take sequences and descriptions from a FASTA file, now and whenever the study is opened again."""
        session, name = self.session, str(Path(path).resolve()) if path else ""
        session.attachment = session.attachment._replace(path=session.curation.fasta)  # A failure is not tried again.

        def use(attachment: Attachment) -> None:
            session.attachment = attachment
            session.edit(fasta=name)
            if name:
                self.told.emit(f"{name} has sequences for {attachment.matched:,} of the study's domains.")
            then()

        self.fetch(lambda progress: attach(session.study, name, progress), use)

    def _at_rest(self) -> None:
        if self.session.curation.fasta != self.session.attachment.path and not self.loader.busy:
            self.attach(self.session.curation.fasta)
        if problem := self.save():
            self.told.emit(f"Not saved. {problem}")
        session, surface = self.session, self.session.surface
        if not (self.snapshot.uncertainty or self._bands.busy or surface.balanced or self.engine.busy):

            def done(result: Uncertainty) -> None:
                session.uncertainty = surface, result
                self.refresh()

            self._bands.start(lambda progress: uncertainty(surface, progress), done)

    def save(self) -> str:
        """Save the curator's work, and say why if that fails."""
        path = self.session.path
        try:
            self.session.save()
        except PuntError as error:
            return str(error)
        if self.session.path != path:
            self.moved.emit()
        self.tell(*self.session.take_remarks())
        return ""

    def tell(self, *remarks: str) -> None:
        """Remarks as the command line words them, made into sentences for the status bar."""
        if sentences := [f"{remark[0].upper()}{remark[1:]}." for remark in remarks if remark]:
            self.told.emit(" ".join(sentences))

    def may_write(self, path: Path, kind: FileKind | None = None) -> bool:
        """Ask the guard, and show its refusal."""
        try:
            check_output(path, kind, *self.session.files)
        except PuntError as error:
            self.refused.emit(str(error))
            return False
        return True

    def write(self, path: Path, work: Callable[[Progress], object], kind: FileKind | None = None) -> None:
        """Write a file off the thread, after those asked for before it."""
        if self.may_write(path, kind):
            self._writes.append((path, work))
            self._write_next()

    def _write_next(self) -> None:
        if self._writes and not self.writer.busy:
            path, work = self._writes.pop(0)
            self.writer.start(work, lambda _: self.told.emit(f"Saved {path}"))

    @property
    def writing(self) -> bool:
        return self.writer.busy or bool(self._writes)

    def close(self) -> None:
        """Start nothing more. The window stops the workers."""
        self._rest.stop()
        self._writes.clear()
