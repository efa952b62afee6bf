"""ROC curves and their areas. A higher score is a surer positive, and ties count half."""

import numpy as np

from punt_gui.core.arrays import Floats, run_starts


def auc(positives: Floats, negatives: Floats) -> float:
    """The probability that a positive scores above a negative."""
    ordered = np.sort(negatives)
    beaten = ordered.searchsorted(positives, "left") + ordered.searchsorted(positives, "right")
    return int(beaten.sum()) / (2 * len(positives) * len(negatives))


def roc_curve(positives: Floats, negatives: Floats) -> tuple[Floats, Floats]:
    """The false and the true positive rate at each corner, from (0, 0) to (1, 1). A tie is a diagonal."""
    falling, against = np.sort(-positives), np.sort(-negatives)
    levels = falling[run_starts(falling)]

    def rate(scores: Floats) -> Floats:
        passed = np.column_stack([scores.searchsorted(levels, "left"), scores.searchsorted(levels, "right")])
        return np.concatenate(([0], passed.ravel() / len(scores), [1]))

    return rate(against), rate(falling)


def cumulative_curve(aucs: Floats) -> tuple[Floats, Floats]:
    """The steps of the number of tasks at or above each AUC. The area under them is the sum of the AUCs."""
    edges = np.concatenate(([0], np.sort(aucs), [1]))
    return np.repeat(edges, 2)[1:-1], np.repeat(np.arange(len(aucs), -1.0, -1), 2)
