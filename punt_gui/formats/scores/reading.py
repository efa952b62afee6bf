"""What every score reader is given, and what it gives back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from punt_gui.core.arrays import Floats, Ints, Strings, lookup
from punt_gui.formats.ids import ClassNames, Names
from punt_gui.formats.options import Expected, ScoreOptions
from punt_gui.study.scores import Source

HIGHER_IS_BETTER = {
    "bits": True,
    "raw-score": True,
    "tm-score": True,
    "lol-score": True,
    "z-score": True,
    "lddt": True,
    "identity": True,
    "probability": True,
    "similarity": True,
    "two-class margin": True,
    "two-class probability": True,
    "evalue": False,
    "pvalue": False,
    "rmsd": False,
    "distance": False,
}


@dataclass(frozen=True)
class Known:
    """The names that scores are joined to. With labels, also each id's class number, family and split."""

    ids: Names
    classes: Names
    truth: Ints | None = None
    families: Strings | None = None
    splits: Ints | None = None
    dropped: frozenset[str] = frozenset()  # Labelled ids that the split left out.

    @classmethod
    def labelled(cls, ids: Strings, classes: Strings, families: Strings, splits: Ints | None) -> "Known":
        names = sorted(set(classes))
        return cls(Names(ids), ClassNames(names), lookup(classes, names), families, splits)

    @property
    def where(self) -> str:
        return "the labels" if self.truth is not None else "the policy"

    def share(self, names: Sequence[str]) -> float:
        """The share of the distinct names that are known, as ids or as classes."""
        names = list(dict.fromkeys(filter(None, names)))
        if not names:
            return 0.0
        found = np.count_nonzero((self.ids.exact(names) >= 0) | (self.classes.exact(names) >= 0))
        for known in (self.classes, self.ids):
            if 2 * found < len(names):
                found = max(found, np.count_nonzero(known.join(names) >= 0))
        return float(found / len(names))


class Request(NamedTuple):
    known: Known
    options: ScoreOptions
    expect: Expected | None = None
    with_ranges: bool = False


class Hits(NamedTuple):
    """Part of a file. `values` has shape (queries,), beside a target each, or (queries, targets). NaN is no score.

    `ranges`, if they were asked for and the file has them, are the query's first and last aligned residue in each hit.
    """

    queries: pl.Series
    targets: pl.Series
    values: Floats
    lines: Ints | None = None
    ranges: Floats | None = None

    @classmethod
    def of(cls, queries: Sequence[str], targets: Sequence[str | None], values: Floats) -> "Hits":
        return cls(pl.Series(queries, dtype=pl.String), pl.Series(targets, dtype=pl.String), values)

    @classmethod
    def naming(cls, queries: Sequence[str]) -> "Hits":
        """Queries that were searched, whether or not they have a hit."""
        return cls.of(queries, [None] * len(queries), np.full(len(queries), np.nan))

    def take(self, which: np.ndarray) -> "Hits":
        """Some rows of a hit list."""
        mask = pl.Series(which)
        lines = None if self.lines is None else self.lines[which]
        ranges = None if self.ranges is None else self.ranges[which]
        return Hits(self.queries.filter(mask), self.targets.filter(mask), self.values[which], lines, ranges)


@dataclass
class Reading:
    """An opened score file. A reader may add `notes` and `warnings` while its `parts` are read.

    `measure` is "" if the file does not say. `oriented` is whether a program's layout fixes which side is the query.
    `instead` tells of another column that could be the score. `doubtful_targets` describes the targets' column if
    nothing says that it holds predictions, so that it may hold the true classes.
    """

    name: str
    format: str
    column: str
    parts: Iterator[Hits]
    measure: str = ""
    oriented: bool = False
    source: Source = field(default_factory=Source)
    instead: str = ""
    doubtful_targets: str = ""
    unit: str = "line"
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
