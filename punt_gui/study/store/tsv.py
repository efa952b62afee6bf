"""Tab-separated tables for people, scripts and spreadsheets."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from punt_gui.study.store.output import atomic_write

# A spreadsheet runs text that starts so as a formula, and a reader of tables takes "#" for a comment.
_ESCAPED_STARTS = ("=", "+", "-", "@", "#", "\t", "\r")
ESCAPED = r"^'('*[-=+@#])"  # Such text as it is written.


def unescaped(cell: str) -> str:
    return re.sub(ESCAPED, r"\1", cell) if cell.startswith("'") else cell


def _cell(value: Any) -> Any:
    """Such text gets a leading apostrophe, which Punt's readers take off again. NaN is an empty cell."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip("'").startswith(_ESCAPED_STARTS) else value
    return "" if isinstance(value, float) and math.isnan(value) else value


def tsv_text(rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def write_tsv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write rows as they come, with every digit of each number."""
    lines = chain([header], rows)
    with atomic_write(path) as file:
        while text := tsv_text(islice(lines, 10_000)):
            file.write(text.encode())
