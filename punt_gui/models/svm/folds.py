"""Cross-validation over training families."""

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints


def make_folds(classes: Ints, families: Ints, count: int, seed: int) -> tuple[list[Bools], Floats]:
    """The rows that each fold holds out, and each row's weight in measuring how well such rows are classified.

    A class with several families is divided by family, and only those rows have weight, the same in all for each
    family: they face what test rows face. A class of one family is divided by row, so that no fold lacks it.
    """
    random = np.random.default_rng(seed)
    fold, weights = np.empty(len(classes), dtype=int), np.zeros(len(classes))
    turn = 0
    for code in np.unique(classes):
        rows = np.flatnonzero(classes == code)
        _, units, sizes = np.unique(families[rows], return_inverse=True, return_counts=True)
        if len(sizes) > 1:
            weights[rows] = 1 / sizes[units]
        else:
            units = np.arange(len(rows))
        n_units = units.max() + 1
        fold[rows] = (turn + random.permutation(n_units)[units]) % count
        turn += n_units
    held = [fold == number for number in np.unique(fold)]
    return held, weights if weights.any() else np.ones(len(classes))


def reciprocal_rank(margins: Floats, classes: Ints, weights: Floats) -> float:
    """The mean of 1 ÷ the true class's place. It is steadier than accuracy on the few families that there are."""
    places = (margins >= margins[np.arange(len(classes)), classes, None]).sum(axis=1)
    return float(np.average(1 / places, weights=weights))


def spread_over_families(families: Ints, count: int, seed: int) -> Ints:
    """At most `count` rows, in order, taking one of each family in turn."""
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(families)), families))
    turn = np.arange(len(order)) - np.searchsorted(families[order], families[order])
    return np.sort(order[np.lexsort((random.random(len(order)), turn))[:count]])
