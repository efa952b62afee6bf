"""Domains from the user's files, and their labels."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from punt_gui.core.arguments import argument
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.formats.fasta import Record, iter_fasta
from punt_gui.formats.tables.cells import examples
from punt_gui.scorers.base import Scorer
from punt_gui.scorers.domain import PART_NAMES, Domain, standard_letters

MAX_RESIDUES = 50_000


def read_domains(
    sequences: str | Path | None, structures: str | Path | None = None, progress: Progress = silent, note: Note = ignore
) -> list[Domain]:
    """From amino acids in FASTA, from coordinate files, or from 3Di strings in FASTA with or without amino acids."""
    if structures is not None:
        domains = _structures(structures, sequences, progress, note)
    elif sequences is not None:
        domains = [protein(record, sequences) for record in iter_fasta(sequences, progress, note)]
    else:
        raise PuntError(f"give sequences ({argument('sequences')}) or structures ({argument('structures')})")
    for domain in domains:
        if len(domain) > MAX_RESIDUES:
            raise PuntError(
                f"{structures or sequences}: {domain.id} has {len(domain):,} residues; Punt's limit is {MAX_RESIDUES:,}"
            )
    return domains


def protein(record: Record, path: str | Path) -> Domain:
    letters = record.sequence
    bases = [letters.count(base) for base in "ACG"] + [letters.count("T") + letters.count("U")]
    share = (sum(bases) + letters.count("N")) / len(letters)
    if np.count_nonzero(bases) >= 3 and len(letters) >= 12 and share >= 0.95:
        place = f"{path}, line {record.line}" if record.line else path
        raise PuntError(f"{place}: the record {record.id} holds nucleotides, not amino acids; translate it")
    return Domain(record.id, standard_letters(letters), description=record.description)


def _structures(path: str | Path, sequences: str | Path | None, progress: Progress, note: Note) -> list[Domain]:
    from punt_gui.formats.structures.reader import read_structures

    found, skipped = read_structures(path, sequences, progress)
    for reason in skipped:
        note(f"skipped {reason}")
    if skipped:
        note(f"{len(skipped):,} of {len(skipped) + len(found):,} files could not be used")
    return [Domain(one.id, standard_letters(one.sequence), one.states, one.trace, one.description) for one in found]


def check_parts(domains: Sequence[Domain], scorers: Iterable[Scorer], path: str | Path | None) -> None:
    """Refuse domains that lack what a scorer works on."""
    for scorer in scorers:
        for part in scorer.needs:
            if lacking := [domain.id for domain in domains if not domain.has(part)]:
                raise PuntError(
                    f"{path}: {scorer.source().program} needs {PART_NAMES[part]}, and there are none for "
                    f"{examples(lacking)}"
                    + ("" if part == "sequence" else f". Give structures with {argument('structures')}.")
                )
