"""MAMMOTH's first half: aligning two chains by the local shape of their backbones."""

import math
from typing import Any

import numpy as np

from punt_gui.compute.simd import WIDTH, blank, if_above, inlined, kernel, larger, load, root, store, zeros
from punt_gui.scorers.structure.rigid import overlap, plus_outer

WINDOW = 7  # Unit vectors; a chain of n residues has n − 7 windows.
RANDOM_URMS = math.sqrt(2 - 2.84 / math.sqrt(WINDOW))
GAP_OPEN, GAP_EXTEND = 7.0, 0.45  # A gap of k windows costs GAP_OPEN + k·GAP_EXTEND.

# A cell of the traceback: which gap its best path ends in, if any, and which of its gaps go on from the cell before.
_IN_ACROSS, _IN_DOWN, _ACROSS_GOES_ON, _DOWN_GOES_ON = 1, 2, 4, 8


def unit_vectors(trace: np.ndarray) -> np.ndarray:
    """The direction from each Cα to the next, across chain breaks too; shape (residues − 1, 3)."""
    steps = np.diff(trace.astype(np.float64), axis=0)
    return (steps / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-6)).astype(np.float32)


@inlined
def _similarity(query: np.ndarray, i: int, targets: np.ndarray, j: int) -> Any:
    zero = zeros(targets)
    m = ((zero, zero, zero), (zero, zero, zero), (zero, zero, zero))
    for k in range(WINDOW):
        at, own = 3 * (j + k), np.uintp(i + k)
        theirs = load(targets, at), load(targets, at + 1), load(targets, at + 2)
        m = plus_outer(m, (query[own, 0], query[own, 1], query[own, 2]), theirs)
    urms = root(larger(2 - 2 / WINDOW * overlap(m, 5), 0))
    return larger(10 - 10 / RANDOM_URMS * urms, 0)


@kernel
def align_windows(query: np.ndarray, targets: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Align globally, with free end gaps, a query's unit vectors with those of the targets, shape (vectors, 3, WIDTH).

    `sizes` counts each target's windows. Gives each alignment's score, and for each query window the target's window
    or -1, shape (targets, query windows).
    """
    n, m = len(query) - WINDOW + 1, sizes.max()
    moves = np.empty((m, n, WIDTH), np.int8)
    similar, column, across = blank(n, np.float32), blank(n, np.float32), blank(n, np.float32)
    across[:] = -np.inf
    ends = np.full(len(sizes), -1.0)
    last = np.zeros((len(sizes), 2), np.int64)
    zero = zeros(column)
    for j in range(m):
        for i in range(n):
            store(similar, i, _similarity(query, i, targets, j))
        diagonal, down = zero, zero - np.inf
        above = down
        for i in range(n):
            left = load(column, i)
            opened, extended = left - GAP_OPEN, load(across, i)
            move = if_above(extended, opened, _ACROSS_GOES_ON, 0)
            sideways = larger(extended, opened) - GAP_EXTEND
            move += if_above(down, above - GAP_OPEN, _DOWN_GOES_ON, 0)
            down = larger(down, above - GAP_OPEN) - GAP_EXTEND
            matched = diagonal + load(similar, i)
            best = larger(sideways, matched)
            store(moves, j * n + i, move + if_above(down, best, _IN_DOWN, if_above(sideways, matched, _IN_ACROSS, 0)))
            diagonal, above = left, larger(down, best)
            store(column, i, above)
            store(across, i, sideways)
        for element, size in enumerate(sizes):  # A path may end in the query's last window, or in the target's.
            for i in range(0 if j == size - 1 else n - 1, n if j < size else 0):
                if column[i, element] > ends[element]:
                    ends[element], last[element, 0], last[element, 1] = column[i, element], i, j
    return ends, _trace_back(moves, last)


@kernel
def _trace_back(moves: np.ndarray, last: np.ndarray) -> np.ndarray:
    partners = np.full((len(last), moves.shape[1]), -1)
    for element in range(len(last)):
        i, j, gap = last[element, 0], last[element, 1], 0
        while i >= 0 and j >= 0:
            move = moves[j, i, element]
            gap = gap or move & (_IN_ACROSS | _IN_DOWN)
            if gap == _IN_ACROSS:
                j, gap = j - 1, gap if move & _ACROSS_GOES_ON else 0
            elif gap == _IN_DOWN:
                i, gap = i - 1, gap if move & _DOWN_GOES_ON else 0
            else:
                partners[element, i] = j
                i, j = i - 1, j - 1
    return partners


@kernel
def residue_pairs(partners: np.ndarray) -> np.ndarray:
    """The middle residues of aligned windows, and the outer ones of the first and last; shape (pairs, 2)."""
    rows = np.flatnonzero(partners >= 0)
    pairs = np.empty((len(rows) + WINDOW if len(rows) else 0, 2), np.int64)
    for place in range(len(pairs)):
        window = min(max(place - WINDOW // 2, 0), len(rows) - 1)
        pairs[place, 0], pairs[place, 1] = rows[window] + place - window, partners[rows[window]] + place - window
    return pairs
