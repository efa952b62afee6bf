"""A first look at a file: what it is likely to be for, and its first rows."""

import re
from collections.abc import Collection
from itertools import chain, count
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.formats.embeddings import open_embeddings
from punt_gui.formats.fasta import is_fasta
from punt_gui.formats.hdf5 import is_hdf5
from punt_gui.formats.ids import Names
from punt_gui.formats.labels.hierarchies import SCOP_CODE, hierarchy_of
from punt_gui.formats.labels.reader import read_labels
from punt_gui.formats.labels.table import label_layout
from punt_gui.formats.numpy_files import is_npy, is_npz
from punt_gui.formats.options import GUESS, GUESS_LABELS, LabelOptions, ScoreOptions
from punt_gui.formats.scores.blast_comments import has_commentary
from punt_gui.formats.scores.blast_xml import XML_SCORES, is_xml
from punt_gui.formats.scores.column_roles import MEASURES
from punt_gui.formats.scores.hit_columns import is_hit_header
from punt_gui.formats.scores.hmmer import column_names
from punt_gui.formats.scores.reading import Known, Request
from punt_gui.formats.scores.registry import READERS, open_scores
from punt_gui.formats.scores.score_table import holds_scores, read_table_file, score_layout
from punt_gui.formats.scores.search_columns import with_standard_names
from punt_gui.formats.source import Input, open_input
from punt_gui.formats.tables.cells import find_column
from punt_gui.formats.tables.excel import is_workbook, open_zip, sheets
from punt_gui.formats.tables.opening import is_binary, open_table
from punt_gui.formats.tables.table import InputTable
from punt_gui.formats.tables.text import TextTable
from punt_gui.study.scorer_names import FUSED, NN, SVM, is_scorer_name

Role = Literal["labels", "nn", "svm", "named", "embeddings", "sequences", "unused"]
ROWS, COLUMNS = 20, 40
SHARED_ROLES = ("named", "unused")  # More than one file may have these.
_MOST_ARRAYS_OF_SCORES = 10
_EMBEDDING_WORDS = re.compile(r"emb|vector|esm|prot_?t5", re.I)
_SVM_WORDS = re.compile(r"sv[mc]|margin|decision", re.I)
_NOTHING_KNOWN = Known(Names([]), Names([]))


class Preview(NamedTuple):
    """`header` has "" for a column with no name, and is empty if the file has no columns to choose among.

    `scores` names the scores that such a file has.
    """

    header: list[str]
    rows: list[list[str]]
    sheets: list[str]
    scores: tuple[str, ...] = ()


def _is_table(source: Input) -> bool:
    return next((read for fits, read in READERS if fits(source)), read_table_file) is read_table_file


def _holds_labels(table: InputTable) -> bool:
    if layout := label_layout(table, GUESS_LABELS):
        scores = sum(layout.numeric[at] and any("." in cell for cell in layout.column(at)) for at in layout.used)
        return not is_hit_header(layout.names) and find_column(layout.names, MEASURES) is None and scores < 2
    return table.width > 1 and not holds_scores(table, Request(_NOTHING_KNOWN, GUESS))


def _holds_embeddings(source: Input) -> bool:
    """Only its name tells a matrix of embeddings from one of scores."""
    if is_hdf5(source):
        return True
    if is_npz(source) and len(open_zip(source).namelist()) > _MOST_ARRAYS_OF_SCORES:
        return True
    return (is_npy(source) or is_npz(source)) and bool(_EMBEDDING_WORDS.search(source.path.name))


def suggested_name(path: Path, taken: Collection[str]) -> str:
    """A name for the scorer of this file."""
    stem = re.sub(r"[^\w+]+", "_", path.name.partition(".")[0])[:30].strip("_+") or "scorer"
    used = {name.casefold() for name in (*taken, NN, SVM, FUSED)}
    names = chain([stem], (f"{stem}_{number}" for number in count(2)))
    return next(name for name in names if is_scorer_name(name) and name.casefold() not in used)


def _first_guess(path: Path) -> Role:
    with open_input(path) as source:
        if _holds_embeddings(source):
            return "embeddings"
        if not is_binary(source) and is_fasta(source):
            return "labels" if SCOP_CODE.search(source.first_line) else "sequences"
        if hierarchy_of(source):
            return "labels"
        if not _is_table(source) or (not is_binary(source) and has_commentary(source)):
            return "nn"
        table = open_table(source, GUESS_LABELS, lambda table: table.width > 1)
        return "unused" if table.width == 1 else "labels" if _holds_labels(table) else "nn"


def _scores_classes(path: Path, known: Known) -> bool:
    with open_scores(path, "", Request(known, GUESS), silent) as reading:
        hits = next(reading.parts, None)
    sides = [side.drop_nulls().unique().head(200).to_list() for side in hits[:2]] if hits else []
    return any(len(names) and np.mean(known.classes.join(names) >= 0) > 0.5 for names in sides)


