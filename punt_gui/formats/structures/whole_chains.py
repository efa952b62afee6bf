"""The protein chains in PDB and mmCIF files, each with its own residue numbers and, if predicted, its confidence."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from gemmi import cif

from punt_gui.core.arrays import Floats
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress
from punt_gui.formats.structures.atoms import structure_text
from punt_gui.formats.structures.chain import MIN_RESIDUES, Residue, protein_residues
from punt_gui.formats.structures.files import Member
from punt_gui.formats.structures.reader import id_of, read_each
from punt_gui.formats.structures.records import Atom, backbone_atoms

_EXPERIMENT = re.compile(
    r"^(EXPDTA|_exptl\.method) .*(DIFFRACTION|NMR|MICROSCOPY|CRYSTALLOGRAPHY)|^REMARK +2 RESOL|^_refine\.|99 ASTRAL",
    re.M,
)
_PREDICTOR = re.compile(r"alphafold|colabfold|esmfold|plddt|_ma_qa_metric", re.IGNORECASE)
_PREDICTORS_FILE = re.compile(r"^AF-|alphafold|colabfold|esmfold|relaxed_(rank|model)|^ranked_\d", re.IGNORECASE)
CONFIDENT = 70  # The pLDDT under which AlphaFold calls its confidence low.


class WholeChain(NamedTuple):
    id: str  # The file's name and, if it has several chains, "_" and this one's.
    sequence: str
    numbers: tuple[str, ...]  # With any insertion code.
    plddt: Floats | None  # From 0 to 100, if the structure is a prediction.


def read_whole_chains(path: Path, progress: Progress, note: Note) -> list[WholeChain]:
    """From a file, a folder or an archive, in order of id. `note` is told of each file that cannot be used."""
    found: dict[str, WholeChain] = {}
    usable, skipped = read_each(path, _chains, progress)
    for _, chains in usable:
        for chain in chains:
            if found.setdefault(chain.id, chain).sequence != chain.sequence:
                raise PuntError(f"{path}: two files give the id {chain.id} different chains")
    if not found:
        reasons = "".join(f"\n  {why}" for why in skipped[:5])
        raise PuntError(f"{path}: this is no FASTA file, and there is no usable PDB or mmCIF file{reasons}")
    for reason in sorted(skipped):
        note(f"skipped {reason}")
    return [found[name] for name in sorted(found)]


def _chains(member: Member) -> list[WholeChain]:
    name, text = id_of(member), structure_text(member.read())
    atoms, by_letter = list(backbone_atoms(text)), defaultdict(list)
    for residue in protein_residues(atoms):
        by_letter[residue.chain.strip()].append(residue)
    chains = {letter: residues for letter, residues in by_letter.items() if len(residues) >= MIN_RESIDUES}
    if not chains:
        raise PuntError(f"it has no chain of {MIN_RESIDUES} amino acids")
    says_predicted = _PREDICTOR.search(text) or _PREDICTORS_FILE.search(name)
    is_predicted = not _EXPERIMENT.search(text) and bool(says_predicted or _looks_predicted(atoms))
    return [
        WholeChain(
            f"{name}_{letter}" if len(chains) > 1 else name,
            "".join(residue.letter for residue in residues),
            tuple(residue.label for residue in residues),
            _plddt(residues) if is_predicted else None,
        )
        for letter, residues in chains.items()
    ]


def _b_factors(holders: Iterable[Atom | Residue]) -> Floats:
    return np.array([cif.as_number(each.b_factor.strip()) for each in holders])


def _looks_predicted(atoms: list[Atom]) -> bool:
    """AlphaFold's own files have no header. Each residue's atoms share a value, and those are on the pLDDT's scale."""
    values, n_residues = _b_factors(atoms), len({atom.place for atom in atoms})
    one_each = len({(atom.place, atom.b_factor) for atom in atoms}) == n_residues < len(atoms)
    return bool(one_each and values.min() > 10 and CONFIDENT < np.quantile(values, 0.9) <= values.max() <= 100)


def _plddt(residues: list[Residue]) -> Floats | None:
    """Some predictors write shares, not percentages. None if the column holds something else."""
    values = _b_factors(residues)
    if not (values.min() >= 0 and 0 < values.max() <= 100):
        return None
    return 100 * values if values.max() <= 1 else values
