"""One model's evidence from its projected embeddings: the nearest references, and each class's centroid."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Arrays, Floats, Ints
from punt_gui.core.progress import Progress
from punt_gui.core.sparse import Sparse
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.projection import DIMENSIONS, Basis, Centroids, fit_projection
from punt_gui.scorers.blocks.hits import best_columns
from punt_gui.scorers.blocks.inverted_file import InvertedFile, is_large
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
                yield from projector._best(projector.rows, np.flatnonzero(folds == fold), of_study=True)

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

    def projected(self, vectors: Floats) -> Floats:
        return _projected(vectors, self.pooled, self.projection)

    def score(self, vectors: Floats, progress: Progress) -> Projected:
        """The evidence on new queries, from their pooled vectors."""
        found = self._best(self.projected(vectors), np.arange(len(vectors)), of_study=False)
        return self._gathered(found, len(vectors), progress)

    def _best(self, projected: Floats, queries: Ints, of_study: bool) -> Iterator[_Best]:
        """For some rows of `projected`. If they are rows `of_study`, a reference's group is hidden from it."""
        rows = self.catalogue.labels.reference_rows
        classes, groups = self.catalogue.truth[rows], self.catalogue.groups[rows]
        targets = self.rows[rows].astype(np.float32)
        centroids, own = Centroids(targets, classes, groups), np.full(len(queries), -1)
        own_groups = self.catalogue.groups[queries] if of_study else own
        own[own_groups >= 0] = np.searchsorted(rows, queries[own_groups >= 0])
        search = InvertedFile(targets).best if of_study and is_large(len(rows)) else partial(_best_of_all, targets)
        nearest = search(projected[queries], KEPT, classes, (own_groups, groups))
        for some in np.array_split(np.arange(len(queries)), -(-len(queries) // QUERIES_AT_ONCE)):
            central = centroids.cosines(projected[queries[some]].astype(np.float32), own[some])
            for query, to_classes in zip(queries[some].tolist(), central, strict=True):
                (hits, cosines), best = next(nearest), best_columns(to_classes, True, KEPT)
                yield _Best(query, (rows[hits], cosines), (best, to_classes[best]))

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


def _best_of_all(
    targets: Floats, queries: Floats, keep: int, classes: Ints, groups: tuple[Ints, Ints]
) -> Iterator[tuple[Ints, Floats]]:
    """As `InvertedFile.best`, from every target."""
    for start in range(0, len(queries), QUERIES_AT_ONCE):
        some = slice(start, start + QUERIES_AT_ONCE)
        cosines = queries[some].astype(np.float32) @ targets.T
        cosines[groups[0][some, None] == groups[1]] = np.nan
        for to_targets in cosines:
            best = best_columns(to_targets, True, keep, classes)
            yield best, to_targets[best]


def _projected(vectors: Floats, pooled: Basis, projection: Basis) -> Floats:
    return on_grid(projection.exactly(pooled.exactly(vectors)))
