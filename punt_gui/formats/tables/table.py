"""What all tables share, be they text, workbooks or data frames: a header to find, and columns to pick."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import polars as pl

from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.errors import PuntError
from punt_gui.formats import limits
from punt_gui.formats.options import Options
from punt_gui.formats.tables.cells import examples, find_column, is_missing, is_number, key

TITLE_ROWS = 30
SAMPLE_CELLS = 100_000
ID_NAMES = (
    "id", "domainid", "sid", "domain", "proteinid", "sequenceid", "seqid", "identifier", "accession", "acc", "entry",
    "uniprot", "uniprotid", "protein", "query", "queryid", "qseqid", "name", "ids", "gene", "geneid", "sample",
    "indexlevel0", "index",
)  # fmt: skip


class Row(NamedTuple):
    line: int
    cells: list[str]


class Piece(NamedTuple):
    """Consecutive rows: their line numbers, the text columns asked for, and the numbers, shape (rows, columns)."""

    lines: Ints
    texts: list[pl.Series]
    numbers: Floats


@dataclass(frozen=True)
class Layout:
    """A name per column (all "" if there is no header), the line where data start, and the first rows of data."""

    names: list[str]
    start: int
    body: list[Row]
    ragged: bool = False  # Whether free text may follow the last column.

    @property
    def has_header(self) -> bool:
        return any(self.names)

    def column(self, at: int, rows: int | None = 200) -> list[str]:
        return [row.cells[at] if at < len(row.cells) else "" for row in self.body[:rows]]

    @cached_property
    def numeric(self) -> list[bool]:
        """By column, whether the values that it has are mostly numbers."""
        columns = ([cell for cell in self.column(at) if not is_missing(cell)] for at in range(len(self.names)))
        return [2 * sum(map(is_number, cells)) >= len(cells) for cells in columns]

    @cached_property
    def used(self) -> list[int]:
        """The columns that have a name or any content."""
        return [at for at, name in enumerate(self.names) if name or any(self.column(at, None))]

    def describe(self, at: int) -> str:
        return f"{examples([self.names[at]])} (column {at + 1})" if self.names[at] else f"column {at + 1}"


class InputTable(ABC):
    """`sample` holds the first rows that are not blank, and `remarks` the comments among them, cut into cells."""

    name: str
    format: str
    sample: list[Row]
    remarks: Sequence[Row] = ()
    unit = "line"
    fixed_header = False  # Whether the first row of the sample is the header for certain.

    @abstractmethod
    def pick(self, layout: Layout, texts: Sequence[int], numbers: Sequence[int] = ()) -> Iterator[Piece]:
        """Every row of data. Text is stripped, and an empty cell is ""."""

    def refusal(self, cause: str, line: int | None = None) -> PuntError:
        return PuntError(f"{self.name}{f', {self.unit} {line}' if line else ''}: {cause}")

    def chosen(self, layout: Layout, options: Options, option: str) -> int | None:
        """The column that an option names, if it is set."""
        if (given := getattr(options, option)) is None:
            return None
        text = str(given)
        if text in layout.names and not isinstance(given, int):
            return layout.names.index(text)
        if text.isdecimal() and len(text) < 9 and 1 <= int(text) <= len(layout.names):
            return int(text) - 1
        if key(text) and (found := find_column(layout.names, [key(text)])) is not None:
            return found
        have = examples(layout.names, 12) if layout.has_header else f"1 to {len(layout.names)}"
        message = f"{self.name}: it has no column {text!r} for {options.flag(option)}; its columns are {have}"
        raise options.question(option, message)

    @cached_property
    def width(self) -> int:
        counts = Counter(len(row.cells) for row in self.sample[1:] or self.sample)
        width = max(counts, key=lambda size: (counts[size], size), default=0)
        if width > limits.COLUMNS:
            raise self.refusal(f"its {width:,} columns are over the limit of {limits.COLUMNS:,}")
        return width

    def named(self, recognise: Callable[[list[str]], bool]) -> Layout | None:
        """The layout under the first row, or else the last comment, that is recognised as a header."""
        rows = self.sample[: 1 if self.fixed_header else TITLE_ROWS]
        remarks = [row for row in reversed(self.remarks) if len(row.cells) == self.width]
        return next((self.under(row) for row in (*rows, *remarks) if recognise(row.cells)), None)

    def untitled(self) -> Layout:
        """The layout with no header, from the first row that is full enough to be a header or data."""
        if not self.sample:
            raise self.refusal("the file is empty: it holds no table")
        whole = Layout([""] * self.width, 0, self.sample)
        full = max(len(whole.used) - 1, min(2, len(whole.used)))
        for at, (line, cells) in enumerate(self.sample[:TITLE_ROWS]):
            filled = sum(map(bool, cells)) + (not cells[0])
            fits = len(cells) >= self.width - 1 and not any(cells[self.width :])
            if self.fixed_header or (fits and filled >= full) or 2 * sum(map(is_number, cells)) > max(filled, 2):
                return Layout(whole.names, line, self.sample[at:])
        return whole

    def under(self, header: Row) -> Layout:
        body = [row for row in self.sample if row.line > header.line]
        names = list(header.cells)
        width = max(self.width, 1) if body else len(names)
        if len(names) == width - 1:
            ends_empty = not any(row.cells[-1] for row in body)
            has_corner = not names[0] or key(names[0]) in ID_NAMES
            # Either each row ends in a separator, or the column of row names has no name, as R writes it.
            names = [*names, ""] if ends_empty and has_corner else ["", *names]
        while len(names) > width and not names[-1]:
            names.pop()
        if len(names) < width:
            raise self.refusal(f"the header has {len(names)} fields, but the rows under it have {width}", header.line)
        return Layout(names, header.line + 1, body)
