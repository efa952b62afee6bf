"""Compression distance by the number of LZW phrases."""

from dataclasses import dataclass

import numba
import numpy as np

from punt_gui.compute.compiled import compiled
from punt_gui.core.arrays import Ints
from punt_gui.scorers.domain import LETTERS
from punt_gui.scorers.sequence.compression import CompressionDistance
from punt_gui.scorers.sequence.substitution import encode_all
from punt_gui.study.scores import Source


@dataclass(frozen=True)
class Lzw(CompressionDistance):
    block = 1024

    def source(self) -> Source:
        return Source("LZW", options="compression distance, by number of phrases")

    def lengths(self, firsts: list[str], seconds: list[str]) -> Ints:
        return _phrases(*encode_all(firsts), *encode_all(seconds), len(LETTERS))


@compiled()
def _phrases(firsts: Ints, first_starts: Ints, seconds: Ints, starts: Ints, letters: int) -> Ints:
    """Each first is parsed once; what a second adds to its dictionary is then taken out again."""
    counts = np.empty((len(first_starts) - 1, len(starts) - 1), dtype=np.int32)
    most = np.diff(first_starts).max() + np.diff(starts).max()
    longer = np.zeros((letters + most) * letters, dtype=np.int32)  # By phrase and next letter; 0 if unknown.
    added = np.empty(most, dtype=np.int32)
    for row in range(len(counts)):
        first = firsts[first_starts[row] : first_starts[row + 1]]
        phrase, known = _parse(first[1:], first[0], 0, longer, added, letters)
        for column in range(counts.shape[1]):
            _, count = _parse(seconds[starts[column] : starts[column + 1]], phrase, known, longer, added, letters)
            counts[row, column] = count + 1
            longer[added[known:count]] = 0
        longer[added[:known]] = 0
    return counts


@numba.njit(inline="always")
def _parse(text: Ints, phrase: int, count: int, longer: Ints, added: Ints, letters: int) -> tuple[int, int]:
    """Go on from an open `phrase`, with `count` phrases ended. Gives both as they are after `text`."""
    for letter in text:
        entry = phrase * letters + letter
        if longer[entry]:
            phrase = longer[entry]
        else:
            longer[entry], added[count] = letters + count, entry
            phrase, count = letter, count + 1
    return phrase, count
