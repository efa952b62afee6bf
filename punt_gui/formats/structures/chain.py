"""Which of a file's residues make up the protein, and in what order. Bonds decide, since TER lines are unreliable."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from math import dist

import gemmi

from punt_gui.formats.structures.records import Atom

MIN_RESIDUES = 8
_RESIDUE_REACH = 3.2  # Å. One residue's backbone atoms lie closer than this, and two Cα atoms further apart.
_PEPTIDE_BOND = 2.0  # Å from C to the next N, at most.
_CA_STEP = 4.3  # Å between bonded residues' Cα atoms, at most.
_LONGEST_GAP = 10  # Residue numbers between a chain's end and a lone residue that still belongs to it.
# What force fields call a residue in one state of protonation or bonding.
_FORCE_FIELD_NAMES = dict.fromkeys(("HID", "HIE", "HIP", "HSD", "HSE", "HSP"), "H") | {
    "CYX": "C", "CYM": "C", "ASH": "D", "GLH": "E", "LYN": "K",
}  # fmt: skip


@cache
def _code(name: str) -> str | None:
    """The one-letter code: in lower case for a modified residue, " " if it has no parent, None for no amino acid."""
    known = gemmi.find_tabulated_residue(name.strip())
    return known.one_letter_code if known is not None and known.is_amino_acid() else _FORCE_FIELD_NAMES.get(name)


class Residue:
    def __init__(self, first: Atom) -> None:
        self.name, self.is_hetero, self.start = first.residue, first.is_hetero, first.xyz
        self.chain, self.part, number, insertion = first.place
        self.label = number.strip() + insertion.strip()
        self.b_factor = first.b_factor
        self.number = int(number) if number.strip().removeprefix("-").isdecimal() else None
        self.location = first.location  # The alternate location that is read.
        self.atoms = {first.name: first.xyz}

    @property
    def letter(self) -> str:
        return (_code(self.name) or "").strip().upper() or "X"

    @property
    def is_amino_acid(self) -> bool:
        """A calcium ion is called CA too, so a residue of unknown name must have a backbone."""
        return "CA" in self.atoms and bool(_code(self.name) or {"N", "C"} <= self.atoms.keys())

    @property
    def is_modified(self) -> bool:
        return (_code(self.name) or "").islower()

    @property
    def molecule(self) -> tuple[str, int | str]:
        return self.chain, self.part

    def leads_to(self, other: "Residue") -> bool:
        """Whether a peptide bond joins this residue to the other."""
        if "C" in self.atoms and "N" in other.atoms:
            return dist(self.atoms["C"], other.atoms["N"]) < _PEPTIDE_BOND
        return dist(self.atoms["CA"], other.atoms["CA"]) < _CA_STEP and self.steps_to(other) >= 0

    def steps_to(self, other: "Residue") -> int:
        """By how much the other's number is higher; 0 if one is not a plain number."""
        return 0 if self.number is None or other.number is None else other.number - self.number


def protein_residues(atoms: Iterable[Atom]) -> list[Residue]:
    """The amino acids that are part of a chain, and so no ligands."""
    residues = [residue for residue in _residues(atoms) if residue.is_amino_acid]
    sizes = Counter(residue.molecule for residue in residues)
    pieces = _bonded_pieces(residues)
    chain: list[Residue] = []
    loose = []
    for at, piece in enumerate(pieces):
        is_alone = len(piece) == sizes[piece[0].molecule] == 1
        is_listed_as_protein = not is_alone and not all(residue.is_hetero for residue in piece)
        following = pieces[at + 1][0] if at + 1 < len(pieces) else None
        if is_listed_as_protein or len(piece) >= MIN_RESIDUES or _lies_in_a_gap(piece, chain, following):
            chain += piece
        else:
            loose.append(piece)
    return _with_bonded(chain, loose) if loose else chain


def _residues(atoms: Iterable[Atom]) -> list[Residue]:
    """Each at its first location. A number that comes again in another place is another residue."""
    residues: list[Residue] = []
    latest: dict[object, Residue] = {}
    for atom in atoms:
        residue = latest.get(atom.place)
        is_current = residue is not None and residue is residues[-1]
        if residue and atom.location and atom.location != residue.location:
            if residue.location or (is_current and atom.name in residue.atoms):
                continue
            residue.location = atom.location
        if residue and is_current and atom.name not in residue.atoms:
            residue.atoms[atom.name] = atom.xyz
        elif residue and dist(residue.start, atom.xyz) < _RESIDUE_REACH:
            residue.atoms.setdefault(atom.name, atom.xyz)
        else:
            latest[atom.place] = Residue(atom)
            residues.append(latest[atom.place])
    return residues


def _bonded_pieces(residues: list[Residue]) -> list[list[Residue]]:
    pieces: list[list[Residue]] = []
    for residue in residues:
        if pieces and pieces[-1][-1].leads_to(residue):
            pieces[-1].append(residue)
        else:
            pieces.append([residue])
    return pieces


def _lies_in_a_gap(piece: list[Residue], chain: list[Residue], following: Residue | None) -> bool:
    """Whether residues that are bonded to no others are numbered as a part of the chain around them."""
    first, last = piece[0], piece[-1]
    after_previous = chain[-1].steps_to(first) if chain and chain[-1].chain == first.chain else 0
    is_followed = following and following.chain == last.chain and not following.is_hetero
    before_next = last.steps_to(following) if following and is_followed else 0
    if after_previous > 0 and before_next > 0:
        return True
    # Beyond a chain's end, a common amino acid under HETATM is a ligand. So is any residue with the very next number.
    may_be_terminal = first.is_modified or not first.is_hetero
    return may_be_terminal and any(1 < steps <= _LONGEST_GAP for steps in (after_previous, before_next))


def _with_bonded(chain: list[Residue], loose: list[list[Residue]]) -> list[Residue]:
    """Some programs list a chain's modified residues after it, among the ligands. Each goes where it is bonded."""
    by_first = {(piece[0].chain, piece[0].number): piece for piece in loose}
    by_last = {(piece[-1].chain, piece[-1].number): piece for piece in loose}
    whole: list[Residue] = []
    for residue in chain:
        number = residue.number or 0
        before, after = by_last.get((residue.chain, number - 1)), by_first.get((residue.chain, number + 1))
        if before and before[-1].leads_to(residue):
            whole += before
        whole.append(residue)
        if after and residue.leads_to(after[0]):
            whole += after
    return list(dict.fromkeys(whole))
