"""Tables whose columns have names and types already: Parquet files and data frames."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol, TypeAlias

import numpy as np
import polars as pl

from punt_gui.core.arrays import Floats
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.formats import limits
from punt_gui.formats.source import Input
from punt_gui.formats.tables.numeric import to_numbers
from punt_gui.formats.tables.table import SAMPLE_CELLS, InputTable, Layout, Piece, Row

_PIECE_CELLS = 2_000_000


class DataFrame(Protocol):
    """Of pandas or polars."""

    @property
    def columns(self) -> Any: ...


FrameLike: TypeAlias = DataFrame | Mapping[str, Any]  # A data frame, or a dict of columns.


def _text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype == pl.Object:
        return pl.Series(["(a list)"] * len(column), dtype=pl.String)
    return column.cast(pl.String).fill_null("").str.strip_chars()


class FrameTable(InputTable):
    unit = "row"
    fixed_header = True

    def __init__(self, frame: pl.LazyFrame, name: str, kind: str, progress: Progress = silent) -> None:
        self._frame, self._progress = frame, progress
        self.name, self.format = name, kind
        with self._reading():
            self._names = frame.collect_schema().names()
            self.height: int = frame.select(pl.len()).collect().item()
            head = frame.head(max(12, SAMPLE_CELLS // max(len(self._names), 10))).collect()
            rows = zip(*(_text(column).str.slice(0, 2 * limits.NAME_LENGTH) for column in head), strict=True)
            self.sample = [Row(number, list(row)) for number, row in enumerate([self._names, *rows]) if any(row)]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            cause = str(error).partition("\n")[0][:200]
            raise self.refusal(f"this {self.format} is cut short or damaged ({cause})") from error

    def pick(self, layout: Layout, texts: Sequence[int], numbers: Sequence[int] = ()) -> Iterator[Piece]:
        wanted = self._frame.select(pl.nth(sorted({*texts, *numbers})))
        step = max(_PIECE_CELLS // (len(texts) + len(numbers)), 2000)
        for start in range(0, self.height, step):
            self._progress(f"Reading the {self.format}", start / self.height)
            with self._reading():
                frame = wanted.slice(start, step).collect()
                columns = [_text(frame[self._names[at]]) for at in texts]
                values = [self._numbers(frame[self._names[at]], start + 1) for at in numbers]
            matrix = np.column_stack(values) if values else np.empty((len(frame), 0))
            yield Piece(np.arange(len(frame)) + start + 1, columns, matrix)

    def _numbers(self, column: pl.Series, first: int) -> Floats:
        if column.dtype.is_numeric():
            return column.cast(pl.Float32 if column.dtype == pl.Float32 else pl.Float64).to_numpy()
        return to_numbers(_text(column), partial(self._bad_cell, column.name, first))

    def _bad_cell(self, name: str, first: int, at: int, cause: str) -> PuntError:
        return self.refusal(f"in the column {name!r}, {cause}", first + at)


def is_parquet(source: Input) -> bool:
    return source.magic.startswith(b"PAR1")


def parquet_table(source: Input) -> FrameTable:
    file = source.unpacked()
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    table = FrameTable(pl.scan_parquet(file), str(source.path), "Parquet file", source.progress)
    if limits.unpacks_too_far(size, 8 * table.height * table.width) or table.height > limits.SCORES:
        raise source.refusal(f"it claims {table.height:,} rows of {table.width:,} columns; {limits.TOO_PACKED}")
    return table


def is_frame(value: Any) -> bool:
    return isinstance(value, pl.DataFrame | dict) or (hasattr(value, "columns") and hasattr(value, "iloc"))


def frame_table(frame: Any, name: str, progress: Progress = silent) -> FrameTable:
    """A Polars or pandas data frame, or a dict of columns. An index other than pandas' row count becomes a column."""
    if not isinstance(frame, pl.DataFrame):
        if hasattr(frame, "iloc") and (type(frame.index).__name__ != "RangeIndex" or frame.index.name):
            frame = frame.reset_index(allow_duplicates=True)
        columns = [_series(str(title), values) for title, values in frame.items()]
        try:
            frame = pl.DataFrame(columns)
        except pl.exceptions.PolarsError as error:
            raise PuntError(f"{name}: its columns repeat a name or differ in length ({error})") from error
    return FrameTable(frame.lazy(), name, "data frame", progress)


def _series(title: str, values: Any) -> pl.Series:
    array = np.asarray(values)
    if array.dtype.kind in "iuf":
        return pl.Series(title, array, nan_to_null=True)
    absent = values.isna() if hasattr(values, "isna") else [value is None for value in values]
    return pl.Series(title, [None if gap else str(value) for value, gap in zip(array, absent, strict=True)], pl.String)
