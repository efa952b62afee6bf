"""3Di states (van Kempen et al. 2024): from a backbone, or ready made in FASTA."""

import re
from functools import cache
from pathlib import Path

import mini3di
import numpy as np

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.formats.fasta import Record, read_fasta

STATES = "ACDEFGHIKLMNPQRSTVWYX"

# Where Cβ, N and C lie from their Cα, by least squares on 270 SCOP domains, as multiples of the vectors that
# `complete_backbone` lists. The error is 0.2 to 0.4 Å.
_PLACES = np.array([
    [1.102, -0.847, -0.960, -0.165, 0.027, 0.088, -0.224],
    [-1.376, -0.082, -0.356, -0.016, 0.014, 0.022, -0.010],
    [0.032, 1.379, -0.055, 0.057, 0.062, 0.086, 0.399],
])  # fmt: skip
_encoder = cache(mini3di.Encoder)


def complete_backbone(atoms: np.ndarray) -> np.ndarray:
    """A `Backbone`'s atoms, with those of each residue that lacks N or C placed from the Cα trace."""
    trace = atoms[:, 0]
    steps = np.diff(trace, axis=0)
    steps = np.pad(steps / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-6), ((2, 2), (0, 0)))
    before, into, out, after = (steps[shift : shift + len(trace)] for shift in range(4))
    vectors = [into, out, np.cross(into, out), before, after, np.cross(before, into), np.cross(out, after)]
    placed = trace[:, None] + np.einsum("av,vrx->rax", _PLACES, vectors)
    lacking = np.isnan(atoms[:, 2:]).any(axis=(1, 2))
    whole = atoms.copy()
    whole[lacking, 1:] = placed[lacking]
    return whole


def states_of(atoms: np.ndarray) -> str:
    centred = complete_backbone(atoms) - atoms[:, 0].mean(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):  # Atoms that coincide have no direction between them.
        return _encoder().build_sequence(_encoder().encode_atoms(*centred.transpose(1, 0, 2)))


def read_states(path: str | Path, sequences: str | Path | None, progress: Progress) -> list[tuple[Record, str]]:
    """Each record of 3Di states, with its amino acids from the file `sequences`, or with "" if there is none."""
    records = read_fasta(path, progress)
    for record in records:
        if strange := re.search(f"[^{STATES}]", record.sequence):
            raise PuntError(f"{path}, line {record.line}: {record.id} holds {strange[0]!r}, which is no 3Di state")
    if _are_amino_acids("".join(record.sequence for record in records[:1000])):
        raise PuntError(f"{path}: these look like amino acids, not 3Di states; are the two files swapped?")
    if sequences is None:
        return [(record, "") for record in records]
    partners = {record.id: record for record in read_fasta(sequences, progress)}
    joined = []
    for record in records:
        if not (partner := partners.get(record.id)):
            raise PuntError(
                f"{sequences}: there is no record for {record.id}, which is on line {record.line} of {path}"
            )
        if len(partner.sequence) != len(record.sequence):
            raise PuntError(
                f"{sequences}, line {partner.line}: {record.id} has {len(partner.sequence)} amino acids, "
                f"but {len(record.sequence)} 3Di states in {path}"
            )
        joined.append((record._replace(description=record.description or partner.description), partner.sequence))
    return joined


def _are_amino_acids(text: str) -> bool:
    """The two alphabets have the same letters. But 3Di states come in runs, and amino acids C, H, M and W are rare."""
    letters = np.frombuffer(text.encode(), np.uint8)
    rare = sum(map(text.count, "CHMW")) / len(text)
    return len(text) >= 500 and rare < 0.11 and np.mean(letters[1:] == letters[:-1]) < 0.12
