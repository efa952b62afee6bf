"""Cα traces written as a PDB file."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Floats

LONGEST_STEP = 4.5  # Å between successive Cα atoms; more is a chain break.
_CODES = "ALA CYS ASP GLU PHE GLY HIS ILE LYS LEU MET ASN PRO GLN ARG SER THR VAL TRP TYR"
_NAMES = dict(zip("ACDEFGHIKLMNPQRSTVWY", _CODES.split(), strict=True))


class Trace(NamedTuple):
    name: str
    xyz: Floats
    sequence: str = ""  # Used only if it has a letter for each Cα.

    def joined(self) -> Bools:
        """Whether each Cα is bonded to the next."""
        return np.linalg.norm(np.diff(self.xyz, axis=0), axis=1) <= LONGEST_STEP


def pdb_text(traces: Sequence[Trace]) -> str:
    """The traces as chains A, B and so on, each numbered from 1, with bonds so that a viewer draws lines."""
    return "".join(f"{line}\n" for line in _lines(traces))


def _lines(traces: Sequence[Trace]) -> Iterator[str]:
    chains = list(zip(ascii_uppercase, traces, strict=False))
    for chain, trace in chains:
        yield f"REMARK  99 CHAIN {chain} IS {ascii(trace.name)[1:-1]}"[:80]
    serial, bonds = 1, []
    for chain, trace in chains:
        letters = trace.sequence if len(trace.sequence) == len(trace.xyz) else "X" * len(trace.xyz)
        bonds += (serial + np.flatnonzero(trace.joined())).tolist()
        for number, (letter, (x, y, z)) in enumerate(zip(letters, trace.xyz.tolist(), strict=True), 1):
            residue = f"{_NAMES.get(letter, 'UNK')} {chain}{number:4}"
            yield f"ATOM  {serial:5}  CA  {residue}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           C"
            serial += 1
        yield "TER"
    yield from (f"CONECT{first:5}{first + 1:5}" for first in bonds)
    yield "END"
