"""A small network that shares each query's probability among its candidate classes and "none of these"."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from punt_gui.core.arrays import Bools, Floats

STEPS = 80


class Ranker(NamedTuple):
    """A candidate's logit is linear in its standardised features and in one layer of tanh units."""

    centre: Floats
    inner: Floats  # Shape (features, 1 + units). The first column is the linear term.
    bias: Floats
    outer: Floats

    def takes(self, features: Floats) -> bool:
        """Whether its parts have the shapes that these features call for."""
        n_features, n_sums = features.shape[-1], 1 + len(self.outer)
        shapes = self.centre.shape, self.inner.shape, self.bias.shape
        return shapes == ((n_features,), (n_features, n_sums), (n_sums,))

    def __call__(self, features: Floats) -> Floats:
        sums = (features - self.centre) @ self.inner + self.bias
        return sums[..., 0] + np.tanh(sums[..., 1:]) @ self.outer


def probabilities(logits: Floats) -> Floats:
    """The softmax of each row, in which "none of these" has a logit of 0."""
    return np.exp(logits - np.logaddexp(0, logsumexp(logits, axis=1, keepdims=True)))


def fit_ranker(
    features: Floats,
    start: Floats,
    right: Bools,
    weights: Floats,
    units: int,
    penalty: float,
    rising: int = 0,
    steps: int = STEPS,
) -> Ranker:
    """The likeliest ranker under a ridge penalty. `features` has shape (queries, places, features).

    The ranker's logits are added to `start`, which is −∞ for an empty place. `weights` are by query.
    The first `rising` features enter only linearly, and never lower a logit as they grow.
    """
    from scipy.optimize import Bounds, minimize  # Slow to load, and classifying does not need it.

    filled = np.isfinite(start)
    query, place = np.nonzero(filled)
    rows, n_features = features[filled].astype(np.float32), features.shape[2]
    centre, spread = np.zeros(n_features), np.ones(n_features)
    if len(rows):
        centre, spread = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
        spread[spread < 1e-6] = np.inf
    rows = ((rows - centre) / spread).astype(np.float32)
    is_right, row_weights = right[filled], weights[query]
    cuts = np.cumsum([n_features * (1 + units), 1 + units])

    def parts(flat: Floats) -> tuple[Floats, Floats, Floats]:
        inner, bias, outer = np.split(flat, cuts)
        return inner.reshape(n_features, 1 + units), bias, outer

    def loss(flat: Floats) -> tuple[float, Floats]:
        inner, bias, outer = parts(flat.astype(np.float32))
        sums = rows @ inner + bias
        hidden = np.tanh(sums)
        own = sums[:, 0] + hidden[:, 1:] @ outer + start[filled]
        logits = np.full(start.shape, -np.inf)
        logits[query, place] = own
        peak = logits.max(axis=1, initial=0)
        totals = peak + np.log(np.exp(-peak) + np.exp(logits - peak[:, None]).sum(axis=1))
        pull = (row_weights * (np.exp(own - totals[query]) - is_right)).astype(np.float32)
        slopes = (1 - hidden**2) * np.append(np.float32(0), outer)
        slopes[:, 0] = 1
        slopes *= pull[:, None]
        gradient = np.concatenate([(rows.T @ slopes).ravel(), slopes.sum(axis=0), (pull @ hidden)[1:]])
        value = weights @ totals - row_weights[is_right] @ own[is_right]
        return value + ridge @ flat**2 / 2, gradient + ridge * flat

    first = np.random.default_rng(0).normal(0, 0.1 * bool(units), cuts[-1] + units)
    ridge = np.full(len(first), penalty)
    ridge[cuts[0]] /= 100  # The logits' level is left nearly free.
    low, high = np.full(len(first), -np.inf), np.full(len(first), np.inf)
    parts(low)[0][:rising] = parts(high)[0][:rising, 1:] = 0
    found = minimize(loss, first.clip(low, high), jac=True, bounds=Bounds(low, high), options={"maxiter": steps})
    inner, bias, outer = parts(found.x)
    return Ranker(centre, inner / spread[:, None], bias, outer)
