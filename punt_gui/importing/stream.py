"""The scores of unlabelled queries, in batches, from a file of any size."""

from collections.abc import Container, Iterable, Iterator
from typing import Any

import numpy as np

from punt_gui.core.arrays import Ints, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.formats.ids import ClassNames, Names
from punt_gui.formats.options import GUESS, Expected, ScoreOptions
from punt_gui.formats.scores.reading import Known, Request
from punt_gui.formats.tables.cells import examples
from punt_gui.importing.aligned_ranges import best_ranges
from punt_gui.importing.assemble import Understood
from punt_gui.importing.spill_buffer import SpillBuffer
from punt_gui.study.scores import QueryBatch, Scores

MEMORY_BYTES = 48 << 20


def stream_queries(
    path: Any,
    references: Iterable[str],
    classes: Iterable[str],
    options: ScoreOptions = GUESS,
    expect: Expected | None = None,
    progress: Progress = silent,
    note: Note = ignore,
    every_class: bool = False,
    ranges_among: Container[str] = (),
) -> Iterator[QueryBatch]:
    """Each query once, with all of its scores, from a path or anything else that `read_scores` takes.

    The whole file is checked before the first batch. All batches share one `targets`: the `references` or the
    `classes`, in the order given, and then the file's other targets. `expect` picks the score among the file's
    columns, and gives the direction where the file does not. `note` is told what was read. With `every_class`, a
    wide class table must have a column for each of the `classes`. Where the file tells, a batch has the aligned range
    of each query's best hit among `ranges_among`.
    """
    request = Request(Known(Names(references), ClassNames(classes)), options, expect, bool(ranges_among))
    with SpillBuffer(MEMORY_BYTES) as buffer:
        read = Understood.of(path, "the scores", request, buffer, progress)
        side, direction, ids = read.joined.targets, read.direction, strings(read.joined.queries.names)
        pairwise = side.are_ids if side.names or not expect or expect.pairwise is None else expect.pairwise
        known = (request.known.ids if pairwise else request.known.classes).known
        has_strangers = side.unknown and options.unknown != "drop"  # The caller's refusal of those says more.
        if every_class and read.gathered.is_matrix and not pairwise and not has_strangers:
            _check_columns(read.reading.name, known, side.places)
        note(f"{read.reading.name}: {len(ids):,} queries; {'; '.join(read.facts())}")
        for warning in read.reading.warnings:
            note(f"{read.reading.name}: {warning}")
        columns = side.places.copy()
        columns[side.places < 0] = len(known) + np.arange(len(side.unknown))
        targets = strings(known + side.unknown)
        if options.unknown == "drop":
            columns, targets = side.places, targets[: len(known)]
        ranges = None
        if ranges_among and pairwise and not read.joined.swapped:
            counts = np.array([*(name in ranges_among for name in known), False])[side.places]
            ranges = best_ranges(buffer, len(ids), np.where(counts, side.places, -1), direction.higher_is_better)
        rows = np.arange(len(ids), dtype=np.int32)
        for first, matrix in read.batches(rows, columns, len(ids), MEMORY_BYTES, progress):
            some = slice(first, first + len(matrix))
            scores = Scores(
                matrix,
                targets,
                pairwise,
                direction.higher_is_better,
                direction.measure,
                read.source,
                ranges=ranges and ranges.take(some),
            )
            yield QueryBatch(ids[some], scores)


def _check_columns(name: str, classes: list[str], places: Ints) -> None:
    """Once a table is sparse, a column that it lacks would pass for a class that no query scores."""
    if missing := [classes[at] for at in np.setdiff1d(np.arange(len(classes)), places).tolist()]:
        raise PuntError(
            f"{name}: the table has no column for {len(missing):,} of the policy's classes ({examples(missing)}). "
            "The cutoffs hold only for the classes that they were tuned on."
        )
