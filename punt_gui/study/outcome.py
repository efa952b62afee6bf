"""`evaluate`: what one setting does to a study's test rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from punt_gui.core.arrays import Bools, Ints, Strings, lookup, strings
from punt_gui.core.progress import Progress, silent
from punt_gui.core.punting import Decisions
from punt_gui.study.class_tree import LEVELS, ClassTree, Level, agreed_fold
from punt_gui.study.costs import Rounds
from punt_gui.study.scorer_names import SVM
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer


@dataclass(frozen=True, eq=False)
class Truth:
    """The test rows' ids and true classes. `names` starts with the study's classes; corrections may add more."""

    ids: Strings
    classes: Ints
    names: Strings
    corrections: Mapping[str, str]
    n_corrected: int  # The test rows and references whose class the corrections change.
    tree: ClassTree
    _sure_folds: dict[object, Ints] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, study: Study, corrections: Mapping[str, str] | None = None) -> "Truth":
        """`corrections` gives some domains, by id, another class. Class numbers are `study.corrected`'s."""
        study = study.corrected(corrections)
        changes = study.labels.changed_by(corrections or {})
        rows = study.labels.test_rows
        ids, classes, names = study.labels.ids[rows], study.truth[rows], study.classes
        if changes:
            names = strings([*names, *sorted(set(changes.values()) - set(names))])
            places = np.searchsorted(rows, [study.labels.row_of[name] for name in changes])
            classes[places] = lookup(changes.values(), names)
        return cls(ids, classes, names, corrections or {}, len(changes) + len(study.original_classes), study.tree)

    @cached_property
    def everyone(self) -> Ints:
        return np.arange(len(self.ids))

    @cached_property
    def id_ranks(self) -> Ints:
        return lookup(self.ids, sorted(self.ids))

    @cached_property
    def groups(self) -> dict[Level, tuple[Strings, Ints]]:
        """At each level, the groups' names and each class's group."""
        return {level: self.tree.groups(self.names, level) for level in LEVELS}

    @cached_property
    def folds(self) -> Ints:
        return self.groups["fold"][1][self.classes]

    def sure_fold(self, scorers: Sequence[ThresholdedScorer]) -> Ints:
        """Remembered, since no slider changes it."""
        key = frozenset(thresholded.ranking for thresholded in scorers)
        if key not in self._sure_folds:
            self._sure_folds[key] = agreed_fold(
                [thresholded.test_top for thresholded in scorers], self.groups["fold"][1]
            )
        return self._sure_folds[key]


@dataclass(frozen=True, eq=False)
class Outcome:
    """The decisions on a study's test rows, and their measures. A measure that is undefined is None.

    Attributes
    ----------
    n_test, answered, wrong : int
        Counts of test rows.
    coverage : float
        The share of the test rows that is answered.
    error : float
        The share of the answers that is wrong.
    balanced_error : float
        The same with every class weighted equally.
    full_coverage_error : float
        The share wrong or unanswered when the last stage answers all that it can.
    answered_by : dict of str to int
        The answers of each stage, by its scorer's name.
    svm_share : float
        The share of the answers that the scorer "svm" gives.
    seconds_per_1000 : float
        The time that one core takes for 1,000 domains like the test rows, if the scorers' costs are known.
    """

    stages: tuple[str, ...]  # The scorer of each stage.
    truth: Truth
    decisions: Decisions
    sure_fold: Ints  # By row, the fold that the scorers agree on, or -1. It counts where no class is answered.
    rounds: Rounds | None = None  # None if a stage's cost is not known.

    @classmethod
    def of(cls, scorers: Mapping[str, ThresholdedScorer], settings: Settings, truth: Truth) -> "Outcome":
        asked = [scorers[name] for name in settings.stages]
        decisions = Decisions([thresholded.test for thresholded in asked], list(settings.rhos.values()), truth.classes)
        rounds = Rounds.of(asked[0].study, settings.stages)
        return cls(settings.stages, truth, decisions, truth.sure_fold(asked), rounds)

    @property
    def n_test(self) -> int:
        return len(self.truth.ids)

    @property
    def answered(self) -> int:
        return self.n_test - self.decisions.flow[-1].punted

    @property
    def wrong(self) -> int:
        return sum(flow.wrong for flow in self.decisions.flow)

    @property
    def answered_by(self) -> dict[str, int]:
        """How many rows each stage answers, by its scorer."""
        return {name: flow.right + flow.wrong for name, flow in zip(self.stages, self.decisions.flow, strict=True)}

    @property
    def answered_by_svm(self) -> int:
        return self.answered_by.get(SVM, 0)

    def share_of(self, scorer: str) -> float | None:
        """Its share of the answers."""
        return self.answered_by.get(scorer, 0) / self.answered if self.answered else None

    def rows_answered_by(self, name: str) -> Bools:
        return np.isin(self.decisions.stage, [at for at, asked in enumerate(self.stages) if asked == name])

    @property
    def coverage(self) -> float | None:
        return self.answered / self.n_test if self.n_test else None

    @property
    def error(self) -> float | None:
        return self.wrong / self.answered if self.answered else None

    @property
    def balanced_error(self) -> float | None:
        return self.decisions.balanced_error

    @property
    def svm_share(self) -> float | None:
        return self.share_of(SVM)

    @property
    def seconds_per_1000(self) -> float | None:
        if not self.rounds or not self.n_test:
            return None
        return float(self.rounds.total(np.array([1, *(flow.punted / self.n_test for flow in self.decisions.flow)])))

    @cached_property
    def full_coverage_error(self) -> float | None:
        """The share wrong or unanswered when the last stage answers all that it can."""
        decisions = self.decisions
        right = decisions.right | (~decisions.answered & (decisions.stages[-1].predicted == self.truth.classes))
        return 1 - float(right.mean()) if self.n_test else None

    def fold_answers(self) -> tuple[int, int]:
        """How many unanswered rows can be placed in a fold, and how many of those wrongly."""
        placed = (self.sure_fold >= 0) & ~self.decisions.answered
        return int(np.count_nonzero(placed)), int(np.count_nonzero(placed & (self.sure_fold != self.truth.folds)))

    def to_json(self) -> dict[str, Any]:
        counts = ("n_test", "answered", "wrong", "answered_by", "answered_by_svm")
        shares = ("coverage", "error", "balanced_error", "svm_share", "full_coverage_error", "seconds_per_1000")
        folds = dict(zip(("fold_only", "fold_only_wrong"), self.fold_answers(), strict=True))
        return {name: getattr(self, name) for name in counts + shares} | folds


def evaluate(
    study: Study, settings: Settings, corrections: Mapping[str, str] | None = None, progress: Progress = silent
) -> Outcome:
    """Decide every test row of a study at one setting, as `punt evaluate` does.

    Parameters
    ----------
    study : Study
    settings : Settings
    corrections : mapping of id to class, optional
        Corrected labels, of test rows and references alike.
    progress : callable, optional
        Is given each step's name and its share done.

    Returns
    -------
    Outcome
    """
    settings.check(study)
    study = study.corrected(corrections)
    scorers = {name: ThresholdedScorer.of(study, name, settings, progress) for name in settings.stages}
    return Outcome.of(scorers, settings, Truth.of(study, corrections))


def class_has_svm(study: Study, truth: Truth) -> Bools:
    """By class number, whether the study's `specialist` can predict it."""
    return np.isin(np.arange(len(truth.names)), study.known_classes[study.specialist] if study.specialist else [])
