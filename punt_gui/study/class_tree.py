"""The class tree: what lies above each class, what the levels are called, and the names behind the codes."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from punt_gui.core.arrays import Ints, Strings, lookup, strings
from punt_gui.study.databases import DATABASES, Database, database_of
from punt_gui.study.json_value import JsonValue

# The parts that a level can play, whatever the database calls it.
Level = Literal["top", "fold", "class"]
LEVELS: tuple[Level, ...] = ("top", "fold", "class")
MOST_LEVELS = 12
LONGEST_NAME = 200


@dataclass(frozen=True)
class ClassTree:
    """The groups above a study's classes, and their names. Where there is no tree, each class stands for itself.

    Attributes
    ----------
    database : str
        Whose codes the classes are, such as "SCOP". A class that is not in `parents`, such as one that a curator
        has typed, is placed by that database's notation.
    level_names : tuple of str
        From the top down to the level that is the class.
    fold_level : str
        The one of `level_names` at which an unanswered domain may still be placed, or "".
    parents : mapping of str to str
        The code above each class and each group.
    names : mapping of str to str
        The name of each class and each group that has one, by code.
    """

    database: str = ""
    level_names: tuple[str, ...] = ("class",)
    fold_level: str = ""
    parents: Mapping[str, str] = field(default_factory=dict, repr=False)
    names: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of_codes(cls, classes: Iterable[str], database: Database | None = None) -> "ClassTree":
        """The tree that the classes' codes spell. Without `database`, their form says whose they are."""
        codes = set(classes)
        return cls.of_database(database or database_of(codes)).cut_to(codes)

    @classmethod
    def of_database(cls, database: Database) -> "ClassTree":
        """With all its levels, and as yet no class."""
        return cls(database.name, database.levels or ("class",), database.fold_level, names=database.top_names)

    def cut_to(self, classes: Iterable[str]) -> "ClassTree":
        """The part of a larger tree that lies above these classes. Its last level is the one that most are at."""
        codes = set(classes)
        tree = self.of_only(codes)
        depths = Counter(len(tree.lineage(code)) for code in codes if code in tree.parents)
        depth = max(depths, key=lambda depth: (depths[depth], depth), default=1)
        level_names = self.level_names[:depth]
        if len(level_names) < depth:
            level_names = (*(f"level {number}" for number in range(1, depth)), "class")
        elif depth == 1 and len(self.level_names) > 1:
            level_names = ("class",)
        fold_level = self.fold_level if self.fold_level in level_names else ""
        return replace(tree, level_names=level_names, fold_level=fold_level)

    def of_only(self, classes: Iterable[str]) -> "ClassTree":
        """With the lineages and names of these classes, and nothing else."""
        codes = sorted({code for each in set(classes) for code in self.lineage(each)})
        parents = {code: parent for code in codes if (parent := self.parent(code))}
        return replace(self, parents=parents, names={code: self.names[code] for code in codes if code in self.names})

    def parent(self, code: str) -> str:
        """The code one level up, or ""."""
        return self.parents.get(code) or DATABASES[self.database].spelt_parent(code)

    def lineage(self, code: str) -> tuple[str, ...]:
        """The codes from the top of the tree down to `code`."""
        codes = [code]
        while len(codes) < MOST_LEVELS and (parent := self.parent(codes[0])):
            codes.insert(0, parent)
        return tuple(codes)

    def name(self, code: str) -> str:
        """The name of a class or a group, or ""."""
        return self.names.get(code, "")

    def label(self, code: str) -> str:
        """A code as people are shown it: followed by its name, if it has one."""
        return f"{code} {self.names[code]}" if code in self.names else code

    def labels(self, codes: Iterable[str]) -> Strings:
        return strings(map(self.label, codes))

    def describe(self, code: str) -> str:
        """A line for each level of a lineage."""
        lineage = self.lineage(code)
        if not 1 < len(lineage) <= len(self.level_names):
            return "\n".join(map(self.label, lineage))
        return "\n".join(f"{level}: {self.label(each)}" for level, each in zip(self.level_names, lineage, strict=False))

    @cached_property
    def has_names(self) -> bool:
        """Whether any class has a name, and not only the groups above them."""
        return bool(self.names.keys() - set(self.parents.values()))

    @property
    def is_of_a_database(self) -> bool:
        return bool(DATABASES[self.database].levels)

    @property
    def has_folds(self) -> bool:
        return self.fold_level in self.level_names[:-1]

    @property
    def levels(self) -> dict[Level, str]:
        """The levels that the classes can be grouped by, with their names, from the top down."""
        levels: dict[Level, str] = {}
        if len(self.level_names) > 1 and self.level_names[0] != self.fold_level:
            levels["top"] = self.level_names[0]
        if self.has_folds:
            levels["fold"] = self.fold_level
        levels["class"] = self.level_names[-1]
        return levels

    def ancestor(self, code: str, level: Level) -> str:
        """A class's group at a level. A class that has none there stands for itself."""
        if level == "class" or (level == "fold" and not self.has_folds):
            return code
        lineage = self.lineage(code)
        depth = self.level_names.index(self.fold_level) if level == "fold" else 0
        return lineage[depth] if depth < len(lineage) else code

    def groups(self, classes: Iterable[str], level: Level) -> tuple[Strings, Ints]:
        """The groups at a level, and each class's group. A last entry of -1 maps "no class" to "no group"."""
        of_class = [self.ancestor(code, level) for code in classes]
        groups = strings(sorted(set(of_class)))
        return groups, np.append(lookup(of_class, groups), np.int32(-1))

    def sibling_groups(self, classes: Iterable[str]) -> Ints:
        """A number for each class, which it shares with those that have the same parent."""
        parents = [self.parent(code) or code for code in classes]
        return lookup(parents, sorted(set(parents)))

    def to_json(self) -> dict[str, Any]:
        return {
            "database": self.database,
            "level_names": list(self.level_names),
            "fold_level": self.fold_level,
            "parents": dict(self.parents),
            "names": dict(self.names),
        }

    @classmethod
    def from_json(cls, data: JsonValue) -> "ClassTree":
        level_names = tuple(data["level_names"].texts()) or data["level_names"].refuse("a list of at least one level")
        return cls(
            data["database"].one_of(DATABASES),
            level_names,
            data["fold_level"].one_of(("", *level_names)),
            data["parents"].texts_by_key(),
            data["names"].texts_by_key(),
        )


NO_TREE = ClassTree()


def tidy_name(text: str) -> str:
    """A name from a file, fit for one line of a table or a terminal."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text[:LONGEST_NAME])
    return " ".join(printable.split())
