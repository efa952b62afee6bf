"""A scorer with its thresholds: everything about it that does not depend on ρ."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, lookup
from punt_gui.core.progress import Progress, silent
from punt_gui.core.punting import Stage
from punt_gui.core.ranking import Ranking, Top
from punt_gui.core.sparse import Cells
from punt_gui.core.thresholds import Pools, Thresholds
from punt_gui.study.confidence import Confidence
from punt_gui.study.scores import Scores
from punt_gui.study.settings import Override, Settings, ThresholdKind
from punt_gui.study.study import Study

T = TypeVar("T")


@dataclass(frozen=True)
class ThresholdedScorer:
    """Two are equal when they decide alike, so one that is at hand can stand in for a new one."""

    study: Study
    name: str
    ranking: Ranking
    confidence: Confidence
    kind: ThresholdKind
    overrides: tuple[Override, ...]  # Those in force.
    _last: dict[str, tuple[object, Any]] = field(default_factory=dict, init=False, compare=False, repr=False)

    @classmethod
    def of(cls, study: Study, name: str, settings: Settings, progress: Progress = silent) -> "ThresholdedScorer":
        ranking = study.ranking(name, settings.neighbours, progress)
        confidence = Confidence.of(study.scorers[name], ranking.scale, name, settings)
        overrides = tuple(
            each
            for each in settings.overrides
            if each.scorer == name and (each.cutoff is None or each.units == confidence.units)
        )
        return cls(study, name, ranking, confidence, settings.thresholds, overrides)

    @property
    def scores(self) -> Scores:
        return self.study.scorers[self.name]

    @cached_property
    def thresholds(self) -> Thresholds:
        rows, n_classes = np.flatnonzero(self.study.threshold_rows(self.name)), len(self.study.classes)
        truth = self.study.truth[rows]
        negatives = self.ranking.negatives
        if self.kind == "single" or self.confidence.lra:
            top = self.ranking.top.take(rows)
            confidence, predicted = self.confidence(top), top.classes[:, 0]
            if self.kind == "single":
                return Thresholds.single(confidence, n_classes)
            wrong = (predicted >= 0) & (predicted != truth)  # A row has an LRA for its predicted class alone.
            negatives = Pools.gather(predicted[wrong], confidence[wrong], n_classes)
        thresholds = Thresholds.by_class(negatives, truth)
        return thresholds.shrunk() if self.kind == "shrunk" else thresholds

    @cached_property
    def fixed_cutoffs(self) -> Floats:
        """By class, the oriented cutoff that an override sets, or NaN."""
        fixed = np.full(len(self.study.classes), np.nan)
        if self.overrides:
            codes = lookup((each.name for each in self.overrides), self.study.classes)
            for code, each in zip(codes, self.overrides, strict=True):
                if code >= 0:
                    fixed[code] = np.inf if each.cutoff is None else self.confidence.sign * each.cutoff
        return fixed

    def cutoffs(self, rho: float) -> Floats:
        """By class, the oriented confidence that a prediction must exceed."""
        fixed = self.fixed_cutoffs
        return self._recall("cutoffs", rho, lambda: np.where(np.isnan(fixed), self.thresholds.cutoffs(rho), fixed))

    def ranked_classes(self, index: int) -> Cells:
        """All of one test row's class scores, best first."""

        def rank() -> Cells:
            row = int(self.study.labels.test_rows[index])
            scores = self.study.class_scores(self.name, self.confidence.neighbours, row, row + 1)
            return scores.take(np.argsort(-scores.value, kind="stable"))

        return self._recall("row", index, rank)

    def _recall(self, topic: str, argument: object, work: Callable[[], T]) -> T:
        """The last answer on each topic is kept, since a redraw mostly asks what the one before did."""
        last = self._last.get(topic)
        if last is None or last[0] != argument:
            last = self._last[topic] = argument, work()
        return last[1]

    def stage(self, top: Top, ignored: Ints | int = 0) -> Stage:
        """The word on any rows, with `ignored` as in `Thresholds.critical`.

        An overridden class passes at every ρ or at none.
        """
        predicted, confidence = np.ascontiguousarray(top.classes[:, 0]), self.confidence(top)
        critical = self.thresholds.critical(predicted, confidence, ignored)
        if self.overrides:
            fixed = self.fixed_cutoffs[predicted]
            critical = np.where(np.isnan(fixed), critical, np.where(confidence > fixed, 0.0, np.inf))
        return Stage(predicted, confidence, critical)

    @cached_property
    def test_top(self) -> Top:
        return self.ranking.top.take(self.study.labels.test_rows)

    @cached_property
    def test(self) -> Stage:
        return self.stage(self.test_top)

    @cached_property
    def surer_half(self) -> Bools:
        """The test rows whose critical ρ is at most the median."""
        critical = self.test.critical
        return critical <= np.sort(critical)[len(critical) // 2 :][:1]
