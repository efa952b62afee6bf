"""The punting paper's division of labelled domains into train, threshold and test rows."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Ints, Strings
from punt_gui.core.errors import PuntError
from punt_gui.study.groups import Groups
from punt_gui.study.labels import SPLITS, TEST, THRESHOLD, TRAIN, Labels, nearly_all_alone

LARGE_FAMILY = 3
THRESHOLD_SHARE = 0.2
TEST_SHARE = 0.2  # Of a class's rows; or of families, where there is no set A to take the ratio from.
LARGE_CLASS = 5  # Where groups stand in for families, a class with this many references gets an SVM.
LARGE_GROUP = 30
ONLY_ROWS = (
    "the labels have no families to hold out, and {cause}, so single rows are held out. Their close relatives stay "
    "among the references, and errors on new families will be higher than the study shows"
)
AUTOMATIC = re.compile(r"[a-z]\.\d+\.\d+\.0")

Families = dict[str, list[int]]


class Split(NamedTuple):
    """`labels` holds the rows that were `kept`, given as positions in the input, and `how` says what was done.

    A split `by_rows` was made for want of families, and `split_by_groups` can improve on it.
    """

    labels: Labels
    kept: Ints
    how: str
    n_dropped: int = 0
    by_rows: bool = False

    @property
    def summary(self) -> str:
        sizes = np.bincount(self.labels.splits, minlength=len(SPLITS))
        counts = ", ".join(f"{size:,} {name}" for size, name in zip(sizes, SPLITS, strict=True))
        dropped = f"; {self.n_dropped:,} rows of SCOPe's automatic .0 families dropped" if self.n_dropped else ""
        return f"{self.how}: {counts}{dropped}"


def make_split(
    ids: Strings,
    classes: Strings,
    families: Strings,
    seed: int = 0,
    open_set: bool = False,
    keep_automatic: bool = False,
) -> Split:
    """Hold out whole families or, where the families say nothing, rows of each class. Row order has no effect.

    The classes with `train` rows are set A, those that get an SVM. With `open_set`, a class of set B may go to test
    whole. SCOPe's `.0` families hold automatic matches to other families, and are dropped unless `keep_automatic`.
    """
    if seed < 0:
        raise PuntError("the seed must not be negative")
    automatic = set() if keep_automatic else set(filter(AUTOMATIC.fullmatch, set(families)))
    kept = np.flatnonzero([family not in automatic for family in families])
    dropped = len(ids) - len(kept)
    ids, classes, families = ids[kept], classes[kept], families[kept]
    groups = _by_class(ids, classes, families)
    splits = np.full(len(ids), THRESHOLD, dtype=np.int8)
    random = np.random.default_rng(seed)
    by_rows = nearly_all_alone(families) or not any(len(_named(group)) > 1 for group in groups)
    if by_rows:
        _split_within_classes(groups, splits, random)
        how = "rows divided within each class"
    else:
        _hold_out_families(groups, splits, random, open_set)
        how = "whole families held out" + (", open set" if open_set else "")
    if not (splits == TEST).any():
        raise PuntError("the labels cannot be split: no class has two rows")
    return Split(Labels(ids, classes, families, splits), kept, f"made with seed {seed}, {how}", dropped, by_rows)


def split_by_groups(split: Split, groups: Groups | None, seed: int, open_set: bool) -> tuple[Split, list[str]]:
    """In place of a split `by_rows`, one that holds out whole groups. If none can be made, the same and a warning."""
    if groups is None:
        cause = "there are neither sequences nor hits between domains to find close relatives by"
        return split, [ONLY_ROWS.format(cause=cause)]
    labels = split.labels
    by_class = _by_class(labels.ids, labels.classes, groups.names)
    if all(len(members) == 1 for members in by_class):
        return split, [ONLY_ROWS.format(cause=f"by the {groups.evidence} each class is one group of close relatives")]
    splits = np.full(len(labels), THRESHOLD, dtype=np.int8)
    _hold_out_groups(by_class, splits, np.random.default_rng(seed), open_set)
    how = f"made with seed {seed}, whole groups of relatives held out ({len(set(groups.names)):,} groups, "
    how += f"from the {groups.evidence})" + (", open set" if open_set else "")
    return split._replace(labels=replace(labels, families=groups.names, splits=splits), how=how, by_rows=False), []


def _by_class(ids: Strings, classes: Strings, families: Strings) -> list[Families]:
    """Each class's rows, by family. The classes are in order of name, and the rows in order of id."""
    tree: dict[str, Families] = defaultdict(lambda: defaultdict(list))
    for row in sorted(range(len(ids)), key=ids.tolist().__getitem__):
        tree[classes[row]][families[row]].append(row)
    return [tree[name] for name in sorted(tree)]


