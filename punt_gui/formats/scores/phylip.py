"""PHYLIP distance matrices: square, or either triangle."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from punt_gui.core.arrays import Floats
from punt_gui.formats.scores.reading import Hits, Reading, Request
from punt_gui.formats.source import Input
from punt_gui.formats.tables.cells import is_missing, is_number
from punt_gui.formats.tables.numeric import to_numbers

_ABUTTING = re.compile(r"\S{10}\d\.\d{3,}(?:\s|$)")  # A name fills its ten places, and the first number follows.


class _Row(NamedTuple):
    line: int
    name: str
    values: list[Floats]

    @property
    def size(self) -> int:
        return sum(map(len, self.values))


def _content(lines: list[str]) -> Iterator[str]:
    return (text for line in lines if (text := line.strip()) and text[0] != "#")


def is_phylip(source: Input) -> bool:
    return re.fullmatch(r"[0-9]{1,18}", next(_content(source.head), "")) is not None


def _rows(source: Input) -> Iterator[_Row]:
    """The count, as a row of its own, and then each row with the lines that continue it."""
    row, first = None, 1
    for chunk in source.chunks():
        lines = chunk.decode().split("\n")[:-1]
        for number, line in enumerate(lines, first):
            name, *words = line.split() or ["#"]
            if name[0] == "#":
                continue
            if row and is_number(name) and not _ABUTTING.match(line) and (line[0].isspace() or not name.isdecimal()):
                words.insert(0, name)
            else:
                if _ABUTTING.match(line) or (words and not (is_number(words[0]) or is_missing(words[0]))):
                    name, words = line[:10].strip(), line[10:].split()
                if row:
                    yield row
                row = _Row(number, name, [])
            try:
                row.values.append(np.array(words, dtype=np.float64))
            except ValueError:
                row.values.append(to_numbers(pl.Series(words), lambda _, cause: source.refusal(cause, number)))  # noqa: B023
        first += len(lines)
    if row:
        yield row


def read_phylip(source: Input, request: Request) -> Reading:
    found = _rows(source)
    size = int(next(found).name)
    rows = [row._replace(values=[np.concatenate(row.values)]) for row in found]
    # Where row i's numbers start and stop in the full matrix.
    shapes = {
        "square": lambda i: (0, size),
        "lower triangle": lambda i: (0, i),
        "lower triangle with diagonal": lambda i: (0, i + 1),
        "upper triangle": lambda i: (i + 1, size),
        "upper triangle with diagonal": lambda i: (i, size),
    }

    def misfits(shape: str) -> list[int]:
        return [i for i, row in enumerate(rows) if row.size != shapes[shape](i)[1] - shapes[shape](i)[0]]

    shape = min(shapes, key=lambda name: len(misfits(name)))
    if len(rows) != size or not rows:
        cause = f"its first line announces a PHYLIP matrix of {size:,} rows, but it has {len(rows):,}"
        raise source.refusal(cause + (" (the file looks cut short)" if len(rows) < size else ""))
    for i in misfits(shape):
        start, stop = shapes[shape](i)
        cause = f"the row {rows[i].name[:40]} has {rows[i].size:,} distances where {stop - start:,} are expected"
        raise source.refusal(cause, rows[i].line)
    matrix = np.full((size, size), np.nan)
    for i, row in enumerate(rows):
        span = slice(*shapes[shape](i))
        matrix[i, span] = row.values.pop()
        if shape != "square":
            matrix[span, i] = matrix[i, span]
    names = pl.Series([row.name for row in rows], dtype=pl.String)
    lines, step = np.array([row.line for row in rows]), max(1_000_000 // size, 1)
    parts = (Hits(names[i : i + step], names, matrix[i : i + step], lines[i : i + step]) for i in range(0, size, step))
    return Reading(str(source.path), f"PHYLIP matrix ({shape})", "each cell", parts, "distance")
