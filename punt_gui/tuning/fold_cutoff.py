"""Choosing the cutoff for folds, once the cutoffs for classes are chosen."""

from collections.abc import Sequence

import numpy as np

from punt_gui.core.arrays import Bools, Floats
from punt_gui.core.logistic import logit
from punt_gui.study.decoys import Decoys
from punt_gui.study.fold_model import FoldModel, FoldOffers
from punt_gui.study.outcome import Truth
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer
from punt_gui.tuning.candidates import Candidates
from punt_gui.tuning.goal import Goal

NEVER = 1.0
CUTOFFS = tuple(percent / 100 for percent in range(99, 49, -1))  # From safe to bold.


class FoldTuner:
    """The classes come first: none gives way to a fold, and the folds must leave all answers within the target."""

    def __init__(self, study: Study, truth: Truth, candidates: Candidates, goal: Goal) -> None:
        self._study, self._truth, self._candidates, self._goal = study, truth, candidates, goal
        self._decoys = Decoys(study, study.labels.test_rows, truth.classes)
        self._offers: dict[tuple[str, ...], tuple[FoldOffers, FoldOffers]] = {}

    def cutoff(self, candidate: int, rows: Bools) -> float:
        """The lowest at which these rows' folds meet the target by themselves, even with one more mistake.

        That extra mistake offsets the choice (Barber and Candès 2015). Too few folds cannot show as much, so those
        that are each safe by their probability may use the room that the classes leave.

        A goal of coverage has the classes' own error as its target. One with a confidence gets no folds, since its
        test has left no risk to spend on them.
        """
        if self._goal.confidence:
            return NEVER
        classes = self._candidates.decisions(candidate)
        n_classes, wrong_classes = classes.answered[rows].sum(), classes.wrong[rows].sum()
        target = self._goal.error or wrong_classes / max(n_classes, 1)
        answered, wrong = self._by_row(candidate, CUTOFFS)[..., rows].sum(axis=-1)
        is_safe = (wrong + 1 <= target * answered) | (np.array(CUTOFFS) >= round(1 - target, 9))
        meets = np.flatnonzero(is_safe & (wrong_classes + wrong <= target * (n_classes + answered)))
        return CUTOFFS[meets[-1]] if len(meets) else NEVER

    def held_out(self, choices: Sequence[tuple[int, Bools]]) -> Floats:
        """By row, the folds that are answered and wrong, summed over the choices that the row had no part in."""
        counts = np.zeros((2, len(self._truth.ids)))
        for candidate, held in choices:
            counts += self._by_row(candidate, [self.cutoff(candidate, ~held)])[:, 0] * held
        return counts

    def _by_row(self, candidate: int, cutoffs: Sequence[float]) -> Floats:
        """Answered and wrong, shape (2, cutoffs, rows), in a release with the goal's novel share."""
        counts, share = np.zeros((2, len(cutoffs), len(self._truth.ids))), self._goal.novel_share
        limits = np.array([logit(cutoff) for cutoff in cutoffs])[:, None]
        for novel, offers in enumerate(self._offers_for(candidate)[: 1 + bool(share)]):
            is_left = ~self._candidates.decisions(candidate, bool(novel)).answered
            answered = (share if novel else 1 - share) * ((offers.log_odds > limits) & is_left)
            counts += [answered, answered * (offers.folds != self._truth.folds)]
        return counts

    def _offers_for(self, candidate: int) -> tuple[FoldOffers, FoldOffers]:
        """To the test rows and, if the goal has a novel share, to their decoys."""
        settings, truth = self._candidates.settings(candidate), self._truth
        if settings.stages not in self._offers:
            scorers = [ThresholdedScorer.of(self._study, name, settings) for name in settings.stages]
            novel = FoldOffers.none(len(truth.ids))
            if self._goal.novel_share and (model := FoldModel.fit(scorers)):
                tops = [self._decoys.top(thresholded) for thresholded in scorers]
                novel = model.offers(tops, truth.fold_index(self._study), truth.classes)
            self._offers[settings.stages] = truth.fold_offers(scorers), novel
        return self._offers[settings.stages]
