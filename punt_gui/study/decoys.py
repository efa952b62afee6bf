"""Decoys: labelled rows with their own class hidden from the references, which imitate domains of a new class."""

from dataclasses import dataclass, field

import numpy as np

from punt_gui.core.arrays import Bools, Ints
from punt_gui.core.punting import Stage
from punt_gui.core.ranking import Top
from punt_gui.core.sparse import Cells, blocks
from punt_gui.core.thresholds import Pools
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer


@dataclass(frozen=True, eq=False)
class Decoys:
    """One for each of the study's `rows`, with the class `hidden`."""

    study: Study
    rows: Ints
    hidden: Ints
    _own_scores: dict[tuple[str, int], Cells] = field(default_factory=dict, init=False, repr=False)

    def top(self, thresholded: ThresholdedScorer) -> Top:
        """The best classes that are left. The fused model's depend on all the others, so its build stores them."""
        scores = thresholded.scores
        if scores.decoys is not None:
            stored = self.study.top_classes(thresholded.name, scores.decoys).take(self.rows)
            return stored.hiding(self.hidden)  # A label may have been corrected since.
        rows, hidden = self._stand_ins() if thresholded.scores.is_fused else (self.rows, self.hidden)
        return thresholded.ranking.top.take(rows).hiding(hidden)

    def stage(self, thresholded: ThresholdedScorer) -> Stage:
        """The scorer's word on them. A new class has raised no class's cutoff, so neither may the hidden one."""
        top = self.top(thresholded)
        stage = thresholded.stage(top)
        if thresholded.kind == "single":
            return stage
        lacks_decoys = thresholded.scores.is_fused and thresholded.scores.decoys is None
        hidden = self._stand_ins()[1] if lacks_decoys else self.hidden
        pairs = self._pair(hidden, stage.predicted)
        wanted, place = np.unique(pairs, return_inverse=True)
        negatives = self._negatives(thresholded, wanted)
        keys = self._pair(self.study.truth[negatives.row], negatives.column)
        own = Pools.gather(np.searchsorted(wanted, keys), negatives.value, len(wanted))
        return thresholded.stage(top, own.count_at_least(place, stage.confidence))

    def _pair(self, true_class: Ints, predicted: Ints) -> Ints:
        return true_class.astype(np.int64) << 32 | (predicted + 1)

    def _negatives(self, thresholded: ThresholdedScorer, pairs: Ints) -> Cells:
        """The confidences in the thresholds' pools whose true and predicted class are one of these `pairs`."""
        study, sets_thresholds = self.study, self.study.threshold_rows(thresholded.name)

        def wanted(cells: Cells) -> Cells:
            keys = self._pair(study.truth[cells.row], cells.column)
            is_wanted = pairs[np.searchsorted(pairs, keys).clip(max=len(pairs) - 1)] == keys
            return cells.take(sets_thresholds[cells.row] & (cells.column >= 0) & is_wanted)

        if thresholded.confidence.lra:
            top = thresholded.ranking.top
            return wanted(Cells(np.arange(len(study.labels)), top.classes[:, 0], thresholded.confidence(top)))
        key = thresholded.name, thresholded.confidence.neighbours
        if key not in self._own_scores:
            matrix = thresholded.scores.matrix
            parts = [wanted(study.class_scores(*key, start, stop)) for start, stop in blocks(matrix)]
            self._own_scores[key] = Cells(*map(np.concatenate, zip(*parts, strict=True)))
        return self._own_scores[key]

    def _stand_ins(self) -> tuple[Ints, Ints]:
        """Rows and hidden classes for a fused model that stored no decoys: rows that really are novel to it.

        Without any, a decoy is taken to be as convincing as the row itself.
        """
        novel = np.flatnonzero(really_novel(self.study))
        if not len(novel):
            return self.rows, np.full(len(self.rows), -2)
        rows = np.resize(np.random.default_rng(0).permutation(novel), len(self.rows))
        return rows, self.study.truth[rows]


def really_novel(study: Study) -> Bools:
    """The rows whose class has no reference outside their own family."""
    is_reference = study.labels.is_reference
    classes = np.unique([study.truth[is_reference], study.groups[0][is_reference]], axis=1)[0]
    families = np.bincount(classes, minlength=len(study.classes))
    return families[study.truth] == is_reference


def has_decoys(study: Study, scorer: str) -> bool:
    scores = study.scorers[scorer]
    return not scores.is_fused or scores.decoys is not None or bool(really_novel(study).any())
