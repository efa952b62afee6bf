"""One scorer's scores, joined to labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Unpack

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, Strings, lookup, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.sparse import Matrix, Sparse, blocks, cells_of
from punt_gui.formats.labels.reader import LabelsLike, read_labels
from punt_gui.formats.options import LabelOptions, ScoreKeywords, ScoreOptions
from punt_gui.formats.scores.reading import Known, Request
from punt_gui.formats.scores.registry import ScoresLike
from punt_gui.formats.tables.cells import examples
from punt_gui.importing.assemble import Understood
from punt_gui.importing.score_direction import WORDS
from punt_gui.importing.spill_buffer import SpillBuffer
from punt_gui.study.scores import Scores

MEMORY_BYTES = 4 << 30


@dataclass(frozen=True, eq=False)
class ScoreFile:
    """`scores` has a row for each of the labels' `ids`. `facts` and `warnings` say what was read."""

    name: str
    ids: Strings
    scores: Scores
    listed: Bools  # Whether the file names each row, with or without a score.
    is_matrix: bool
    facts: list[str]
    warnings: list[str]
    guesses: dict[str, str]  # What some of the options came to.

    def pairs(self) -> Iterator[tuple[str, str, float]]:
        """Each (query, target, score), with names spelt as in the labels."""
        for start, stop in blocks(self.scores.matrix):
            row, column, value = cells_of(self.scores.matrix, start, stop)
            yield from zip(self.ids[row], self.scores.targets[column], value.tolist(), strict=True)

    @property
    def scored(self) -> Bools:
        matrix = self.scores.matrix
        return np.diff(matrix.starts) > 0 if isinstance(matrix, Sparse) else np.isfinite(np.fmax.reduce(matrix, axis=1))

    @property
    def no_hit(self) -> list[str]:
        """The labelled rows that have no score."""
        return self.ids[~self.scored].tolist()


def read_scores(
    scores: ScoresLike,
    labels: LabelsLike,
    *,
    level: Literal["fold", "superfamily", "family"] | None = None,
    **options: Unpack[ScoreKeywords],
) -> ScoreFile:
    """Read one scorer's scores, as `punt import` does.

    Parameters
    ----------
    scores : path, data frame or ScoreArray
        A tuple `(matrix, rows, columns)` is taken for a `ScoreArray`.
    labels : path, data frame, dict of columns or Labels
    level : {"fold", "superfamily", "family"}, optional
        The level that is the class.
    **options
        The fields of `ScoreOptions`, such as `score=3` or `better="lower"`.

    Returns
    -------
    ScoreFile
        Its `pairs()` gives each (query, target, score), and its `facts` and `warnings` say what was read.
    """
    given = read_labels(labels, LabelOptions(level=level))
    known = Known.labelled(given.ids, given.classes, given.families, given.splits)
    return join_scores(scores, "the scores", known, ScoreOptions(**options))


def join_scores(
    scores: ScoresLike, name: str, known: Known, options: ScoreOptions, progress: Progress = silent
) -> ScoreFile:
    ids = strings(known.ids.known)
    with SpillBuffer(MEMORY_BYTES) as buffer:
        read = Understood.of(scores, name, Request(known, options), buffer, progress)
        queries, side, reading = read.joined.queries, read.joined.targets, read.reading
        targets, columns = (ids, side.places) if side.are_ids else _class_columns(read, options)
        matrix = _matrix(read, queries.places, columns, (len(ids), len(targets)), progress)
    for each, what in ((queries, "queries"), (side, "targets")):
        if each.share < 0.5 and each.matched < len(each.known) / 2:
            reading.warnings.append(f"most of its {what} are not in the labels: {examples(each.unknown)}")
    count = len(matrix.values) if isinstance(matrix, Sparse) else int(np.count_nonzero(~np.isnan(matrix)))
    if not count:
        raise PuntError(f"{reading.name}: none of its scores is between names that are in the labels")
    listed = np.zeros(len(ids), dtype=bool)
    listed[queries.places[queries.places >= 0]] = True
    kind = "pairwise scores" if side.are_ids else f"scores for {len(targets):,} classes"
    facts = read.facts(known.dropped, [f"{count:,} {kind}", queries.describe("query ids", known.dropped)])
    joined = Scores(matrix, targets, side.are_ids, read.direction.higher_is_better, read.direction.measure, read.source)
    guesses = {
        "score": reading.column,
        "better": WORDS[joined.higher_is_better],
        "transpose": "yes" if read.joined.swapped else "no",
    }
    return ScoreFile(reading.name, ids, joined, listed, read.gathered.is_matrix, facts, reading.warnings, guesses)


def _class_columns(read: Understood, options: ScoreOptions) -> tuple[Strings, Ints]:
    """A scorer may know classes that no labelled row has. They stay, since predicting one is an error."""
    side = read.joined.targets
    names = [side.known.known[at] if at >= 0 else name for name, at in zip(side.names, side.places, strict=True)]
    targets = sorted(set(names) - set(side.unknown if options.unknown == "drop" else ()))
    if side.unknown and options.unknown is None:
        read.reading.warnings.append(
            f"{len(side.unknown):,} of its classes are not in the labels ({examples(side.unknown)}); "
            f"predicting one is an error, unless you use {options.flag('unknown', 'drop')}"
        )
    return strings(targets), lookup(names, targets)


def _matrix(read: Understood, rows: Ints, columns: Ints, shape: tuple[int, int], progress: Progress) -> Matrix:
    if read.gathered.is_matrix and 3 * read.gathered.count >= 2 * shape[0] * shape[1]:
        return _narrowed(read.dense(rows, columns, shape, progress))
    most = read.gathered.count + read.gathered.infinities  # Room that stays unfilled takes no memory.
    starts, places, values = np.zeros(shape[0] + 1, np.int64), np.empty(most, np.int32), np.empty(most, np.float32)
    for first, batch in read.batches(rows, columns, shape[0], MEMORY_BYTES, progress):
        filled = starts[first]
        if values.itemsize < batch.values.itemsize and _narrowed(batch.values) is batch.values:
            held, values = values[:filled], np.empty(most, batch.values.dtype)
            values[:filled] = held
        starts[first : first + len(batch) + 1] = filled + batch.starts
        span = slice(filled, filled + len(batch.values))
        places[span], values[span] = batch.columns, batch.values
    return Sparse(starts, places[: starts[-1]], values[: starts[-1]])


def _narrowed(values: Floats) -> Floats:
    """As float32, if that loses nothing."""
    with np.errstate(over="ignore"):
        for part in (values.reshape(-1)[:1000], values):
            narrow = part.astype(np.float32, copy=False)
            if not np.array_equal(narrow, part, equal_nan=True):
                return values
    return narrow
