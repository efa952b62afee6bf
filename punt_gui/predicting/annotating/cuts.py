"""Where would-be domains lie on a chain. Places count residue vectors from 0, and a stop is not included."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats, Ints

CLASH = 0.35  # The overlap from which two cuts cannot both be domains.


class Cuts(NamedTuple):
    """Each runs from `start` to `stop`, less an insertion. With none, both ends of the gap are `stop`."""

    start: Ints
    gap_start: Ints
    gap_stop: Ints
    stop: Ints

    @classmethod
    def plain(cls, start: Ints, stop: Ints) -> "Cuts":
        return cls(start, stop, stop, stop)

    @classmethod
    def joined(cls, parts: Iterable["Cuts"]) -> "Cuts":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: np.ndarray) -> "Cuts":
        return Cuts(*(ends[which] for ends in self))

    @property
    def sizes(self) -> Ints:
        return self.gap_start - self.start + self.stop - self.gap_stop

    @property
    def pieces(self) -> tuple[tuple[Ints, Ints], tuple[Ints, Ints]]:
        return (self.start, self.gap_start), (self.gap_stop, self.stop)

    def shared_with(self, others: "Cuts") -> Ints:
        """Shape (these, others): the places that each two have in common."""
        shared = np.zeros((len(self.start), len(others.start)), dtype=int)
        for start, stop in self.pieces:
            for other_start, other_stop in others.pieces:
                shared += (np.minimum.outer(stop, other_stop) - np.maximum.outer(start, other_start)).clip(min=0)
        return shared

    def likeness_to(self, others: "Cuts") -> Floats:
        """What each two share, over their union."""
        shared = self.shared_with(others)
        return shared / (np.add.outer(self.sizes, others.sizes) - shared)

    def overlap_with(self, others: "Cuts") -> Floats:
        """What each two share, over the size of the smaller."""
        return self.shared_with(others) / np.minimum.outer(self.sizes, others.sizes).clip(min=1)

    def means(self, running_sums: Floats) -> Floats:
        """Of the vectors in each, from their sums up to each place."""
        sums = sum(running_sums[stop] - running_sums[start] for start, stop in self.pieces)
        return (sums / self.sizes[:, None]).astype(np.float32)


def best_apart(clash: np.ndarray, merit: Floats) -> Ints:
    """Best first, each that has no `clash` with one already taken."""
    taken, is_out = [], np.zeros(len(merit), dtype=bool)
    for each in np.argsort(-merit, kind="stable").tolist():
        if not is_out[each]:
            taken.append(each)
            is_out |= clash[each]
    return np.array(taken, dtype=int)
