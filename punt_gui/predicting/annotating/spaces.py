"""The two spaces in which a chain meets the references: one for whole stretches, and one for single vectors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from punt_gui.core.arrays import Floats, Ints
from punt_gui.models.fusion.projection import DIMENSIONS, Basis, fit_projection
from punt_gui.predicting.annotating.tracing import aligned_pairs
from punt_gui.scorers.vectors import unit

POOLED_DIMENSIONS, RESIDUE_DIMENSIONS = 384, 128
FIRST_DIMENSIONS, FIRST_WHITENING = 384, 0.35  # Of the basis in which relatives are first aligned.
SAMPLED_VECTORS = 40_000
WEIGHTING = 1.0


class PooledSpace(NamedTuple):
    """Takes the mean of a stretch's residue vectors to a point near those of its class."""

    components: Basis
    projection: Basis

    @classmethod
    def fit(cls, means: Floats, classes: Ints, families: Ints) -> "PooledSpace":
        components = Basis.fit(means, DIMENSIONS)
        whole = fit_projection(components(means), classes, families)
        points = whole(components(means))
        widest = np.linalg.eigh(points.T @ points)[1][:, -POOLED_DIMENSIONS:]
        return cls(components, Basis(whole.mean.astype(np.float32), (whole.axes @ widest).astype(np.float32)))

    def __call__(self, means: Floats) -> Floats:
        return self.projection(self.components(means))


def fit_residue_space(relatives: Sequence[tuple[Floats, Floats]]) -> Basis:
    """The directions in which the residues that relatives align agree best. Each pair has two domains' vectors."""
    step = max(1, sum(len(one) + len(other) for one, other in relatives) // SAMPLED_VECTORS)
    sample = np.concatenate([each[::step] for pair in relatives for each in pair], dtype=np.float32)
    first = Basis.fit(sample, FIRST_DIMENSIONS, FIRST_WHITENING)
    spread, agreement = np.zeros((2, first.axes.shape[1], first.axes.shape[1]))
    for pair in relatives:
        one, other = (first(each) for each in pair)
        _, rows, columns = aligned_pairs(one @ other.T, 0, len(other))
        one, other = one[rows], other[columns]
        spread += one.T @ one + other.T @ other
        agreement += one.T @ other
    spread += np.eye(len(spread)) * (0.01 * spread.diagonal().mean() + 1e-9)
    correlations, axes = eigh(agreement + agreement.T, spread)
    weighted = (axes * correlations.clip(0.01, 1) ** WEIGHTING)[:, -RESIDUE_DIMENSIONS:]
    return Basis(first.mean, (first.axes @ unit(weighted.ravel()).reshape(weighted.shape)).astype(np.float32))
