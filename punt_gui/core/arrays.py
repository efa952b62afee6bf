"""Array types, and operations on arrays that are cut into consecutive segments."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, np.ndarray]
Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]
Strings = NDArray[np.object_]


def strings(values: Iterable[str]) -> Strings:
    """An array of Python strings, in which one long value does not widen the others."""
    return np.fromiter(values, dtype=object)


def lookup(names: Iterable[str], known: Iterable[str]) -> Ints:
    """Each name's position in `known`, or -1."""
    position = {name: i for i, name in enumerate(known)}
    return np.fromiter((position.get(name, -1) for name in names), dtype=np.int32)


def offsets(sizes: Ints) -> Ints:
    """Where each of the segments of these sizes starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def run_starts(keys: np.ndarray) -> Ints:
    """Where each run of equal keys starts."""
    return np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1]))[: len(keys)])


def leaders(values: Floats, starts: Ints, count: int) -> Ints:
    """Positions of each segment's `count` highest finite values, shape (segments, count).

    Ties go to the earlier position. A segment that runs out gives -1. No segment may be empty.
    """
    found = np.full((len(starts), count), -1)
    if not len(values):
        return found
    left = values.copy()
    sizes = np.diff(starts, append=len(values))
    for place in range(count):
        best = np.maximum.reduceat(left, starts)
        winners = np.flatnonzero(left == np.repeat(best, sizes))
        first = winners[np.searchsorted(winners, starts)]
        found[:, place] = np.where(best > -np.inf, first, -1)
        left[first] = -np.inf
    return found


def ratio(part: np.ndarray, whole: np.ndarray) -> Floats:
    """part ÷ whole, and NaN where whole is 0."""
    return part / np.where(whole == 0, np.nan, whole)
