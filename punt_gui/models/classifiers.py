"""A study's two classifiers, which score its own rows and new domains by the same code."""

from dataclasses import dataclass

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Bools, Ints, Strings, lookup
from punt_gui.models.svm.machines import Svms
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.blocks.hits import best_hits
from punt_gui.scorers.blocks.row_blocks import RowBlock, row_blocks
from punt_gui.study.labels import Labels
from punt_gui.study.scores import Scores, Source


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

        found = row_blocks(self.scorer, queries, self.targets, database, runner, strangers if own_rows else None)
        if higher:
            found = (RowBlock(some, np.where(scores == 0, np.nan, scores)) for some, scores in found)
        hits = best_hits(found, rows, higher, self.keep, lookup(labels.classes[rows], set(labels.classes)))
        return Scores(hits, labels.ids, True, higher, self.scorer.measure, self.scorer.source())


@dataclass(frozen=True, eq=False)
class Machines:
    """`targets` are the training rows, prepared for the scorer. So are the queries."""

    scorer: Scorer
    targets: Domains
    svms: Svms
    classes: Strings
    source: Source

    def score(self, queries: Domains, database: Domains, labels: Labels, runner: Runner) -> Scores:
        # Single precision also hides the last digit, which may depend on how many rows are multiplied at once.
        margins = np.empty((len(queries), len(self.classes)), dtype=np.float32)
        for rows, scores in row_blocks(self.scorer, queries, self.targets, database, runner):
            margins[rows] = self.svms.margins(self.scorer.similarity(scores))
        return Scores(margins, self.classes, False, source=self.source)
