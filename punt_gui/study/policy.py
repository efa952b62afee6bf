"""A policy: a setting turned into cutoffs, with all that it takes to classify new domains without the study."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from punt_gui.core.arrays import Floats, Strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.punting import Stage
from punt_gui.core.ranking import Top
from punt_gui.study.confidence import Confidence, measure_name
from punt_gui.study.judge import Judge
from punt_gui.study.scores import Scores, Source
from punt_gui.study.settings import Settings
from punt_gui.study.study import SCORER_NAMES, Slot, Study


@dataclass(frozen=True)
class Rule:
    """One stage. A prediction is accepted when its oriented confidence exceeds its class's cutoff."""

    scorer: Slot
    pairwise: bool
    source: Source
    confidence: Confidence
    cutoffs: Mapping[str, float]  # For each class that the scorer can predict.
    other_classes: float  # For classes of another study.

    @classmethod
    def of(cls, judge: Judge, rho: float) -> "Rule":
        study, cutoffs = judge.study, judge.cutoffs(rho)
        known = study.known_classes[judge.slot]
        other = judge.thresholds.cutoffs(rho)[0] if judge.kind == "single" else -np.inf if rho == 1 else np.inf
        by_name = dict(zip(study.classes[known], cutoffs[known].tolist(), strict=True))
        scores = study.scorers[judge.slot]
        return cls(judge.slot, scores.pairwise, scores.source, judge.confidence, by_name, float(other))

    def cutoffs_of(self, names: Iterable[str]) -> Floats:
        return np.array([self.cutoffs.get(name, self.other_classes) for name in names])

    def stage(self, top: Top, names: Strings) -> Stage:
        """The word on rows whose class numbers refer to `names`. Critical ρ is 0 if accepted, else infinite."""
        predicted, confidence = top.classes[:, 0], self.confidence(top)
        return Stage(predicted, confidence, np.where(confidence > self.cutoffs_of(names)[predicted], 0.0, np.inf))

    def check(self, scores: Scores, where: str) -> None:
        """Refuse scores on which these cutoffs mean nothing."""
        tuned = self.pairwise, self.confidence.measure, self.confidence.scale.higher_is_better
        given = scores.pairwise, scores.measure, scores.higher_is_better
        if tuned[::2] != given[::2] or (tuned[1] != given[1] and tuned[1] and given[1]):
            raise PuntError(
                f"{where}: it has {_kind(*given)}, but the policy's {SCORER_NAMES[self.scorer]} was tuned on "
                f"{_kind(*tuned)}. Give scores of that kind, or tune a policy on these."
            )

    def check_range(self, best: Floats, where: str) -> None:
        """Where no name tells what kind the scores are, refuse queries whose best are nearly all far out of range."""
        scale = self.confidence.scale
        best = scale.sign * best[~np.isnan(best)]
        reach = (10 if scale.higher_is_better else 2) * max(abs(scale.worst), abs(scale.largest))
        low = -reach if scale.signed else scale.worst / 2 if scale.higher_is_better else 0
        if len(best) and ((best < low) | (best > reach)).mean() > 0.9:
            raise PuntError(
                f"{where}: its best scores, around {np.median(best):.3g}, lie far outside those that the policy's "
                f"{SCORER_NAMES[self.scorer]} was tuned on (at most {scale.largest:.3g}), so they are of another kind."
            )


def _kind(pairwise: bool, measure: str, higher: bool) -> str:
    shape = "hits to domains" if pairwise else "scores for classes"
    return f"{shape} ({measure_name(measure)}, {'higher' if higher else 'lower'} is better)"


@dataclass(frozen=True)
class Policy:
    """`references` gives each reference's class. Hits to the study's test rows, `ignored`, are passed over."""

    study: str
    settings: Settings
    rules: tuple[Rule, ...]
    references: Mapping[str, str]
    ignored: tuple[str, ...]
    measured: Mapping[str, Any] = field(default_factory=dict)  # What tuning reported, if it chose the setting.
    original_classes: Mapping[str, str] = field(default_factory=dict)  # The study's, for corrected references.

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.references.values()).union(*(rule.cutoffs for rule in self.rules)))


def make_policy(
    study: Study,
    settings: Settings,
    measured: Mapping[str, Any] | None = None,
    progress: Progress = silent,
    corrections: Mapping[str, str] | None = None,
) -> Policy:
    """`corrections` gives some domains, by id, another class. Give those that the setting was tuned with."""
    settings.check(study)
    study = study.corrected(corrections)
    labels = study.labels
    rules = tuple(Rule.of(Judge.of(study, slot, settings, progress), rho) for slot, rho in settings.rhos.items())
    ignored = tuple(labels.ids[labels.test_rows])
    return Policy(study.title, settings, rules, labels.references(), ignored, measured or {}, study.original_classes)
