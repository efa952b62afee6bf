"""Cutting sequences into the windows that a network reads, and joining what it gives for them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats

STRIDE = 2  # Residues behind each of the vectors that are aligned.
MARGIN = 1 / 8  # Of a window: the least context that a residue has on each side, where the sequence has that much.


class SequenceWindow(NamedTuple):
    """Some letters that are read together. Those from `start` to `stop` count, and the others are only context."""

    letters: str
    start: int
    stop: int

    @property
    def tokens(self) -> int:
        return len(self.letters) + 2


class Embedding(NamedTuple):
    """Of a window or a sequence, in float16."""

    means: Floats  # Shape (layers, width): each layer's mean over the residues.
    residues: Floats  # Shape (residues ÷ STRIDE, width): one layer along the sequence.


def windows_of(sequence: str, longest: int) -> list[SequenceWindow]:
    """Windows that overlap, and in which each residue counts once."""
    length, margin = len(sequence), int(MARGIN * longest)
    if length <= longest:
        return [SequenceWindow(sequence, 0, length)]
    count = -(-length // (longest - 2 * margin - STRIDE))
    cuts = [length * at // count // STRIDE * STRIDE for at in range(count)]
    windows = []
    for start, stop in pairwise([*cuts, length]):
        first = max(0, start - margin)
        windows.append(SequenceWindow(sequence[first : stop + margin], start - first, stop - first))
    return windows


def stride_ends(window: SequenceWindow) -> np.ndarray:
    """Shape (2, vectors): the tokens whose mean is each of the window's residue vectors. An odd last one is both."""
    firsts = np.arange(window.start, window.stop, STRIDE)
    return 1 + np.array([firsts, np.minimum(firsts + 1, window.stop - 1)])


def joined(windows: Sequence[SequenceWindow], parts: Sequence[Embedding]) -> Embedding:
    if len(parts) == 1:
        return parts[0]
    means = np.average([part.means for part in parts], axis=0, weights=[each.stop - each.start for each in windows])
    return Embedding(means.astype(np.float16), np.concatenate([part.residues for part in parts]))


def batches(sizes: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Positions in `sizes`, largest first, in batches that fit the `budget` when padded to their largest."""
    order = sorted(range(len(sizes)), key=lambda at: -sizes[at])
    start = 0
    while start < len(order):
        count = max(1, budget // sizes[order[start]])
        yield order[start : start + count]
        start += count
