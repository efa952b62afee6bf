"""Groups of close relatives within each class, which stand in for families where the labels have none."""

import zlib
from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Ints, Strings, lookup, strings
from punt_gui.core.progress import Progress, silent
from punt_gui.study.labels import GROUP_PREFIX, Labels, nearly_all_alone
from punt_gui.study.links import Links, hit_relations
from punt_gui.study.scores import Scores
from punt_gui.study.sequence_links import sequence_relations
from punt_gui.study.study import Study

DIVIDED = 4  # One group in this many is cut in two.
LEAST_SPARE = 0.15  # The share of rows that must lie outside their class's largest group, so that some can be tested.


class Groups(NamedTuple):
    """Each row's group, named after its first id. `evidence` is "sequences" or "hits"."""

    names: Strings
    evidence: str


def relative_groups(study: Study, progress: Progress = silent) -> Ints | None:
    """A group number for each of a study's rows, whatever its split; None if it has no sequences or pairwise scores."""
    hits = next((scores for scores in study.scorers.values() if scores.pairwise), None)
    groups = find_groups(study.labels, study.sequences, hits, progress)
    return groups and lookup(groups.names, sorted(set(groups.names)))


def find_groups(
    labels: Labels, sequences: Mapping[str, str], hits: Scores | None, progress: Progress = silent
) -> Groups | None:
    """From the sequences if every row has one, else from the hits, else from what sequences there are.

    A group is all that a chain of links joins. The rows' order and splits have no effect.
    """
    classes, id_ranks = lookup(labels.classes, sorted(set(labels.classes))), lookup(labels.ids, sorted(labels.ids))
    letters = [sequences.get(name, "") for name in labels.ids]
    if hits and not all(letters):
        relations = hit_relations(hits, classes, id_ranks, progress)
    elif any(letters):
        relations = sequence_relations(letters, classes, id_ranks, progress)
    else:
        return None
    forest = Links.joined([relations.links, _family_links(labels, classes)]).forest(id_ranks)
    forest = _with_some_groups_divided(forest, relations.close, _first_ids(forest, labels.ids, id_ranks))
    forest = _with_rows_to_spare(forest, classes)
    return Groups(strings(GROUP_PREFIX + name for name in _first_ids(forest, labels.ids, id_ranks)), relations.evidence)


def _family_links(labels: Labels, classes: Ints) -> Links:
    """Where nearly every row is its own family, the few larger families are never divided."""
    if not nearly_all_alone(labels.families):
        return Links.joined([])
    families = labels.family_codes
    order = np.lexsort((families, classes))
    neighbours = Links(order[:-1], order[1:], np.full(len(order) - 1, np.inf))
    return neighbours.take((np.diff(families[order]) == 0) & (np.diff(classes[order]) == 0))


def _first_ids(forest: Links, ids: Strings, id_ranks: Ints) -> Strings:
    """For each row, the first id in its group."""
    groups, by_id = forest.components(len(ids)), np.argsort(id_ranks)
    first_rows = by_id[np.unique(groups[by_id], return_index=True)[1]]
    return ids[first_rows[groups]]


def _with_some_groups_divided(forest: Links, close: float, first_ids: Strings) -> Links:
    """Some groups, drawn by their names, lose their weakest link, unless even that is close.

    Real families are not all remote from each other. If all groups were, no held-out row would have a good hit, and
    no cutoff could be found.
    """
    weakest: dict[str, int] = {}
    for link, name in enumerate(first_ids[forest.first]):
        weakest.setdefault(name, link)
    drawn = [link for name, link in weakest.items() if zlib.crc32(name.encode()) % DIVIDED == 0]
    kept = np.ones(len(forest.first), dtype=bool)
    kept[drawn] = forest.strength[drawn] >= close
    return forest.take(kept)


def _with_rows_to_spare(forest: Links, classes: Ints) -> Links:
    """Where each class is nearly one group, as when the classes are families, the weakest links go too."""
    n_rows, n_classes = len(classes), classes.max() + 1

    def spares_enough(n_cut: int) -> bool:
        groups, largest = forest.take(slice(n_cut, None)).components(n_rows), np.zeros(n_classes, dtype=int)
        np.maximum.at(largest, classes, np.bincount(groups)[groups])
        return bool(n_rows - largest.sum() >= LEAST_SPARE * (n_rows - n_classes))

    if spares_enough(0):
        return forest
    # The strongest links of all may be between exact copies, so they stay.
    strongest = forest.strength[np.isfinite(forest.strength)].max(initial=-np.inf)
    cuttable = int(np.count_nonzero(forest.strength < strongest))
    return forest.take(slice(bisect_left(range(cuttable), True, key=spares_enough), None))
