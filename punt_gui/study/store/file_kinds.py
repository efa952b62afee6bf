"""The kinds of file that Punt writes, each known by how it starts and not by its name."""

import codecs
import re
from enum import Enum
from pathlib import Path

_HEAD_BYTES = 1 << 20


class FileKind(Enum):
    """The value is the kind's name in a message."""

    STUDY = "a study"
    PACK = "a pack"
    POLICY = "a policy"
    NOTES = "a curator's notes"
    REPORT = "a report"
    ANSWERS = "a table of answers"
    DOMAINS = "a table of domains"
    GFF3 = "a GFF3 file"
    CHOPPINGS = "a table of chopping strings"
    RELEASE = "a release of new domains"
    PREDICTIONS = "a table of predictions for test rows"
    CUTOFFS = "a table of cutoffs"
    DIFFERENCES = "a table of two policies' differences"
    SCORES = "a table of scores"
    PLOT_NUMBERS = "a plot's numbers"
    PNG = "a PNG picture"
    SVG = "an SVG picture"
    PDF = "a PDF file"
    GIF = "an animation"
    SUPERPOSITION = "a superposed pair of structures"


FIGURE_KINDS = {"png": FileKind.PNG, "svg": FileKind.SVG, "pdf": FileKind.PDF, "tsv": FileKind.PLOT_NUMBERS}

# A table's pattern names only its first columns, so that a release may add others.
_STARTS = {
    FileKind.STUDY: r"PK\x03\x04.{26}manifest\.json",
    FileKind.PACK: r"PK\x03\x04.{26}pack\.json",
    FileKind.POLICY: r'\s*\{.*"format"\s*:\s*"punt-policy"',
    FileKind.NOTES: r'\s*\{.*"format"\s*:\s*"punt-notes"',
    FileKind.REPORT: r"<!doctype html>.{,500}<title>Punt report",
    FileKind.ANSWERS: r"id\tpredicted\tanswered_by\t",
    FileKind.DOMAINS: r"id\tstart\tend\tsegments\tpredicted\t",
    FileKind.GFF3: r"##gff-version 3\r?\n#!processor Punt",
    FileKind.CHOPPINGS: r"id\tlength\tdomains\tchopping\t",
    FileKind.RELEASE: r"id\tclass\tclass_name\tstatus\t",
    FileKind.PREDICTIONS: r"id\tclass\tpredicted\tanswered_by\t",
    FileKind.CUTOFFS: r"class\tstage\tscorer\t",
    FileKind.DIFFERENCES: r"id\tclass\tfirst\tsecond\tchange\b",
    FileKind.SCORES: r"query\ttarget\t[\w -]+(\tmodel)?\r?\n",
    FileKind.PLOT_NUMBERS: (
        r"series\t[^\n]*\tlower edge|ρ₁\tρ₂\t|stage\tasked\t|from\tto\town rows\t|method\twith an SVM\t"
    ),
    FileKind.PNG: r"\x89PNG",
    FileKind.SVG: r"(<\?xml.{,500})?<svg\b",
    FileKind.PDF: r"%PDF-",
    FileKind.GIF: r"GIF8[79]a",
    FileKind.SUPERPOSITION: r"REMARK  99 CHAIN A IS ",
}


def head_of(path: Path) -> bytes:
    """As much of a file's start as tells its kind, in plain UTF-8 even if a Windows editor has saved it."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return head.decode("utf-16", errors="replace").encode()
    return head.removeprefix(codecs.BOM_UTF8)


def kind_of(head: bytes) -> FileKind | None:
    return next((kind for kind, start in _STARTS.items() if re.match(start.encode(), head, re.DOTALL)), None)


def have_one_header(first: bytes, second: bytes) -> bool:
    """The window saves many small tables. Two are of one kind if they have the same columns."""
    return first.splitlines()[:1] == second.splitlines()[:1]
