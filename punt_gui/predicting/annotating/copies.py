"""Parting a protein's near-identical repeats, so that each is embedded apart from its copies.

A language model reads such a repeat by copying, and its vectors then say little of the fold: four ubiquitins in a row
look like a TAL effector.
"""

from collections import Counter
from itertools import pairwise

import numpy as np

from punt_gui.core.arrays import Bools, Ints
from punt_gui.predicting.annotating.domains import segments_of
from punt_gui.predicting.annotating.spaces import STEP

SHORTEST_PERIOD = 52  # Shorter repeats make one domain together, as in a solenoid or a propeller.
WINDOW, LEAST_IDENTITY = 40, 0.6
COPIED_SHARE, USUAL_DOMAIN = 0.8, 120  # A copy spans that share of its period, or of such a domain; a motif does not.
WORD, FEWEST_WORDS = 4, 5  # So many words must recur at a period for it to be tried.


def parted(sequence: str) -> list[str]:
    """The sequence in pieces, of which all but the last fill whole residue vectors. Most proteins stay in one."""
    letters = np.frombuffer(sequence.encode(), np.uint8)
    has_shorter_period, starts = np.zeros(len(letters), dtype=bool), [0]
    for period in _likely_periods(sequence):
        for start, stop in _copied_stretches(letters[:-period] == letters[period:]):
            is_domain = period >= SHORTEST_PERIOD and stop - start >= COPIED_SHARE * min(period, USUAL_DOMAIN)
            if is_domain and has_shorter_period[start:stop].mean() < 0.5:
                starts += range(start + period, stop + period - WINDOW // 2, period)
            has_shorter_period[start : stop + (period if period <= stop - start else 0)] = True
    kept = [0]
    for start in sorted(STEP * round(start / STEP) for start in starts):
        if start - kept[-1] >= WINDOW:
            kept.append(start)
    return [sequence[start:stop] for start, stop in pairwise([*kept, len(sequence)])]


def _likely_periods(sequence: str) -> list[int]:
    """The distances at which words most often recur, from the shortest up."""
    last_seen: dict[str, int] = {}
    votes = Counter[int]()
    for at in range(len(sequence) - WORD + 1):
        word = sequence[at : at + WORD]
        votes[at - last_seen.get(word, at)] += 1
        last_seen[word] = at
    return sorted(period for period, count in votes.items() if period and count >= FEWEST_WORDS)


def _copied_stretches(is_same: Bools) -> list[tuple[int, int]]:
    """Around each run of windows that are alike, the stretch with most identical residues beyond a third."""
    if len(is_same) < WINDOW:
        return []
    is_alike = np.convolve(is_same, np.ones(WINDOW), "valid") >= LEAST_IDENTITY * WINDOW
    gains, stretches = np.append(0, np.cumsum(np.where(is_same, 2, -1))), set()
    for first, last in segments_of(is_alike):
        middle = (first + last + WINDOW) // 2
        start, stop = middle - _reach(-gains[middle::-1]), middle + _reach(gains[middle:])
        if is_same[start:stop].sum() >= LEAST_IDENTITY * (stop - start):
            stretches.add((start, stop))
    return sorted(stretches)


def _reach(gains: Ints) -> int:
    """Where they peak, before they first fall by a window's worth."""
    has_fallen = np.maximum.accumulate(gains) - gains > WINDOW
    return int(gains[: has_fallen.argmax() if has_fallen.any() else None].argmax())
