"""`evaluate`: what one setting does to a study's test rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from punt_gui.core.arrays import Bools, Ints, Strings, lookup, strings
from punt_gui.core.progress import Progress, silent
from punt_gui.core.punting import Decisions
from punt_gui.study.class_tree import LEVELS, ClassTree, Level
from punt_gui.study.costs import Rounds
from punt_gui.study.fold_model import FoldIndex, FoldModel, FoldOffers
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
    _fold_offers: dict[object, FoldOffers] = field(default_factory=dict, repr=False)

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

    def fold_index(self, study: Study) -> FoldIndex:
        return FoldIndex(*self.groups["fold"], study.references_by_class(len(self.names)) > 0)

    def fold_offers(self, scorers: Sequence[ThresholdedScorer]) -> FoldOffers:
        """Remembered, since no slider changes them."""
        key = tuple(thresholded.ranking for thresholded in scorers)
        if key not in self._fold_offers:
            offers, tops = FoldOffers.none(len(self.ids)), [thresholded.test_top for thresholded in scorers]
            if model := FoldModel.fit(scorers):
                offers = model.offers(tops, self.fold_index(scorers[0].study))
            self._fold_offers[key] = offers
        return self._fold_offers[key]


@dataclass(frozen=True, eq=False)
class Outcome:
    """The decisions on a study's test rows, and their measures. A measure that is undefined is None.

    Attributes
    ----------
    n_test, answered, wrong : int
        Counts of test rows.
    coverage : float
        The share of the test rows that is answered with a class.
    error : float
        The share of those answers that is wrong.
    coverage_by_level : dict of str to float
        The share that is answered at each level of the class tree, such as "superfamily" and "fold".
    overall_coverage, overall_error : float
        Of all answers, classes and folds together.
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
    passing_folds: Callable[[], Ints]  # By row, the fold that passes its cutoff, or -1.
    rounds: Rounds | None = None  # None if a stage's cost is not known.

    @classmethod
    def of(cls, scorers: Mapping[str, ThresholdedScorer], settings: Settings, truth: Truth) -> "Outcome":
        asked = [scorers[name] for name in settings.stages]
        decisions = Decisions([thresholded.test for thresholded in asked], list(settings.rhos.values()), truth.classes)
        rounds = Rounds.of(asked[0].study, settings.stages)

        def passing_folds() -> Ints:
            return truth.fold_offers(asked).passing(settings.fold_cutoff)

        return cls(settings.stages, truth, decisions, passing_folds, rounds)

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

    @cached_property
    def fold_only(self) -> Ints:
        """By row, the fold that is answered in place of a class, or -1."""
        return np.where(self.decisions.answered, -1, self.passing_folds())

    @cached_property
    def wrong_fold(self) -> Bools:
        return (self.fold_only >= 0) & (self.fold_only != self.truth.folds)

    def fold_answers(self) -> tuple[int, int]:
        """How many rows get a fold only, and how many of those a wrong one."""
        return int(np.count_nonzero(self.fold_only >= 0)), int(np.count_nonzero(self.wrong_fold))

    @property
    def coverage_by_level(self) -> dict[str, float]:
        levels, counts = self.truth.tree.levels, {"class": self.answered, "fold": self.fold_answers()[0]}
        return {levels[level]: counts[level] / max(self.n_test, 1) for level in reversed(levels) if level in counts}

    @property
    def overall_coverage(self) -> float | None:
        return (self.answered + self.fold_answers()[0]) / self.n_test if self.n_test else None

    @property
    def overall_error(self) -> float | None:
        placed, misplaced = self.fold_answers()
        return (self.wrong + misplaced) / (self.answered + placed) if self.answered + placed else None

    def to_json(self) -> dict[str, Any]:
        counts = ("n_test", "answered", "wrong", "answered_by", "answered_by_svm")
        shares = ("coverage", "error", "balanced_error", "svm_share", "full_coverage_error", "seconds_per_1000")
        folds = dict(zip(("fold_only", "fold_only_wrong"), self.fold_answers(), strict=True))
        overall = ("coverage_by_level", "overall_coverage", "overall_error")
        return {name: getattr(self, name) for name in counts + shares + overall} | folds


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
