"""The rows of a study: their ids, classes, families and splits."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from punt_gui.core.arrays import Bools, Ints, Strings, lookup, strings
from punt_gui.core.errors import PuntError
from punt_gui.study.class_tree import ClassTree

MOST_SAMPLED = 20_000
SPLITS = ("train", "threshold", "test")
TRAIN, THRESHOLD, TEST = range(3)
Unit = Literal["families", "groups of relatives", "rows"]
GROUP_PREFIX = "relatives of "  # With one member's id, the name of a group that Punt made in place of a family.
_NEARLY_ALL = 0.9
FROM_CODES = ClassTree()  # Asks for the tree that the classes' codes spell.


def nearly_all_alone(families: Strings) -> bool:
    """Whether nearly every row has no family, or one to itself."""
    sizes = Counter(filter(None, families))
    in_company = sum(size for size in sizes.values() if size > 1)
    return len(families) - in_company >= _NEARLY_ALL * len(families)


@dataclass(frozen=True, eq=False)
class Labels:
    """The rows of a study, as arrays with one entry for each domain. `Labels.of` makes them from plain lists.

    Attributes
    ----------
    ids, classes : array of str
    families : array of str
        "" for a row with none. Where Punt made groups of relatives for want of families, it has those.
    splits : array of int
        0 for train, 1 for threshold and 2 for test. The rows that are not test rows are the references.
    tree : ClassTree
        What lies above the classes, and their names. By default, what the classes' codes spell.
    """

    ids: Strings
    classes: Strings
    families: Strings
    splits: Ints
    tree: ClassTree = FROM_CODES

    @classmethod
    def of(
        cls, ids: Iterable[str], classes: Iterable[str], splits: Iterable[str], families: Iterable[str] | None = None
    ) -> "Labels":
        """From plain text, with each split given by its name."""
        names = strings(ids)
        groups = strings([""] * len(names) if families is None else families)
        return cls(names, strings(classes), groups, lookup(splits, SPLITS).astype(np.int8))

    def __post_init__(self) -> None:
        if not len(self.ids) == len(self.classes) == len(self.families) == len(self.splits):
            raise PuntError("the labels' ids, classes, families and splits differ in length")
        if len(set(self.ids)) < len(self.ids):
            raise PuntError(f"the id {Counter(self.ids).most_common(1)[0][0]!r} is in the labels more than once")
        for cause, bad in (
            ("has no class", self.classes == ""),
            ("has a split other than train, threshold or test", (self.splits < 0) | (self.splits > TEST)),
        ):
            if bad.any():
                raise PuntError(f"the row {self.ids[bad.argmax()]!r} {cause}")
        if self.tree is FROM_CODES:
            object.__setattr__(self, "tree", ClassTree.of_codes(self.classes))

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def is_reference(self) -> Bools:
        return self.splits != TEST

    def references(self) -> dict[str, str]:
        """Each reference's class, by id."""
        return dict(zip(self.ids[self.is_reference], self.classes[self.is_reference], strict=True))

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.ids)}

    def changed_by(self, corrections: Mapping[str, str]) -> dict[str, str]:
        """Those corrections, by id, that give one of these rows another class than it has."""
        held = (name for name in corrections if name in self.row_of)
        return {name: corrections[name] for name in held if corrections[name] != self.classes[self.row_of[name]]}

    def changed_references(self, corrections: Mapping[str, str]) -> dict[str, str]:
        changes = self.changed_by(corrections)
        return {name: corrected for name, corrected in changes.items() if self.is_reference[self.row_of[name]]}

    def corrected(self, corrections: Mapping[str, str]) -> "Labels":
        classes = self.classes.copy()
        for name, corrected in self.changed_by(corrections).items():
            classes[self.row_of[name]] = corrected
        return replace(self, classes=classes)

    def all_as_references(self) -> "Labels":
        return replace(self, splits=np.where(self.is_reference, self.splits, THRESHOLD))

    @cached_property
    def reference_rows(self) -> Ints:
        return np.flatnonzero(self.is_reference)

    @cached_property
    def test_rows(self) -> Ints:
        return np.flatnonzero(self.splits == TEST)

    @cached_property
    def family_codes(self) -> Ints:
        """A number per family, in order of name. A row with no family gets a number of its own, in order of id."""
        names = sorted(set(self.families) - {""})
        codes = lookup(self.families, names)
        alone = np.flatnonzero(codes < 0)
        codes[alone[np.argsort(self.ids[alone])]] = len(names) + np.arange(len(alone))
        return codes

    @cached_property
    def unit(self) -> Unit:
        """What `family_codes` numbers, as a message should call it."""
        if any(name.startswith(GROUP_PREFIX) for name in set(self.families)):
            return "groups of relatives"
        return "rows" if nearly_all_alone(self.families) else "families"

    def sample_of(self, rows: Ints) -> Ints:
        """As many as a small model needs. It is seeded and in order of id, so the order of the rows has no effect."""
        rows = rows[np.argsort(self.ids[rows])]
        return rows[np.sort(np.random.default_rng(0).permutation(len(rows))[:MOST_SAMPLED])]

    @cached_property
    def families_held_out(self) -> bool:
        """Whether no test row shares a family with a reference."""
        codes = self.family_codes
        return not np.isin(codes[self.test_rows], codes[self.is_reference]).any()
