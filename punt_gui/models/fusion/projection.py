"""A projection of pooled embeddings in which a superfamily's families lie close, and the scores that it gives."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from punt_gui.core.arrays import Arrays, Floats, Ints
from punt_gui.scorers.vectors import ROWS_AT_ONCE, Standard, group_means, on_grid, unit

DIMENSIONS = 768
SHRINKAGE = 0.5


class Basis(NamedTuple):
    """Standardises vectors, and gives their leading principal components."""

    mean: Floats
    axes: Floats

    @classmethod
    def fit(cls, vectors: Floats, count: int, whitening: float = 0.0) -> "Basis":
        """Each component is divided by its variance to the power `whitening`."""
        mean, spread = standard = Standard.of(vectors)
        scaled = standard(vectors)
        count = max(1, min(count, len(vectors) // 2, len(mean)))
        # With fewer rows than features, the rows' products are the smaller matrix, and have the same eigenvalues.
        few = len(scaled) < len(mean)
        products = (scaled @ scaled.T if few else scaled.T @ scaled) / len(scaled)
        variances, axes = eigh(products, subset_by_index=(len(products) - count, len(products) - 1), overwrite_a=True)
        if few:
            axes = unit(axes.T @ scaled).T
        weights = np.maximum(variances, 1e-6) ** -whitening
        return cls(mean, (axes * weights / spread[:, None]).astype(np.float32))

    def __call__(self, vectors: Floats) -> Floats:
        return unit((vectors - self.mean) @ self.axes)

    def exactly(self, vectors: Floats) -> Floats:
        """In float32, but summed in float64, so that no row's last digit depends on the other rows."""
        precise, found = Basis(self.mean, self.axes.astype(float)), np.empty((len(vectors), self.axes.shape[1]), "f4")
        for start in range(0, len(vectors), ROWS_AT_ONCE):
            found[start : start + ROWS_AT_ONCE] = precise(vectors[start : start + ROWS_AT_ONCE])
        return found

    def arrays(self, name: str) -> Arrays:
        return {f"{name}_mean": self.mean, f"{name}_axes": self.axes}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], name: str) -> "Basis":
        return cls(arrays[f"{name}_mean"], arrays[f"{name}_axes"])


def families_of(classes: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """Each family's class, and each row's family."""
    pairs, family = np.unique([classes, groups], axis=1, return_inverse=True)
    return pairs[0], family.ravel()


def fit_projection(vectors: Floats, classes: Ints, groups: Ints) -> Basis:
    """Whitens the scatter within families and among the families of a class, with every family counting alike."""
    family_class, family = families_of(classes, groups)
    centres = group_means(vectors, family)
    within = (vectors - centres[family]) / np.sqrt(np.bincount(family), dtype=np.float32)[family, None]
    among = centres - group_means(centres, family_class)[family_class]
    variances, axes = np.linalg.eigh(within.T @ within + among.T @ among)
    return Basis(centres.mean(axis=0), axes / np.sqrt(variances / (variances.mean() or 1) + SHRINKAGE))


class Centroids:
    """Each class's mean direction over its families."""

    def __init__(self, references: Floats, classes: Ints, groups: Ints) -> None:
        self._classes, (family_class, self._family) = classes, families_of(classes, groups)
        self._families = unit(group_means(references, self._family))
        self._counts = np.bincount(family_class)
        self._sums = group_means(self._families, family_class) * self._counts[:, None].astype(references.dtype)
        self._directions = on_grid(unit(self._sums)).astype(np.float32)

    def cosines(self, queries: Floats, own: Ints) -> Floats:
        """Shape (queries, classes). A query that is the reference `own` (else -1) has its family left out."""
        cosines = queries @ self._directions.T
        rows = np.flatnonzero(own >= 0)
        classes = self._classes[own[rows]]
        others = unit(self._sums[classes] - self._families[self._family[own[rows]]])
        cosines[rows, classes] = np.where(self._counts[classes] > 1, (queries[rows] * others).sum(axis=1), np.nan)
        return cosines
