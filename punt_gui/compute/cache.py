"""Finished blocks on disk, each named by what it was computed from."""

import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from punt_gui.core.arguments import argument
from punt_gui.core.arrays import Arrays
from punt_gui.core.errors import PuntError
from punt_gui.study.store.output import atomic_write

LIMIT_BYTES = 20 << 30


def key_of(*parts: object) -> str:
    """A name for arrays, by their content, and for other values, by their `repr`."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(repr((part.dtype.str, part.shape) if isinstance(part, np.ndarray) else part).encode() + b"\0")
        if isinstance(part, np.ndarray):
            digest.update(np.ascontiguousarray(part).data)
    return digest.hexdigest()[:32]


def pack(arrays: dict[str, Any]) -> bytes:
    packed = io.BytesIO()
    np.savez_compressed(packed, **arrays)
    return packed.getvalue()


def unpack(packed: bytes) -> Arrays:
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        return dict(arrays)


class Cache:
    """Each file appears whole or not at all, so a run may be killed, and several may share one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()

    def __contains__(self, key: str) -> bool:
        try:
            os.utime(self._path(key))  # Marks it as used.
        except OSError:
            return os.access(self._path(key), os.R_OK)
        return True

    def load(self, key: str) -> Arrays | None:
        """None if the block is absent or damaged."""
        try:
            return unpack(self._path(key).read_bytes())
        except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
            return None

    def store(self, key: str, packed: bytes) -> None:
        self._write(self._path(key), packed)

    def groups(self, scorer: str) -> Iterator[list[str]]:
        """The groups of domains, as digests, that a scorer's blocks have been made of; oldest first."""
        for path in sorted((self.folder / "groups" / scorer).glob("*.txt")):
            with suppress(OSError, ValueError):
                yield path.read_text().split()

    def add_groups(self, scorer: str, groups: Sequence[Sequence[str]]) -> None:
        folder = self.subfolder("groups", scorer)
        for number, group in enumerate(groups, start=len(list(folder.iterdir()))):
            self._write(folder / f"{number:09}-{key_of(group)}.txt", "\n".join(group).encode())

    def subfolder(self, *names: str) -> Path:
        folder = self.folder.joinpath(*names)
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PuntError(
                f"{self.folder}: the cache cannot be written ({error.strerror}). "
                f"Choose another folder with {argument('cache')}."
            ) from error
        return folder

    def prune(self, limit: int = LIMIT_BYTES) -> None:
        """Remove the blocks and shards that have lain unused for longest, until the rest fit in `limit` bytes."""
        with suppress(OSError):  # Another run may be pruning too.
            paths = chain(self.folder.glob("blocks/??/*.block"), self.folder.glob("shards/*/*.shard"))
            files = [(path.stat(), path) for path in paths]
            for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
                limit -= status.st_size
                if limit < 0:
                    path.with_suffix(".index").unlink(missing_ok=True)
                    path.unlink()

    def _path(self, key: str) -> Path:
        return self.folder / "blocks" / key[:2] / f"{key}.block"

    def _write(self, path: Path, content: bytes) -> None:
        self.subfolder(*path.parent.relative_to(self.folder).parts)
        with atomic_write(path, guarded=False) as file:
            file.write(content)
