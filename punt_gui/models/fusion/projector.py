"""One model's evidence from its projected embeddings: the nearest references, and each class's centroid."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Arrays, Floats, Ints
from punt_gui.core.progress import Progress
from punt_gui.core.sparse import Sparse
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.projection import DIMENSIONS, Basis, Centroids, fit_projection
from punt_gui.scorers.blocks.hits import best_columns
from punt_gui.scorers.vectors import on_grid
from punt_gui.study.model import DamagedModel
from punt_gui.study.scores import Scores

KEPT = 100  # Hits, or classes, for each query.
QUERIES_AT_ONCE = 256


class Projected(NamedTuple):
    hits: Scores
    centroids: Scores


class _Best(NamedTuple):
    """One query's best references and best classes, each with their cosines."""

    query: int
    hits: tuple[Ints, Floats]
    centroids: tuple[Ints, Floats]


@dataclass(frozen=True, eq=False)
class Projector:
    """Both bases are fitted on the references alone. `rows` has the projected vector of each of the study's rows."""

    catalogue: Catalogue
    pooled: Basis
    projection: Basis
    rows: Floats

    @classmethod
    def fit(
        cls, vectors: Floats, catalogue: Catalogue, folds: Ints, progress: Progress
    ) -> tuple["Projector", Projected]:
        """From each row's pooled vector, and with the evidence on those rows.

        A reference gets a projection that never saw its fold, and its own group is hidden from it.
        """
        pooled = Basis.fit(vectors[catalogue.labels.reference_rows], DIMENSIONS)
        components = pooled.exactly(vectors)

        def fitted(rows: Ints) -> "Projector":
            projection = fit_projection(components[rows], catalogue.truth[rows], catalogue.groups[rows])
            return cls(catalogue, pooled, projection, on_grid(projection.exactly(components)))

        whole = fitted(catalogue.labels.reference_rows)

        def each_row() -> Iterator[_Best]:
            for fold in np.unique(folds):
                projector = fitted(np.flatnonzero((folds >= 0) & (folds != fold))) if fold >= 0 else whole
                yield from projector._best(projector.rows, np.flatnonzero(folds == fold), own_rows=fold >= 0)

        return whole, whole._gathered(each_row(), len(folds), progress)

    def arrays(self, suffix: str = "") -> Arrays:
        bases = self.pooled.arrays(f"pooled{suffix}") | self.projection.arrays(f"projection{suffix}")
        return bases | {f"projected{suffix}_rows": self.rows}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], catalogue: Catalogue, vectors: Callable[[], Floats], suffix: str = ""
    ) -> "Projector":
        """The rows' pooled `vectors` are asked for only if the study is of format 1, which lacks the projected ones."""
        pooled, projection = (Basis.from_arrays(arrays, f"{name}{suffix}") for name in ("pooled", "projection"))
        if (rows := arrays.get(f"projected{suffix}_rows")) is None:
            rows = _projected(vectors(), pooled, projection)
        if rows.shape != (len(catalogue.labels), projection.axes.shape[1]):
            raise DamagedModel("its projected vectors do not fit its rows")
        return cls(catalogue, pooled, projection, rows)

    def score(self, vectors: Floats, progress: Progress) -> Projected:
        """The evidence on new queries, from their pooled vectors."""
        found = self._best(_projected(vectors, self.pooled, self.projection), np.arange(len(vectors)), own_rows=False)
        return self._gathered(found, len(vectors), progress)

    def _best(self, projected: Floats, queries: Ints, own_rows: bool) -> Iterator[_Best]:
        """For some rows of `projected`. With `own_rows`, those are references of the study."""
        rows = self.catalogue.labels.reference_rows
        classes, groups = self.catalogue.truth[rows], self.catalogue.groups[rows]
        targets = self.rows[rows].astype(np.float32)
        centroids = Centroids(targets, classes, groups)
        for some in np.array_split(queries, -(-len(queries) // QUERIES_AT_ONCE)):
            own = np.searchsorted(rows, some) if own_rows else np.full(len(some), -1)
            vectors = projected[some].astype(np.float32)
            near, central = vectors @ targets.T, centroids.cosines(vectors, own)
            if own_rows:
                near[groups[own, None] == groups] = np.nan
            for query, to_references, to_classes in zip(some.tolist(), near, central, strict=True):
                hits, best = best_columns(to_references, True, KEPT, classes), best_columns(to_classes, True, KEPT)
                yield _Best(query, (rows[hits], to_references[hits]), (best, to_classes[best]))

    def _gathered(self, found: Iterable[_Best], count: int, progress: Progress) -> Projected:
        ordered: list[_Best] = []
        for best in found:
            progress("Projecting the embeddings", len(ordered) / count)
            ordered.append(best)
        ordered.sort(key=lambda best: best.query)
        return Projected(
            Scores(Sparse.from_rows([best.hits for best in ordered]), self.catalogue.labels.ids, True),
            Scores(Sparse.from_rows([best.centroids for best in ordered]), self.catalogue.classes, False),
        )


def _projected(vectors: Floats, pooled: Basis, projection: Basis) -> Floats:
    return on_grid(projection.exactly(pooled.exactly(vectors)))
