"""Telling a table of hits from a matrix, and reading the matrix."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np
import polars as pl

from punt_gui.formats.scores.blast_comments import has_commentary
from punt_gui.formats.scores.column_roles import MEASURES, is_beside_scores, may_hold_classes
from punt_gui.formats.scores.hit_columns import is_hit_header, name_columns
from punt_gui.formats.scores.hit_list import read_commented_blast, read_hit_list
from punt_gui.formats.scores.matrix import matrix_names
from punt_gui.formats.scores.reading import Hits, Reading, Request
from punt_gui.formats.scores.search_columns import with_standard_names
from punt_gui.formats.source import Input
from punt_gui.formats.tables.cells import examples, find_column, is_missing, is_number, key
from punt_gui.formats.tables.headers import is_like
from punt_gui.formats.tables.opening import open_table
from punt_gui.formats.tables.table import ID_NAMES, TITLE_ROWS, InputTable, Layout, Row
from punt_gui.formats.tables.text import TextTable


def _may_be_target(layout: Layout, at: int) -> bool:
    """Whether a column could hold the scores for a class or a domain, going by all but the labels."""
    name = layout.names[at]
    return layout.numeric[at] and bool(key(name)) and not (is_beside_scores(name) or may_hold_classes(name))


def holds_scores(table: InputTable, request: Request) -> bool:
    layout = score_layout(table, request)
    return len(layout.used) > 2 and any(layout.numeric[at] and any(layout.column(at)) for at in layout.used[1:])


def read_table_file(source: Input, request: Request) -> Reading:
    table = open_table(source, request.options, lambda table: holds_scores(table, request))
    if isinstance(table, TextTable) and has_commentary(source):
        return read_commented_blast(table, request)
    if not table.sample:
        raise source.refusal("the file is empty: the search failed, or found no hit at all")
    return read_table(table, request)


def read_table(table: InputTable, request: Request) -> Reading:
    options = request.options
    layout = score_layout(table, request)
    if not layout.body:
        raise table.refusal("it has a header but no scores: the search failed, or found no hit at all")
    if len(layout.used) < 2:
        raise table.refusal("it is not a table of scores, nor another format that Punt reads", layout.body[0].line)
    if not layout.has_header:
        standard = with_standard_names(layout)
        is_bare = options.rows or options.columns or not (standard.has_header or name_columns(layout, request))
        if is_bare and options.score is None:
            return _bare_matrix(table, layout, request)
        return read_hit_list(table, standard, request)
    names = name_columns(layout, request)
    titles = [name for at, name in enumerate(layout.names) if _may_be_target(layout, at)]
    is_long = is_hit_header(layout.names) or options.target is not None or options.score is not None
    is_long = is_long or (
        (len(names) > 1 or find_column(layout.names, MEASURES) is not None)
        and len(layout.used) > 2
        and request.known.share(titles) < 0.5
        and len(titles) < 30
    )
    return read_hit_list(table, layout, request) if is_long else _matrix(table, layout, request)


def score_layout(table: InputTable, request: Request) -> Layout:
    if layout := table.named(is_hit_header):
        return layout
    layout = table.untitled()
    header = layout.body[0] if table.fixed_header else _header(table, layout, request)
    return table.under(header) if header else layout


def _header(table: InputTable, layout: Layout, request: Request) -> Row | None:
    """The row that names the columns, where the names are not the usual ones."""
    first, share = layout.body[0], request.known.share
    rest = Layout(layout.names, layout.start, layout.body[1:] or layout.body)
    numeric = [at for at in rest.used if rest.numeric[at]]
    names = name_columns(rest, request)
    if len(names) > 1 and len(first.cells) == table.width and share(first.cells[:2]) == 1 and first.cells[0]:
        return None

    ids = rest.column(0)[-3:]

    def is_wordy(row: Row) -> bool:
        if len(row.cells) == table.width and row.line > first.line and is_like(row.cells[0], ids):
            return False  # A row of data with a bad number, which is refused when it is read.
        cells = [row.cells[at] for at in numeric if at < len(row.cells)]
        return 2 * sum(not is_number(cell) and not is_missing(cell) for cell in cells) > len(cells)

    if wordy := list(takewhile(is_wordy, layout.body[:TITLE_ROWS])):  # A title may be as wide as the header.
        return next((row for row in reversed(wordy) if len(row.cells) >= table.width - 1), wordy[0])
    for remark in reversed(table.remarks):
        if len(remark.cells) >= table.width - 1 and share(remark.cells[1:]) > 0.5:
            return remark
    # The columns may be named by numbers, such as 0 to 9, or ECOD's 107.1.
    corner, *titles = first.cells
    if not corner or key(corner) in ID_NAMES or (len(first.cells) == table.width - 1 and len(names) < 2):
        return first
    is_numbered = all(title.isdecimal() for title in titles) or share(titles) == 1
    return first if is_numbered and len(names) == 1 and not is_number(corner) and not share([corner]) else None


def _matrix(table: InputTable, layout: Layout, request: Request) -> Reading:
    known, names = request.known, layout.names
    at = table.chosen(layout, request.options, "query")
    if at is None:
        named = find_column(names, ID_NAMES)
        texts = [place for place in layout.used if not layout.numeric[place]]
        texts.sort(key=lambda place: (place != named, -len(set(layout.column(place)))))
        at = next(iter(texts), named if named is not None else layout.used[0])
        if layout.numeric[at] and known.share([names[at]]) == 1:
            return _bare_matrix(table, layout, request)
    is_target = (known.classes.exact(names) >= 0) | (known.ids.exact(names) >= 0)
    others = [place for place in layout.used if place != at]
    columns = [place for place in others if is_target[place] or _may_be_target(layout, place)]
    # A score such as `confidence`, beside those of the classes, is no class.
    columns = [place for place in columns if is_target[place] or key(names[place]) not in MEASURES] or columns
    if not columns:
        raise table.refusal("no column holds numbers that could be scores")
    targets = pl.Series([names[place] for place in columns], dtype=pl.String)
    parts = (Hits(piece.texts[0], targets, piece.numbers, piece.lines) for piece in table.pick(layout, [at], columns))
    reading = Reading(table.name, f"matrix ({table.format})", "each cell", parts, unit=table.unit)
    if skipped := sorted(set(others) - set(columns)):
        reading.notes.append(f"columns not taken as scores: {examples(map(layout.describe, skipped), 5)}")
    return reading


def _bare_matrix(table: InputTable, layout: Layout, request: Request) -> Reading:
    """A matrix whose rows, and perhaps whose columns, are named in other files."""
    numeric = [at for at in layout.used if layout.numeric[at]]
    values = np.concatenate([piece.numbers for piece in table.pick(layout, [], numeric)])
    header = [layout.names[at] for at in numeric] if layout.has_header else None
    rows, columns = matrix_names(table.name, values.shape, request.options, columns=header)
    parts: Iterator[Hits] = iter([Hits.of(rows, columns, values)])
    return Reading(table.name, f"bare matrix ({table.format})", "each cell", parts, unit="row")
