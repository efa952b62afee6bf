"""The lists that the structure databases publish: SCOP, SCOPe, SCOP2, CATH and ECOD, and ASTRAL's headers."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

from punt_gui.formats.fasta import is_fasta, records
from punt_gui.formats.options import LabelOptions
from punt_gui.formats.source import Input
from punt_gui.formats.tables.cells import key
from punt_gui.formats.tables.opening import is_binary
from punt_gui.study.class_tree import ClassTree, tidy_name
from punt_gui.study.databases import CATH, ECOD, SCOP, SCOP2, Database

SCOP_CODE = re.compile(r"[a-z]\.\d+\.\d+(?:\.\d+)?", re.I)
_HEADER_CODE = re.compile(r"(?:^|[ /|])([a-z]\.\d+\.\d+\.\d+)(?=$|[ /|])")
_CATH_ROW = re.compile(r"\w{7}(?:\s+\d+){10}\s+[\d.]+")
_SCOP_ROW = re.compile(r"\S+\s+\w{4}\s+\S+\s+[a-z]\.\d+\.\d+\.\d+\s+\d+(?:\s+cl=\S+)?")
_SCOP_DESCRIPTION = re.compile(r"\d+\s+(?:cl|cf|sf|fa|dm|sp|px)\s+[a-z](?:\.\d+)*\s")
_SCOP_GROUPS = ("cl", "cf", "sf", "fa")  # In dir.des: class, fold, superfamily and family.
_SCOP2_CODES = re.compile(r"\b(?:CL=(?P<top>\d+),)?CF=(?P<fold>\d+),SF=(?P<superfamily>\d+),FA=(?P<family>\d+)$")
_ECOD_NO_NAME = re.compile(r"NO_[A-Z]_NAME|F_UNCLASSIFIED|")


class Node(NamedTuple):
    """A class, or a group of them."""

    code: str
    name: str = ""


Lineage = tuple[Node, ...]  # From the top down.


class DomainCodes(NamedTuple):
    """A domain's code at each of the levels that can be the class, or "" where it has none."""

    fold: str = ""
    superfamily: str = ""
    family: str = ""

    def at(self, level: str | None) -> str:
        return getattr(self, level or "superfamily")


class ListedDomain(NamedTuple):
    """One domain.

    It has a `lineage` if the list says more than the codes spell. A line that only names a group has no `id`.
    """

    line: int
    id: str
    codes: DomainCodes
    sequence: str = ""
    description: str = ""
    lineage: Lineage = ()


class LineageCollector:
    """Makes one tree of many domains' lineages. A SCOP2 superfamily may lie in several folds: the commonest counts."""

    def __init__(self) -> None:
        self._counts: Counter[Lineage] = Counter()

    def add(self, lineage: Lineage) -> None:
        self._counts[lineage] += 1

    def tree(self, database: Database) -> ClassTree:
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for lineage, count in self._counts.items():
            for parent, child in pairwise(lineage):
                votes[child.code][parent.code] += count
        parents = {code: max(sorted(counts), key=counts.__getitem__) for code, counts in votes.items()}
        nodes = sorted({node for lineage in self._counts for node in lineage if node.name})
        tree = ClassTree.of_database(database)
        tops = {lineage[0].code for lineage in self._counts if lineage}
        if database is ECOD and not all(map(str.isdecimal, tops)):
            tree = replace(tree, level_names=("architecture", *tree.level_names))
        return replace(tree, parents=parents, names={**tree.names, **{code: tidy_name(name) for code, name in nodes}})


def scop_levels(code: str) -> DomainCodes:
    _scop_class, fold, superfamily, *family = _prefixes(code.lower().split("."))
    return DomainCodes(fold, superfamily, *family)


def _prefixes(parts: Sequence[str]) -> list[str]:
    """From a, 1 and 2: a, a.1 and a.1.2."""
    return [".".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def data_lines(source: Input) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in source.lines() if line[0] != "#")


def first_data_line(source: Input) -> str:
    return next((line.strip() for line in source.head if line.strip() and line[0] != "#"), "")


def _astral(source: Input, options: LabelOptions) -> Iterator[ListedDomain]:
    for record in records(source):
        header = f"{record.id} {record.description}"
        code = _HEADER_CODE.search(header, 1)
        if not code:
            cause = f"the header of {record.id} has no SCOP code such as a.1.1.2; give the classes in a table"
            raise source.refusal(cause, record.line)
        name = record.id[: code.start()]
        yield ListedDomain(record.line, name, scop_levels(code[1]), record.sequence, header[code.end() :].strip())


def _scop(source: Input, options: LabelOptions) -> Iterator[ListedDomain]:
    for number, line in data_lines(source):
        if not _SCOP_ROW.fullmatch(line):
            raise source.refusal("this is not a row of SCOP's dir.cla list (the file looks cut short)", number)
        domain, _entry, _region, code, *_ = line.split()
        yield ListedDomain(number, domain, scop_levels(code))


def _scop_descriptions(source: Input, options: LabelOptions) -> Iterator[ListedDomain]:
    for number, line in data_lines(source):
        fields = line.split(maxsplit=4)
        if len(fields) < 4 or (fields[1] == "px" and not SCOP_CODE.fullmatch(fields[2])):
            raise source.refusal("this is not a row of SCOP's dir.des list (the file looks cut short)", number)
        _, kind, code, domain, *description = fields
        if kind == "px":
            yield ListedDomain(number, domain, scop_levels(code))
        elif kind in _SCOP_GROUPS:
            yield ListedDomain(number, "", DomainCodes(), lineage=(Node(code, "".join(description)),))


