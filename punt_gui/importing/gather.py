"""The first pass over a score file, in which names become numbers."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from punt_gui.core.arrays import Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.sparse import Cells
from punt_gui.formats import limits
from punt_gui.formats.scores.reading import Hits, Reading, Request
from punt_gui.importing.aligned_ranges import hold_ranges
from punt_gui.importing.numbering import Numbering
from punt_gui.importing.spill_buffer import SpillBuffer
from punt_gui.importing.stand_ins import StandIns


@dataclass
class Gathered:
    """All of a file's scores. The `buffer`'s rows index `queries`, and its columns `targets`."""

    buffer: SpillBuffer
    queries: list[str]
    targets: list[str]
    is_matrix: bool = False
    count: int = 0
    lowest: float = np.inf
    highest: float = -np.inf
    negatives: int = 0
    minus_ones: int = 0
    minus_infinities: int = 0
    plus_infinities: int = 0

    @property
    def infinities(self) -> int:
        return self.minus_infinities + self.plus_infinities

    def tally(self, values: np.ndarray) -> None:
        finite = np.isfinite(values)
        if not finite.all():
            self.minus_infinities += int(np.isneginf(values).sum())
            self.plus_infinities += int(np.isposinf(values).sum())
            values = values[finite]
        self.count += values.size
        self.lowest = min(self.lowest, float(values.min(initial=np.inf)))
        self.highest = max(self.highest, float(values.max(initial=-np.inf)))
        if self.lowest < 0:
            self.negatives += int(np.count_nonzero(values < 0))
            self.minus_ones += int(np.count_nonzero(values == -1))


def gather(reading: Reading, request: Request, buffer: SpillBuffer) -> Gathered:
    queries, targets = Numbering(reading, "query"), Numbering(reading, "target")
    gathered = Gathered(buffer, [], [])
    seen: dict[int, tuple[int, int]] = {}
    columns = None
    stand_ins = StandIns(reading, request)

    def add_hits(hits: Hits, rows: Ints) -> None:
        found = targets.scattered(hits.targets, hits.lines)
        buffer.add(Cells(rows, found, np.ascontiguousarray(hits.values)))
        hold_ranges(buffer, rows, found, hits)

    # The next part is parsed while the targets are numbered.
    with ThreadPoolExecutor(1) as helper:
        waiting: Future[None] = helper.submit(lambda: None)
        for hits in map(stand_ins.removed_from, reading.parts):
            rows = queries(hits.queries, hits.lines)
            if hits.values.ndim == 2:
                gathered.is_matrix = True
                _check_rows(reading, hits, rows, seen)
                if columns is None:
                    if (twice := hits.targets.is_duplicated()).any():
                        raise PuntError(f"{reading.name}: two columns have the name {hits.targets.filter(twice)[0]!r}")
                    columns = targets(hits.targets, None)
                buffer.add(Cells(rows[:, None], columns[None, :], hits.values))
            else:
                if hits.targets.has_nulls():
                    named = hits.targets.is_not_null().to_numpy()
                    hits, rows = hits.take(named), rows[named]
                waiting.result()
                waiting = helper.submit(add_hits, hits, rows)
            gathered.tally(hits.values)
            stand_ins.watch(hits, (gathered.lowest, gathered.highest))
            if gathered.count > limits.SCORES:
                raise PuntError(f"{reading.name}: it holds over the limit of {limits.SCORES:,} scores")
        waiting.result()
    stand_ins.check((gathered.lowest, gathered.highest))
    gathered.queries, gathered.targets = queries.names(), targets.names()
    return gathered


def _check_rows(reading: Reading, hits: Hits, rows: Ints, seen: dict[int, tuple[int, int]]) -> None:
    """A matrix may repeat a row only with the same scores."""
    lines = range(1, len(rows) + 1) if hits.lines is None else hits.lines.tolist()
    for at, (row, line) in enumerate(zip(rows.tolist(), lines, strict=True)):
        digest = hash(hits.values[at].tobytes())
        first, earlier = seen.setdefault(row, (line, digest))
        if earlier != digest:
            cause = f"{reading.unit}s {first} and {line} give the id {hits.queries[at]} different scores"
            raise PuntError(f"{reading.name}: {cause}")
