"""Logistic regression on a few features. scikit-learn takes longer to import than this takes to fit."""

import numpy as np

from punt_gui.core.arrays import Bools, Floats

_MOST_STEPS = 50


def sigmoid(log_odds: Floats) -> Floats:
    return (1 + np.tanh(log_odds / 2)) / 2


def logit(probability: float) -> float:
    """Infinite at 0 and 1."""
    with np.errstate(divide="ignore"):
        return float(np.log(probability) - np.log1p(-probability))


def fit_logistic(features: Floats, outcomes: Bools, weights: Floats, penalty: float = 1.0) -> Floats:
    """The intercept, then a coefficient for each feature, by Newton's method under a ridge penalty."""
    design = np.column_stack([np.ones(len(features)), features])
    ridge = np.append(penalty / 100, np.full(features.shape[1], penalty))
    coefficients = np.zeros(design.shape[1])
    for _ in range(_MOST_STEPS):
        fitted = sigmoid(design @ coefficients)
        gradient = design.T @ (weights * (fitted - outcomes)) + ridge * coefficients
        curvature = (design.T * (weights * fitted * (1 - fitted))) @ design + np.diag(ridge)
        step = np.linalg.solve(curvature, gradient)
        largest = np.abs(step).max()
        coefficients -= step / max(largest, 1)
        if largest < 1e-8:
            break
    return coefficients
