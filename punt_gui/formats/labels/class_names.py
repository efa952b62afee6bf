"""Files that name classes: SCOPe's dir.des, SCOP2's scop-des, CATH's names, ECOD's list, or a table."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.formats.labels.hierarchies import LineageCollector, data_lines, first_data_line, hierarchy_of
from punt_gui.formats.labels.table import CLASS_NAME_COLUMNS
from punt_gui.formats.options import GUESS_LABELS
from punt_gui.formats.source import Input, open_input
from punt_gui.formats.tables.cells import examples, find_column, is_missing
from punt_gui.formats.tables.opening import is_binary, open_table
from punt_gui.formats.tables.table import InputTable, Layout
from punt_gui.study.class_tree import ClassTree, tidy_name
from punt_gui.study.databases import CATH, NO_DATABASE, SCOP2, Database

_NAME_COLUMNS = (*CLASS_NAME_COLUMNS, "superfamilyname", "description", "desc", "title")
_MOST_COLUMNS = 50


class NameList(NamedTuple):
    """A database's file with a line for each class or group. `line` has the groups `code` and `name`."""

    format: str
    database: Database
    first_line: str
    line: str


_CATH_LINE = r"(?P<code>\d+(\.\d+)*)\s+\S{7}\s+:(?P<name>.*)"
_NAME_LISTS = (
    NameList("CATH's names file", CATH, _CATH_LINE, _CATH_LINE),
    # It starts with the protein types, numbered from 1. The classes and all below them have seven digits.
    NameList("SCOP2's scop-des list", SCOP2, r"(1 Globular|\d{7} )[^\t]*", r"(?P<code>\d+)(\s+(?P<name>.*))?"),
)


def with_names(tree: ClassTree, classes: Collection[str], path: str | Path, progress: Progress = silent) -> ClassTree:
    """The tree of these classes, with the names in a file and any lineages that it gives."""
    found = read_class_names(path, {code for each in classes for code in tree.lineage(each)}, progress)
    if tree.is_of_a_database and found.is_of_a_database and tree.database != found.database:
        raise PuntError(f"{path}: it describes {found.database}, but the classes are those of {tree.database}")
    if not any(code in found.names or code in found.parents for code in classes):
        raise PuntError(f"{path}: it names none of the classes, such as {examples(sorted(classes))}")
    parents, names = {**tree.parents, **found.parents}, {**tree.names, **found.names}
    return replace(found if found.is_of_a_database else tree, parents=parents, names=names).cut_to(classes)


def read_class_names(path: str | Path, wanted: Collection[str], progress: Progress = silent) -> ClassTree:
    """All that a file says of its classes. In a table, the codes are in the column that has most of the `wanted`."""
    with open_input(path, progress) as source:
        if hierarchy := hierarchy_of(source):
            lineages = LineageCollector()
            for domain in hierarchy.read(source, GUESS_LABELS):
                lineages.add(domain.lineage)
            return lineages.tree(hierarchy.database)
        for name_list in () if is_binary(source) else _NAME_LISTS:
            if re.fullmatch(name_list.first_line, first_data_line(source)):
                return replace(ClassTree.of_database(name_list.database), names=_listed_names(source, name_list))
        table = open_table(source, GUESS_LABELS, lambda table: _named_layout(table) is not None or table.width == 2)
        return replace(ClassTree.of_database(NO_DATABASE), names=_table_names(table, set(wanted)))


def _listed_names(source: Input, name_list: NameList) -> dict[str, str]:
    names = {}
    for number, line in data_lines(source):
        if not (fields := re.fullmatch(name_list.line, line)):
            raise source.refusal(f"this is not a row of {name_list.format} (the file looks cut short)", number)
        if name := tidy_name(fields["name"] or ""):
            names[fields["code"]] = name
    return names


def _named_layout(table: InputTable) -> Layout | None:
    return table.named(lambda cells: sum(map(bool, cells)) > 1 and find_column(cells, _NAME_COLUMNS) is not None)


def _table_names(table: InputTable, wanted: set[str]) -> dict[str, str]:
    layout = _named_layout(table) or table.untitled()
    places = layout.used[:_MOST_COLUMNS]
    pieces = list(table.pick(layout, places))
    if not pieces:
        raise table.refusal("it has a header but no rows")
    columns = {at: pl.concat([piece.texts[index] for piece in pieces]).to_list() for index, at in enumerate(places)}
    code_at = max(places, key=lambda at: len(wanted.intersection(columns[at])))
    others = [at for at in places if at != code_at]
    name_at = others[0] if len(others) == 1 else find_column(layout.names[:_MOST_COLUMNS], _NAME_COLUMNS, [code_at])
    if name_at is None:
        raise table.refusal("it needs a column of classes and one of their names, with the header `name`")
    lines = (line for piece in pieces for line in piece.lines.tolist())
    names: dict[str, str] = {}
    for line, code, cell in zip(lines, columns[code_at], columns[name_at], strict=True):
        name = tidy_name(cell)
        if code in wanted and not is_missing(name) and names.setdefault(code, name) != name:
            raise table.refusal(f"the class {code} has two names, {names[code]!r} and {name!r}", line)
    return names
