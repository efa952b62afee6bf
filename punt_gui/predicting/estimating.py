"""Giving a batch of predictions its q-values, and holding it to a policy's target."""

from dataclasses import replace

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.core.mixture import GRID
from punt_gui.predicting.fold_answers import FoldAnswers
from punt_gui.predicting.predictions import Predictions
from punt_gui.study.calibration import Calibration, FoldCalibration, like_junk
from punt_gui.study.policy import Policy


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
        is_junk = (estimate.q_values <= target) & calibration.like_junk(log_odds, predictions.likeness)
        is_junk[[*predictions.with_close_relative, *near_copies]] = False
        is_junk[offers.stopped_early] = False
        refusals |= dict.fromkeys(np.flatnonzero(is_junk).tolist(), "it cannot be told from shuffled sequences")
    estimated = replace(predictions, estimate=estimate, q_limit=target, refusals=refusals, log_odds=log_odds)
    return replace(estimated, folds=_estimated_folds(estimated, calibration.folds))


def _estimated_folds(predictions: Predictions, calibration: FoldCalibration | None) -> FoldAnswers | None:
    """The classes come first, and the folds have the room that those leave under the target."""
    folds, estimate, class_log_odds = predictions.folds, predictions.estimate, predictions.log_odds
    if calibration is None or folds is None or estimate is None or class_log_odds is None:
        return None
    if predictions.q_limit is not None:
        folds = folds.without(like_junk(calibration, folds.log_odds, predictions.likeness))
    counted = np.flatnonzero(~np.isnan(estimate.novelty) & np.isfinite(folds.log_odds))
    probabilities = calibration.probabilities(
        folds.log_odds[counted], class_log_odds[counted], estimate.novelty[counted]
    )
    may_join = (predictions.lacks_class & (folds.passing >= 0))[counted]
    n_classes = int(np.count_nonzero(predictions.stage >= 0))
    wrong_classes = n_classes * (predictions.estimated_error or 0)
    return folds.estimated(counted[may_join], probabilities[may_join], n_classes, wrong_classes)


def log_odds_of(predictions: Predictions, policy: Policy, calibration: Calibration) -> Floats:
    """Of each offered class being right."""
    offers = predictions.offers
    return calibration.log_odds(offers, policy.fold_index(predictions.names).crowding(offers.offered))