def _scop2(source: Input, options: LabelOptions) -> Iterator[ListedDomain]:
    id_at = 5 if key(str(options.id_column)) in ("sfdomid", "6") else 0
    for number, line in data_lines(source):
        fields, codes = line.split(), _SCOP2_CODES.search(line)
        if len(fields) != 11 or not codes:
            raise source.refusal("this is not a row of SCOP2's scop-cla list (the file looks cut short)", number)
        levels = DomainCodes(codes["fold"], codes["superfamily"], codes["family"])
        lineage = Node(codes["top"] or "unclassified"), *map(Node, levels)
        yield ListedDomain(number, fields[id_at], levels, lineage=lineage)


def _cath(source: Input, options: LabelOptions) -> Iterator[ListedDomain]:
    for number, line in data_lines(source):
        if not _CATH_ROW.fullmatch(line):
            raise source.refusal("this is not a row of CATH's domain list (the file looks cut short)", number)
        domain, *numbers = line.split()
        _cath_class, _architecture, topology, superfamily, s35_cluster = _prefixes(numbers[:5])
        yield ListedDomain(number, domain, DomainCodes(topology, superfamily, s35_cluster))


def _fields(line: str, separator: str) -> list[str]:
    """ECOD's own list has tabs, and quotes that do not always pair up. A spreadsheet saves it with commas."""
    fields = line.split("\t") if separator == "\t" else next(csv.reader([line[:100_000]], delimiter=separator), [])
    return [field.strip('" ') for field in fields]


def _ecod_header(source: Input) -> tuple[int, str, list[str]]:
    """Its line, its separator, and its names in lower case with underscores."""
    for number, line in enumerate(source.head[:100], 1):
        for separator in "\t,;" if "ecod" in line.lower() else "":
            names = [re.sub(r"\W+", "_", name.lstrip("# ").lower()) for name in _fields(line, separator)]
            if "ecod_domain_id" in names and {"f_id", "t_id"} & set(names):
                return number, separator, names
    return 0, "", []


def _ecod(source: Input, options: LabelOptions) -> Iterator[ListedDomain]:
    start, separator, names = _ecod_header(source)
    id_column = "uid" if "uid" in names and key(str(options.id_column)) in ("uid", "1") else "ecod_domain_id"
    needed = max(at for at, name in enumerate(names) if name in ("ecod_domain_id", "f_id", "t_id"))
    for number, line in data_lines(source):
        if number <= start:
            continue
        fields = _fields(line, separator)
        row = dict(zip(names, chain(fields, [""] * len(names)), strict=False))
        codes = (row.get("f_id") or row.get("t_id", "")).split(".")
        if len(fields) <= needed or len(codes) < 3:
            raise source.refusal("this is not a row of ECOD's domain list (the file looks cut short)", number)
        if "f_id" not in row and row.get("f_name", "") not in ("", "F_UNCLASSIFIED"):
            codes.append(row["f_name"])
        x_group, h_group, _t_group, *below = _prefixes(codes)
        levels = DomainCodes(x_group, h_group, below[-1] if below else "")
        yield ListedDomain(number, row[id_column], levels, lineage=_ecod_lineage(codes, row))


def _ecod_lineage(codes: list[str], row: dict[str, str]) -> Lineage:
    """An architecture has a name and no number. An X- or H-group with no name of its own goes by the one below it."""
    x_name, h_name, t_name, f_name = (
        "" if _ECOD_NO_NAME.fullmatch(name := row.get(f"{level}_name", "")) else name for level in "xhtf"
    )
    names = x_name or h_name or t_name, h_name or t_name, t_name, "" if f_name == codes[-1] else f_name
    groups = tuple(map(Node, _prefixes(codes), names))
    architecture = tidy_name(row.get("arch_name") or row.get("architecture_name", ""))
    return (Node(architecture), *groups) if architecture else groups


class Hierarchy(NamedTuple):
    format: str
    database: Database
    recognise: Callable[[Input], object]
    read: Callable[[Input, LabelOptions], Iterator[ListedDomain]]
    overlaps: bool = False  # Whether a domain may rightly be in several classes.


HIERARCHIES = (
    Hierarchy("FASTA with ASTRAL headers", SCOP, is_fasta, _astral),
    Hierarchy("ECOD domain list", ECOD, lambda source: _ecod_header(source)[0], _ecod),
    Hierarchy("SCOP dir.cla list", SCOP, lambda source: _SCOP_ROW.fullmatch(first_data_line(source)), _scop),
    Hierarchy(
        "SCOP dir.des list", SCOP, lambda source: _SCOP_DESCRIPTION.match(first_data_line(source)), _scop_descriptions
    ),
    Hierarchy(
        "SCOP2 scop-cla list", SCOP2, lambda source: _SCOP2_CODES.search(first_data_line(source)), _scop2, overlaps=True
    ),
    Hierarchy("CATH domain list", CATH, lambda source: _CATH_ROW.fullmatch(first_data_line(source)), _cath),
)


def hierarchy_of(source: Input) -> Hierarchy | None:
    return None if is_binary(source) else next((each for each in HIERARCHIES if each.recognise(source)), None)
