"""Excel workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

from punt_gui.core.errors import PuntError
from punt_gui.formats import limits
from punt_gui.formats.options import LabelOptions, ScoreOptions
from punt_gui.formats.source import Input
from punt_gui.formats.tables.cells import examples
from punt_gui.formats.tables.numeric import to_numbers
from punt_gui.formats.tables.table import SAMPLE_CELLS, TITLE_ROWS, InputTable, Layout, Piece, Row

ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError, OverflowError)


def open_zip(source: Input) -> zipfile.ZipFile:
    """An archive whose members unpack to a plausible size. Reading one never goes past the size that it states."""
    file = source.unpacked()
    try:
        archive = zipfile.ZipFile(file)
    except ZIP_DAMAGE as error:
        raise source.refusal(f"the archive is cut short or damaged ({error})") from error
    if any(info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for info in archive.infolist()):
        raise source.refusal("the archive is compressed in a way that Punt does not read")
    if limits.unpacks_too_far(file.seek(0, io.SEEK_END), sum(info.file_size for info in archive.infolist())):
        raise source.refusal(limits.TOO_PACKED)
    return archive


def is_workbook(source: Input) -> bool:
    if source.magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise source.refusal("this is an old or locked Excel file; save it as .xlsx, with no password")
    return source.magic.startswith(b"PK\x03\x04") and "xl/workbook.xml" in open_zip(source).namelist()


@contextmanager
def _reading(source: Input) -> Iterator[None]:
    import fastexcel

    try:
        yield
    except PuntError:
        raise
    except BaseException as error:
        # A panic of the reader's Rust code has no class that can be imported.
        if not isinstance(error, (fastexcel.FastExcelError, *ZIP_DAMAGE)) and "Panic" not in type(error).__name__:
            raise
        raise source.refusal(f"the workbook is damaged ({str(error).partition(chr(10))[0][:200]})") from error


def _check_size(source: Input) -> None:
    """The reader fills the whole rectangle that a sheet's cells span, so one far cell can take all memory."""
    archive = open_zip(source)
    if sum(info.file_size for info in archive.infolist()) > limits.WORKBOOK_BYTES:
        raise source.refusal(f"it unpacks to over the limit of {limits.WORKBOOK_BYTES >> 20} MB; save it as CSV")
    for info in archive.infolist():
        height, width = 0, 1
        with archive.open(info) as member:
            tail = b""
            while block := member.read(1 << 20):
                places = re.findall(rb"""\br=["']([A-Za-z]{0,7})(\d{1,10})["'][^<>/]*>""", tail + block)
                height = max(height, max((int(row) for _, row in places), default=0))
                for letters in {letters.upper() for letters, _ in places}:
                    width = max(width, sum((code - 64) * 26**place for place, code in enumerate(letters[::-1])))
                counts = re.findall(rb"""uniqueCount=["'](\d{1,30})""", tail + block)  # Room is made for so many texts.
                if any(int(count) > limits.WORKBOOK_CELLS for count in counts):
                    raise source.refusal(f"it claims over the limit of {limits.WORKBOOK_CELLS:,} cells")
                tail = block[-200:]
        if height * width > limits.WORKBOOK_CELLS:
            cause = f"a sheet spans {height:,} rows by {width:,} columns, over the limit of {limits.WORKBOOK_CELLS:,}"
            raise source.refusal(f"{cause} cells; save it as CSV")


class Sheet(InputTable):
    """A sheet is read twice, since its numbers lose digits when they are read as text."""

    unit = "row"

    def __init__(self, source: Input, book: Any, title: str) -> None:
        self.name, self.format, self.title = f"{source.path} (sheet {title})", f"Excel sheet {title!r}", title
        with _reading(source):
            text, values = (
                book.load_sheet(title, header_row=None, skip_rows=0, dtypes=kind).to_polars()
                for kind in ("string", "float")
            )
        self._text = text.select(pl.all().fill_null("").str.strip_chars())
        self._values = values
        self._filled = np.empty(0, dtype=np.int64)
        if text.width:
            comment = pl.first().str.starts_with("#") & ~pl.any_horizontal(
                pl.all().exclude(text.columns[0]) != "", False
            )
            self._filled = np.flatnonzero(self._text.select(pl.any_horizontal(pl.all() != "") & ~comment).to_series())
        first = self._filled[: max(2 * TITLE_ROWS, SAMPLE_CELLS // max(text.width, 10))]
        rows = zip(first.tolist(), self._text[first].iter_rows(), strict=True) if len(first) else ()
        self.sample = [Row(at + 1, list(row)) for at, row in rows]

    def pick(self, layout: Layout, texts: Sequence[int], numbers: Sequence[int] = ()) -> Iterator[Piece]:
        rows = self._filled[self._filled + 1 >= layout.start]
        matrix = np.empty((len(rows), len(numbers)))
        for place, at in enumerate(numbers):
            exact = self._values.to_series(at).gather(rows).to_numpy()
            typed = to_numbers(
                self._text.to_series(at).gather(rows),
                lambda row, cause: self.refusal(f"in {layout.describe(at)}, {cause}", rows[row] + 1),  # noqa: B023
            )
            matrix[:, place] = np.where(np.isnan(exact), typed, exact)
        if len(rows):
            yield Piece(rows + 1, [self._text.to_series(at).gather(rows) for at in texts], matrix)


def sheets(source: Input) -> list[Sheet]:
    import fastexcel

    with _reading(source):
        _check_size(source)
        book = fastexcel.read_excel(source.unpacked().read())
    return [Sheet(source, book, title) for title in book.sheet_names]


def choose_sheet(found: list[Sheet], fitting: list[Sheet], options: ScoreOptions | LabelOptions, path: str) -> Sheet:
    """The sheet that the options name, or the only one that fits."""
    if options.sheet is not None:
        fitting = [sheet for sheet in found if sheet.title.casefold() == options.sheet.casefold()]
    elif not fitting:
        fitting = [sheet for sheet in found if sheet.sample] or found[:1]
    if len(fitting) != 1:
        titles = examples((sheet.title for sheet in fitting or found), 10)
        raise options.question("sheet", f"{path}: say which sheet to read with {options.flag('sheet')}: {titles}")
    return fitting[0]
