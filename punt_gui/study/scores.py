"""One scorer's scores, and where they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Ints, Strings
from punt_gui.core.errors import PuntError
from punt_gui.core.ranking import Top, class_scores
from punt_gui.core.sparse import Cells, Matrix, Sparse, blocks, cells_of
from punt_gui.study.row_details import AlignedRanges, Contributions

PROBABILITY = "probability"  # A fused model's measure.


def current_measure(stored: str) -> str:
    """Format 1 of studies, policies and notes has another word for a fused model's measure."""
    return PROBABILITY if stored == "chance" else stored


@dataclass(frozen=True)
class Source:
    """Where a part of a study came from."""

    program: str = ""
    version: str = ""
    options: str = ""
    credit: str = ""

    def __str__(self) -> str:
        return "; ".join(filter(None, (f"{self.program} {self.version}".strip(), self.options, self.credit)))


@dataclass(frozen=True, eq=False)
class Scores:
    """Rows by `targets`, which are domains if `pairwise` and classes otherwise.

    `measure` names the kind of score, such as "bits", "evalue" or "tm-score", and is "" if unknown.
    `decoys` has the same rows, each scored without its own class, where that is more than leaving out a score.
    `junk` has the scores of sequences that are no domains, such as shuffled ones.
    `ranges` and `contributions` number their hits and classes as `targets` does.
    `fused_from` names the scorers whose evidence a fused model weighs, and is empty for any other scorer.
    One that `reads_domains` has evidence of its own making, and may be fused from no scorer at all.
    `cost` has the seconds for 1,000 domains of each part of the work, if known. Scorers may share a part.
    """

    matrix: Matrix
    targets: Strings
    pairwise: bool
    higher_is_better: bool = True
    measure: str = ""
    source: Source = field(default_factory=Source)
    decoys: Matrix | None = None
    junk: Matrix | None = None
    ranges: AlignedRanges | None = None
    contributions: Contributions | None = None
    fused_from: tuple[str, ...] = ()
    reads_domains: bool = False
    cost: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for matrix in (self.matrix, self.decoys, self.junk):
            if matrix is not None:
                self._check(matrix)
        if self.decoys is not None and len(self.decoys) != len(self.matrix):
            raise PuntError("the decoys are not one for each row")
        if self.contributions and not self.contributions.fits(len(self.matrix), len(self.targets)):
            raise PuntError("the contributions do not fit the scores")
        if not self.pairwise and len(set(self.targets)) < len(self.targets):
            raise PuntError("the class table has two columns for one class")

    def _check(self, matrix: Matrix) -> None:
        if isinstance(matrix, Sparse):
            fits = (
                len(matrix.starts) > 0
                and matrix.starts[0] == 0
                and matrix.starts[-1] == len(matrix.columns) == len(matrix.values)
                and (np.diff(matrix.starts) >= 0).all()
                and 0 <= matrix.columns.min(initial=0) <= matrix.columns.max(initial=0) < max(len(self.targets), 1)
            )
            finite = bool(np.isfinite(matrix.values).all())
        else:
            fits = matrix.ndim == 2 and matrix.shape[1] == len(self.targets)
            finite = not np.isinf(matrix).any()
        if not fits:
            raise PuntError("the score matrix does not fit its targets")
        if not finite:
            raise PuntError("a score is not a finite number")

    @property
    def is_fused(self) -> bool:
        """Whether these are a fused model's probabilities, which depend on which other classes there are."""
        return bool(self.fused_from) or self.reads_domains

    def with_matrix(self, matrix: Matrix) -> "Scores":
        """The same scorer's scores for other rows."""
        return replace(self, matrix=matrix, decoys=None, junk=None, ranges=None, contributions=None)

    def hits(self, start: int, stop: int, target_classes: Ints, groups: tuple[Ints, Ints] | None = None) -> Cells:
        """The oriented scores that count, of rows `start` to `stop`.

        `target_classes` is -1 for a target that is no reference. `groups` gives a group to every row and to every
        target; pairwise hits within a group do not count.
        """
        cells = cells_of(self.matrix, start, stop)
        counts = target_classes[cells.column] >= 0
        if self.pairwise and groups is not None:
            counts &= groups[0][cells.row] != groups[1][cells.column]
        if self.pairwise and self.higher_is_better:
            counts &= cells.value != 0
        cells = cells.take(counts)
        return cells if self.higher_is_better else cells._replace(value=-cells.value)

    def by_class(
        self, start: int, stop: int, target_classes: Ints, groups: tuple[Ints, Ints] | None, neighbours: int
    ) -> Cells:
        """The oriented class scores of rows `start` to `stop`, from their `hits`."""
        hits = self.hits(start, stop, target_classes, groups)
        return class_scores(hits._replace(column=target_classes[hits.column]), neighbours if self.pairwise else 1)

    def best_classes(self, target_classes: Ints, neighbours: int) -> Top:
        """Of rows that are none of the targets."""
        top = Top.empty(len(self.matrix))
        for start, stop in blocks(self.matrix):
            top.fill(self.by_class(start, stop, target_classes, None, neighbours))
        return top


class QueryBatch(NamedTuple):
    """Unlabelled queries, each with all of its scores. A query with no hit has an empty row."""

    ids: Strings
    scores: Scores
