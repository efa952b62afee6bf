"""What an output may take the place of: nothing, an empty file, or an earlier output of its own kind.

A command calls `check_output` or `check_outputs` before it starts work. `output.atomic_write` then checks every file
once more as it puts it in place, so a writer that was never checked cannot replace another kind of file either.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.study.store.file_kinds import FIGURE_KINDS, FileKind, have_one_header, head_of, kind_of
from punt_gui.study.store.folders import can_make_folder

NOTES_ENDING = ".notes.json"
_ADVICE = "choose another name for the output"


class Output(NamedTuple):
    """A file to be written. `path` is None if it was not asked for, and `kind` if only the writer knows it."""

    path: str | Path | None
    kind: FileKind | None


def check_output(path: str | Path | None, kind: FileKind | None, *inputs: object) -> None:
    check_outputs([Output(path, kind)], inputs)


def check_outputs(outputs: Iterable[Output], inputs: Iterable[object] = ()) -> None:
    """Refuse an output that is an input, another output, write-protected, of another kind, or cannot be written.

    Inputs that are no paths, such as None or a data frame, are passed over.
    """
    sources = [Path(each) for each in inputs if isinstance(each, str | Path)]
    earlier: list[Path] = []
    for name, kind in outputs:
        if name is None:
            continue
        with explaining_failure(path := Path(name)):
            if is_stream(path):
                continue
            if any(_same_file(path, source) for source in sources if source.exists()):
                raise PuntError(f"{path}: this is one of the input files; {_ADVICE}")
            if any(_same_file(path, other) for other in earlier):
                raise PuntError(f"{path}: two outputs have this name; give each its own")
            _check_writable(path)
            _check_not_a_studys_notes(path, kind)
            if kind and path.exists() and (held := head_of(path)) and _held_kind(path, held) is not kind:
                raise _another_kind(path, held, kind)
        earlier.append(path)


def check_figure_folder(
    folder: str | Path | None, stems: Iterable[str], *other_outputs: str | Path, inputs: Iterable[object] = ()
) -> None:
    """For a folder that will get figures as SVG, PDF and TSV. `stems` are patterns that match their names."""
    if folder is None:
        return
    with explaining_failure(folder := Path(folder)):
        if not can_make_folder(folder):
            raise PuntError(f"{folder}: the folder cannot be made or written to; choose a place that you may write to")
        patterns = {f"{stem}.{ending}": FIGURE_KINDS[ending] for stem in stems for ending in ("svg", "pdf", "tsv")}
        for other in map(Path, other_outputs):
            among_figures = _same_file(other.parent, folder) and any(map(other.match, patterns))
            if among_figures or folder.resolve().is_relative_to(other.resolve()):
                raise PuntError(f"{other}: the figures need this name; {_ADVICE}")
        earlier = [Output(path, kind) for pattern, kind in patterns.items() for path in folder.glob(pattern)]
        check_outputs(earlier, inputs)


def check_replacement(path: Path, written: Path) -> None:
    """The last check, before the finished file `written` takes the place of `path`."""
    if path.exists():
        _check_writable(path)
        held, new = head_of(path), head_of(written)
        kind = kind_of(new)
        if held and not (_held_kind(path, held) is kind if kind else have_one_header(held, new)):
            raise _another_kind(path, held, kind)


def is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, which is written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def explaining_failure(path: str | Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _unwritable(path, error.strerror or str(error)) from error


def _same_file(first: Path, second: Path) -> bool:
    """Also through links, and for files that do not exist yet."""
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)


def _held_kind(path: Path, head: bytes) -> FileKind | None:
    """Only Punt uses the ending .punt, so such a file of no known kind is a damaged study, and can be made again."""
    return kind_of(head) or (FileKind.STUDY if path.suffix == ".punt" else None)


def _check_writable(path: Path) -> None:
    folder = Path(os.path.realpath(path)).parent
    if path.is_dir():
        raise _unwritable(path, "it is a folder")
    if not folder.is_dir():
        raise _unwritable(path, "there is no such folder")
    if not os.access(folder, os.W_OK):
        raise _unwritable(path, "its folder is read-only")
    # The system lets an administrator write any file, and lets anyone replace one, so the file's own mode is asked.
    if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise PuntError(f"{path}: the file is write-protected; make it writable, or {_ADVICE}")


def _check_not_a_studys_notes(path: Path, kind: FileKind | None) -> None:
    """Exported notes may start a study's notes file, but nothing replaces one, and nothing else may take its name."""
    study = Path(str(path).removesuffix(NOTES_ENDING))
    if study != path and study.is_file() and (path.exists() or kind is not FileKind.NOTES):
        raise PuntError(f"{path}: the notes of {study.name} are kept under this name; {_ADVICE}")


def _another_kind(path: Path, held: bytes, wanted: FileKind | None) -> PuntError:
    found, new = _held_kind(path, held), wanted.value if wanted else "a table with these columns"
    what = f"holds {found.value}, not {new}" if found else f"exists and is not {new} from Punt"
    return PuntError(f"{path}: the file {what}, so it is not replaced; delete it first, or {_ADVICE}")


def _unwritable(path: str | Path, cause: str) -> PuntError:
    return PuntError(
        f"{path}: cannot be written ({cause}). Any earlier file is unchanged; "
        "free some space, or choose a folder that exists and that you may write to."
    )
