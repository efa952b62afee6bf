"""The nearest of very many unit vectors, found among those of the few clusters that lie nearest to the query."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from punt_gui.core.arrays import Floats, Ints, offsets
from punt_gui.core.progress import Progress
from punt_gui.core.sparse import Sparse
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.blocks.hits import best_columns
from punt_gui.scorers.vectors import ROWS_AT_ONCE, CosineScorer, features_of, group_means, on_grid, unit

EXACT_UP_TO = 20_000  # References. The rows of a larger study are not each compared with them all.
SHORTLIST = 10_000
SAMPLED_PER_CLUSTER = 32
ROUNDS = 5
QUERIES_AT_ONCE = 2048


def is_large(n_references: int) -> bool:
    return n_references > EXACT_UP_TO


def is_shortlisted(scorer: Scorer, targets: Domains) -> bool:
    return isinstance(scorer, CosineScorer) and is_large(len(targets))


def shortlisted_hits(
    queries: Domains,
    targets: Domains,
    names: Ints,
    keep: int,
    progress: Progress,
    classes: Ints | None = None,
    groups: tuple[Ints, Ints] | None = None,
) -> Sparse:
    """As `best_hits`, for domains that a `CosineScorer` has prepared. The rest is as in `InvertedFile.best`."""
    hits: list[tuple[Ints, Floats]] = []
    for columns, cosines in InvertedFile(features_of(targets)).best(features_of(queries), keep, classes, groups):
        progress("Finding the nearest neighbours", len(hits) / len(queries))
        hits.append((names[columns].astype(np.int32), cosines))
    return Sparse.from_rows(hits)


class InvertedFile:
    """Clusters the `targets`, by spherical k-means. They and the queries are `on_grid`, so each cosine is exact, and
    no query's hits depend on another query."""

    def __init__(self, targets: Floats) -> None:
        centres = _centres(targets, min(len(targets), round(2 * len(targets) ** 0.5)))
        used, clusters = np.unique(_nearest_centres(targets, centres), return_inverse=True)
        self._centres, self._sizes = centres[used], np.bincount(clusters)
        self._members = np.split(np.argsort(clusters, kind="stable"), offsets(self._sizes)[1:-1])
        self._vectors = [targets[members].astype(np.float32) for members in self._members]

    def best(
        self, queries: Floats, keep: int, classes: Ints | None = None, groups: tuple[Ints, Ints] | None = None
    ) -> Iterator[tuple[Ints, Floats]]:
        """Each query's `best_columns` and their cosines, in the queries' order.

        `groups` gives a group to every query and to every target; hits within a group do not count.
        """
        for start in range(0, len(queries), QUERIES_AT_ONCE):
            some = queries[start : start + QUERIES_AT_ONCE].astype(np.float32)
            for query, (targets, cosines) in enumerate(self._shortlists(some), start):
                if groups is not None:
                    cosines[groups[1][targets] == groups[0][query]] = np.nan
                best = best_columns(cosines, True, keep, None if classes is None else classes[targets])
                yield targets[best], cosines[best]

    def _shortlists(self, queries: Floats) -> Iterator[tuple[Ints, Floats]]:
        """Each query's targets and cosines: its nearest clusters end to end, until there are `SHORTLIST`."""
        nearest_first = np.argsort(-queries @ self._centres.T, axis=1, kind="stable")
        sizes = self._sizes[nearest_first]
        starts = np.cumsum(sizes, axis=1) - sizes
        start_of = np.empty_like(starts)
        np.put_along_axis(start_of, nearest_first, starts, 1)
        cosines = np.empty((len(queries), SHORTLIST + self._sizes.max()), np.float32)
        for cluster, vectors in enumerate(self._vectors):
            asking = np.flatnonzero(start_of[:, cluster] < SHORTLIST)
            stretches = sliding_window_view(cosines, len(vectors), axis=1, writeable=True)
            stretches[asking, start_of[asking, cluster]] = queries[asking] @ vectors.T
        for clusters, is_probed, found in zip(nearest_first, starts < SHORTLIST, cosines, strict=True):
            targets = np.concatenate([self._members[cluster] for cluster in clusters[is_probed].tolist()])
            yield targets, found[: len(targets)]


def _centres(vectors: Floats, count: int) -> Floats:
    """At most `count`, fitted on a sample."""
    rows = np.random.default_rng(0).permutation(len(vectors))[: SAMPLED_PER_CLUSTER * count]
    sample = vectors[rows].astype(np.float32)
    centres = sample[:count]
    for _ in range(ROUNDS):
        clusters = np.unique(_nearest_centres(sample, centres), return_inverse=True)[1]
        centres = on_grid(unit(group_means(sample, clusters))).astype(np.float32)
    return centres


def _nearest_centres(vectors: Floats, centres: Floats) -> Ints:
    parts = (vectors[start : start + ROWS_AT_ONCE] for start in range(0, len(vectors), ROWS_AT_ONCE))
    return np.concatenate([(part @ centres.T).argmax(axis=1) for part in parts])
