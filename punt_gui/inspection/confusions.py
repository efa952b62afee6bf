"""Which classes are mistaken for which, and the kinds of mistake."""

from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Ints, Strings
from punt_gui.inspection.selection import KINDS, Inspection, Selection
from punt_gui.plotting.table import Table, percent
from punt_gui.study.class_tree import LEVELS, Level

MOST_GROUPS = 9


class Confusions(NamedTuple):
    """The selected mistakes, by true and predicted group."""

    groups: Strings
    true: Ints
    predicted: Ints

    @classmethod
    def of(cls, view: Inspection, selection: Selection, level: Level) -> "Confusions":
        """A pair chosen at a coarser level narrows this one, so that one can go from SCOP class down to class."""
        coarser = selection.pair and LEVELS.index(selection.pair[0]) < LEVELS.index(level)
        truth, decisions = view.outcome.truth, view.outcome.decisions
        rows = np.flatnonzero(view.rows(selection, "" if coarser else "pair") & decisions.wrong)
        groups, group_of = truth.groups[level]
        return cls(groups, group_of[truth.classes[rows]], group_of[decisions.predicted[rows]])

    def commonest(self, most: int = 200) -> Table:
        pairs, counts = np.unique(self.true.astype(np.int64) * len(self.groups) + self.predicted, return_counts=True)
        best = np.argsort(-counts, kind="stable")[:most]
        true, predicted = (self.groups[codes] for codes in np.divmod(pairs[best], len(self.groups)))
        rows = list(zip(true, predicted, counts[best].tolist(), strict=True))
        return Table("Commonest confusions", ("True", "Taken for", "Count"), rows)

    def matrix(self) -> tuple[list[str], list[str], Ints]:
        """Row names, column names and counts. Beyond the groups with most mistakes, a last line sums the others."""
        names, places = [], []
        for codes in (self.true, self.predicted):
            counts = np.bincount(codes, minlength=len(self.groups))
            kept = np.sort(np.argsort(-counts, kind="stable")[: min(MOST_GROUPS, int(np.count_nonzero(counts)))])
            place = np.full(len(self.groups), len(kept))
            place[kept] = np.arange(len(kept))
            names.append([*self.groups[kept], *[""] * int(counts[kept].sum() < len(codes))])
            places.append(place[codes])
        shape = len(names[0]), len(names[1])
        cells = np.bincount(places[0] * shape[1] + places[1], minlength=shape[0] * shape[1])
        return names[0], names[1], cells.reshape(shape)


def kinds_of_mistake(view: Inspection, selection: Selection) -> Table:
    """A row for each of `KINDS`. One mistake can be of several."""
    rows = view.rows(selection, "kind")
    total = int(np.count_nonzero(rows & view.outcome.decisions.wrong))
    counts = {title: int(np.count_nonzero(rows & view.kind(kind))) for kind, (title, _) in KINDS.items()}
    lines = [(title, count, percent(count / total if total else None)) for title, count in counts.items()]
    return Table("Kinds of mistake", ("Kind", "Domains", "Share of mistakes"), lines)
