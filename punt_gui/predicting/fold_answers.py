"""The folds that a batch's domains may get in place of a class."""

from dataclasses import dataclass, replace

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class FoldAnswers:
    """All by row. `passing` has the fold that passes the policy's cutoff, as a place among the folds, or -1.

    The probabilities and q-values are NaN without an estimate of the batch, and for a row that has a class.
    """

    passing: Ints
    log_odds: Floats
    probabilities: Floats
    q_values: Floats

    @classmethod
    def of(cls, passing: Ints, log_odds: Floats) -> "FoldAnswers":
        return cls(passing, log_odds, *np.full((2, len(passing)), np.nan))

    def take(self, rows: Ints) -> "FoldAnswers":
        """Yet to be estimated."""
        return self.of(self.passing[rows], self.log_odds[rows])

    def without(self, rows: Bools) -> "FoldAnswers":
        return replace(self, passing=np.where(rows, -1, self.passing))

    def estimated(self, rows: Ints, probabilities: Floats, n_classes: int, wrong_classes: float) -> "FoldAnswers":
        """These rows join the batch's class answers, the likeliest first.

        A fold's q-value is the lowest error of all answers together at which it is among them.
        """
        order = np.argsort(-probabilities, kind="stable")
        errors = (wrong_classes + np.cumsum(1 - probabilities[order])) / (n_classes + 1 + np.arange(len(rows)))
        found = self.of(self.passing, self.log_odds)
        found.probabilities[rows] = probabilities
        found.q_values[rows[order]] = np.minimum.accumulate(errors[::-1])[::-1]
        return found

    def withheld(self, q_limit: float | None) -> Bools:
        """However much room the target leaves, a fold must be likelier than not."""
        if q_limit is None:
            return np.zeros(len(self.passing), dtype=bool)
        return (self.q_values > q_limit) | (self.probabilities <= 0.5)
