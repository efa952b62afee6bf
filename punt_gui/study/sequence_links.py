"""The links that Smith-Waterman alignment shows within each class, in a time that grows with the rows alone."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from punt_gui.core.arrays import Ints, offsets, run_starts
from punt_gui.core.progress import Progress
from punt_gui.study.links import Links, Relations

LINK_EVALUE = 3e-4  # Of one pair's alignment.
CLOSE = 0.3  # A link's strength is its score over the lower self score. This is about 40% identity.
NEAR_COPY = 0.9  # Links sequences that are too short for any alignment to be significant.
ALL_PAIRS = 400  # In a larger class, a row is aligned only with its likeliest relatives.
CANDIDATES = 100
_LAMBDA, _K = 0.267, 0.041  # Karlin and Altschul's, for BLOSUM62 where a gap of length k costs 11 + k.
_UNKNOWN = re.compile("[^ARNDCQEGHILKMFPSTWYV]")
_WORD_LENGTH = 6
_WORD_LETTERS = ("LVIM", "C", "A", "G", "ST", "P", "FYW", "EDNQ", "KR", "H", "X")  # Murphy et al.'s ten, and X.
_TO_WORD_LETTERS = str.maketrans({letter: chr(code) for code, alike in enumerate(_WORD_LETTERS) for letter in alike})
_WINDOW = 16  # Each of a row's words votes for this many other holders of it, on either side in the index.


def sequence_relations(sequences: Sequence[str], classes: Ints, id_ranks: Ints, progress: Progress) -> Relations:
    """A row whose sequence is "" has no links."""
    order = np.lexsort((id_ranks, classes))
    order = order[np.array([bool(sequences[row]) for row in order.tolist()], dtype=bool)]
    found, done = [], 0
    for rows in np.split(order, run_starts(classes[order])[1:]):
        if len(rows) > 1:
            members = _Members([_UNKNOWN.sub("X", sequences[row].upper()) for row in rows.tolist()])
            parts = []
            for share, links in members.links():
                progress("Finding close relatives", (done + share * len(rows)) / len(order))
                parts.append(links)
            first, second, strength = Links.joined(parts)
            found.append(Links(rows[first], rows[second], strength))
        done += len(rows)
    return Relations(Links.joined(found), CLOSE, "sequences")


class _Members:
    """The sequences of one class."""

    def __init__(self, sequences: list[str]) -> None:
        import pyopal

        self._sequences = sequences
        self._aligner = pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1)
        self._database = pyopal.Database(sequences, self._aligner.alphabet)
        self._lengths = np.array([len(sequence) for sequence in sequences])
        matrix = self._aligner.scoring_matrix
        diagonal = {letter: max(matrix[letter, letter], 1) for letter in matrix.alphabet}
        self._self_scores = np.array([sum(map(diagonal.__getitem__, sequence)) for sequence in sequences])

    def links(self) -> Iterator[tuple[float, Links]]:
        """One row's links at a time, with the share of the work that is done."""
        count = len(self._sequences)
        if count <= ALL_PAIRS:
            yield from ((row / count, self._align(row, np.arange(row))) for row in range(1, count))
            return
        index, found = _WordIndex(self._sequences), list[Links]()
        # Many near copies would take all of a row's places, so a second round looks outside what the first has joined.
        for turn in range(2):
            joined = Links.joined(found).components(count)
            for row in range(count):
                sharers = index.sharers(row)
                found.append(self._align(row, sharers[joined[sharers] != joined[row]][:CANDIDATES]))
                yield (turn + row / count) / 2, found[-1]

    def _align(self, row: int, others: Ints) -> Links:
        if not len(others):
            return Links.joined([])
        hits = self._aligner.align(self._sequences[row], self._database.extract(others.tolist()))
        scores = np.array([hit.score for hit in hits])
        evalues = _K * self._lengths[row] * self._lengths[others] * np.exp(-_LAMBDA * scores)
        strength = scores / np.minimum(self._self_scores[row], self._self_scores[others])
        return Links(np.full(len(others), row), others, strength).take(
            (evalues < LINK_EVALUE) | (strength >= NEAR_COPY)
        )


class _WordIndex:
    """Every short word of the sequences, in a reduced alphabet, sorted so that equal words lie together."""

    def __init__(self, sequences: list[str]) -> None:
        each = [_words(sequence) for sequence in sequences]
        sizes = np.array([len(words) for words in each])
        words = np.concatenate(each)
        # A word's holders lie in random order, so that a common word does not always vote for the same few.
        order = np.lexsort((np.random.default_rng(0).random(len(words)), words))
        self._words, self._holders = words[order], np.repeat(np.arange(len(sequences)), sizes)[order]
        self._places, self._starts = np.argsort(order), offsets(sizes)

    def sharers(self, row: int) -> Ints:
        """Rows that share words with this one, those with the most votes first."""
        own = self._places[self._starts[row] : self._starts[row + 1], None]
        near = (own + np.arange(-_WINDOW, _WINDOW + 1)) % len(self._words)
        rows, votes = np.unique(self._holders[near[self._words[near] == self._words[own]]], return_counts=True)
        return rows[np.argsort(-votes, kind="stable")]


def _words(sequence: str) -> Ints:
    """Each distinct word as a number. A sequence shorter than a word is padded to one."""
    padded = sequence.ljust(_WORD_LENGTH, "X").translate(_TO_WORD_LETTERS)
    windows = np.lib.stride_tricks.sliding_window_view(np.frombuffer(padded.encode(), dtype=np.uint8), _WORD_LENGTH)
    return np.unique(windows @ len(_WORD_LETTERS) ** np.arange(_WORD_LENGTH))
