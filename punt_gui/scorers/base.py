"""The three kinds of scorer. A new one subclasses one of them, and takes a line in `registry.SCORERS`.

A scorer is a frozen dataclass whose fields are its options, in JSON's types. It computes one block on one core;
cutting the work into blocks, caching them and spreading them over cores or machines is done for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Arrays, Floats
from punt_gui.core.progress import Progress
from punt_gui.scorers.domain import Domain, Part
from punt_gui.study.scores import Source

Domains = Sequence[Domain]


@dataclass(frozen=True)
class Scorer:
    needs: ClassVar[tuple[Part, ...]] = ("sequence",)
    measure: ClassVar[str] = ""  # As in `Scores`.
    higher_is_better: ClassVar[bool] = True
    is_kernel: ClassVar[bool] = False  # Positive semi-definite, so that an SVM can take the scores as they are.
    fits_references: ClassVar[bool] = False  # `prepare` fits something, so its `database` is the references alone.
    holds_gil: ClassVar[bool] = False  # If so, its blocks run in processes, not threads.
    revision: ClassVar[int] = 1  # Raise it when the scores change, so that cached ones are not used.

    def source(self) -> Source:
        """The program, version and options, for users and for the cache. Refuses if a program is missing."""
        raise NotImplementedError

    def make_ready(self, progress: Progress) -> Source:
        """Called before any work: downloads what scoring needs, and gives `source`, which may refuse."""
        return self.source()

    def variants(self) -> Sequence["Scorer"]:
        """The settings among which an SVM's cross-validation chooses. Ties go to the first."""
        return [self]

    def fitted(self, references: Domains, runner: Runner) -> "Scorer":
        """The scorer with whatever `prepare` would fit, so that a study can keep it."""
        return self

    def prepare(self, domains: Domains, database: Domains, runner: Runner) -> Domains:
        """The domains with any `features` that scoring needs. `database` is all of the study's domains, as a rule."""
        return domains

    def similarity(self, scores: Floats) -> Floats:
        """Scores as an SVM's features: higher is closer, and none is missing."""
        return np.nan_to_num(scores if self.higher_is_better else 1 - scores)


@dataclass(frozen=True)
class PairScorer(Scorer):
    """A score depends on its two domains alone, so adding domains computes only the new pairs."""

    symmetric: ClassVar[bool] = False  # If so, one of each two mirrored blocks is computed.
    block: ClassVar[int] = 128  # Domains on each side of a block, which should take a second or two.

    def score(self, queries: Domains, targets: Domains) -> Floats:
        """Shape (queries, targets), NaN for no score; kept as float32. A block on the diagonal has one list twice."""
        raise NotImplementedError


@dataclass(frozen=True)
class SearchScorer(Scorer):
    """A score depends on the whole database, as an E-value does, but not on the other queries."""

    block: ClassVar[int] = 32  # Queries in a block.

    def block_size(self, n_queries: int) -> int:
        """Even a small set makes a few blocks, so that every core has work."""
        return min(self.block, max(8, n_queries // 8))

    def search(self, queries: Domains, database: Domains) -> Arrays:
        """The hits as "row", "column" and "value", each pair at most once, and any other arrays worth keeping."""
        raise NotImplementedError


@dataclass(frozen=True)
class Reranker(Scorer):
    """A slow scorer, run on each query's best candidates from a fast one. Other pairs have no score."""

    candidates: int = 20

    def first(self) -> Scorer:
        """The fast scorer."""
        raise NotImplementedError

    def rescore(self, query: Domain, targets: Domains) -> Floats:
        """Shape (targets,), NaN for no score. Each score depends on its two domains alone."""
        raise NotImplementedError
