"""Which residue vectors the best local alignment pairs. It may jump over an inserted domain."""

import numpy as np

from punt_gui.compute.compiled import compiled

SHIFT, OPEN, EXTEND = 0.08, 0.2, 0.04  # Off each cosine; for a gap's first step, and for each further one.
JUMP = 1.0  # The most that a gap in the reference costs, so that a whole domain may be inserted.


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
