"""A reference's profile: each of its residue vectors, drawn towards those of its class that align to it.

What a class's members share then counts for more in an alignment than what is peculiar to one of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from punt_gui.compute.in_threads import each_in_threads
from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Bools, Floats, Ints
from punt_gui.scorers.blocks.hits import best_columns
from punt_gui.scorers.embedding.alignment import LEVELS
from punt_gui.scorers.embedding.pairing import aligned_pairs
from punt_gui.scorers.vectors import unit

RELATIVES = 9  # At most three of them are from one family.
RELATIVE_WEIGHT = 0.5  # Against the reference's own.
MOST_COMPARED = 2000  # Of a very large class, the members among which the relatives are sought.
ROWS_AT_ONCE = 64


class AlignedRelative(NamedTuple):
    row: int
    own_places: Ints
    its_places: Ints


@dataclass(frozen=True, eq=False)
class Profiles:
    """All by row. `vectors` are as `quantised` gives them."""

    vectors: Sequence[np.ndarray]
    families: Ints
    relatives: Sequence[list[AlignedRelative]]

    @classmethod
    def fit(
        cls,
        vectors: Sequence[np.ndarray],
        points: Floats,
        classes: Ints,
        families: Ints,
        lends: Bools,
        runner: Runner,
    ) -> "Profiles":
        """A row's relatives are the nearest by `points` of those in its class that `lend`. Class -1 has none."""
        lenders = np.flatnonzero(lends)
        lenders = lenders[np.argsort(classes[lenders], kind="stable")]
        firsts, ends = (np.searchsorted(classes[lenders], classes, side) for side in ("left", "right"))

        def relatives_of(row: int) -> list[AlignedRelative]:
            members = lenders[firsts[row] : ends[row] : 1 + (ends[row] - firsts[row]) // MOST_COMPARED]
            members = members[members != row]
            if not len(members):
                return []
            nearness = points[members].astype(np.float32) @ points[row].astype(np.float32)
            nearest = members[best_columns(nearness, True, RELATIVES, families[members])]
            return [_aligned(vectors[row], other, vectors[other]) for other in nearest.tolist()]

        parts = np.array_split(np.arange(len(vectors)), -(-len(vectors) // ROWS_AT_ONCE))
        found = each_in_threads(
            runner, "Making the profiles", lambda rows: list(map(relatives_of, rows)), parts, len(parts)
        )
        return cls(vectors, families, [relatives for part in found for relatives in part])

    def draws_on(self, row: int, family: int) -> bool:
        return any(self.families[relative.row] == family for relative in self.relatives[row])

    def of(self, row: int, hidden_family: int | None = None) -> Floats:
        """Unit vectors."""
        sums = self.vectors[row].astype(np.float32)
        for relative in self.relatives[row]:
            if self.families[relative.row] != hidden_family:
                sums[relative.own_places] += RELATIVE_WEIGHT * self.vectors[relative.row][relative.its_places]
        return unit(sums)


def _aligned(own: np.ndarray, row: int, theirs: np.ndarray) -> AlignedRelative:
    cosines = own.astype(np.float32) @ theirs.T.astype(np.float32) / np.float32(LEVELS**2)
    _, own_places, its_places = aligned_pairs(cosines, 0, len(theirs))
    return AlignedRelative(row, own_places.astype(np.int16), its_places.astype(np.int16))
