"""A table of any length whose cells are made only when someone looks at them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from punt_gui.core.arrays import Ints
from punt_gui.plotting.table import shown


class Column(NamedTuple):
    """`values` gives the cells of some items; `key` gives numbers that sort them, if the cells themselves do not."""

    title: str
    values: Callable[[Ints], np.ndarray]
    text: Callable[[Any], str] = shown
    key: Callable[[Ints], np.ndarray] | None = None
    numeric: bool = False
    tip: str = ""
    widest: str = ""  # A cell to leave room for, though none of the first rows is like it.


@dataclass(frozen=True, eq=False)
class Listing:
    """`items` number the things listed, such as test rows or classes."""

    columns: Sequence[Column]
    items: Ints

    @property
    def header(self) -> list[str]:
        return [column.title for column in self.columns]

    def emptied(self) -> "Listing":
        """The same header, with nothing under it."""
        return Listing([column._replace(values=np.asarray, key=None) for column in self.columns], self.items[:0].copy())

    def sorted(self, column: int, descending: bool = False) -> "Listing":
        """Cells with no number come last either way."""
        by = self.columns[column]
        key = (by.key or by.values)(self.items)
        if key.dtype.kind not in "biuf":
            key = np.unique(key, return_inverse=True)[1]
        key = key.astype(np.float64) if key.dtype.kind == "b" else key
        return Listing(self.columns, self.items[np.argsort(-key if descending else key, kind="stable")])

    def rows(self, items: Ints | None = None) -> Iterator[tuple[Any, ...]]:
        chosen = self.items if items is None else items
        return zip(*(column.values(chosen).tolist() for column in self.columns), strict=True)

    def texts(self, start: int, stop: int) -> list[list[str]]:
        rows = self.rows(self.items[start:stop])
        return [[column.text(value) for column, value in zip(self.columns, row, strict=True)] for row in rows]

    @classmethod
    def of_rows(cls, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> "Listing":
        cells = np.array(rows, dtype=object).reshape(len(rows), len(header))
        numeric = [any(isinstance(value, int | float) for value in column) for column in cells.T]
        columns = [Column(title, cells[:, at].take, numeric=numeric[at]) for at, title in enumerate(header)]
        return cls(columns, np.arange(len(rows)))
