"""Local alignments of references to a chain, by their residue vectors. A reference may align many times."""

from typing import NamedTuple

import numpy as np

from punt_gui.compute.compiled import compiled
from punt_gui.core.arrays import Floats, Ints

SHIFT, OPEN, EXTEND = 0.08, 0.2, 0.04  # Off each cosine; for a gap's first step, and for each further one.
JUMP = 1.0  # The most that a gap in the reference costs, so that a whole domain may be inserted.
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


@compiled()
def aligned_pairs(cosines: np.ndarray, left: int, right: int) -> tuple[float, np.ndarray, np.ndarray]:
    """The best alignment within these columns: its score, and the rows and columns that it pairs."""
    table, peaks = _filled(cosines, left, right)
    j = peaks.argmax()
    i = table[:, j].argmax()
    score, pairs, count = table[i, j], np.empty((2, len(cosines)), np.int64), 0
    while table[i, j] > 0:
        best, from_i, from_j = table[i - 1, j - 1] + cosines[i - 1, left + j - 1] - SHIFT, i - 1, j - 1
        if best < table[i, j] - 1e-4:
            best = -np.inf
            for k in range(i):
                value = table[k, j] - OPEN - EXTEND * (i - k - 1)
                if value > best:
                    best, from_i, from_j = value, k, j
            for k in range(j):
                value = table[i, k] - min(JUMP, OPEN + EXTEND * (j - k - 1))
                if value > best:
                    best, from_i, from_j = value, i, k
        else:
            pairs[0, count], pairs[1, count] = i - 1, left + j - 1
            count += 1
        i, j = from_i, from_j
    return score, pairs[0, :count][::-1], pairs[1, :count][::-1]


@compiled(fastmath=True)
def _filled(cosines: np.ndarray, left: int, right: int) -> tuple[np.ndarray, np.ndarray]:
    """Smith-Waterman's table, with a first row and column of zeros, and each column's highest score."""
    shift, opening, extending, jump = np.float32(SHIFT), np.float32(OPEN), np.float32(EXTEND), np.float32(JUMP)
    zero, width = np.float32(0), right - left
    table = np.zeros((len(cosines) + 1, width + 1), np.float32)
    down, ungapped, peaks = np.zeros((3, width + 1), np.float32)
    for i in range(len(cosines)):
        above, row, similarity = table[i], table[i + 1], cosines[i][left:right]
        for j in range(width):
            down[j] = max(down[j] - extending, above[j + 1] - opening)
            ungapped[j] = max(zero, max(above[j] + similarity[j] - shift, down[j]))
            peaks[j + 1] = max(peaks[j + 1], ungapped[j])
        across = jumped = zero
        for j in range(width):  # Only this loop waits on its last step.
            row[j + 1] = max(ungapped[j], max(across, jumped))
            across = max(across - extending, ungapped[j] - opening)
            jumped = max(jumped, ungapped[j] - jump)
    return table, peaks