def guess_roles(paths: list[Path], progress: Progress = silent) -> list[Role]:
    """No two files get the same role, but for `SHARED_ROLES`. A file that cannot be read is taken for scores."""
    roles: list[Role] = []
    for path in paths:
        progress(f"Looking at {path.name}", None)
        try:
            roles.append(_first_guess(path))
        except PuntError:
            roles.append("nn")
    labelled = sorted((at for at, role in enumerate(roles) if role == "labels"), key=lambda at: _is_fasta(paths[at]))
    for at in labelled[1:]:
        roles[at] = "sequences" if _is_fasta(paths[at]) else "unused"
    scored = [at for at, role in enumerate(roles) if role == "nn"]
    for at in scored:
        roles[at] = "svm" if "svm" in paths[at].name.lower() else "nn"
    try:
        if labelled and scored:
            labels = read_labels(paths[labelled[0]], progress=progress)
            known = Known.labelled(labels.ids, labels.classes, labels.families, None)
            for at in scored:
                table: Role = "svm" if _SVM_WORDS.search(paths[at].name) else "named"
                roles[at] = table if _scores_classes(paths[at], known) else "nn"
    except PuntError:
        pass  # The import itself will say what is wrong.
    for at, role in enumerate(roles):
        later_embeddings = [each for each in roles[at + 1 :] if each == "embeddings" != role]
        roles[at] = free_role(role, [*roles[:at], *later_embeddings])
    return roles


def free_role(role: Role, taken: Collection[Role]) -> Role:
    """The role that a file gets beside others. Embeddings make a nearest neighbour and an SVM of their own."""
    if role in ("nn", "svm"):
        return "named" if role in taken or "embeddings" in taken else role
    return "unused" if role in taken and role not in SHARED_ROLES else role


def _is_fasta(path: Path) -> bool:
    with open_input(path) as source:
        return not is_binary(source) and is_fasta(source)


def preview_embeddings(path: Path) -> Preview:
    """The first ids, each with its first numbers."""
    try:
        with open_embeddings(path) as source:
            vectors = source.vectors(np.arange(min(ROWS, len(source))))
            ids = source.ids or [""] * len(vectors)
    except PuntError:
        return Preview([], [], [])
    rows = zip(ids, vectors[:, :COLUMNS].tolist(), strict=False)
    return Preview([], [[name, *(f"{value:.3g}" for value in vector)] for name, vector in rows], [])


def preview(path: Path, options: ScoreOptions | LabelOptions) -> Preview:
    """As much as can be shown of any file, readable or not."""
    titles: list[str] = []
    scores: tuple[str, ...] = ()
    try:
        with open_input(path) as source:
            titles = [sheet.title for sheet in sheets(source)] if is_workbook(source) else []
            if is_npz(source):
                scores = tuple(name.removesuffix(".npy") for name in open_zip(source).namelist())
            elif not is_binary(source) and is_xml(source):
                scores = tuple(XML_SCORES.values())
            header, rows = _first_rows(source, options)
    except PuntError:
        header, rows = [], []
    return Preview(header, [[cell[:200] for cell in row[:COLUMNS]] for row in rows[:ROWS]], titles, scores)


def _first_rows(source: Input, options: ScoreOptions | LabelOptions) -> tuple[list[str], list[list[str]]]:
    request = Request(_NOTHING_KNOWN, options if isinstance(options, ScoreOptions) else GUESS)
    if is_binary(source) and not _is_table(source):
        with open_scores(source.path, "", request, silent) as reading:
            hits = next(reading.parts)
        if hits.values.ndim == 1:
            return [], [[name] for name in hits.queries.head(ROWS)]
        rows = zip(hits.queries.head(ROWS), hits.values[:, :COLUMNS], strict=False)
        return [], [["", *hits.targets.head(COLUMNS)], *([name, *(f"{x:g}" for x in row)] for name, row in rows)]
    if not is_binary(source) and (names := column_names(source)):
        return names, [row.cells[: len(names)] for row in TextTable(source, " ").sample]
    if not _is_table(source) or hierarchy_of(source):
        return [], [[line] for line in source.head if line.strip()]
    if isinstance(options, LabelOptions):
        table = open_table(source, options, _holds_labels)
        layout = label_layout(table, options) or table.untitled()
        return layout.names, [row.cells for row in layout.body]
    table = open_table(source, options, lambda table: holds_scores(table, request))
    fields = [line[9:] for line in source.head if line.startswith("# Fields:")] if isinstance(table, TextTable) else []
    if fields:
        return [name.strip() for name in fields[0].split(",")], [row.cells for row in table.sample]
    layout = score_layout(table, request)
    return (layout if layout.has_header else with_standard_names(layout)).names, [row.cells for row in layout.body]
