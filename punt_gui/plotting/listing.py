"""A table of any length whose cells are made only when someone looks at them."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from punt_gui.core.arrays import Ints
from punt_gui.plotting.table import shown

_FAIR_LINES = 10


class Column(NamedTuple):
    """`values` gives the cells of some items; `key` gives numbers that sort them, if the cells themselves do not."""

    title: str
    values: Callable[[Ints], np.ndarray]
    text: Callable[[Any], str] = shown
    key: Callable[[Ints], np.ndarray] | None = None
    numeric: bool = False
    tip: str = ""
    widest: str = ""  # A cell to leave room for, though none of the first rows is like it.
    flexible: bool = False  # In a narrow table it gives up width,
    least_lines: float = 5  # down to so many heights of a line.
    drop_order: int = 0  # In a narrow table, columns above 0 are left out, the highest first.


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
    def of_rows(cls, header: Sequence[str], rows: Sequence[Sequence[Any]], flexible: Container[str] = ()) -> "Listing":
        cells = np.array(rows, dtype=object).reshape(len(rows), len(header))
        numeric = [any(isinstance(value, int | float) for value in column) for column in cells.T]
        columns = [
            Column(title, cells[:, at].take, numeric=numeric[at], flexible=title in flexible)
            for at, title in enumerate(header)
        ]
        return cls(columns, np.arange(len(rows)))


def fitted_widths(columns: Sequence[Column], wanted: Sequence[int], room: int, line: int) -> list[int]:
    """Each column's width in a table `room` wide, or 0 if it is left out. `line` is the height of a line of text.

    Columns are left out until the flexible ones have a fair width. Those then share what is left.
    """
    widths = list(wanted)

    def total(flexible_at_most: float) -> float:
        limits = (max(flexible_at_most, each.least_lines * line) if each.flexible else np.inf for each in columns)
        return sum(map(min, widths, limits))

    for at in sorted(range(len(columns)), key=lambda at: -columns[at].drop_order):
        if columns[at].drop_order and total(_FAIR_LINES * line) > room:
            widths[at] = 0
    limit = next((each for each in range(max(widths, default=0), 0, -1) if total(each) <= room), 0)
    for at, column in enumerate(columns):
        if column.flexible:
            widths[at] = min(widths[at], max(limit, int(column.least_lines * line)))
    spare = max(room - sum(widths), 0) // max(sum(map(bool, widths)), 1)
    return [width and width + spare for width in widths]
