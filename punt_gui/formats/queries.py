"""Lists of names: one to a line, all on one line, a table's column of ids, or a FASTA file's."""

import re
from pathlib import Path

from punt_gui.core.progress import Progress, silent
from punt_gui.formats.fasta import is_fasta
from punt_gui.formats.options import GUESS_LABELS
from punt_gui.formats.source import Input, name_fault, open_input
from punt_gui.formats.tables.cells import examples, find_column
from punt_gui.formats.tables.headers import has_header, holds_row_numbers
from punt_gui.formats.tables.opening import is_binary, open_table
from punt_gui.formats.tables.table import ID_NAMES, TITLE_ROWS, InputTable, Layout, Row
from punt_gui.formats.tables.text import TextTable
from punt_gui.study.store.tsv import unescaped

Numbered = list[tuple[int, str]]  # Names, each with its line.
_CLASS_NAMES = ("class", "classes", "label", "labels")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")
_PRINTED_LIST = re.compile(r"""\[$|\[\s*["']|\[1\] +"|c\(\"""")  # As Python, JSON and R write a list of strings.


def read_query_ids(path: str | Path, progress: Progress = silent) -> list[str]:
    """Each id once, in the file's order."""
    return list(dict.fromkeys(read_names(path, progress, whole_lines=False)))


def read_names(path: str | Path, progress: Progress = silent, whole_lines: bool = True) -> list[str]:
    """Every name, in the file's order. With `whole_lines`, a name in a plain list may hold spaces."""
    with open_input(path, progress) as source:
        found = [(line, name) for line, name in _numbered_names(source, whole_lines) if name]
        for line, name in found:
            if fault := name_fault(name):
                raise source.refusal(fault, line)
        if not found:
            raise source.refusal("the file is empty: it lists no id")
        return [name for _, name in found]


def _numbered_names(source: Input, whole_lines: bool) -> Numbered:
    if not is_binary(source) and is_fasta(source):
        return [(number, (line[1:].split() or [""])[0]) for number, line in source.lines() if line[0] == ">"]
    if not is_binary(source) and _PRINTED_LIST.match(source.first_line):
        return [(number, "".join(found)) for number, line in source.lines() for found in _QUOTED.findall(line)]
    table = open_table(source, GUESS_LABELS, lambda table: True)
    if not table.sample:
        return []
    first, *others = table.sample
    is_spaced = isinstance(table, TextTable) and table.separator == " "
    if not others and not table.fixed_header and _is_row_of_ids(first.cells, is_spaced):
        return [(first.line, cell) for cell in first.cells]
    layout = table.named(lambda cells: len(cells) >= table.width - 1 and find_column(cells, ID_NAMES) is not None)
    if is_spaced and (table.width == 1 or not (layout or _is_numbered(table))):
        return _plain_list(source, whole_lines)
    layout = layout or _unnamed_layout(table)
    pieces = table.pick(layout, [_id_column(table, layout)])
    found = [(line, name) for piece in pieces for line, name in zip(piece.lines, piece.texts[0], strict=True)]
    return found if whole_lines or layout.has_header else _first_words(found)


def _unnamed_layout(table: InputTable) -> Layout:
    """Of a table with no column that is called id, or the like."""
    layout, first = table.untitled(), table.sample[0]
    if len(first.cells) == 1 and table.width == 2 and _is_numbered(table):  # R's header has no name for row names.
        return table.under(first)
    return table.under(layout.body[0]) if table.fixed_header or has_header(layout) else layout


def _first_words(found: Numbered) -> Numbered:
    return [(line, name.split()[0].strip('",;')) for line, name in found if name]


def _is_row_of_ids(cells: list[str], is_spaced: bool) -> bool:
    """Whether a file's only row is a list, and not one id with its title or its row number."""
    cells = list(filter(None, cells))
    have_digits = all(any(map(str.isdigit, cell)) for cell in cells)
    are_alike = len({cell.isdecimal() for cell in cells}) == 1
    return len(cells) > 1 and are_alike and (have_digits or (len(cells) > 2 and not is_spaced))


def _is_numbered(table: InputTable) -> bool:
    """Whether each line is a number and then a name, perhaps under a header."""
    return all(len(row.cells) > 1 and row.cells[0].isdecimal() for row in table.sample[1:] or table.sample)


def _plain_list(source: Input, whole_lines: bool) -> Numbered:
    """A name at the start of each line. Lines may differ in their number of words."""
    lines = [(number, line.strip('"').strip()) for number, line in source.lines() if line[0] != "#"]
    lines = [(number, unescaped(line)) for number, line in lines if line]
    titles = [line for _, line in lines[:TITLE_ROWS]]
    start = Layout([""], 0, [Row(number, [line]) for number, line in lines[:200]])
    if titles and (has_header(start) or find_column(titles[:1], _CLASS_NAMES) is not None):
        del lines[0]
    elif (header := find_column(titles, ID_NAMES)) and " " in titles[0]:  # Under a title.
        del lines[: header + 1]
    return lines if whole_lines else _first_words(lines)


def _id_column(table: InputTable, layout: Layout) -> int:
    """The column that is called so; else the first, unless that only numbers the rows."""
    if layout.has_header:
        columns = [at for at in layout.used if not holds_row_numbers(layout, at)] or layout.used[-1:]
        named = find_column(layout.names, ID_NAMES, set(layout.used) - set(columns))
        return columns[0] if named is None else named
    first, *others = layout.used
    if not others:
        return first
    second = layout.column(others[0])
    could_be_ids = len(set(second)) == len(second) and not layout.numeric[others[0]]
    if could_be_ids and holds_row_numbers(layout, first):
        return others[0]
    are_numbers = all(map(str.isdecimal, layout.column(first)))
    if are_numbers and could_be_ids and all(re.fullmatch(r"\S*\d\S*", cell) for cell in second):
        either = f"column {first + 1} ({examples(layout.column(first))}) or {others[0] + 1} ({examples(second)})"
        raise table.refusal(f"the ids could be in {either}; add a header that calls one of them id")
    return first
