"""The proteins to annotate, from FASTA, from structures, or from a mapping of ids to sequences."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress
from punt_gui.formats.fasta import checked_record, iter_fasta
from punt_gui.formats.structures.reader import holds_fasta
from punt_gui.formats.structures.whole_chains import CONFIDENT, WholeChain, read_whole_chains
from punt_gui.predicting.annotating.domains import Segment, segments_of
from punt_gui.scorers.domain import standard_letters
from punt_gui.scorers.inputs import MAX_RESIDUES, protein
from punt_gui.study.store.guard import is_stream

SHORTEST_LEFT_OUT = 5  # Fewer residues of low confidence within a chain are a turn, which does not split a domain.
_FASTA_ENDINGS = {".fa", ".faa", ".fasta", ".fas"}


class QueryProtein(NamedTuple):
    id: str
    sequence: str
    numbers: tuple[str, ...] = ()
    left_out: tuple[Segment, ...] = ()


ProteinSource = str | Path | Sequence[str | Path] | Mapping[str, str]


def read_proteins(source: ProteinSource, progress: Progress, note: Note) -> list[QueryProtein]:
    if isinstance(source, str | Path | Mapping):
        return _of_one_source(source, progress, note)
    found: dict[str, tuple[str | Path, QueryProtein]] = {}
    for path in source:
        for each in _of_one_source(path, progress, note):
            first_path, first = found.setdefault(each.id, (path, each))
            if first != each:
                raise PuntError(f"{first_path} and {path} give the id {each.id} to two different proteins")
    return [each for _, each in found.values()] or _of_one_source({}, progress, note)


def _of_one_source(source: str | Path | Mapping[str, str], progress: Progress, note: Note) -> list[QueryProtein]:
    where = "the proteins" if isinstance(source, Mapping) else str(source)
    if isinstance(source, Mapping):
        records = (checked_record(name, sequence) for name, sequence in source.items())
    elif _FASTA_ENDINGS & set(Path(source).suffixes) or is_stream(Path(source)) or holds_fasta(Path(source)):
        records = (record for record in iter_fasta(source, progress, note))
    else:
        return _of_structures(read_whole_chains(Path(source), progress, note), note)
    proteins = [QueryProtein(record.id, protein(record, where).sequence) for record in records]
    if not proteins:
        raise PuntError("there is no protein to annotate")
    for each in proteins:
        if (length := len(each.sequence)) > MAX_RESIDUES:
            raise PuntError(f"{where}: {each.id} has {length:,} residues; Punt's limit is {MAX_RESIDUES:,}")
    return proteins


def _of_structures(chains: list[WholeChain], note: Note) -> list[QueryProtein]:
    if n_predicted := sum(chain.plddt is not None for chain in chains):
        note(
            f"{n_predicted:,} of {len(chains):,} chains are predictions; residues under pLDDT {CONFIDENT} are left out"
        )
    return [QueryProtein(each.id, standard_letters(each.sequence), each.numbers, _unsure(each)) for each in chains]


def _unsure(chain: WholeChain) -> tuple[Segment, ...]:
    if chain.plddt is None:
        return ()
    stretches = segments_of(chain.plddt < CONFIDENT)
    return tuple(
        each
        for each in stretches
        if each.length >= SHORTEST_LEFT_OUT or each.start == 1 or each.end == len(chain.plddt)
    )
