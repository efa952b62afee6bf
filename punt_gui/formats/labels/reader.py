"""Reading labels: each domain's id and class, and its family and split where the file has them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from punt_gui.core.arrays import Ints, Strings, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.formats import limits
from punt_gui.formats.fasta import is_fasta, is_stand_in
from punt_gui.formats.labels.class_names import with_names
from punt_gui.formats.labels.hierarchies import Hierarchy, LineageCollector, hierarchy_of
from punt_gui.formats.labels.table import SPLIT_NAMES, label_layout, read_label_table
from punt_gui.formats.options import GUESS_LABELS, LabelOptions
from punt_gui.formats.source import BAD_BYTE, Input, name_fault, open_input
from punt_gui.formats.tables.cells import examples
from punt_gui.formats.tables.frames import FrameLike, frame_table, is_frame
from punt_gui.formats.tables.opening import open_table
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.labels import SPLITS, Labels
from punt_gui.study.split import Split, make_split

_ECOD_NO_FAMILY = r"^\d+\.\d+\.\d+\.0$"  # ECOD gives this code to a topology's domains that are in no family.


@dataclass(frozen=True, eq=False)
class LabelSet:
    """Labels as a file gives them: `splits` is None if it has none. `notes` say what was left out or looks odd."""

    name: str
    format: str
    ids: Strings
    classes: Strings
    families: Strings
    splits: Ints | None
    tree: ClassTree
    sequences: dict[str, str] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def take(self, rows: Ints) -> "LabelSet":
        splits = None if self.splits is None else self.splits[rows]
        return replace(
            self, ids=self.ids[rows], classes=self.classes[rows], families=self.families[rows], splits=splits
        )

    def split(self, seed: int = 0, open_set: bool = False, keep_automatic: bool = False) -> Split:
        """The file's own split or, if it has none, a new one."""
        if self.splits is None:
            try:
                split = make_split(self.ids, self.classes, self.families, seed, open_set, keep_automatic)
            except PuntError as error:
                raise PuntError(f"{self.name}: {error}") from None
            return split._replace(labels=replace(split.labels, tree=self.tree))
        return Split(
            Labels(self.ids, self.classes, self.families, self.splits, self.tree), np.arange(len(self.ids)), "as given"
        )


LabelsLike: TypeAlias = str | Path | Labels | LabelSet | FrameLike


def read_labels(labels: LabelsLike, options: LabelOptions = GUESS_LABELS, progress: Progress = silent) -> LabelSet:
    """From a file, a data frame, a dict of columns, or `Labels`; with the class names in any `options.names`."""
    found = _read(labels, options, progress)
    if options.names is None:
        return found
    return replace(found, tree=with_names(found.tree, set(found.classes), options.names, progress))


def _read(labels: Any, options: LabelOptions, progress: Progress) -> LabelSet:
    if isinstance(labels, LabelSet):
        return labels
    if isinstance(labels, Labels):
        return LabelSet("the labels", "Labels", labels.ids, labels.classes, labels.families, labels.splits, labels.tree)
    if is_frame(labels):
        read = read_label_table(frame_table(labels, "the labels"), options)
        return _checked(read.frame, "the labels", f"data frame; classes from {read.origin}", "row", read.tree)
    if not isinstance(labels, str | Path):
        raise PuntError(f"the labels must be a path, a data frame or a dict of columns, not {type(labels).__name__}")
    with open_input(labels, progress) as source:
        hierarchy = hierarchy_of(source)
        if hierarchy and (options.class_column is None or is_fasta(source)):
            return _read_list(source, hierarchy, options, str(labels))
        table = open_table(source, options, lambda table: label_layout(table, options) is not None)
        read = read_label_table(table, options)
        found = _checked(read.frame, table.name, f"{table.format}; classes from {read.origin}", table.unit, read.tree)
        return replace(found, notes=[read.doubt, *found.notes]) if read.doubt else found


