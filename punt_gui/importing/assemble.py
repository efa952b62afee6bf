"""The second pass over a file's scores, which puts them in rows and columns of the caller's choosing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from punt_gui.core.arrays import Floats, Ints, run_starts
from punt_gui.core.progress import Progress
from punt_gui.core.sparse import Cells, Sparse
from punt_gui.formats.scores.reading import Reading, Request
from punt_gui.formats.scores.registry import open_scores
from punt_gui.importing.gather import Gathered, gather
from punt_gui.importing.joining import Joined, join
from punt_gui.importing.score_direction import WORDS, ScoreDirection, interpret
from punt_gui.importing.spill_buffer import SpillBuffer, flat
from punt_gui.importing.triangle import mirror_triangle
from punt_gui.importing.two_classes import add_other_class, refuse_signed_predictions
from punt_gui.study.scores import Source

BATCH_CELLS = 1_000_000
BATCH_ROWS = 50_000


@dataclass(frozen=True)
class Understood:
    """A score file that has been read, joined and interpreted. Its scores can be taken once."""

    reading: Reading
    gathered: Gathered
    joined: Joined
    direction: ScoreDirection

    @classmethod
    def of(cls, scores: Any, name: str, request: Request, buffer: SpillBuffer, progress: Progress) -> "Understood":
        with open_scores(scores, name, request, progress) as reading:
            gathered = gather(reading, request, buffer)
        mirror_triangle(gathered, reading, request)
        refuse_signed_predictions(gathered, reading, request)
        add_other_class(gathered, reading, request)
        progress("Joining the ids", None)
        joined = join(gathered, reading, request)
        return cls(reading, gathered, joined, interpret(gathered, joined, reading, request))

    @property
    def source(self) -> Source:
        reading = self.reading
        return Source(reading.source.program, reading.source.version, f"{reading.format}, {reading.column}")

    def facts(self, dropped: frozenset[str] = frozenset(), on_queries: Sequence[str] = ()) -> list[str]:
        reading, direction = self.reading, self.direction
        return [
            f"format: {reading.format}",
            f"score: {reading.column}; {WORDS[direction.higher_is_better]} is better ({direction.reason})",
            *on_queries,
            self.joined.targets.describe("target ids" if self.joined.targets.are_ids else "classes", dropped),
            *reading.notes,
        ]

    def cells(self, rows: Ints, columns: Ints, progress: Progress) -> Iterator[Cells]:
        """`rows` numbers each query and `columns` each target; -1 leaves one out. Cells may repeat."""
        total = len(self.gathered.buffer)
        for done, cells in enumerate(map(flat, self.gathered.buffer.drain())):
            progress("Arranging the scores", done / total)
            row, column = (cells.column, cells.row) if self.joined.swapped else (cells.row, cells.column)
            cells = self.direction.clean(Cells(rows[row], columns[column], cells.value))
            counts = (cells.row >= 0) & (cells.column >= 0)
            yield cells if counts.all() else cells.take(counts)

    def batches(
        self, rows: Ints, columns: Ints, n_rows: int, budget: int, progress: Progress
    ) -> Iterator[tuple[int, Sparse]]:
        """Each run of rows, with the number of its first. Every row is in one, with all of its scores."""
        size = int(np.clip(BATCH_CELLS * n_rows // max(self.gathered.count, 1), 1, BATCH_ROWS))
        with SpillBuffer(budget) as buffer:
            for cells in self.cells(rows, columns, progress):
                keys = (cells.row // size).astype(np.uint16)
                if (keys[1:] < keys[:-1]).any():
                    order = np.argsort(keys, kind="stable")
                    cells, keys = cells.take(order), keys[order]
                for start, stop in pairwise([*run_starts(keys).tolist(), len(keys)]):
                    buffer.add(cells.take(np.arange(start, stop)), int(keys[start]))
            for key, first in enumerate(range(0, n_rows, size)):
                progress("Sorting the scores", first / n_rows)
                nothing = Cells(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))
                row, column, value = map(np.concatenate, zip(nothing, *buffer.drain(key), strict=True))
                cells = Cells(row - first, column, value)
                yield first, Sparse.from_cells(cells, min(size, n_rows - first), self.direction.higher_is_better)

    def dense(self, rows: Ints, columns: Ints, shape: tuple[int, int], progress: Progress) -> Floats:
        matrix = np.full(shape, np.nan, dtype=next(self.gathered.buffer.some()).value.dtype)
        best = np.fmax if self.direction.higher_is_better else np.fmin
        for cells in self.cells(rows, columns, progress):
            best.at(matrix.reshape(-1), cells.row.astype(np.int64) * shape[1] + cells.column, cells.value)
        return matrix
