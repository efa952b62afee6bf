"""The scorer `best`: it ranks any targets for a query by the best recipe's projected and aligned embeddings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from punt_gui.compute.in_threads import each_in_threads
from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Floats, Ints
from punt_gui.models.fusion.aligner import POWER
from punt_gui.predicting.ranking_evidence import RankingEvidence, ranking_evidence
from punt_gui.scorers.base import Domains
from punt_gui.scorers.blocks.hits import best_columns
from punt_gui.scorers.blocks.row_blocks import RowBlock
from punt_gui.scorers.embedding.alignment import align_each
from punt_gui.scorers.vectors import ROWS_AT_ONCE, CosineScorer, group_means, on_grid, unit
from punt_gui.study.pack import Pack
from punt_gui.study.scores import Source
from punt_gui.study.study import Study

AXES = 192
SIZE_POWER = 0.25  # A group counts for this power of its number of domains.
ALIGNED, ALIGNED_WEIGHT = 50, 0.1  # A query's best targets gain this part of their alignment's score.


@dataclass(frozen=True)
class BestScorer(CosineScorer):
    """It knows no query's or target's label."""

    evidence: RankingEvidence = field(compare=False, repr=False)

    is_kernel = symmetric = False

    @classmethod
    def of(cls, fitted: Study | Pack | str | Path | None, runner: Runner) -> "BestScorer":
        return cls(ranking_evidence(fitted, runner))

    def source(self) -> Source:
        return Source(
            "Best recipe", self.evidence.digest, f"projected and aligned embeddings, fitted on {self.evidence.title}"
        )

    @cached_property
    def _axes(self) -> Floats:
        """The directions in which the labelled folds differ most. Relatives too remote for a class share those."""
        points, (folds, fold_of) = self.evidence.points, self.evidence.tree.groups(self.evidence.classes, "fold")
        if len(folds) < AXES:  # So few span too little to tell other domains apart.
            return np.eye(points.shape[1])
        centres = group_means(points, fold_of[:-1]) * np.bincount(fold_of[:-1])[:, None] ** SIZE_POWER
        return np.linalg.eigh(centres.T @ centres)[1][:, -AXES:]

    def prepare(self, domains: Domains, database: Domains, runner: Runner) -> Domains:
        points, features = self.evidence.points_of(domains), list[Floats]()
        for start in range(0, len(domains), ROWS_AT_ONCE):
            features += list(on_grid(unit(points[start : start + ROWS_AT_ONCE] @ self._axes)))
        return [replace(domain, features=vector) for domain, vector in zip(domains, features, strict=True)]

    def with_alignments(
        self, cosines: Iterable[RowBlock], queries: Domains, targets: Domains, runner: Runner
    ) -> Iterator[RowBlock]:
        residues: dict[int, np.ndarray] = {}

        def aligned(pair: tuple[np.ndarray, Ints]) -> Floats:
            query, columns = pair
            return align_each([query], [[residues[column] for column in columns.tolist()]], POWER)["scores"]

        for rows, scores in cosines:
            heads = [best_columns(each, True, ALIGNED) for each in scores]
            new = sorted(set(np.concatenate(heads).tolist()) - residues.keys())
            residues |= zip(new, self.evidence.residues_of([targets[column] for column in new]), strict=True)
            pairs = zip(self.evidence.residues_of([queries[row] for row in rows.tolist()]), heads, strict=True)
            found = each_in_threads(runner, "Aligning the embeddings", aligned, pairs, len(rows))
            for own, columns, gains in zip(scores, heads, found, strict=True):
                own[columns] += ALIGNED_WEIGHT * gains
            yield RowBlock(rows, scores)
