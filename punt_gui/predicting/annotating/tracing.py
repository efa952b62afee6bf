"""Local alignments of references to a chain, by their residue vectors. A reference may align many times."""

from typing import NamedTuple

import numpy as np

from punt_gui.compute.compiled import compiled
from punt_gui.core.arrays import Floats, Ints
from punt_gui.scorers.embedding.pairing import aligned_pairs

SHORTEST = 5  # Vectors of a chain that are worth aligning to.
SHORTEST_INSERTION = 10
WEAKEST_REPEAT = 0.3  # As a share of the reference's best score.
MOST_REPEATS = 40


class Traces(NamedTuple):
    """Each field has an entry for each alignment. Places count vectors from 0, and a stop is not included."""

    reference: Ints
    score: Floats
    start: Ints
    stop: Ints
    gap_start: Ints  # Of the longest stretch of the chain that is skipped.
    gap_stop: Ints
    reference_start: Ints
    reference_stop: Ints
    matched: Ints


def trace_all(cosines: Floats, starts: Ints) -> Traces:
    """`cosines` has a column for each of the chain's vectors, and the references' rows begin at `starts`."""
    scores, places = _trace_all(cosines, starts)
    reference, *others = places.T
    return Traces(reference, scores, *others)


@compiled()
def _trace_all(cosines: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """After each alignment, the chain's parts on either side of it are aligned in turn.

    One that jumps may only be joining two repeats, so the chain is then divided at the jump.
    """
    room = (len(starts) - 1) * MOST_REPEATS
    scores, places, count = np.empty(room, np.float32), np.empty((room, 8), np.int64), 0
    for reference in range(len(starts) - 1):
        rows, first = cosines[starts[reference] : starts[reference + 1]], count
        waiting = [(0, cosines.shape[1])]
        while waiting and count - first < MOST_REPEATS:
            left, right = waiting.pop(0)
            score, own, chain = aligned_pairs(rows, left, right)
            if not len(own) or (count > first and score < WEAKEST_REPEAT * scores[first]):
                continue
            start, stop = chain[0], chain[-1] + 1
            gap_start = gap_stop = stop
            for at in range(1, len(chain)):
                if chain[at] - chain[at - 1] - 1 > gap_stop - gap_start:
                    gap_start, gap_stop = chain[at - 1] + 1, chain[at]
            scores[count] = score
            places[count] = reference, start, stop, gap_start, gap_stop, own[0], own[-1] + 1, len(own)
            count += 1
            middle, is_split = (gap_start + gap_stop) // 2, gap_stop - gap_start >= SHORTEST_INSERTION
            for part in ((left, middle), (middle, right)) if is_split else ((left, start), (stop, right)):
                if part[1] - part[0] >= max(SHORTEST, len(rows) // 3):
                    waiting.append(part)
    return scores[:count], places[:count]
