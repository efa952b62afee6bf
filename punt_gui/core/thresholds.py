"""Critical ρ of a prediction, and the cutoff that a ρ sets."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, offsets


@dataclass(frozen=True, eq=False)
class Pools:
    """Groups of values, each sorted upwards: group g is `values[starts[g]:starts[g + 1]]`."""

    starts: Ints
    values: Floats

    @classmethod
    def gather(cls, groups: Ints, values: Floats, n_groups: int) -> "Pools":
        by_value = np.argsort(values)
        # NumPy's stable sort is a radix sort on 16-bit keys.
        keys = groups[by_value].astype(np.min_scalar_type(n_groups))
        order = by_value[np.argsort(keys, kind="stable")]
        return cls(offsets(np.bincount(groups, minlength=n_groups)), values[order])

    @classmethod
    def join(cls, parts: list["Pools"], n_groups: int) -> "Pools":
        """Merge pools of the same groups. The list is emptied on the way, to keep memory low."""
        starts = sum((part.starts for part in parts), np.zeros(n_groups + 1, dtype=np.int64))
        joined = cls(starts, np.empty(starts[-1]))
        filled = starts[:-1].copy()
        while parts:
            part = parts.pop()
            sizes = np.diff(part.starts)
            joined.values[np.repeat(filled - part.starts[:-1], sizes) + np.arange(len(part.values))] = part.values
            filled += sizes
        for group in range(n_groups):
            joined[group].sort()
        return joined

    def __getitem__(self, group: int) -> Floats:
        return self.values[self.starts[group] : self.starts[group + 1]]

    def count_at_least(self, groups: Ints, values: Floats) -> Ints:
        """How many of each given group are at least the given value: one binary search for all."""
        end = self.starts[groups + 1]
        return end - _first(self.starts[groups], end, lambda at: self.values.take(at, mode="clip") >= values)


def _first(low: Ints, high: Ints, holds: Callable[[Ints], Bools]) -> Ints:
    """In each range, the first position from which on `holds` is true, or `high`."""
    for _ in range(int((high - low).max(initial=0)).bit_length()):
        middle = (low + high) >> 1
        later = ~holds(middle) & (middle < high)
        low, high = np.where(later, middle + 1, low), np.where(later, high, middle)
    return low


@dataclass(frozen=True, eq=False)
class Thresholds:
    """The threshold rows' confidences that a prediction of each class is measured against."""

    pools: Pools
    sizes: Ints  # Rows behind each pool, with those that have no score.
    pool_of: Ints  # By class.
    pooled: Floats | None = None  # All pools in one, sorted, if each is shrunk towards that.

    @classmethod
    def single(cls, confidence: Floats, n_classes: int) -> "Thresholds":
        """From each threshold row's confidence in its own prediction, NaN if it has none."""
        scored = np.sort(confidence[~np.isnan(confidence)])
        pools = Pools(np.array([0, len(scored)]), scored)
        return cls(pools, np.array([len(confidence)]), np.zeros(n_classes, dtype=np.int32))

    @classmethod
    def by_class(cls, negatives: Pools, truth: Ints) -> "Thresholds":
        """From each class's negatives, and the true class of every threshold row."""
        n_classes = len(negatives.starts) - 1
        return cls(negatives, len(truth) - np.bincount(truth, minlength=n_classes), np.arange(n_classes))

    def shrunk(self) -> "Thresholds":
        """Make ρ the mean of a class's own share of negatives let through and the share over all classes.

        The pooled tail has as many more steps as there are classes, so it tells apart the many predictions that
        beat all negatives of their own class.
        """
        return replace(self, pooled=np.sort(self.pools.values))

    def _share(self, sizes: Ints, own: Ints, pooled: Ints | None) -> Floats:
        share = own / np.maximum(sizes, 1)
        if pooled is not None:
            share = (share + pooled / max(self.sizes.sum(), 1)) / 2
        return np.where(sizes == 0, 1.0, share)

    def _pooled_at_least(self, values: Floats) -> Ints | None:
        return None if self.pooled is None else len(self.pooled) - np.searchsorted(self.pooled, values)

    def critical(self, predicted: Ints, confidence: Floats, ignored: Ints | int = 0) -> Floats:
        """The lowest ρ that accepts each prediction; infinite where there is none (-1).

        Of the values in its pool that reach its confidence, `ignored` do not count.
        """
        pool = self.pool_of[predicted]
        own = self.pools.count_at_least(pool, confidence) - ignored
        return np.where(predicted < 0, np.inf, self._share(self.sizes[pool], own, self._pooled_at_least(confidence)))

    def cutoffs(self, rho: float) -> Floats:
        """By class, the confidence that a prediction must *exceed* for its critical ρ to be at most `rho`.

        It is found by search with the very arithmetic of `critical`, so rounding cannot make the two disagree.
        """
        start, end, values, sizes = self.pools.starts[:-1], self.pools.starts[1:], self.pools.values, self.sizes
        cutoffs = np.where((sizes == 0) & (rho < 1), np.inf, -np.inf)

        def passes(at: Ints) -> Bools:
            return self._share(sizes, end - at, self._pooled_at_least(values.take(at, mode="clip"))) <= rho

        # No more than this many of a pool can pass, which shortens the search at the usual, tiny ρ.
        most = (2 * rho * sizes).astype(np.int64) + 1
        first = _first(np.maximum(start, end - most - 1), end, passes)
        cutoffs[first > start] = values[first[first > start] - 1]
        if self.pooled is not None and len(self.pooled):
            total = np.full(len(sizes), len(self.pooled))
            bound = _first(0 * total, total, lambda at: self._share(sizes, end - first, total - at) <= rho)
            cutoffs = np.maximum(cutoffs, np.where(bound > 0, self.pooled[bound - 1], -np.inf))
        return cutoffs[self.pool_of]
