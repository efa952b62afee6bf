"""Scorers that turn each domain into a vector, and score a pair by its cosine."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Floats, Ints
from punt_gui.scorers.base import Domains, PairScorer

GRID = 1 << 12
ROWS_AT_ONCE = 4096


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def on_grid(unit_vectors: Floats) -> Floats:
    """As float16 multiples of 1 ÷ `GRID`, which moves a cosine by about 0.0001.

    Every partial sum of two such vectors' product is exact in float32. So a cosine does not depend on the order of
    the sums, and thereby on the other rows of a matrix product or on the machine.
    """
    return (np.rint(unit_vectors * GRID) / GRID).astype(np.float16)


def group_means(vectors: Floats, groups: Ints) -> Floats:
    """By group number; 0 for a group with no member."""
    from scipy.sparse import csr_array

    shares = (1 / np.bincount(groups)[groups]).astype(vectors.dtype)
    return csr_array((shares, (groups, np.arange(len(groups))))) @ vectors


class Standard(NamedTuple):
    """Each feature's mean and standard deviation."""

    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, vectors: Floats) -> "Standard":
        mean = vectors.mean(axis=0, dtype=float)
        parts = (vectors[start : start + ROWS_AT_ONCE] for start in range(0, len(vectors), ROWS_AT_ONCE))
        spread = np.sqrt(sum(np.square(part - mean).sum(axis=0) for part in parts) / len(vectors))
        return cls(mean.astype(np.float32), np.where(spread > 0, spread, 1).astype(np.float32))

    def __call__(self, vectors: Floats) -> Floats:
        scaled = vectors - self.mean
        scaled /= self.spread
        return scaled


@dataclass(frozen=True)
class CosineScorer(PairScorer):
    """Features are standardised on the references. Its scores take less time to compute than to cache.

    `standard` is no option, but what was fitted. With it, preparing a domain needs no other domain's vector.
    """

    standard: Standard | None = field(default=None, compare=False, repr=False, kw_only=True)

    measure = "similarity"
    is_kernel = True
    fits_references = True
    symmetric = True

    def vectors(self, domains: Domains, runner: Runner) -> Floats:
        """Shape (domains, features)."""
        raise NotImplementedError

    def fitted(self, references: Domains, runner: Runner) -> Self:
        return replace(self, standard=Standard.of(self.vectors(references, runner)))

    def prepare(self, domains: Domains, database: Domains, runner: Runner) -> Domains:
        standard = self.standard or Standard.of(self.vectors(database, runner))
        vectors, features = self.vectors(domains, runner), list[Floats]()
        for start in range(0, len(domains), ROWS_AT_ONCE):
            features += list(on_grid(unit(standard(vectors[start : start + ROWS_AT_ONCE]))))
        return [replace(domain, features=vector) for domain, vector in zip(domains, features, strict=True)]

    def score(self, queries: Domains, targets: Domains) -> Floats:
        return features_of(queries) @ features_of(targets).T


def features_of(domains: Domains) -> Floats:
    """Shape (domains, features), in float32."""
    return np.array([domain.features for domain in domains], dtype=np.float32)