def _read_list(source: Input, hierarchy: Hierarchy, options: LabelOptions, name: str) -> LabelSet:
    level = options.level or "superfamily"
    lineages, rows = LineageCollector(), []
    for domain in hierarchy.read(source, options):
        lineages.add(domain.lineage)
        own_class, family = domain.codes.at(level), domain.codes.family
        rows.append((domain.line, domain.id, own_class, family, domain.sequence, domain.description))
    schema = {"line": pl.Int64} | dict.fromkeys(("id", "class", "family", "sequence", "description"), pl.String)
    frame = pl.DataFrame(rows, schema, orient="row")
    if hierarchy.overlaps:
        in_several = pl.struct("class", "family").n_unique().over("id") > 1
        frame = frame.with_columns(pl.when(in_several).then(pl.lit("")).otherwise("class").alias("class"))
    kind = f"{hierarchy.format}; the class is the {level}"
    return _checked(frame, name, kind, "line", lineages.tree(hierarchy.database))


def _checked(frame: pl.DataFrame, name: str, kind: str, unit: str, tree: ClassTree) -> LabelSet:
    def refuse(rows: pl.DataFrame, cause: str) -> PuntError:
        return PuntError(f"{name}, {unit} {rows['line'][0]}: {cause}")

    frame = frame.filter((pl.col("id") != "") | (pl.col("class") != ""))
    if len(bad := frame.filter(pl.col("id") == "")):
        raise refuse(bad, "the row has no id")
    for part in ("id", "class", "family"):
        text = pl.col(part)
        if len(bad := frame.filter(text.str.contains(BAD_BYTE) | (text.str.len_chars() > limits.NAME_LENGTH))):
            raise refuse(bad, name_fault(bad[part][0]))
    frame = frame.with_columns(pl.col("class", "family").str.normalize("NFC"))
    family = pl.col("family")
    is_ecod_s_none = family.str.contains(_ECOD_NO_FAMILY)
    frame = frame.with_columns(
        pl.when(is_ecod_s_none & (pl.col(part) == family)).then(pl.lit("")).otherwise(part).alias(part)
        for part in ("class", "family")
    )
    notes = []
    if len(classless := frame.filter(pl.col("class") == "")):
        notes.append(f"{len(classless):,} rows have no single class and are left out: {examples(classless['id'])}")
        frame = frame.filter(pl.col("class") != "")
    if not len(frame):
        raise PuntError(f"{name}: no row has a class")
    if "split" in frame.columns and (frame["split"] != "").any():
        code = pl.col("split").str.to_lowercase().replace_strict(SPLIT_NAMES, default=None, return_dtype=pl.Int8)
        if len(bad := frame.filter(code.is_null())):
            raise refuse(bad, f"the split {bad['split'][0][:40]!r} is not train, threshold or test")
        frame = frame.with_columns(code.replace_strict(dict(enumerate(SPLITS))), code=code)
    frame = _without_repeats(frame, name, unit)
    spellings = frame.select("class").unique().sort("class").filter(pl.col("class").str.to_lowercase().is_duplicated())
    if len(spellings):
        notes.append(f"some classes differ only in letter case, and count as different: {examples(spellings['class'])}")
    ids, classes, families = strings(frame["id"].to_list()), _shared(frame["class"]), _shared(frame["family"])
    splits = frame["code"].to_numpy() if "code" in frame.columns else None
    sequences, descriptions = (
        dict(frame.filter(pl.col(part) != "").select("id", part).iter_rows()) if part in frame.columns else {}
        for part in ("sequence", "description")
    )
    sequences = {owner: text.upper() for owner, text in sequences.items() if not is_stand_in([text])}
    return LabelSet(name, kind, ids, classes, families, splits, tree.cut_to(classes), sequences, descriptions, notes)


def _shared(column: pl.Series) -> Strings:
    """Equal names as one string, which saves memory and makes them quick to compare."""
    seen: dict[str, str] = {}
    texts = column.to_list()
    return strings(map(seen.setdefault, texts, texts))


def _without_repeats(frame: pl.DataFrame, name: str, unit: str) -> pl.DataFrame:
    repeated = frame.filter(pl.col("id").is_duplicated())
    for part, plural in (("class", "classes"), ("family", "families"), ("split", "splits")):
        if part in frame.columns and len(other := repeated.filter(pl.col(part) != pl.col(part).first().over("id"))):
            second = other.row(0, named=True)
            first = repeated.filter(pl.col("id") == second["id"]).row(0, named=True)
            raise PuntError(
                f"{name}: {unit}s {first['line']} and {second['line']} give the id {first['id']} "
                f"two {plural}, {first[part] or 'none'} and {second[part] or 'none'}"
            )
    return frame.unique("id", keep="first", maintain_order=True) if len(repeated) else frame
