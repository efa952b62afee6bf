"""The two spaces in which a chain meets the references: one for whole stretches, and one for single vectors."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats, Ints
from punt_gui.models.fusion import aligner
from punt_gui.models.fusion.projection import DIMENSIONS, Basis, fit_projection
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.scorers.embedding.windows import STRIDE

STEP = 2 * STRIDE  # Residues behind each vector. A finer step aligns no better at the same size of pack.
POOLED_DIMENSIONS = 384


def residue_vectors(embeddings: Embeddings, domains: Domains, quietly: bool = True) -> Iterator[Floats]:
    """Each domain's, one for every `STEP` residues."""
    for vectors in embeddings.residues(domains, quietly):
        seconds = np.minimum(np.arange(1, len(vectors) + 1, 2), len(vectors) - 1)
        yield (vectors[::2] + vectors[seconds]) / 2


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

    def exactly(self, means: Floats) -> Floats:
        return self.projection.exactly(self.components.exactly(means))


def fit_residue_space(sample: Floats) -> Basis:
    """For aligning, as in the fused model."""
    return Basis.fit(sample, aligner.DIMENSIONS, aligner.WHITENING)
