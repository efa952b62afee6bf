"""Where a study's notes are kept, and how they follow it when it is renamed or moved."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from punt_gui.core.errors import PuntError
from punt_gui.study.curation import Curation, read_curation, write_curation
from punt_gui.study.store.bundled import is_bundled
from punt_gui.study.store.folders import user_folder
from punt_gui.study.store.guard import NOTES_ENDING
from punt_gui.study.store.output import make_folder
from punt_gui.study.store.study_file import read_ids
from punt_gui.study.store.whereabouts import OpenFile, fingerprint, last_seen, record_sighting, sightings
from punt_gui.study.study import Study


class NotesFile:
    """Beside the study, or among the user's own files if the study is bundled, read-only or only in memory."""

    def __init__(self, study: Study, study_path: Path | None) -> None:
        self._study, self.study_path = study, study_path and study_path.resolve()
        self._remarks: list[str] = []
        self._open_file: OpenFile | None = None
        if self.study_path and self.study_path.is_file() and not is_bundled(self.study_path):
            with suppress(OSError):
                self._open_file = OpenFile(self.study_path)

    @cached_property
    def _path_in_memory(self) -> Path:
        return _private("memory", "\n".join([self._study.title, *self._study.labels.ids]))

    @property
    def path(self) -> Path:
        """Where they are saved."""
        if not self.study_path:
            return self._path_in_memory
        private, beside = _places(self.study_path)
        # Notes for a study that has gone wait among the user's files, and no folder is made again for them.
        in_use = _existing(self.study_path) or (beside if self.study_path.exists() else private)
        return in_use if os.access(beside.parent, os.W_OK) else private

    def load(self) -> Curation:
        """With any notes that the study has left behind under an earlier name."""
        if self.study_path and self._open_file:
            earlier = self._earlier_paths(self.study_path)
            for path in earlier:
                self._take_over(path)
            record_sighting(self.study_path, forget=earlier)
        return self._stored() or Curation()

    def save(self, curation: Curation, before: Curation) -> None:
        """Save the changes since `before`. Keeps what another window has saved meanwhile, and never writes over a
        file that it cannot read."""
        self._write(curation.merged(before, self._stored() or before))

    def take_in(self, other: Curation) -> None:
        """Add the work on another study. Its corrections hold, and any setting saved here stays."""
        if self.study_path and not self.study_path.is_file():  # The study went down a pipe.
            return
        own = self._stored() or Curation()
        if (joined := other.marks.joined(own).joined(other)) != own:
            self._write(joined)
            self._remarks.append(f"the notes are carried over to {self.path}")

    def take_remarks(self) -> list[str]:
        """What the user has yet to be told of where the notes came from or went."""
        remarks, self._remarks = self._remarks, []
        return remarks

    def follow_study(self) -> bool:
        """If the study has moved while it was open, take the notes after it. True if it has."""
        old = self.study_path
        if not old or not self._open_file or not (new := self._open_file.moved_from(old)):
            return False
        self.study_path = new
        try:
            self._take_over(old)
        except PuntError:
            self.study_path = old
            raise
        record_sighting(new, forget=[old])
        return True

    def _stored(self) -> Curation | None:
        if self.study_path:
            return notes_at(self.study_path)
        return read_curation(self.path) if self.path.exists() else None

    def _write(self, curation: Curation) -> None:
        make_folder(self.path.parent)
        write_curation(curation, self.path)

    def _take_over(self, earlier_path: Path) -> None:
        """Notes are moved, or copied if another study has taken the earlier name, as after a new import."""
        if not (left := _existing(earlier_path)):
            return
        assert self.study_path
        found, own, identity = read_curation(left), self._stored(), fingerprint(self.study_path)
        name_in_use = earlier_path.exists() or last_seen(sightings()).get(str(earlier_path), identity) != identity
        if name_in_use and (own or (found.marked and not _fits(found, self._study.labels.ids))):
            return
        self._write(found.joined(own or Curation()))
        if not name_in_use:
            with suppress(OSError):
                left.unlink()
        self._remarks.append(f"the notes in {left} have followed the study to {self.path}")

    def _earlier_paths(self, study_path: Path) -> list[Path]:
        """Where this study has been and is no longer. If it is new to this user, the notes' ids have to tell."""
        own, known = fingerprint(study_path), sightings()
        seen = [Path(each.path) for each in known if each.fingerprint == own]
        earlier = [path for path in seen if path != study_path and fingerprint(path) != own]
        if any(map(_existing, (study_path, *earlier))):
            return earlier
        orphans = _orphans(study_path.parent, self._study.labels.ids)
        all_unseen = not seen and not last_seen(known).keys() & map(str, orphans)
        if len(orphans) == 1 and all_unseen and not _has_rival(study_path, *orphans.values()):
            return list(orphans)
        for path in orphans:
            self._remarks.append(
                f"the notes in {_beside(path)} are on this study's domains, and no study has their name; "
                f"to use them here, rename the file to {_beside(study_path).name}"
            )
        return earlier


def notes_at(study_path: Path) -> Curation | None:
    """The notes that a study at this path has, or will have once it is written."""
    path = _existing(study_path.resolve())
    return read_curation(path) if path else None


def _beside(study_path: Path) -> Path:
    return study_path.with_name(study_path.name + NOTES_ENDING)


def _private(stem: str, identity: str) -> Path:
    digest = hashlib.sha256(os.fsencode(identity)).hexdigest()[:12]
    return user_folder("data") / "notes" / f"{stem}.{digest}{NOTES_ENDING}"


def _places(study_path: Path) -> tuple[Path, Path]:
    """Among the user's files, and beside the study. The first counts if both exist."""
    if is_bundled(study_path):
        own = user_folder("data") / "notes" / _beside(study_path).name
        return own, own
    return _private(study_path.name, str(study_path)), _beside(study_path)


def _existing(study_path: Path) -> Path | None:
    return next(filter(os.path.exists, _places(study_path)), None)


def _fits(curation: Curation, ids: Iterable[str]) -> bool:
    """Whether most of the marked domains are among `ids`."""
    return 2 * len(curation.marked.intersection(ids)) > len(curation.marked)


def _orphans(folder: Path, ids: Iterable[str]) -> dict[Path, Curation]:
    """The notes on these domains whose study has gone from the folder, by that study's path."""
    found = {}
    for notes in sorted(folder.glob(f"*.punt{NOTES_ENDING}")):
        study_path = notes.with_name(notes.name.removesuffix(NOTES_ENDING))
        with suppress(PuntError):
            if not study_path.exists() and _fits(curation := read_curation(notes), ids):
                found[study_path] = curation
    return found


def _has_rival(study_path: Path, orphan: Curation) -> bool:
    """Whether another study in the folder could as well be the one that these notes have lost."""
    others = (path for path in study_path.parent.glob("*.punt") if path != study_path and not _existing(path))
    return any(_fits(orphan, read_ids(path)) for path in others)
