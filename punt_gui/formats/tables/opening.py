"""Opening a file as a table, whichever kind it is."""

from collections.abc import Callable

from punt_gui.core.errors import PuntError
from punt_gui.formats.options import LabelOptions, ScoreOptions
from punt_gui.formats.source import Input
from punt_gui.formats.tables.excel import choose_sheet, is_workbook, open_zip, sheets
from punt_gui.formats.tables.frames import is_parquet, parquet_table
from punt_gui.formats.tables.table import InputTable
from punt_gui.formats.tables.text import TextTable
from punt_gui.formats.unsupported import unsupported_archive


def is_binary(source: Input) -> bool:
    return source.magic.startswith((b"PAR1", b"PK\x03\x04", b"\x93NUMPY", b"\xd0\xcf\x11\xe0"))


def open_table(source: Input, options: ScoreOptions | LabelOptions, fits: Callable[[InputTable], bool]) -> InputTable:
    """`fits` tells the sheet of a workbook that is wanted from the others."""
    if is_parquet(source):
        return parquet_table(source)
    if not is_workbook(source):
        if source.magic.startswith(b"PK\x03\x04"):
            raise source.refusal(unsupported_archive(open_zip(source).namelist()))
        if is_binary(source):
            raise source.refusal("this is a NumPy array, which can hold only scores; save it as text")
        return TextTable(source)

    def is_wanted(table: InputTable) -> bool:
        try:
            return len(table.sample) > 1 and fits(table)
        except PuntError:
            return False

    found = sheets(source)
    return choose_sheet(found, list(filter(is_wanted, found)), options, str(source.path))
