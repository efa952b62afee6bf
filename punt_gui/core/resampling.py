"""Statistics over families, since the domains of one family stand or fall together."""

import numpy as np

from punt_gui.core.arrays import Floats, Ints, ratio

LEVEL = 0.95
RESAMPLES = 1000
_MOST_UNITS = 2000
_FEW_UNITS = 10


def deal(families: Ints, n_groups: int, seed: int = 0) -> Ints:
    """Deal whole families at random into at most `n_groups` groups, none empty. Gives each row's group."""
    names, family = np.unique(families, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(names)) % n_groups)[family]


class FamilyBootstrap:
    """Seeded resamples of whole families. Thousands of families are first dealt into groups, to bound the memory."""

    def __init__(self, families: Ints, seed: int = 0) -> None:
        self._unit = deal(families, _MOST_UNITS, seed)
        self._n_units = int(self._unit.max(initial=0)) + 1
        even = np.full(self._n_units, 1 / self._n_units)
        self._draws = np.random.default_rng(seed).multinomial(self._n_units, even, RESAMPLES).astype(np.float64)

    def sums(self, values: np.ndarray) -> Floats:
        """The total of a value per row, in each resample."""
        return self._draws @ np.bincount(self._unit, values, self._n_units)

    def interval(self, part: np.ndarray, whole: np.ndarray | None = None) -> tuple[float, float]:
        """The 95% interval of the share Σ part ÷ Σ whole, or of the mean of `part`; NaN if undefined.

        Resampling cannot find what no family shows: with no mistake in six families it gives 0% to 0%. So where few
        families lie on either side, the interval is at least Clopper and Pearson's, with a family as one trial.
        """
        whole = np.ones(len(part)) if whole is None else whole
        low, high = _percentiles(ratio(self.sums(part), self.sums(whole)))
        parts, wholes = (np.bincount(self._unit, values, self._n_units) for values in (part, whole))
        if np.isnan(low) or min(np.count_nonzero(parts), np.count_nonzero(wholes - parts > 1e-9)) >= _FEW_UNITS:
            return low, high
        exact_low, exact_high = _clopper_pearson(parts.sum() / wholes.sum(), int(np.count_nonzero(wholes)))
        return min(low, exact_low), max(high, exact_high)

    def change_interval(self, change: np.ndarray) -> tuple[float, float]:
        """Likewise for the mean of a difference of shares. A family that changes may have been missed."""
        low, high = _percentiles(ratio(self.sums(change), self.sums(np.ones(len(change)))))
        if low == high:
            unseen = _clopper_pearson(0, self._n_units)[1]
            return max(low - unseen, -1), min(high + unseen, 1)
        return low, high


def _percentiles(shares: Floats) -> tuple[float, float]:
    shares = shares[~np.isnan(shares)]
    low, high = np.quantile(shares, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]) if len(shares) else (np.nan, np.nan)
    return float(low), float(high)


def _clopper_pearson(share: float, trials: int) -> tuple[float, float]:
    from scipy.special import betaincinv

    hits, misses, tail = share * trials, (1 - share) * trials, (1 - LEVEL) / 2
    low = betaincinv(hits, misses + 1, tail) if hits > 1e-9 else 0.0
    high = betaincinv(hits + 1, misses, 1 - tail) if misses > 1e-9 else 1.0
    return float(low), float(high)


def error_p_value(answered: np.ndarray, wrong: np.ndarray, target: float) -> float:
    """A p-value for "the error on new families is above `target`", from each family's counts.

    It is a binomial tail at an effective sample size (Korn and Graubard, 1998): the size that would hold if every
    family were all right or all wrong, or a lower one if the mistakes' own spread between families shows that.
    """
    from scipy.special import betainc

    total = answered.sum()
    if total == 0 or wrong.sum() >= target * total:
        return 1.0
    error = wrong.sum() / total
    size = total**2 / np.square(answered).sum()
    spread = np.square(wrong - error * answered).sum() / total**2
    if spread > 0:
        size = min(size, error * (1 - error) / spread)
    return float(betainc(size * (1 - error), size * error + 1, 1 - target))


def evenly_by(groups: np.ndarray) -> Floats:
    """Weights by which every group counts as one row."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return 1 / sizes[group]
