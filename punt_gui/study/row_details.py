"""What a scorer can tell of each row beside its scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats, Ints

STEP = 0.1  # Contributions are kept to this, in one byte each.


class AlignedRanges(NamedTuple):
    """For each query, its best hit (or -1), and its own first and last residue in that alignment (or 0)."""

    targets: Ints
    starts: Ints
    ends: Ints

    @classmethod
    def none(cls, n_queries: int) -> "AlignedRanges":
        return cls(*(np.full(n_queries, absent, dtype=np.int32) for absent in (-1, 0, 0)))

    def take(self, rows: Ints | slice) -> "AlignedRanges":
        return AlignedRanges(self.targets[rows], self.starts[rows], self.ends[rows])


class Contributions(NamedTuple):
    """How far each source of evidence has moved the log-odds of each row's best classes in a fused model."""

    sources: tuple[str, ...]
    classes: Ints  # Shape (rows, places); -1 for an empty place.
    steps: Ints  # Shape (rows, places, sources).

    @classmethod
    def of(cls, sources: tuple[str, ...], classes: Ints, log_odds: Floats) -> "Contributions":
        steps = np.rint(log_odds / STEP).clip(-127, 127) * (classes >= 0)[..., None]
        return cls(sources, classes.astype(np.int32), steps.astype(np.int8))

    @classmethod
    def joined(cls, parts: Sequence["Contributions"]) -> "Contributions":
        classes, steps = zip(*((part.classes, part.steps) for part in parts), strict=True)
        return cls(parts[0].sources, np.concatenate(classes), np.concatenate(steps))

    def take(self, rows: Ints) -> "Contributions":
        return Contributions(self.sources, self.classes[rows], self.steps[rows])

    def fits(self, n_rows: int, n_classes: int) -> bool:
        has_shape = len(self.classes) == n_rows and self.steps.shape == (*self.classes.shape, len(self.sources))
        return has_shape and bool(((self.classes >= -1) & (self.classes < n_classes)).all())

    def renumbered(self, numbers: Ints) -> "Contributions":
        """With each class under its new number."""
        return self._replace(classes=np.append(numbers, -1).astype(np.int32)[self.classes])

    def of_row(self, row: int) -> dict[int, Floats]:
        """By class, best first: what each source adds."""
        pairs = zip(self.classes[row].tolist(), self.steps[row], strict=True)
        return {number: STEP * steps for number, steps in pairs if number >= 0}
