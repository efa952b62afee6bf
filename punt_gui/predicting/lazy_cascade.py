"""Scoring new domains round by round, so that a costly stage sees only those that the cheaper ones leave open."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from punt_gui.core.arrays import Bools, Ints, Strings, strings
from punt_gui.core.progress import Progress
from punt_gui.core.ranking import Top
from punt_gui.models.new_domains import StudyScorer
from punt_gui.predicting.classify import best_classes
from punt_gui.predicting.estimating import log_odds_of
from punt_gui.predicting.predictions import Predictions
from punt_gui.predicting.support import SupportKeeper
from punt_gui.scorers.domain import Domain
from punt_gui.study.policy import Policy


class LazyCascade:
    """Has scored the `queries`, which are by their row in `ids`, with the first round. `advance` asks the others."""

    def __init__(
        self,
        policy: Policy,
        scorer: StudyScorer,
        ids: Strings,
        queries: Mapping[int, Domain],
        keeper: SupportKeeper,
        progress: Progress,
    ) -> None:
        self._policy, self._scorer, self._queries = policy, scorer, queries
        self._ids, self._keeper, self._progress = ids, keeper, progress
        self._exits = policy.calibration.exits if policy.calibration else ()
        self._ends = [*(len(each.stages) for each in self._exits), len(policy.rules)]
        self._tops = [Top.empty(len(ids)) for _ in policy.rules]
        self._asked = np.full(len(ids), self._ends[0])
        self._likeness = {end: np.full(len(ids), np.inf) for end in self._ends}
        self._floor = np.inf
        self._ask(np.array(list(queries), dtype=int), 0, self._ends[0])

    def advance(self, floor: float, is_open: Bools) -> None:
        """Take the open queries on, until each has an answer with log-odds of `floor` or has been to every stage."""
        self._floor = floor
        for early, start, stop in zip(self._exits, self._ends, self._ends[1:], strict=False):
            rows, now = np.flatnonzero(is_open & (self._asked == start)), self.predictions()
            so_far = replace(now, rules=now.rules[:start], tops=now.tops[:start], asked=None, likeness=None).take(rows)
            log_odds, likeness = log_odds_of(so_far, self._policy, early), self._likeness[start][rows]
            self._ask(rows[~early.suffices(so_far.offers, log_odds, likeness, floor)], start, stop)

    def predictions(self) -> Predictions:
        policy, tops = self._policy, tuple(Top(top.classes.copy(), top.scores.copy()) for top in self._tops)
        return Predictions(
            self._ids,
            strings(policy.classes),
            policy.rules,
            tops,
            policy.tree,
            likeness=self._likeness[len(policy.rules)].copy(),
            asked=self._asked.copy(),
            floor=self._floor,
        )

    def _ask(self, rows: Ints, start: int, stop: int) -> None:
        if not len(rows):
            return
        queries, stages = [self._queries[row] for row in rows.tolist()], self._policy.settings.stages
        batches = self._scorer.batches(queries, self._keeper.see, stages[start:stop])
        for rule, top in zip(self._policy.rules[start:stop], self._tops[start:stop], strict=True):
            top.classes[rows], top.scores[rows] = best_classes(self._policy, rule, batches[rule.scorer], self._progress)
        if (likeness := self._scorer.likeness(queries, stages[:stop])) is not None:
            self._likeness[stop][rows] = likeness
        self._asked[rows] = stop
