"""Whole columns of text as numbers."""

from collections.abc import Callable

import numpy as np
import polars as pl

from punt_gui.core.arrays import Floats
from punt_gui.core.errors import PuntError
from punt_gui.formats.tables.cells import MISSING


def to_numbers(cells: pl.Series, refusal: Callable[[int, str], PuntError]) -> Floats:
    """Text as numbers, with NaN for no value. `refusal` takes a bad cell's position and the cause."""
    parsed = cells.cast(pl.Float64, strict=False)
    values = parsed.to_numpy(writable=True)
    odd = (parsed.is_null() & (cells != "")).arg_true()
    if not len(odd):
        return values
    text = cells.gather(odd).str.strip_chars()
    mended = text.str.replace(",", ".", literal=True).str.replace_all("−", "-", literal=True)
    second = mended.cast(pl.Float64, strict=False)
    bad = second.is_null() & ~text.str.to_lowercase().is_in(list(MISSING))
    if bad.any():
        at = bad.arg_true()[0]
        raise refusal(odd[at], f"{text[at][:40]!r} is not a number")
    commas = text.str.contains(",", literal=True)
    values[odd.to_numpy()] = second.to_numpy()
    if not commas.any():
        return values
    grouped = text.filter(commas).str.contains(r"^-?[1-9]\d{0,2},\d{3}$").all()
    if grouped and commas.sum() < np.count_nonzero(np.abs(values) > 1):
        doubtful = odd.filter(commas)
    else:
        doubtful = cells.str.contains(r"^-?[1-9]\d{0,2}\.\d{3}$").arg_true()
    if len(doubtful):
        at = doubtful[0]
        raise refusal(at, f"the mark in {cells[at]!r} may stand for decimals or thousands; save plain numbers")
    return values
