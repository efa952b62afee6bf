"""A number for each name on one side of a score file, the same in every part of it."""

from functools import cached_property

import numpy as np
import polars as pl

from punt_gui.core.arrays import Ints
from punt_gui.core.errors import PuntError
from punt_gui.formats import limits
from punt_gui.formats.scores.reading import Reading
from punt_gui.formats.source import BAD_BYTE, name_fault

SLOT_BITS = 22


class Numbering:
    def __init__(self, reading: Reading, side: str) -> None:
        self._reading, self._side = reading, side
        self._categories = pl.Categories.random()
        self._anchor = pl.Series([], dtype=pl.Categorical(self._categories))  # The numbers last while a series does.

    @cached_property
    def _slots(self) -> np.ndarray:
        """In each, a hash and its name's number."""
        return np.zeros((1 << SLOT_BITS, 2), np.uint64)

    def scattered(self, names: pl.Series, lines: Ints | None) -> Ints:
        """For names that come again in no order, as targets do.

        Polars waits on memory for each, and is six times slower among a million than among 100,000. So a table of
        64-bit hashes, whose look-ups overlap, answers first. Two of a million names share one once in 30 million files.
        """
        hashes = names.hash().to_numpy()
        places = (hashes >> np.uint64(64 - SLOT_BITS)).astype(np.intp)
        slots = self._slots.take(places, axis=0)
        if len(new := np.flatnonzero(slots[:, 0] != hashes)):
            slots[new, 0] = hashes[new]
            slots[new, 1] = self(names.gather(new), None if lines is None else lines[new])
            self._slots[places[new]] = slots[new]
        return slots[:, 1].astype(np.int32)

    def __call__(self, names: pl.Series, lines: Ints | None) -> Ints:
        sizes = names.str.len_bytes()
        bad = (sizes == 0) | (sizes > limits.NAME_LENGTH) | names.str.contains(BAD_BYTE, literal=True)
        for at in bad.arg_true():
            if cause := name_fault(names[at]) if names[at] else f"a {self._side} has no name":
                place = "" if lines is None else f", {self._reading.unit} {lines[at]}"
                raise PuntError(f"{self._reading.name}{place}: {cause}")
        codes = names.rechunk().cast(self._anchor.dtype).to_physical().to_numpy().astype(np.int32)
        if codes.max(initial=0) >= limits.NAMES:
            raise PuntError(f"{self._reading.name}: it names over the limit of {limits.NAMES:,} {self._side} ids")
        return codes

    def names(self) -> list[str]:
        return self._categories.to_series().to_list()
