"""Each query's best hits, so that a study grows with its rows and not with their square."""

from collections.abc import Iterable

import numpy as np

from punt_gui.core.arrays import Floats, Ints, run_starts
from punt_gui.core.sparse import Sparse
from punt_gui.scorers.blocks.row_blocks import RowBlock

PER_CLASS = 3  # No class score takes more.
SAMPLING = 8


def best_columns(scores: Floats, higher_is_better: bool, keep: int | None, classes: Ints | None = None) -> Ints:
    """The best `keep` of one query's scores, best first; ties go to the earlier target.

    With the targets' `classes`, only each class's best three are taken, so that a large one cannot crowd out the rest.
    """
    costs = -scores if higher_is_better else scores
    keep = len(costs) if keep is None else keep
    sample, reach = costs[::SAMPLING], keep // SAMPLING + 1
    best = np.empty(0, dtype=np.intp)
    while True:
        # The sample gives a bound that leaves few scores to sort. NaN is sorted last, and is within no bound.
        reach *= 2
        bound = np.partition(sample, reach)[reach] if reach < len(sample) else np.nan
        near = np.flatnonzero(costs <= (np.inf if np.isnan(bound) else bound))
        if classes is not None and len(best):  # No later hit of a class that has its three need be sorted.
            has_room = np.bincount(classes[best], minlength=classes.max() + 1) < PER_CLASS
            near = np.concatenate([best[~has_room[classes[best]]], near[has_room[classes[near]]]])
            near.sort()
        best = near[np.argsort(costs[near], kind="stable")]
        if classes is not None:
            best = best[_first_of_each_class(classes[best])]
        if len(best) >= keep or np.isnan(bound):
            return best[:keep]


def _first_of_each_class(classes: Ints) -> Ints:
    """The positions of each class's first `PER_CLASS` entries, in order."""
    by_class = np.argsort(classes, kind="stable")
    starts = run_starts(classes[by_class])
    place_in_class = np.arange(len(classes)) - np.repeat(starts, np.diff(starts, append=len(classes)))
    return np.sort(by_class[place_in_class < PER_CLASS])


def best_hits(
    row_blocks: Iterable[RowBlock], names: Ints, higher_is_better: bool, keep: int | None, classes: Ints | None = None
) -> Sparse:
    """The row blocks' `best_columns`, with target i as column `names[i]`."""
    hits = {}
    for row_block in row_blocks:
        for row, scores in zip(row_block.rows, row_block.scores, strict=True):
            best = np.sort(best_columns(scores, higher_is_better, keep, classes))
            hits[row] = names[best].astype(np.int32), scores[best]
    return Sparse.from_rows([hits[row] for row in range(len(hits))])
