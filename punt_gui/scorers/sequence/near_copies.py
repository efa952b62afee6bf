"""Finding the domains that a sequence is nearly a copy of, in a millisecond or two and with no model."""

from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Ints, offsets
from punt_gui.scorers.base import Domains
from punt_gui.scorers.domain import LETTERS
from punt_gui.scorers.sequence.alignment import align
from punt_gui.scorers.sequence.substitution import encode

NEAR_COPY = 0.5  # The identity from which a domain counts as one, over the longer of the two.
CLOSE_SCORE = 100  # Of Smith-Waterman: about 43 bits, which unrelated domains hardly reach.
WORD = 4
FEWEST_WORDS = 3  # On one diagonal, for a pair to be aligned.
ALIGNED = 3
MOST_OCCURRENCES = 2000  # A word that is more common, as one of a tag is, says nothing.


class Resemblance(NamedTuple):
    identity: float
    row: int


def _words(sequence: str) -> Ints:
    letters = encode(sequence).astype(np.int32)
    count = max(len(letters) - WORD + 1, 0)
    return sum((letters[at : at + count] * len(LETTERS) ** at for at in range(WORD)), np.zeros(count, np.int32))


class WordIndex:
    """Where each word of four residues occurs in some domains."""

    def __init__(self, domains: Domains) -> None:
        self._domains, self._starts = domains, offsets(np.array([len(domain.sequence) for domain in domains]))
        words = _words("".join(domain.sequence for domain in domains))
        self._places = np.sort(words.astype(np.int64) << 32 | np.arange(len(words))) & 0xFFFFFFFF
        self._first = offsets(np.bincount(words, minlength=len(LETTERS) ** WORD))

    def closest(self, sequence: str, but: int = -1) -> list[Resemblance]:
        """A few clear relatives other than the row `but`, the most alike first."""
        found = []
        for row in [row for row in self._candidates(sequence) if row != but][:ALIGNED]:
            target = self._domains[row].sequence
            if (hit := align(sequence, target)).score >= CLOSE_SCORE:
                same = sum(a == b != "X" for a, b in zip(hit.query, hit.target, strict=True))
                found.append(Resemblance(same / max(len(sequence), len(target)), row))
        return sorted(found, reverse=True)

    def _candidates(self, sequence: str) -> list[int]:
        """By the most words that they share with it on one diagonal."""
        words = _words(sequence)
        first, counts = self._first[words], self._first[words + 1] - self._first[words]
        counts[counts > MOST_OCCURRENCES] = 0
        places = self._places[np.repeat(first - offsets(counts)[:-1], counts) + np.arange(counts.sum())]
        diagonals = places - np.repeat(np.arange(len(words)), counts)
        _, one_of_each, shared = np.unique(diagonals, return_index=True, return_counts=True)
        best = np.argsort(-shared, kind="stable")[: np.count_nonzero(shared >= FEWEST_WORDS)]
        return list(dict.fromkeys((np.searchsorted(self._starts, places[one_of_each[best]], "right") - 1).tolist()))
