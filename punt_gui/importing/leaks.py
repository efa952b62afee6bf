"""Signs that a split lets the test rows' answers into the references."""

from collections.abc import Mapping

import numpy as np

from punt_gui.core.sparse import blocks, cells_of
from punt_gui.formats.tables.cells import examples
from punt_gui.study.labels import Labels
from punt_gui.study.scores import Scores


def identical_sequences(labels: Labels, sequences: Mapping[str, str]) -> list[str]:
    """A warning if a test row has the same sequence as a reference."""
    if not sequences:
        return []
    owners = {sequences[name]: name for name in labels.ids[labels.is_reference] if name in sequences}
    tests = labels.ids[labels.test_rows]
    twins = [f"{name} = {owners[sequences[name]]}" for name in tests if sequences.get(name, "") in owners]
    if not twins:
        return []
    return [f"the split leaks: {len(twins):,} test rows have the same sequence as a reference ({examples(twins)})"]


def shared_families(labels: Labels) -> list[str]:
    """A warning if families could have been held out and are not."""
    if labels.families_held_out or np.array_equal(labels.families, labels.classes):
        return []
    what = labels.unit if labels.unit == "groups of relatives" else "families"
    shared = sorted(set(labels.families[labels.test_rows]).intersection(labels.families[labels.is_reference]) - {""})
    return [
        f"the split leaks {what}: {len(shared):,} have both test rows and references ({examples(shared)}), "
        "so errors will be lower than on new families"
    ]


def perfect_hits(labels: Labels, scores: Scores) -> list[str]:
    """A warning if a test row scores a reference exactly as it scores itself, and nothing better."""
    if not scores.pairwise or scores.measure in ("evalue", "pvalue"):  # Those reach 0 for mere relatives.
        return []
    twins: dict[int, int] = {}
    own = np.full(len(labels), np.nan)
    for start, stop in blocks(scores.matrix):
        cells = cells_of(scores.matrix, start, stop)
        cells = cells.take(~labels.is_reference[cells.row])
        selves = cells.take(cells.row == cells.column)
        if scores.higher_is_better:
            own[selves.row] = np.where(selves.value > 0, selves.value, np.nan)
        else:
            own[selves.row] = selves.value
        equal = cells.take((cells.value == own[cells.row]) & labels.is_reference[cells.column])
        twins.update(zip(equal.row.tolist(), equal.column.tolist(), strict=True))
    if not twins:
        return []
    pairs = examples(f"{labels.ids[row]} and {labels.ids[column]}" for row, column in twins.items())
    return [f"the split may leak: {len(twins):,} test rows score a reference as they score themselves ({pairs})"]
