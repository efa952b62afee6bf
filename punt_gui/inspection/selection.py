"""Which test rows the curator is looking at: filters that every panel shares, and the kinds of mistake."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from punt_gui.core.arrays import Bools, Ints, lookup
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.study.class_tree import Level
from punt_gui.study.curation import Curation
from punt_gui.study.outcome import Outcome, class_has_svm


@dataclass(frozen=True)
class Selection:
    """Every filter that is set must hold. `pair` is a level, a true group and the group that was answered."""

    result: str = ""  # A key of `RESULTS`.
    scorer: str = ""
    text: str = ""
    true_class: str = ""
    pair: tuple[Level, str, str] | None = None
    kind: str = ""  # A key of `KINDS`.


@dataclass(eq=False)
class Search:
    """Finds rows by id, description or note. It outlives a snapshot, since the search is the slow part."""

    _key: tuple[object, ...] = ()
    _found: Bools = field(default_factory=lambda: np.empty(0, dtype=bool))

    def __call__(self, view: "Inspection", text: str) -> Bools:
        descriptions, notes = view.descriptions, view.curation.notes
        if self._key != (key := (text, descriptions, notes)):
            lines = (f"{name}\n{descriptions.get(name, '')}\n{notes.get(name, '')}" for name in view.outcome.truth.ids)
            self._key, self._found = key, np.fromiter((text in line.casefold() for line in lines), dtype=bool)
        return self._found


@dataclass(frozen=True, eq=False)
class Inspection:
    """Masks over the test rows at one setting. `before` is each row's state before the last change."""

    surface: RiskCoverageSurface
    outcome: Outcome
    curation: Curation = field(default_factory=Curation)
    before: Ints | None = None
    descriptions: Mapping[str, str] = field(default_factory=dict)
    search: Search = field(default_factory=Search)

    @cached_property
    def change(self) -> Ints:
        """Positive where the last change fixed a row, negative where it broke one."""
        state = self.outcome.decisions.state
        return _worth(state) - _worth(state if self.before is None else self.before)

    @property
    def changes(self) -> tuple[int, int]:
        """How many rows were fixed, and how many broken."""
        return int(np.count_nonzero(self.change > 0)), int(np.count_nonzero(self.change < 0))

    def marked(self) -> Bools:
        return lookup(self.outcome.truth.ids, self.curation.marked) >= 0

    def kind(self, name: str) -> Bools:
        return self.outcome.decisions.wrong & KINDS[name][1](self)

    def kind_title(self, name: str) -> str:
        """In the words of the study's class tree."""
        levels = self.outcome.truth.tree.levels
        return KINDS[name][0].format(fold=levels.get("fold", "fold"), level=levels["class"])

    def rows(self, selection: Selection, *without: str) -> Bools:
        """The rows that pass every filter but some, such as the one that the asking panel sets itself."""
        passing = np.ones(self.outcome.n_test, dtype=bool)
        for each in fields(selection):
            if each.name not in without and getattr(selection, each.name):
                passing &= self._filter(selection, each.name)
        return passing

    def _filter(self, selection: Selection, name: str) -> Bools:
        truth, decisions = self.outcome.truth, self.outcome.decisions
        if name == "result":
            return RESULTS[selection.result][1](self)
        if name == "kind":
            return self.kind(selection.kind)
        if name == "scorer":
            return self.outcome.rows_answered_by(selection.scorer)
        if name == "true_class":
            return (truth.names == selection.true_class)[truth.classes]
        if name == "pair" and selection.pair:
            level, true, predicted = selection.pair
            groups, group_of = truth.groups[level]
            in_true, in_predicted = ((groups == group)[group_of] for group in (true, predicted))
            return decisions.answered & in_true[truth.classes] & in_predicted[decisions.predicted]
        text = selection.text.strip().casefold()
        named = np.array([*(text in each.casefold() for each in truth.tree.labels(truth.names)), False])
        return self.search(self, text) | named[truth.classes] | named[decisions.predicted]


def _worth(state: Ints) -> Ints:
    """1 for right, 0 for unanswered and -1 for wrong."""
    return (state == 1).view(np.int8) - (state == 2)


def _same_fold(view: Inspection) -> Bools:
    fold_of = view.outcome.truth.groups["fold"][1]
    return view.outcome.truth.folds == fold_of[view.outcome.decisions.predicted]


def _no_svm(view: Inspection) -> Bools:
    return ~class_has_svm(view.surface.study, view.outcome.truth)[view.outcome.truth.classes]


def _no_reference(view: Inspection) -> Bools:
    return (view.surface.study.references_by_class(len(view.outcome.truth.names)) == 0)[view.outcome.truth.classes]


def _confident_agreement(view: Inspection) -> Bools:
    """All unfused scorers name the answered class, each from the surer half of its predictions."""
    scorers = [view.surface.scorers[name] for name in view.surface.study.unfused]
    agreed = np.full(view.outcome.n_test, len(scorers) > 1)
    for each in scorers:
        agreed &= (each.test.predicted == view.outcome.decisions.predicted) & each.surer_half
    return agreed


Filter = tuple[str, Callable[[Inspection], Bools]]
KINDS: dict[str, Filter] = {
    "same_fold": ("Right {fold}, wrong {level}", _same_fold),
    "no_svm": ("The true class has no SVM", _no_svm),
    "no_reference": ("The true class has no reference at all", _no_reference),
    "agreed": ("The scorers are sure and agree: is the label wrong?", _confident_agreement),
}
RESULTS: dict[str, Filter] = {
    "wrong": ("Mistakes", lambda view: view.outcome.decisions.wrong),
    "unanswered": ("Unanswered", lambda view: ~view.outcome.decisions.answered),
    "right": ("Right", lambda view: view.outcome.decisions.right),
    "fold": ("Fold only", lambda view: view.outcome.fold_only >= 0),
    "wrong_fold": ("Wrong fold only", lambda view: view.outcome.wrong_fold),
    "fixed": ("Just fixed", lambda view: view.change > 0),
    "broken": ("Just broken", lambda view: view.change < 0),
    "marked": ("Flagged or noted", Inspection.marked),
}
