"""Labels in a table with the usual column names."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from punt_gui.formats.labels.hierarchies import SCOP_CODE
from punt_gui.formats.options import LabelOptions
from punt_gui.formats.tables.cells import MISSING, examples, find_column, key
from punt_gui.formats.tables.headers import has_header, header_doubt, holds_row_numbers, looks_like_data
from punt_gui.formats.tables.table import ID_NAMES, InputTable, Layout
from punt_gui.study.class_tree import ClassTree, tidy_name
from punt_gui.study.labels import TEST, THRESHOLD, TRAIN

_CLASS = (
    "class",
    "label",
    "classname",
    "classid",
    "classlabel",
    "trueclass",
    "truelabel",
    "ytrue",
    "category",
    "classification",
    "y",
)
_FOLD = ("fold", "scopfold", "foldid", "cf", "topology")
_SUPERFAMILY = ("superfamily", "superfamilyid", "scopsuperfamily", "sf", "superfam", "sfam")
_FAMILY = ("family", "familyid", "scopfamily", "fa", "fam", "sccs", "scop", "scopcode", "scopid", "subfamily")
_OTHERS = {
    "split": ("split", "set", "subset", "partition"),
    "sequence": ("sequence", "seq", "aasequence"),
    "description": ("description", "desc", "title"),
}
CLASS_NAME_COLUMNS = ("classname", "labelname", "name")
_SCOP_PARTS = {"fold": 2, "superfamily": 3, "family": 4}
_NUMERIC_CODE = re.compile(r"\d+(\.\d+){2,}")  # CATH's or ECOD's.
SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("threshold", "thresholds", "validation", "valid", "val", "dev", "calibration"), THRESHOLD),
    **dict.fromkeys(("test", "testing", "holdout"), TEST),
}


def label_layout(table: InputTable, options: LabelOptions) -> Layout | None:
    """The layout under a header that names a class, if there is one."""
    given = (key(str(name)) for name in (options.class_column, options.id_column) if name)
    names = (*_CLASS, *_SUPERFAMILY, *_FAMILY, *_FOLD, *filter(None, given))

    def recognise(cells: list[str]) -> bool:
        fits = len(cells) >= table.width - 1 and sum(map(bool, cells)) + (not cells[0]) > 1
        return fits and any(key(cell) in names and not cell.isdecimal() for cell in cells)

    has_ids = table.named(lambda cells: recognise(cells) and find_column(cells, ID_NAMES) is not None)
    if has_ids:
        return has_ids
    untitled = table.untitled()
    rows = [*table.remarks, *([] if looks_like_data(untitled) and not table.fixed_header else untitled.body[:1])]
    return table.named(lambda cells: recognise(cells) and cells in (row.cells for row in rows))


def _holds(layout: Layout, at: int, fits: Callable[[str], object]) -> bool:
    cells = [cell for cell in layout.column(at) if cell.lower() not in MISSING]
    return bool(cells) and all(map(fits, cells))


def _holds_scop_codes(layout: Layout, at: int) -> bool:
    return _holds(layout, at, SCOP_CODE.fullmatch)


def _split_column(layout: Layout) -> int | None:
    return next((at for at in layout.used[2:] if _holds(layout, at, lambda cell: cell.lower() in SPLIT_NAMES)), None)


def _bare_layout(table: InputTable) -> tuple[Layout, int | None]:
    """The layout of a table with no usual names, and the column that can only be the class, if there is one."""
    layout = table.untitled()
    split_below = _split_column(replace(layout, body=layout.body[1:]))
    heads_splits = split_below is not None and _split_column(layout) is None and not looks_like_data(layout)
    if table.fixed_header or has_header(layout) or heads_splits:
        layout = table.under(layout.body[0])
    columns = [at for at in layout.used if at != _split_column(layout)]
    if len(columns) > 2 and layout.has_header and holds_row_numbers(layout, columns[0]):
        del columns[0]
    candidates = columns[1:]
    if scop_codes := [at for at in candidates if _holds_scop_codes(layout, at)]:
        return layout, scop_codes[-1]
    if len(candidates) > 1 and not layout.has_header:
        candidates = [at for at in candidates if _holds(layout, at, _NUMERIC_CODE.fullmatch)]
    return layout, candidates[0] if len(candidates) == 1 else None


class LabelTable(NamedTuple):
    frame: pl.DataFrame  # The columns line, id, class, family and any of split, sequence, description and name.
    origin: str  # Where the class is from.
    doubt: str  # A remark on the first row, or "".
    tree: ClassTree


def read_label_table(table: InputTable, options: LabelOptions) -> LabelTable:
    layout, plain = label_layout(table, options), None
    if layout is None:
        layout, plain = _bare_layout(table)
    names, level = layout.names, options.level
    family = table.chosen(layout, options, "family_column")
    family = find_column(names, _FAMILY) if family is None else family
    at = table.chosen(layout, options, "class_column")
    if at is None:
        at = _class_column(table, layout, options, family, plain)
    columns = {"class": at, "family": family}
    columns |= {part: find_column(names, aliases, (at,)) for part, aliases in _OTHERS.items()}
    if options.split_column is not None:
        columns["split"] = table.chosen(layout, options, "split_column")
    elif plain is not None or not layout.has_header:
        columns["split"] = _split_column(layout)
    columns["id"] = _id_column(table, layout, options, tuple(columns.values()))
    taken = tuple(columns.values())
    columns["name"] = find_column(names, (f"{level or key(names[at])}name", *CLASS_NAME_COLUMNS), taken)
    columns["fold"] = find_column(names, _FOLD, taken)
    columns["superfamily"] = find_column(names, _SUPERFAMILY, taken)
    frame = _frame(table, layout, {part: place for part, place in columns.items() if place is not None})
    doubt = "" if layout.has_header else header_doubt(layout)
    if not _holds_scop_codes(layout, at) or (level is None and key(names[at]) in _CLASS + _SUPERFAMILY):
        return LabelTable(frame, layout.describe(at), doubt, _tree(frame, names[at]))
    level = level or "superfamily"
    frame = _cut_codes(table, frame, level)
    return LabelTable(frame, f"the {level} in {layout.describe(at)}", doubt, _tree(frame, level))


def _class_column(
    table: InputTable, layout: Layout, options: LabelOptions, family: int | None, plain: int | None
) -> int:
    """`family` is the column of families, and `plain` the one that can only be the class in a table with no names."""
    names, level = layout.names, options.level
    if level == "family" and family is not None:
        return family
    of_level = find_column(names, {"fold": _FOLD, "family": _FAMILY}.get(level or "", _SUPERFAMILY))
    if of_level is not None:
        return of_level
    others = find_column(names, (*_SUPERFAMILY, *_CLASS)), family, plain, find_column(names, _FOLD)
    at = next((each for each in others if each is not None), None)
    flag = options.flag("class_column")
    if at is None:
        have = f"its columns are {examples(names, 8)}"
        if not layout.has_header:
            have = f"its first row is {examples(layout.body[0].cells, 8)}"
        raise options.question(
            "class_column", f"{table.name}: no column is called class ({have}); name one with {flag}"
        )
    if level not in ("fold", "family") or _holds_scop_codes(layout, at):
        return at
    if family is not None and _holds_scop_codes(layout, family):
        return family
    cause = f"it has no {level} column, nor SCOP codes to take the {level} from"
    raise options.question("class_column", f"{table.name}: {cause}; use {flag}")


def _tree(frame: pl.DataFrame, class_header: str) -> ClassTree:
    """What the codes spell or, if they spell nothing, what the columns of folds and superfamilies say."""
    frame = frame.filter(pl.col("class") != "").with_columns(pl.col("class").str.normalize("NFC"))
    tree = ClassTree.of_codes(frame["class"].unique())
    if not tree.is_of_a_database:
        tree = _tree_of_columns(frame, class_header) or tree
    names = _one_for_each(frame, "class", "name")
    return replace(
        tree, names={**tree.names, **{code: tidy_name(name) for code, name in names.items() if name != code}}
    )


def _tree_of_columns(frame: pl.DataFrame, class_header: str) -> ClassTree | None:
    header = key(class_header)
    levels = ["family" if header in _FAMILY else "superfamily" if header in _SUPERFAMILY else "class"]
    parents: dict[str, str] = {}
    below = "class"
    for level in ("superfamily", "fold") if header not in _FOLD else ():
        if level not in frame.columns:
            continue
        groups = frame[level]
        # One table may number its folds and its classes both from 1.
        if groups.is_in([*frame["class"].unique(), *parents.values()]).any():
            frame = frame.with_columns(pl.when(groups != "").then(f"{level} " + groups).otherwise(groups).alias(level))
        if above := _one_for_each(frame, below, level):
            levels.insert(0, level)
            parents |= above
            below = level
    return ClassTree("", tuple(levels), "fold" if "fold" in levels else "", parents) if parents else None


def _one_for_each(frame: pl.DataFrame, group: str, column: str) -> dict[str, str]:
    """A column's value for each group; nothing if it differs within one.

    A column `name` may be each protein's own, and a column `fold` that of a cross-validation.
    """
    if column not in frame.columns:
        return {}
    filled = (pl.col(group) != "") & ~pl.col(column).str.to_lowercase().is_in(list(MISSING))
    pairs = frame.filter(filled).select(group, column).unique()
    return {} if pairs[group].is_duplicated().any() else dict(pairs.iter_rows())


def _id_column(table: InputTable, layout: Layout, options: LabelOptions, taken: tuple[int | None, ...]) -> int:
    at = table.chosen(layout, options, "id_column")
    if at is None:
        numbering = [place for place in layout.used if layout.has_header and holds_row_numbers(layout, place)]
        if any(not layout.numeric[place] for place in layout.used if place not in taken):
            taken = (*taken, *numbering)
        at = find_column(layout.names, ID_NAMES, taken)
    if at is None:
        free = [place for place in layout.used if place not in taken]
        texts = [place for place in free if not layout.numeric[place]]
        distinct = [place for place in texts if 2 * len(set(layout.column(place))) > len(layout.column(place))]
        at = next(iter(distinct or free), None)
    if at is None:
        raise options.question("id_column", f"{table.name}: it has no column of ids; use {options.flag('id_column')}")
    return at


def _frame(table: InputTable, layout: Layout, columns: dict[str, int]) -> pl.DataFrame:
    pieces = [
        pl.DataFrame({"line": piece.lines, **dict(zip(columns, piece.texts, strict=True))})
        for piece in table.pick(layout, list(columns.values()))
    ]
    if not pieces:
        raise table.refusal("it has a header but no rows")
    frame = pl.concat(pieces)
    if "family" not in columns:
        frame = frame.with_columns(family=pl.lit(""))
    named = pl.col("class", "family")
    return frame.with_columns(pl.when(~named.str.to_lowercase().is_in(list(MISSING - {"none"}))).then(named)).fill_null(
        ""
    )


def _cut_codes(table: InputTable, frame: pl.DataFrame, level: str) -> pl.DataFrame:
    code = pl.col("class").str.to_lowercase()
    parts = code.str.split(".")
    short = frame.filter((code != "") & (parts.list.len() < _SCOP_PARTS[level]))
    if len(short):
        raise table.refusal(f"the code {short['class'][0]!r} does not reach the {level} level", short["line"][0])
    own = pl.when((pl.col("family") == "") & (parts.list.len() == 4)).then(code).otherwise("family")
    return frame.with_columns(parts.list.head(_SCOP_PARTS[level]).list.join("."), own.alias("family"))
