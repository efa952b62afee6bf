"""Each query's best hits, so that a study grows with its rows and not with their square."""

from collections.abc import Iterable

import numpy as np

from punt_gui.core.arrays import Floats, Ints, run_starts
from punt_gui.core.sparse import Sparse
from punt_gui.scorers.blocks.row_blocks import RowBlock

PER_CLASS = 3  # No class score takes more.


def best_columns(scores: Floats, higher_is_better: bool, keep: int | None, classes: Ints | None = None) -> Ints:
    """The best `keep` of one query's scores, best first; ties go to the earlier target.

    With the targets' `classes`, only each class's best three are taken, so that a large one cannot crowd out the rest.
    """
    costs = -scores if higher_is_better else scores
    scored = np.flatnonzero(~np.isnan(costs))
    keep = len(scored) if keep is None else keep
    reach = keep if classes is None else 2 * keep
    while True:
        near = scored if reach >= len(scored) else np.flatnonzero(costs <= np.partition(costs[scored], reach)[reach])
        best = near[np.argsort(costs[near], kind="stable")]
        if classes is not None:
            order = np.argsort(classes[best], kind="stable")
            starts = run_starts(classes[best[order]])
            place = np.arange(len(best)) - np.repeat(starts, np.diff(starts, append=len(best)))
            best = best[np.sort(order[place < PER_CLASS])]
        if len(best) >= keep or len(near) == len(scored):
            return best[:keep]
        reach *= 4


def best_hits(
    row_blocks: Iterable[RowBlock], names: Ints, higher_is_better: bool, keep: int | None, classes: Ints | None = None
) -> Sparse:
    """The stripes' `best_columns`, with target i as column `names[i]`."""
    hits = {}
    for row_block in row_blocks:
        for row, scores in zip(row_block.rows, row_block.scores, strict=True):
            best = np.sort(best_columns(scores, higher_is_better, keep, classes))
            hits[row] = names[best].astype(np.int32), scores[best]
    return Sparse.from_rows([hits[row] for row in range(len(hits))])
