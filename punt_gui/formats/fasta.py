"""FASTA files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.formats.source import Input, name_fault, open_input
from punt_gui.formats.tables.cells import examples

_NOT_RESIDUES = str.maketrans("", "", " \t0123456789-.")
_STRANGE = re.compile(r"[^A-Za-z*]")
# What a database or a data frame writes where it has no sequence. Some would pass for peptides.
_STAND_INS = frozenset(("NA", "NAN", "NULL", "NONE", "ERROR", "MISSING", "UNKNOWN", "OBSOLETE", "DELETED"))
_STAND_IN_PHRASE = re.compile("UNAVAILABLE|NOTAVAILABLE|NOTFOUND|NOSEQUENCE")
_SENTENCE = re.compile(r"[A-Z][a-z]+( [A-Za-z]+)* [a-z]+\.?")
_ANNOTATIONS = frozenset(("ss_pred", "ss_conf", "ss_dssp", "sa_dssp"))  # In HH-suite's A3M, these are no proteins.


class Record(NamedTuple):
    """`id` is the header's first word and `description` the rest; `line` is the header's number."""

    id: str
    description: str
    sequence: str
    line: int = 0


def is_fasta(source: Input) -> bool:
    lines = (line.strip() for line in source.head)
    return next((line for line in lines if line and line[0] not in ";#"), "").startswith(">")


def read_fasta(path: str | Path, progress: Progress = silent, note: Note = ignore) -> list[Record]:
    """Every record, in the file's order. Sequences are in upper case, without gaps, numbering or a final `*`."""
    return list(iter_fasta(path, progress, note))


def iter_fasta(path: str | Path, progress: Progress = silent, note: Note = ignore) -> Iterator[Record]:
    """As `read_fasta`, without holding the sequences."""
    with open_input(path, progress) as source:
        yield from records(source, note)


def records(source: Input, note: Note = ignore) -> Iterator[Record]:
    """An exact repeat counts once, and `note` is told. An id with two sequences, or with none, is refused."""
    seen: dict[str, tuple[int, int]] = {}
    repeats = []
    for line, header, body in _raw_records(source):
        name, *words = header.split() or [""]
        if fault := name_fault(name) if name else "the header has no id":
            raise source.refusal(fault, line)
        if name in _ANNOTATIONS:
            continue
        try:
            sequence = _sequence_of(name, body)
        except PuntError as error:
            raise source.refusal(str(error), line) from None
        first, digest = seen.setdefault(name, (line, hash(sequence)))
        if digest != hash(sequence):
            raise source.refusal(f"lines {first} and {line} give the id {name} two different sequences")
        if first == line:
            yield Record(name, " ".join(words), sequence, line)
        else:
            repeats.append(f"{name} on lines {first} and {line}")
    if repeats:
        note(f"{source.path}: {len(repeats):,} records repeat an earlier one and count once ({examples(repeats)})")


def checked_record(name: str, sequence: str) -> Record:
    """One that a program hands over, read as if from a file."""
    if not isinstance(name, str) or not isinstance(sequence, str):
        raise PuntError(f"the record {name!r} must have text for its id and for its sequence")
    if fault := name_fault(name) if name else "a record has no id":
        raise PuntError(fault)
    return Record(name, "", _sequence_of(name, sequence.splitlines()))


def _sequence_of(name: str, lines: list[str]) -> str:
    """A refusal does not name the file."""
    if is_stand_in(lines):
        raise PuntError(f"the record {name} has {lines[0][:60]!r} in place of a sequence; remove it")
    sequence = "".join(lines).translate(_NOT_RESIDUES).rstrip("*")
    if not sequence:
        raise PuntError(f"the record {name} has no sequence")
    if strange := _STRANGE.search(sequence):
        raise PuntError(f"the sequence of {name} holds {strange[0]!r}, which is no residue")
    return sequence.upper()


def is_stand_in(lines: list[str]) -> bool:
    """Whether a sequence's lines are only words such as BioMart's "Sequence unavailable"."""
    if len(lines) != 1 or len(lines[0]) > 100:
        return False
    letters = re.sub("[^A-Z]", "", lines[0].upper())
    return letters in _STAND_INS or bool(_STAND_IN_PHRASE.search(letters) or _SENTENCE.fullmatch(lines[0]))


class _RawRecord(NamedTuple):
    line: int
    header: str
    body: list[str]


def _raw_records(source: Input) -> Iterator[_RawRecord]:
    record: _RawRecord | None = None
    for number, line in source.lines():
        if line[0] == ">":
            if record:
                yield record
            record = _RawRecord(number, line[1:], [])
        elif line[0] not in ";#":
            if not record:
                raise source.refusal("this is not FASTA, where each record starts with a '>' line", number)
            record.body.append(line)
    if not record:
        raise source.refusal("the file is empty: it holds no FASTA record")
    yield record
