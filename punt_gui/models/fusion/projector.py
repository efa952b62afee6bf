"""One model's evidence from its projected embeddings: the nearest references, and each class's centroid."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.sparse import Sparse
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.projection import DIMENSIONS, Basis, Centroids, fit_projection
from punt_gui.scorers.base import Domains
from punt_gui.scorers.blocks.hits import best_columns
from punt_gui.study.scores import Scores

KEPT = 100  # Hits, or classes, for each query.
QUERIES_AT_ONCE = 128


class PooledVectors(Protocol):
    """A language model's embeddings, or the user's own."""

    @property
    def runner(self) -> Runner: ...

    def pooled(self, domains: Domains) -> Floats: ...


class Projected(NamedTuple):
    hits: Scores
    centroids: Scores


@dataclass(frozen=True, eq=False)
class Projector:
    """Both bases are fitted on the `references` alone."""

    embeddings: PooledVectors
    catalogue: Catalogue
    references: Domains
    pooled: Basis
    projection: Basis

    @classmethod
    def fit(cls, embeddings: PooledVectors, catalogue: Catalogue, references: Domains) -> "Projector":
        vectors, rows = embeddings.pooled(references), catalogue.labels.reference_rows
        pooled = Basis.fit(vectors, DIMENSIONS)
        projection = fit_projection(pooled(vectors), catalogue.truth[rows], catalogue.groups[rows])
        return cls(embeddings, catalogue, references, pooled, projection)

    def score(self, queries: Domains, folds: Ints) -> Projected:
        """A query with a fold (else -1) is that row of the study, and gets a projection that never saw it."""
        catalogue, rows = self.catalogue, self.catalogue.labels.reference_rows
        classes, groups = catalogue.truth[rows], catalogue.groups[rows]
        vectors = self.pooled(self.embeddings.pooled([*queries, *self.references]).astype(float))
        vectors, references = np.split(vectors.astype(np.float32), [len(queries)])
        hits: dict[int, tuple[Ints, Floats]] = {}
        centres: dict[int, tuple[Ints, Floats]] = {}
        for fold in np.unique(folds):
            projection = self.projection
            if fold >= 0:
                projection = fit_projection(*(part[folds[rows] != fold] for part in (references, classes, groups)))
            targets = projection(references).astype(float)
            centroids, held = Centroids(targets, classes, groups), np.flatnonzero(folds == fold)
            for some in np.array_split(held, -(-len(held) // QUERIES_AT_ONCE)):
                self.embeddings.runner.progress("Projecting the embeddings", len(hits) / len(queries))
                own = np.searchsorted(rows, some) if fold >= 0 else np.full(len(some), -1)
                projected = projection(vectors[some].astype(float))
                cosines = projected @ targets.T
                cosines[(own[:, None] >= 0) & (groups[own, None] == groups)] = np.nan
                for found, scores, by in ((hits, cosines, classes), (centres, centroids.cosines(projected, own), None)):
                    for row, each in zip(some, scores, strict=True):
                        best = best_columns(each, True, KEPT, by)
                        found[row] = best, each[best].astype(np.float32)
        near = Sparse.from_rows([(rows[hits[row][0]], hits[row][1]) for row in range(len(queries))])
        table = Sparse.from_rows([centres[row] for row in range(len(queries))])
        return Projected(Scores(near, catalogue.labels.ids, True), Scores(table, catalogue.classes, False))
