"""A policy: a setting turned into cutoffs, with all that it takes to classify new domains without the study."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats, Strings, lookup
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.punting import Stage
from punt_gui.core.ranking import Top
from punt_gui.study.calibration import Calibration
from punt_gui.study.class_tree import NO_TREE, ClassTree
from punt_gui.study.confidence import Confidence, measure_name
from punt_gui.study.fold_model import FoldIndex, FoldModel
from punt_gui.study.hit_lists import HitLists
from punt_gui.study.json_value import JsonValue
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.scores import Scores, Source
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer


@dataclass(frozen=True)
class Rule:
    """One stage. A prediction is accepted when its oriented confidence exceeds its class's cutoff."""

    scorer: str
    pairwise: bool
    source: Source
    confidence: Confidence
    cutoffs: Mapping[str, float]  # For each class that the scorer can predict.
    other_classes: float  # For classes of another study.
    hit_lists: HitLists = field(default_factory=HitLists, compare=False)
    is_fused: bool = False

    @classmethod
    def of(cls, thresholded: ThresholdedScorer, rho: float) -> "Rule":
        study, cutoffs = thresholded.study, thresholded.cutoffs(rho)
        known = study.known_classes[thresholded.name]
        other = (
            thresholded.thresholds.cutoffs(rho)[0] if thresholded.kind == "single" else -np.inf if rho == 1 else np.inf
        )
        by_name = dict(zip(study.classes[known], cutoffs[known].tolist(), strict=True))
        scores = thresholded.scores
        return cls(
            thresholded.name,
            scores.pairwise,
            scores.source,
            thresholded.confidence,
            by_name,
            float(other),
            is_fused=scores.is_fused,
        )

    @property
    def needs_runner_up(self) -> bool:
        """Whether its decisions depend on more than a query's best score."""
        return self.confidence.lra or self.confidence.neighbours > 1 or self.is_fused

    def cutoffs_of(self, names: Iterable[str]) -> Floats:
        return np.array([self.cutoffs.get(name, self.other_classes) for name in names])

    def stage(self, top: Top, names: Strings) -> Stage:
        """The word on rows whose class numbers refer to `names`. Critical ρ is 0 if accepted, else infinite."""
        predicted, confidence = top.classes[:, 0], self.confidence(top)
        return Stage(predicted, confidence, np.where(confidence > self.cutoffs_of(names)[predicted], 0.0, np.inf))

    def check(self, scores: Scores, where: str) -> None:
        """Refuse scores on which these cutoffs mean nothing."""
        tuned = _Kind(self.pairwise, self.confidence.measure, self.confidence.scale.higher_is_better)
        given = _Kind(scores.pairwise, scores.measure, scores.higher_is_better)
        if not tuned.fits(given):
            raise PuntError(
                f"{where}: it has {given}, but the policy's {scorer_title(self.scorer)} was tuned on "
                f"{tuned}. Give scores of that kind, or tune a policy on these."
            )
        sources = self.source, scores.source
        is_named = all(source.program and source.version for source in sources)
        is_of_a_model = any(source.program == "ESM-2" for source in sources)
        if self.pairwise and is_named and is_of_a_model and self.source.version != scores.source.version:
            raise PuntError(
                f"{where}: its scores are from {scores.source}, but the policy's {scorer_title(self.scorer)} was "
                f"tuned on {self.source}. Score with that model, or tune a policy on these."
            )

    def check_range(self, best: Floats, where: str, is_named: bool = False) -> None:
        """Refuse queries whose best scores are nearly all far out of range.

        Close relatives can score well above any test row, so scores that are named as the policy's get more room.
        """
        scale = self.confidence.scale
        best = scale.sign * best[~np.isnan(best)]
        room = 10 if is_named else 1
        reach = room * (10 if scale.higher_is_better else 2) * max(abs(scale.worst), abs(scale.largest))
        low = -reach if scale.signed else scale.worst / (2 * room) if scale.higher_is_better else 0
        if len(best) and ((best < low) | (best > reach)).mean() > 0.9:
            raise PuntError(
                f"{where}: its best scores, around {np.median(best):.3g}, lie far outside those that the policy's "
                f"{scorer_title(self.scorer)} was tuned on (at most {scale.largest:.3g}), so they are of another kind."
            )


class _Kind(NamedTuple):
    pairwise: bool
    measure: str
    higher_is_better: bool

    def fits(self, other: "_Kind") -> bool:
        same_measure = self.measure == other.measure or not self.measure or not other.measure
        return same_measure and self.pairwise == other.pairwise and self.higher_is_better == other.higher_is_better

    def __str__(self) -> str:
        shape = "hits to domains" if self.pairwise else "scores for classes"
        return f"{shape} ({measure_name(self.measure)}, {'higher' if self.higher_is_better else 'lower'} is better)"


@dataclass(frozen=True)
class Policy:
    """A setting turned into cutoffs, with all that it takes to classify new score files without the study.

    Attributes
    ----------
    settings : Settings
    rules : tuple of Rule
        Each stage's scorer and its `cutoffs` by class.
    references : mapping of id to class
    ignored : tuple of str
        The study's test rows. Hits to them are passed over.
    target_error : float or None
    calibration, best_hit_calibration : Calibration or None
        What estimates a batch's error. The second is for hit lists that come without a runner-up class.
    tree : ClassTree
    fold_model : FoldModel or None
        Gives each query's fold the probability that `settings.fold_cutoff` applies to.
    """

    study: str
    settings: Settings
    rules: tuple[Rule, ...]
    references: Mapping[str, str]
    ignored: tuple[str, ...]
    measured: Mapping[str, Any] = field(default_factory=dict)  # What tuning reported, if it chose the setting.
    original_classes: Mapping[str, str] = field(default_factory=dict)  # The study's, for corrected references.
    corrected_test_rows: Mapping[str, str] = field(default_factory=dict)
    target_error: float | None = None
    calibration: Calibration | None = None
    best_hit_calibration: Calibration | None = None
    tree: ClassTree = NO_TREE
    fold_model: FoldModel | None = None

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.references.values()).union(*(rule.cutoffs for rule in self.rules)))

    def fold_index(self, classes: Strings) -> FoldIndex:
        return FoldIndex.of(self.tree, classes, lookup(classes, set(self.references.values())) >= 0)


def cutoffs_only(
    study: Study,
    settings: Settings,
    measured: Mapping[str, Any] | None = None,
    progress: Progress = silent,
    corrections: Mapping[str, str] | None = None,
) -> Policy:
    """A policy that decides each query by itself, and cannot estimate a batch's error."""
    settings.check(study)
    study = study.corrected(corrections)
    labels = study.labels
    scorers = [ThresholdedScorer.of(study, name, settings, progress) for name in settings.stages]
    rules = tuple(map(Rule.of, scorers, settings.rho))
    ignored = tuple(labels.ids[labels.test_rows])
    corrected_test_rows = labels.changed_by(corrections or {})
    return Policy(
        study.title,
        settings,
        rules,
        labels.references(),
        ignored,
        measured or {},
        study.original_classes,
        corrected_test_rows,
        target_error_of(measured or {}),
        tree=study.tree.of_only([*study.classes, *corrected_test_rows.values()]),
        fold_model=FoldModel.fit(scorers) if settings.fold_cutoff < 1 else None,
    )


def target_error_of(measured: Mapping[str, Any]) -> float | None:
    """From what tuning reported."""
    goal = JsonValue(dict(measured), "measured").optional("goal")
    error = goal and goal.optional("error")
    return error.share() if error else None
