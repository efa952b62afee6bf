"""One confidence for every answer, whichever scorer gave it: the probability that it is right."""

import numpy as np

from punt_gui.core.arrays import Bools, Floats
from punt_gui.core.logistic import sigmoid
from punt_gui.study.calibration import FEWEST_QUERIES, BatchEstimate

LOWEST_SHIFT, HIGHEST_SHIFT = -8.0, 2.0
_HALVINGS = 20


def can_be_fitted(estimate: BatchEstimate, kept: Bools) -> bool:
    return estimate.from_batch and int(np.count_nonzero(kept & ~np.isnan(estimate.q_values))) >= FEWEST_QUERIES


def batch_probabilities(log_odds: Floats, estimate: BatchEstimate, kept: Bools) -> Floats:
    """The calibration's `log_odds` are for a batch of which half is novel, so they are all moved by one amount.

    It is that at which the `kept` answers' mistakes add up to the batch's estimated error. A batch with too few
    answers to tell is taken at the calibration's word, or at less if more than half of it seems novel.
    """
    if not can_be_fitted(estimate, kept):
        novel_odds = estimate.novel_share / max(1 - estimate.novel_share, 1e-6)
        return sigmoid(log_odds - np.log(max(novel_odds, 1)))
    answered = kept & ~np.isnan(estimate.q_values)
    error, own = estimate.error_of(answered), log_odds[answered]
    low, high = LOWEST_SHIFT, HIGHEST_SHIFT
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if sigmoid(-own - middle).mean() > error else (low, middle)
    return sigmoid(log_odds + low)
