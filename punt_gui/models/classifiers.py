"""A study's two classifiers, which score its own rows and new domains by the same code."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Bools, Ints, Strings, lookup
from punt_gui.core.progress import Progress
from punt_gui.core.sparse import Matrix
from punt_gui.models.svm.machines import Svms
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.blocks.hits import best_hits
from punt_gui.scorers.blocks.inverted_file import is_shortlisted, shortlisted_hits
from punt_gui.scorers.blocks.row_blocks import VECTORS_AT_ONCE, RowBlock, row_blocks
from punt_gui.scorers.vectors import CosineScorer, features_of
from punt_gui.study.labels import Labels
from punt_gui.study.scores import Scores, Source

KEPT_CLASSES = 100


def prepared(scorer: Scorer, domains: Domains, database: Domains, labels: Labels, runner: Runner) -> Domains:
    """`domains` with the scorer's features. `database` has a domain for each row of `labels`."""
    if scorer.fits_references:
        database = [database[row] for row in labels.reference_rows.tolist()]
    return scorer.prepare(domains, database, runner)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`targets` are the references, prepared for the scorer. So are the queries, and any `test_rows`.

    Those are references too when new domains are classified.
    """

    scorer: Scorer
    targets: Domains
    keep: int
    test_rows: Domains = ()

    def score(
        self, queries: Domains, database: Domains, labels: Labels, runner: Runner, own_rows: bool = False
    ) -> Scores:
        """With `own_rows`, the queries are the study's rows, and hits that could never count are left out."""
        rows, higher = labels.reference_rows, self.scorer.higher_is_better
        groups = labels.family_codes if labels.families_held_out else np.arange(len(labels))

        def strangers(some: Ints) -> Bools:
            return groups[some, None] != groups[rows]

        classes = lookup(labels.classes[rows], set(labels.classes))
        if own_rows and is_shortlisted(self.scorer, self.targets):
            hits = shortlisted_hits(
                queries, self.targets, rows, self.keep, runner.progress, classes, (groups, groups[rows])
            )
        else:
            found = row_blocks(self.scorer, queries, self.targets, database, runner, strangers if own_rows else None)
            if higher:
                found = (RowBlock(some, np.where(scores == 0, np.nan, scores)) for some, scores in found)
            hits = best_hits(found, rows, higher, self.keep, classes)
        return Scores(hits, labels.ids, True, higher, self.scorer.measure, self.scorer.source())


@dataclass(frozen=True, eq=False)
class Machines:
    """`targets` are the training rows, prepared for the scorer. So are the queries.

    With `best_only`, which is for a large study, a query has margins only for its best `KEPT_CLASSES`.
    """

    scorer: Scorer
    targets: Domains
    svms: Svms
    classes: Strings
    source: Source
    best_only: bool = False

    def score(self, queries: Domains, database: Domains, labels: Labels, runner: Runner) -> Scores:
        return self.table(self.margins(queries, database, runner), len(queries))

    def margins(self, queries: Domains, database: Domains, runner: Runner) -> Iterator[RowBlock]:
        if self.best_only and isinstance(self.scorer, CosineScorer):
            return self._linear_margins(queries, runner.progress)
        found = row_blocks(self.scorer, queries, self.targets, database, runner)
        return (RowBlock(rows, self.svms.margins(self.scorer.similarity(scores))) for rows, scores in found)

    def table(self, margins: Iterable[RowBlock], n_rows: int) -> Scores:
        """Of a row that is given twice, the later margins stay."""
        # Single precision also hides the last digit, which may depend on how many rows are multiplied at once.
        rounded = (RowBlock(rows, scores.astype(np.float32)) for rows, scores in margins)
        matrix: Matrix
        if self.best_only:
            matrix = best_hits(rounded, np.arange(len(self.classes)), True, KEPT_CLASSES)
        else:
            matrix = np.empty((n_rows, len(self.classes)), dtype=np.float32)
            for rows, scores in rounded:
                matrix[rows] = scores
        return Scores(matrix, self.classes, False, source=self.source)

    def _linear_margins(self, queries: Domains, progress: Progress) -> Iterator[RowBlock]:
        """On cosines, an SVM is one vector, and no query need be compared with each training row."""
        normals = features_of(self.targets).T @ self.svms.weights
        for start in range(0, len(queries), VECTORS_AT_ONCE):
            progress("Gathering the scores", start / len(queries))
            features = features_of(queries[start : start + VECTORS_AT_ONCE])
            yield RowBlock(start + np.arange(len(features)), features @ normals + self.svms.bias)
