"""Annotating for the window. The jobs run in a process of their own, and import what they need there."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress
from punt_gui.importing.fetching.sites import PublicRelease, likely_release, site_of
from punt_gui.predicting.annotating.annotations import Annotations
from punt_gui.session.fetching import downloads_folder

PASTED = "the pasted text"
_BARE_SEQUENCE_ID = "query"


class AnnotationRequest(NamedTuple):
    """Either `paths` or pasted `text`. With no `pack`, the bundled one serves."""

    paths: Sequence[Path] = ()
    text: str = ""
    pack: Path | None = None
    names: Path | None = None

    @property
    def title(self) -> str:
        if len(self.paths) > 1:
            return f"{len(self.paths):,} files"
        return self.paths[0].name if self.paths else PASTED

    @property
    def files(self) -> list[Path]:
        """What no output may replace."""
        return [*self.paths, *filter(None, (self.pack, self.names))]


class AnnotationRun(NamedTuple):
    request: AnnotationRequest
    annotations: Annotations
    pack_title: str
    remarks: tuple[str, ...] = ()

    @property
    def release(self) -> PublicRelease | None:
        """The one that the pack seems to be made from."""
        site = site_of(self.annotations.tree.database)
        return likely_release(site, self.pack_title) if site else None


def annotate_job(request: AnnotationRequest, progress: Progress) -> AnnotationRun:
    from punt_gui.predicting.annotating.annotate import annotate
    from punt_gui.study.store.pack_file import load_pack

    remarks: list[str] = []
    proteins = request.paths or _pasted_proteins(request.text, remarks.append)
    progress("Opening the pack", None)
    pack = load_pack(request.pack)
    run = AnnotationRun(request, annotate(proteins, pack=pack, progress=progress, note=remarks.append), pack.title)
    if names := request.names or _downloaded_names(run):
        try:
            run = run._replace(annotations=run.annotations.named(names, progress))
        except PuntError as error:  # The domains are worth having without their names.
            remarks.append(str(error))
    return run._replace(remarks=tuple(remarks))


def naming_job(run: AnnotationRun, names: Path, progress: Progress) -> AnnotationRun:
    return run._replace(request=run.request._replace(names=names), annotations=run.annotations.named(names, progress))


def _downloaded_names(run: AnnotationRun) -> Path | None:
    """For a pack without names, those that the window has fetched before."""
    if run.annotations.tree.has_names or not (release := run.release):
        return None
    path = downloads_folder() / release.stem / release.files.names.name
    return path if path.is_file() else None


def _pasted_proteins(text: str, note: Note) -> dict[str, str]:
    """FASTA, or one sequence with no header. It is read as a file is."""
    from punt_gui.formats.fasta import read_fasta

    has_headers = any(line.lstrip().startswith(">") for line in text.splitlines())
    with TemporaryDirectory(prefix="punt-") as folder:
        path = Path(folder, "pasted.fa")
        path.write_text(text if has_headers else f">{_BARE_SEQUENCE_ID}\n{text}", "utf-8", errors="replace")
        try:
            records = read_fasta(path, note=lambda remark: note(remark.replace(str(path), PASTED)))
        except PuntError as error:
            raise PuntError(str(error).replace(str(path), PASTED)) from error
    return {record.id: record.sequence for record in records}
