"""The residues of each query that its best hit aligns to, where a search has written them."""

import numpy as np

from punt_gui.core.arrays import Ints
from punt_gui.core.sparse import Cells
from punt_gui.formats.scores.reading import Hits
from punt_gui.importing.spill_buffer import SpillBuffer
from punt_gui.study.row_details import AlignedRanges

_BUFFER_KEY = 1  # The scores wait under 0.


def hold_ranges(buffer: SpillBuffer, rows: Ints, columns: Ints, hits: Hits) -> None:
    """Keep them, each beside its score, until it is known which targets are references."""
    if hits.ranges is not None:
        is_range = ((hits.ranges >= 1) & (hits.ranges < 2**31)).all(axis=1, keepdims=True)
        ranges = np.sort(np.where(is_range, hits.ranges, 0), axis=1)  # A translated search may count backwards.
        buffer.add(Cells(rows, columns, np.column_stack([hits.values, ranges])), _BUFFER_KEY)


def best_ranges(buffer: SpillBuffer, n_queries: int, targets: Ints, higher_is_better: bool) -> AlignedRanges:
    """`targets` gives each of the file's targets its number, or -1 if it does not count. Ties go to the lowest."""
    best, best_scores = AlignedRanges.none(n_queries), np.full(n_queries, -np.inf)
    for rows, columns, values in buffer.drain(_BUFFER_KEY):
        found, (scores, starts, ends) = targets[columns], values.T
        scores = np.where(found < 0, np.nan, scores if higher_is_better else -scores)
        earlier_scores = best_scores[rows]
        np.fmax.at(best_scores, rows, scores)
        tied = np.flatnonzero(scores == best_scores[rows])
        tied = tied[np.lexsort((found[tied], rows[tied]))]
        leading = tied[np.unique(rows[tied], return_index=True)[1]]
        is_new = (scores[leading] > earlier_scores[leading]) | (found[leading] < best.targets[rows[leading]])
        for held, new in zip(best, (found, starts, ends), strict=True):
            held[rows[leading[is_new]]] = new[leading[is_new]]
    return best
