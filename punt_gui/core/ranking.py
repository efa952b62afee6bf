"""From scores to class scores, and from those to each row's best classes.

Everything here is *oriented*: distances are negated, so that higher is always better.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, leaders, run_starts
from punt_gui.core.lra import Scale
from punt_gui.core.sparse import Cells
from punt_gui.core.thresholds import Pools

PLACES = 3  # The prediction and its runner-up, even with the true class hidden.


def class_scores(hits: Cells, neighbours: int) -> Cells:
    """The mean of the best `neighbours` hits of each (row, class). `hits.column` is each hit's class."""
    hits, first = hits.grouped()
    if neighbours == 1:
        value = np.maximum.reduceat(hits.value, first)
    else:
        best = leaders(hits.value, first, neighbours)
        value = np.where(best >= 0, hits.value[best], 0).sum(axis=1) / (best >= 0).sum(axis=1)
    return Cells(hits.row[first], hits.column[first], value)


class Top(NamedTuple):
    """Each row's best classes and their scores, shape (rows, places); -1 and NaN where there are no more."""

    classes: Ints
    scores: Floats

    @classmethod
    def empty(cls, n_rows: int) -> "Top":
        return cls(np.full((n_rows, PLACES), -1, dtype=np.int32), np.full((n_rows, PLACES), np.nan))

    def fill(self, scores: Cells) -> None:
        """Enter the rows of a block of class scores. Ties go to the lower class number."""
        first = run_starts(scores.row)
        best = leaders(scores.value, first, PLACES)
        self.classes[scores.row[first]] = np.where(best >= 0, scores.column[best], -1)
        self.scores[scores.row[first]] = np.where(best >= 0, scores.value[best], np.nan)

    def take(self, rows: np.ndarray | slice) -> "Top":
        return Top(self.classes[rows], self.scores[rows])

    def hiding(self, hidden: Ints) -> "Top":
        """Each row without its `hidden` class: the others move up, and the last place falls empty."""
        places = np.arange(PLACES) + (np.cumsum(self.classes == hidden[:, None], axis=1) > 0)
        classes = np.pad(self.classes, ((0, 0), (0, 1)), constant_values=-1)
        scores = np.pad(self.scores, ((0, 0), (0, 1)), constant_values=np.nan)
        return Top(np.take_along_axis(classes, places, 1), np.take_along_axis(scores, places, 1))


@dataclass(frozen=True, eq=False)
class Ranking:
    """All that thresholds and predictions need of one scorer's matrix."""

    top: Top
    negatives: Pools  # By class: the scores for it of the threshold rows of other classes.
    scale: Scale


def rank(blocks: Iterable[Cells], truth: Ints, sets_thresholds: Bools, n_classes: int, higher: bool) -> Ranking:
    """Reduce class scores, given in blocks of whole rows. `truth` and `sets_thresholds` are per row."""
    top = Top.empty(len(truth))
    negatives = []
    lowest, highest = np.inf, -np.inf
    for block in blocks:
        top.fill(block)
        seen = block.take(sets_thresholds[block.row])
        lowest, highest = seen.value.min(initial=lowest), seen.value.max(initial=highest)
        wrong = seen.column != truth[seen.row]
        negatives.append(Pools.gather(seen.column[wrong], seen.value[wrong], n_classes))
    return Ranking(top, Pools.join(negatives, n_classes), Scale.spanning(lowest, highest, higher))