def _named(group: Families) -> list[str]:
    """Rows with no family are never held out: their relatives may be anywhere."""
    return sorted(filter(None, group))


def _hold_out_families(groups: list[Families], splits: Ints, random: np.random.Generator, open_set: bool) -> None:
    set_b = []
    classes_in_a = families_in_a = 0
    for group in groups:
        large = [name for name in _named(group) if len(group[name]) >= LARGE_FAMILY]
        if len(large) < 2:
            set_b.append(group)
            continue
        held = large[random.integers(len(large))]
        splits[group[held]] = TEST
        _train_on(random.permutation([row for name in sorted(group) if name != held for row in group[name]]), splits)
        classes_in_a += 1
        families_in_a += len(_named(group))
    share = classes_in_a / families_in_a if classes_in_a else TEST_SHARE
    candidates = [(number, name) for number, group in enumerate(set_b) for name in _named(group)]
    spare = [len(group) - (not open_set) for group in set_b]
    wanted = max(round(share * len(candidates)), not classes_in_a)
    for pick in random.permutation(len(candidates)):
        number, name = candidates[pick]
        if wanted and spare[number]:
            splits[set_b[number][name]] = TEST
            spare[number] -= 1
            wanted -= 1


def _hold_out_groups(classes: list[Families], splits: Ints, random: np.random.Generator, open_set: bool) -> None:
    """The paper's rule needs families of three, and groups may all be single rows, so these are drawn evenly.

    A class's largest group stays if it is large: it is a chain of many families, and no new family is like it.
    """
    candidates: list[tuple[int, list[int]]] = []
    for number, groups in enumerate(classes):
        largest = max(groups.values(), key=len)
        candidates += [(number, rows) for rows in groups.values() if rows is not largest or len(rows) < LARGE_GROUP]
    may_go_whole = [open_set and sum(map(len, groups.values())) < LARGE_CLASS for groups in classes]
    spare = [len(groups) - (not whole) for groups, whole in zip(classes, may_go_whole, strict=True)]
    wanted = max(1, round(TEST_SHARE * sum(map(len, classes))))
    for pick in random.permutation(len(candidates)):
        number, rows = candidates[pick]
        if wanted and spare[number]:
            splits[rows] = TEST
            spare[number] -= 1
            wanted -= 1
    for groups in classes:
        references = [row for rows in groups.values() if splits[rows[0]] != TEST for row in rows]
        if len(references) >= LARGE_CLASS:
            _train_on(random.permutation(references), splits)


def _split_within_classes(groups: list[Families], splits: Ints, random: np.random.Generator) -> None:
    for group in groups:
        rows = random.permutation([row for name in sorted(group) for row in group[name]])
        held = max(1, round(TEST_SHARE * len(rows))) if len(rows) > 1 else 0
        splits[rows[:held]] = TEST
        if len(rows) - held >= LARGE_FAMILY:
            _train_on(rows[held:], splits)


def _train_on(shuffled: Ints, splits: Ints) -> None:
    splits[shuffled[max(1, round(THRESHOLD_SHARE * len(shuffled))) :]] = TRAIN
