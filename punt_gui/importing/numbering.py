"""A number for each name on one side of a score file, the same in every part of it."""

from functools import cached_property

import numpy as np
import polars as pl

from punt_gui.core.arrays import Bools, Ints
from punt_gui.core.errors import PuntError
from punt_gui.formats import limits
from punt_gui.formats.scores.reading import Reading
from punt_gui.formats.source import BAD_BYTE, name_fault

HASH_BITS = 23


class Numbering:
    def __init__(self, reading: Reading, side: str) -> None:
        self._reading, self._side = reading, side
        self._categories = pl.Categories.random()
        self._anchor = pl.Series([], dtype=pl.Categorical(self._categories))  # The numbers last while a series does.
        self._listed = pl.Series([], dtype=pl.String)  # The names by number, as of the last look at them.
        self._misses = 0  # Since then.

    @cached_property
    def _guesses(self) -> Ints:
        """By the first bits of a hash, the number of the last name that had them."""
        return np.zeros(1 << HASH_BITS, np.int32)

    def scattered(self, names: pl.Series, lines: Ints | None) -> Ints:
        """For names that come again in no order, as targets do.

        Polars waits on memory for each, and is six times slower among a million than among 100,000. So a hash table,
        whose look-ups overlap, guesses each number first. A guess counts only if that number is the very name's.
        """
        places = (names.hash().to_numpy() >> np.uint64(64 - HASH_BITS)).astype(np.intp)
        numbers = self._guesses.take(places)
        missed = np.flatnonzero(~self._are_numbers_of(names, numbers))
        if len(missed):
            numbers[missed] = self(names.gather(missed), None if lines is None else lines[missed])
            self._guesses[places[missed]] = numbers[missed]
            self._misses += len(missed)
        if self._misses > len(self._listed):  # Listing the names now costs no more than the misses have.
            self._listed, self._misses = self._categories.to_series(), 0
        return numbers

    def _are_numbers_of(self, names: pl.Series, numbers: Ints) -> Bools:
        if self._listed.is_empty():
            return np.zeros(len(names), dtype=bool)
        is_listed = numbers < len(self._listed)
        guessed = self._listed.gather(np.where(is_listed, numbers, 0).astype(np.uint32))
        return is_listed & guessed.eq_missing(names).to_numpy()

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
