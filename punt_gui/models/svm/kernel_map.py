"""The empirical kernel map: a row's scores against the training rows, as its features.

It makes a valid kernel of any scorer, and applies to new rows as it does to the training rows.
"""

from dataclasses import dataclass

import numpy as np

from punt_gui.core.arrays import Floats, Ints

POWERS = (1.5, 1.0, 2.5)


@dataclass(frozen=True, eq=False)
class KernelMap:
    """Each score is standardised by what its training row scores with other classes, which removes the pull of length.

    What stands above the query's median is raised to `power`, and the features are scaled to unit length.
    """

    power: float
    mean: Floats
    spread: Floats

    @classmethod
    def fit(cls, scores: Floats, classes: Ints, power: float) -> "KernelMap":
        """From the training rows' scores against each other."""
        strangers = (classes[:, None] != classes) | (classes == classes[0]).all()
        spread = scores.std(axis=0, where=strangers)
        # A row that a search finds for no stranger has no spread at all.
        return cls(power, scores.mean(axis=0, where=strangers), np.maximum(spread, spread.mean() / 10 or 1))

    def __call__(self, scores: Floats) -> Floats:
        features = (scores - self.mean) / self.spread
        features -= np.median(features, axis=1, keepdims=True)
        np.maximum(features, 0, out=features)
        features **= self.power
        features /= np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-9)
        return features
