"""Answering with the fold where no class is safe: which fold is offered, and how likely it is to be right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, Strings
from punt_gui.core.logistic import fit_logistic, logit
from punt_gui.core.ranking import Top
from punt_gui.core.resampling import evenly_by
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.decoys import really_novel
from punt_gui.study.offers import StageFeatures
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer

FEWEST_OF_EACH = 10  # Right and wrong folds among the threshold rows, for a model to be fitted.
_SMALLEST_SHARE = 1e-6
_QUERIES_AT_ONCE = 50_000


class FoldIndex(NamedTuple):
    """The folds of some classes, and which of the classes have a reference."""

    names: Strings
    of_class: Ints  # A last entry of -1 is for no class.
    is_known: Bools

    @classmethod
    def of(cls, tree: ClassTree, classes: Strings, is_known: Bools) -> "FoldIndex":
        return cls(*tree.groups(classes, "fold"), is_known)

    @classmethod
    def of_study(cls, study: Study) -> "FoldIndex":
        return cls.of(study.tree, study.classes, study.references_by_class(len(study.classes)) > 0)

    def crowding(self, offered: Ints, hidden: Ints | None = None) -> Floats:
        """For each offered class, how many known classes its fold has, not counting a `hidden` one (or -1)."""
        folds = self.of_class[offered]
        counts = np.append(np.bincount(self.of_class[:-1], self.is_known), 0)[folds]
        if hidden is None:
            return counts
        return counts - ((hidden >= 0) & self.is_known[hidden] & (self.of_class[hidden] == folds))


class FoldOffers(NamedTuple):
    """By query: a place among the folds' names, and the log-odds of its being right. Or else -1 and −∞."""

    folds: Ints
    log_odds: Floats

    @classmethod
    def none(cls, n_queries: int) -> "FoldOffers":
        return cls(np.full(n_queries, -1), np.full(n_queries, -np.inf))

    def passing(self, cutoff: float) -> Ints:
        """The folds whose probability is above the cutoff, and -1 for the others."""
        return np.where(self.log_odds > logit(cutoff), self.folds, -1)


@dataclass(frozen=True)
class FoldModel:
    """A logistic model on the stages' best classes. The fold on offer is that of the `leader`'s best class."""

    leader: int
    stages: tuple[StageFeatures, ...]
    coefficients: tuple[float, ...] = ()

    @classmethod
    def fit(cls, scorers: Sequence[ThresholdedScorer]) -> "FoldModel | None":
        """On the rows that set every stage's thresholds. None if there are no folds, or too few examples.

        A row whose family is alone in its class is an example of a new class, since that family is hidden from it.
        """
        study = scorers[0].study
        if not study.tree.has_folds:
            return None
        sets_thresholds = np.logical_and.reduce([study.threshold_rows(each.name) for each in scorers])
        rows = study.labels.sample_of(np.flatnonzero(sets_thresholds))
        leader = _leader(scorers)
        rows = rows[scorers[leader].ranking.top.classes[rows, 0] >= 0]
        tops, truth = [each.ranking.top.take(rows) for each in scorers], study.truth[rows]
        index = FoldIndex.of_study(study)
        right = index.of_class[tops[leader].classes[:, 0]] == index.of_class[truth]
        if min(right.sum(), (~right).sum()) < FEWEST_OF_EACH:
            return None
        stages = tuple(
            StageFeatures.fit(top, each.ranking.scale, each.scores.is_fused, uses_runner_up=True)
            for each, top in zip(scorers, tops, strict=True)
        )
        model = cls(leader, stages)
        features = model.features(tops, index, np.where(really_novel(study)[rows], truth, -1))
        coefficients = fit_logistic(features, right, np.sqrt(evenly_by(study.labels.family_codes[rows])))
        return replace(model, coefficients=tuple(coefficients.round(7).tolist()))

    def offers(self, tops: Sequence[Top], index: FoldIndex, hidden: Ints | None = None) -> FoldOffers:
        """`hidden` has the class that each decoy lacks."""
        folds = index.of_class[tops[self.leader].classes[:, 0]]
        log_odds, (intercept, *coefficients) = np.empty(len(folds)), self.coefficients
        for start in range(0, len(folds), _QUERIES_AT_ONCE):
            part = slice(start, start + _QUERIES_AT_ONCE)
            features = self.features([top.take(part) for top in tops], index, None if hidden is None else hidden[part])
            log_odds[part] = intercept + features @ coefficients
        return FoldOffers(folds, np.where(folds < 0, -np.inf, log_odds))

    def features(self, tops: Sequence[Top], index: FoldIndex, hidden: Ints | None = None) -> Floats:
        """A fold is safer than its class if the runners-up are in it too, or if it has many classes."""
        offered = tops[self.leader].classes[:, 0]
        n_classes = index.crowding(offered, hidden)[:, None]
        crowding = np.log(np.maximum(n_classes, 1))
        columns = [crowding, n_classes <= 1]
        for stage, top in zip(self.stages, tops, strict=True):
            in_fold = (index.of_class[top.classes] == index.of_class[offered, None]) & (top.classes >= 0)
            first, second, third = np.hsplit(in_fold, 3)
            third = np.where(top.classes[:, 2:] < 0, second, third)  # A decoy has lost a place.
            scores = stage(top)
            columns += [first, second, third, second & third, crowding * second]
            columns += [scores * first, scores * ~first, scores * second, scores * first * crowding]
            if stage.transform == "probability":
                share = (np.nan_to_num(top.scores) * in_fold).sum(axis=1, keepdims=True)
                share = share.clip(_SMALLEST_SHARE, 1 - _SMALLEST_SHARE)
                columns.append(np.log(share / (1 - share)))
        return np.hstack(columns, dtype=float)

    @property
    def n_features(self) -> int:
        no_folds = FoldIndex(np.empty(0, object), np.array([0, -1]), np.ones(1, dtype=bool))
        return self.features([Top.empty(1)] * len(self.stages), no_folds).shape[1]


def _leader(scorers: Sequence[ThresholdedScorer]) -> int:
    """The last fused model; else the first scorer of those that know most classes."""
    fused = [place for place, each in enumerate(scorers) if each.scores.is_fused]
    return fused[-1] if fused else int(np.argmax([len(each.study.known_classes[each.name]) for each in scorers]))
