"""Scores that wait between two passes: in memory up to a budget, and on disk beyond it."""

import io
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any

import numpy as np

from punt_gui.core.errors import PuntError
from punt_gui.core.sparse import Cells
from punt_gui.study.store.folders import user_folder


def flat(cells: Cells) -> Cells:
    """The cells that have a score. A block of a matrix is held as a column of rows, a row of columns, and values."""
    scored = ~np.isnan(cells.value)
    if cells.value.ndim == 1 and scored.all():
        return cells
    row, column = (np.broadcast_to(array, scored.shape)[scored] for array in (cells.row, cells.column))
    return Cells(row, column, cells.value[scored])


class SpillBuffer(ExitStack):
    """Cells under whole-number keys."""

    def __init__(self, budget: int) -> None:
        super().__init__()
        self._room = budget
        self._entries: dict[int, list[Cells | int]] = defaultdict(list)
        self._file: IO[bytes] | None = None

    def add(self, cells: Cells, key: int = 0) -> None:
        self._room -= sum(array.nbytes for array in cells)
        if self._room >= 0:
            self._entries[key].append(cells)
            return
        folder = user_folder("cache")  # The system's temporary folder is often held in memory.
        try:
            if self._file is None:
                folder.mkdir(parents=True, exist_ok=True)
                self._file = self.enter_context(tempfile.TemporaryFile(dir=folder))  # noqa: SIM115
            self._entries[key].append(self._file.seek(0, io.SEEK_END))
            for array in cells:
                np.save(self._file, array, allow_pickle=False)
        except OSError as error:
            cause = f"has no room for the scores while they are sorted ({error.strerror or error})"
            raise PuntError(f"{folder}: {cause}; free some space, or point PUNT_HOME elsewhere") from error

    def __exit__(self, kind: Any, error: Any, trace: Any) -> Any:
        self._entries.clear()
        super().__exit__(kind, error, trace)
        if isinstance(error, MemoryError):
            raise PuntError("there is not enough memory for these scores; keep fewer hits for each query") from None

    def __len__(self) -> int:
        return len(self._entries[0])

    def _load(self, entry: Cells | int) -> Cells:
        if isinstance(entry, Cells):
            return entry
        assert self._file
        self._file.seek(entry)
        return Cells(np.load(self._file), np.load(self._file), np.load(self._file))

    def some(self, most: int | None = None) -> Iterator[Cells]:
        """The entries of key 0, or about `most` of them, evenly spread."""
        entries = self._entries[0]
        return map(self._load, entries[:: max(len(entries) // most, 1) if most else 1])

    def drain(self, key: int = 0) -> Iterator[Cells]:
        """A key's entries, each let go of as it is handed out."""
        entries = self._entries.pop(key, [])[::-1]
        while entries:
            yield self._load(entries.pop())
