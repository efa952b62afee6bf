"""Which classes are mistaken for which, and the kinds of mistake."""

from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Ints, Strings
from punt_gui.inspection.selection import KINDS, Inspection, Selection
from punt_gui.plotting.table import Table, percent
from punt_gui.study.class_tree import LEVELS, ClassTree, Level

MOST_GROUPS = 9


class Confusions(NamedTuple):
    """The selected answers, by true and predicted group."""

    groups: Strings
    true: Ints
    predicted: Ints

    @classmethod
    def of(cls, view: Inspection, selection: Selection, level: Level) -> "Confusions":
        """Right answers count whatever result is selected, so that the matrix has its diagonal.

        A pair chosen at a coarser level narrows this one, so that one can go from SCOP class down to class.
        """
        coarser = selection.pair and LEVELS.index(selection.pair[0]) < LEVELS.index(level)
        truth, decisions = view.outcome.truth, view.outcome.decisions
        rows = np.flatnonzero(view.rows(selection, "result", "" if coarser else "pair") & decisions.answered)
        groups, group_of = truth.groups[level]
        return cls(groups, group_of[truth.classes[rows]], group_of[decisions.predicted[rows]])

    def commonest(self, most: int = 200) -> list[tuple[str, str, int]]:
        """A true group, one that it was mistaken for, and how often."""
        cells = (self.true.astype(np.int64) * len(self.groups) + self.predicted)[self.true != self.predicted]
        pairs, counts = np.unique(cells, return_counts=True)
        best = np.argsort(-counts, kind="stable")[:most]
        true, predicted = (self.groups[codes] for codes in np.divmod(pairs[best], len(self.groups)))
        return list(zip(true, predicted, counts[best].tolist(), strict=True))

    def commonest_table(self, tree: ClassTree, most: int = 200) -> Table:
        rows = [(tree.label(true), tree.label(predicted), count) for true, predicted, count in self.commonest(most)]
        return Table("Commonest confusions", ("True", "Taken for", "Count"), rows)

    def matrix(self, most: int = MOST_GROUPS) -> tuple[list[str], Ints]:
        """Names and counts. Beyond the `most` groups with most mistakes, a last row and column, "", sum the others."""
        both, is_wrong = np.append(self.true, self.predicted), np.tile(self.true != self.predicted, 2)
        sizes, mistakes = (np.bincount(codes, minlength=len(self.groups)) for codes in (both, both[is_wrong]))
        n_present = int(np.count_nonzero(sizes))
        kept = np.sort(np.lexsort((-sizes, -mistakes))[: n_present if n_present <= most + 1 else most])
        names, place = [*self.groups[kept], *[""] * (len(kept) < n_present)], np.full(len(self.groups), len(kept))
        place[kept] = np.arange(len(kept))
        cells = np.bincount(place[self.true] * len(names) + place[self.predicted], minlength=len(names) ** 2)
        return names, cells.reshape(len(names), len(names))


def applicable_kinds(view: Inspection) -> list[str]:
    """Those of `KINDS` that this study can have."""
    study = view.surface.study
    cannot = {"same_fold": not study.tree.has_folds, "no_svm": not study.svm, "agreed": len(study.unfused) < 2}
    return [kind for kind in KINDS if not cannot.get(kind)]


def kinds_of_mistake(view: Inspection, selection: Selection) -> Table:
    """A row for each applicable kind. One mistake can be of several."""
    rows = view.rows(selection, "kind", "result")
    total = int(np.count_nonzero(rows & view.outcome.decisions.wrong))
    counts = {view.kind_title(kind): int(np.count_nonzero(rows & view.kind(kind))) for kind in applicable_kinds(view)}
    lines = [(title, count, percent(count / total if total else None)) for title, count in counts.items()]
    return Table("Kinds of mistake", ("Kind", "Domains", "Share"), lines)
