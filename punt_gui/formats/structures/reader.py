"""Structures, from a folder or archive of PDB and mmCIF files, or as 3Di strings in FASTA."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import NamedTuple, TypeVar

import numpy as np
import webencodings

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.formats.source import name_fault, open_input
from punt_gui.formats.structures.atoms import read_backbone
from punt_gui.formats.structures.files import Member, members
from punt_gui.formats.structures.states import read_states, states_of

T = TypeVar("T")
_ENDING = re.compile(r"(?<=.)(\.(pdb\d*|ent|brk|cif|mmcif|pdbx))?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Structure:
    id: str
    description: str  # The rest of a FASTA header, or the SCOP family in an ASTRAL file's remarks.
    sequence: str  # "" if only 3Di states were given.
    states: str
    trace: np.ndarray | None = None  # Cα coordinates: float32, shape (residues, 3).


class Structures(NamedTuple):
    domains: list[Structure]  # Sorted by id.
    skipped: list[str]  # "file: reason", for each file that could not be used.


def read_structures(path: str | Path, sequences: str | Path | None = None, progress: Progress = silent) -> Structures:
    """Read domains' sequences, 3Di states and Cα traces.

    Parameters
    ----------
    path : path
        A folder, an archive or one file. Each coordinate file is one domain, named as the file is. It may also be 3Di
        strings in FASTA.
    sequences : path, optional
        Gives 3Di strings their amino acids.
    progress : callable, optional
        Is given each step's name and its share done.

    Returns
    -------
    Structures
        Its `domains` are sorted by id, and `skipped` says why each other file could not be used.
    """
    path = Path(path)
    if holds_fasta(path):
        records = read_states(path, sequences, progress)
        domains = [Structure(one.id, one.description, letters, one.sequence) for one, letters in records]
        return Structures(sorted(domains, key=lambda domain: domain.id), [])
    if sequences is not None:
        raise PuntError(f"{sequences}: amino acids go only with a FASTA file of 3Di strings, which {path} is not")
    found: dict[str, tuple[str, Structure]] = {}
    usable, skipped = read_each(path, _structure, progress)
    for file_name, structure in usable:
        name, first = found.setdefault(structure.id, (file_name, structure))
        if first.sequence != structure.sequence or not np.array_equal(first.trace, structure.trace):  # type: ignore[arg-type]
            raise PuntError(f"{path}: {name} and {file_name} give the id {structure.id} two different structures")
    if not found:
        raise PuntError(f"{path}: there is no usable PDB or mmCIF file" + "".join(f"\n  {why}" for why in skipped[:5]))
    return Structures([found[name][1] for name in sorted(found)], sorted(skipped))


def read_each(path: Path, read: Callable[[Member], T], progress: Progress) -> tuple[list[tuple[str, T]], list[str]]:
    """Each usable file's name with what `read` makes of it, and "file: reason" for each other one."""
    usable, skipped = [], []
    for member in members(path):
        progress(f"Reading {path.name}", member.done)
        try:
            usable.append((member.name, read(member)))
        except PuntError as error:
            skipped.append(f"{member.name.encode(errors='replace').decode()}: {error}")
    return usable, skipped


def holds_fasta(path: Path) -> bool:
    if path.is_dir():
        return False
    with open_input(path) as source:
        start, _ = webencodings.decode(next(source.blocks(4096), b""), "utf-8")
        return bool(re.match(r"(\s|[#;].*\n)*>", start))


def id_of(member: Member) -> str:
    """A refusal gives the cause alone."""
    name = _ENDING.sub("", PurePath(member.name).name, count=1)
    if fault := name_fault(name) if name.isprintable() else "its name holds a character that is not printable":
        raise PuntError(fault)
    return name


def _structure(member: Member) -> Structure:
    name = id_of(member)
    sequence, atoms, family = read_backbone(member.read())
    return Structure(name, family, sequence, states_of(atoms), atoms[:, 0].astype(np.float32))
