"""Giving a batch of predictions its q-values, and holding it to a policy's target."""

from dataclasses import replace

import numpy as np

from punt_gui.core.arrays import Floats, lookup
from punt_gui.core.mixture import GRID
from punt_gui.predicting.predictions import Predictions
from punt_gui.study.calibration import Calibration
from punt_gui.study.policy import Policy
from punt_gui.tuning.calibrating import classes_in_fold


def with_estimate(predictions: Predictions, policy: Policy, calibration: Calibration, fixed: bool) -> Predictions:
    """The predictions with their q-values and, unless the cutoffs are `fixed`, held to the policy's target."""
    offers, target = predictions.offers, None if fixed else policy.target_error
    log_odds, accepted = log_odds_of(predictions, policy, calibration), offers.accepted.copy()
    counted = offers.offered >= 0
    counted[[*predictions.refusals, *predictions.copies]] = False
    near_copies = [row for row, copy in predictions.copies.items() if not copy.is_exact]
    log_odds[near_copies], accepted[near_copies], counted[near_copies] = GRID[-1], True, True
    estimate = calibration.at(predictions.floor).estimate(log_odds, accepted, counted)
    refusals = dict(predictions.refusals)
    if target is not None:
        like_junk = (estimate.q_values <= target) & calibration.like_junk(log_odds, predictions.likeness)
        like_junk[[*predictions.with_close_relative, *near_copies]] = False
        like_junk[offers.stopped_early] = False
        refusals |= dict.fromkeys(np.flatnonzero(like_junk).tolist(), "it cannot be told from shuffled sequences")
    return replace(predictions, estimate=estimate, q_limit=target, refusals=refusals, log_odds=log_odds)


def log_odds_of(predictions: Predictions, policy: Policy, calibration: Calibration) -> Floats:
    """Of each offered class being right."""
    offers, has_reference = predictions.offers, lookup(predictions.names, set(policy.references.values())) >= 0
    return calibration.log_odds(offers, classes_in_fold(policy.tree, predictions.names, has_reference, offers.offered))
