"""Where a study file has been and where it is now, so that its notes can follow it."""

import hashlib
import os
import weakref
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.study.json_value import JsonValue
from punt_gui.study.store.documents import read_document, write_document
from punt_gui.study.store.folders import user_folder
from punt_gui.study.store.output import make_folder

_MOST_SIGHTINGS = 2000


class Sighting(NamedTuple):
    """A study file with this fingerprint was written or opened at this resolved path."""

    fingerprint: str
    path: str


def fingerprint(study_path: Path) -> str:
    """A name for a study file's content, from its members' checksums; "" if there is no study there."""
    if not study_path.is_file():
        return ""
    try:
        with zipfile.ZipFile(study_path) as archive:
            members = [(info.filename, info.file_size, info.CRC) for info in archive.infolist()]
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile):
        return ""
    return hashlib.sha256(repr(members).encode()).hexdigest()[:16]


def sightings() -> list[Sighting]:
    """Oldest first. A list that is absent or spoilt is an empty one."""

    def build(data: JsonValue) -> list[Sighting]:
        return [Sighting(each["fingerprint"].text(), each["path"].text()) for each in data["sightings"].items()]

    with suppress(PuntError):
        return read_document(_list_file(), "sightings", 1, build)
    return []


def last_seen(known: list[Sighting]) -> dict[str, str]:
    """By path, the fingerprint of the study that was there last."""
    return {each.path: each.fingerprint for each in known}


def record_sighting(study_path: Path, forget: Iterable[Path] = ()) -> None:
    """Remember the study that is there now, and that it is no longer at the paths to `forget`."""
    new, known = Sighting(fingerprint(study_path), str(study_path.resolve())), sightings()
    gone = {Sighting(new.fingerprint, str(path)) for path in forget}
    if new.fingerprint and (gone or last_seen(known).get(new.path) != new.fingerprint):
        kept = [*(each for each in known if each != new and each not in gone), new][-_MOST_SIGHTINGS:]
        with suppress(PuntError, UnicodeError):  # With no home to write to, a study must still be made and opened.
            make_folder(_list_file().parent)
            body = {"sightings": [each._asdict() for each in kept]}
            write_document(_list_file(), "sightings", 1, body, guarded=False)


def _list_file() -> Path:
    return user_folder("data") / "studies.json"


class OpenFile:
    """Finds a study again that is renamed or moved while it is open."""

    def __init__(self, path: Path) -> None:
        self._status = path.stat()
        self._link: Path | None = None
        if hasattr(os, "O_PATH"):  # Linux keeps a link to each open file, which follows it within its disk.
            descriptor = os.open(path, os.O_PATH)
            weakref.finalize(self, os.close, descriptor)
            self._link = Path(f"/proc/self/fd/{descriptor}")

    def moved_from(self, path: Path) -> Path | None:
        """Its new place; None if it is still at `path`, or cannot be found."""
        if self._is_at(path):
            return None
        with suppress(OSError):
            candidates = [self._link.readlink()] if self._link else path.parent.glob("*.punt")
            # NFS gives a hidden name to an open file that is deleted.
            return next((each for each in candidates if self._is_at(each) and not each.name.startswith(".nfs")), None)
        return None

    def _is_at(self, path: Path) -> bool:
        try:
            status = path.stat()
        except OSError:
            return False
        return os.path.samestat(status, self._status) and status.st_mtime_ns == self._status.st_mtime_ns
