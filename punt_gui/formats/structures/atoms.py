"""The protein backbone in one PDB or mmCIF file."""

import re
from typing import NamedTuple

import numpy as np
import webencodings

from punt_gui.core.errors import PuntError
from punt_gui.formats.source import MAGIC_BYTES
from punt_gui.formats.structures.chain import MIN_RESIDUES, protein_residues
from punt_gui.formats.structures.records import ATOMS, backbone_atoms
from punt_gui.formats.unsupported import unsupported_format

MAX_RESIDUES = 5000
_ABSENT = (np.nan,) * 3


class Backbone(NamedTuple):
    sequence: str
    atoms: np.ndarray  # Shape (residues, len(ATOMS), 3); NaN for an atom that is absent. Every residue has its Cα.
    family: str  # From an ASTRAL file's remarks, or "".


def structure_text(data: bytes) -> str:
    if cause := unsupported_format(data[:MAGIC_BYTES]):
        raise PuntError(cause)
    text = webencodings.decode(data, "utf-8")[0].replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise PuntError("the file is empty")
    return text


def read_backbone(data: bytes) -> Backbone:
    """The amino acids of the first model, all chains in the file's order, each at its first location.

    A refusal gives the cause alone; the caller names the file.
    """
    text = structure_text(data)
    residues = protein_residues(backbone_atoms(text))
    if not residues:
        raise PuntError("it has no amino acid with a Cα atom")
    if not MIN_RESIDUES <= len(residues) <= MAX_RESIDUES:
        raise PuntError(f"it has {len(residues):,} residues, and a domain may have {MIN_RESIDUES} to {MAX_RESIDUES:,}")
    xyz = np.array([[residue.atoms.get(name, _ABSENT) for name in ATOMS] for residue in residues], dtype=np.float64)
    if not (np.abs(xyz[:, 0]) < 1e5).all():
        raise PuntError("a Cα coordinate is not a number, or is out of range")
    step = np.median(np.linalg.norm(np.diff(xyz[:, 0], axis=0), axis=1))
    if not 3 < step < 4.6:
        raise PuntError(f"its successive Cα atoms lie {step:.2g} Å apart, where a protein's lie 3.8 Å apart")
    family = re.search(r"ASTRAL SCOPe?-sccs: *([a-z][\d.]+)", text[:4000])
    return Backbone("".join(residue.letter for residue in residues), xyz, family[1] if family else "")
