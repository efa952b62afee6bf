"""Whether the first row of a table of names is a header. It is one only if it looks like one."""

import re
from collections.abc import Sequence

from punt_gui.formats.tables.cells import examples, is_missing, key
from punt_gui.formats.tables.table import ID_NAMES, Layout

# What R, pandas, Polars and spreadsheets call a column of row numbers, and columns that nobody has named.
_ROW_NUMBER_NAMES = frozenset(("index", "unnamed0", "level0", "x", "1", "row", "no", "n", "rowid", "rownumber"))
_UNNAMED = re.compile(r"(?P<stem>v|x|col|column|field|)(?P<start>[01])")
_ID_TITLE = re.compile(r".+ (id|name|identifier|accession)s?")
_COLUMN_TITLE = re.compile(r"x|queries|classes|(.+ )?(value|protein|domain|sequence|gene|target|class|label|code)s?")


def _shape(cell: str) -> str:
    """The cell with each run of letters as "a", and each run of digits as "9"."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", cell))


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _columns(layout: Layout) -> list[tuple[str, list[str]]]:
    """For each column, its first cell and the values below."""
    columns = (layout.column(at, None) for at in layout.used)
    return [(top, [cell for cell in below if not is_missing(cell)]) for top, *below in columns]


def _are_unnamed(columns: Sequence[tuple[str, list[str]]]) -> bool:
    """Whether the columns are called V1, V2 and so on, or 0, 1 and so on, and the rows below are not."""
    corner, _ = columns[0]
    if not (first := _UNNAMED.fullmatch(key(corner))):
        return False
    stem, start = first["stem"], int(first["start"])
    if [key(top) for top, _ in columns] != [f"{stem}{start + at}" for at in range(len(columns))]:
        return False
    return any(below and not any(re.fullmatch(rf"{stem}\d+", key(cell)) for cell in below) for _, below in columns)


def is_like(cell: str, others: Sequence[str]) -> bool:
    """Whether a cell is one of the others, or a code of the same form as one."""
    return cell in others or (_has_digit(cell) and _shape(cell) in map(_shape, others[:200]))


def looks_like_data(layout: Layout) -> bool:
    return any(is_like(top, below) for top, below in _columns(layout))


def has_header(layout: Layout) -> bool:
    """For a layout that starts at the row in question. A value that is merely rare makes no header."""
    first = layout.body[0].cells
    if len(first) == len(layout.used) - 1 and (not any(map(_has_digit, first)) or first[0] == "V1"):
        return True  # R leaves the column of row names without a name.
    columns = _columns(layout)
    corner, ids = columns[0]
    if key(corner) in ("", "unnamed0", *ID_NAMES) or _are_unnamed(columns):
        return True
    if looks_like_data(layout) or _has_digit(corner):
        return False
    title = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.]", " ", corner).lower()
    if _ID_TITLE.fullmatch(title):
        return True
    # A plain word, above ids that all have digits. It heads them if it is a usual title, or words stand over codes.
    is_over_codes = any(below and all(map(_has_digit, below)) and not _has_digit(top) for top, below in columns[1:])
    return bool(ids) and all(map(_has_digit, ids)) and bool(is_over_codes or _COLUMN_TITLE.fullmatch(title))


def header_doubt(layout: Layout) -> str:
    """A remark on a first row that is read as data, although it differs from the others as a header would."""
    first, columns = layout.body[0], _columns(layout)
    corner, ids = columns[0]
    if not ids or _has_digit(corner) or not all(map(_has_digit, ids)) or looks_like_data(layout):
        return ""
    return f"its first row ({examples(first.cells)}) is read as data; if it is a header, call its first column id"


def holds_row_numbers(layout: Layout, at: int) -> bool:
    """Whole numbers under a name for row numbers or, with no header, numbers that count up from 0 or 1."""
    cells = layout.column(at)
    if layout.has_header and not layout.names[at]:
        return layout.numeric[at]
    if not all(map(str.isdecimal, cells)):
        return False
    if layout.has_header:
        return key(layout.names[at]) in _ROW_NUMBER_NAMES
    return any(cells == [str(row + start) for row in range(len(cells))] for start in (0, 1))
