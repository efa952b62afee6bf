"""A pack at work: one protein's domains, from its residue vectors."""

from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.predicting.annotating.choosing import DomainJudge, choose_domains
from punt_gui.predicting.annotating.domains import residues_in, segments_of
from punt_gui.predicting.annotating.library import Encoder, Library, StoredVectors
from punt_gui.predicting.annotating.proteins import QueryProtein
from punt_gui.predicting.annotating.spaces import STEP
from punt_gui.predicting.screening import LEAST_COMPLEX_SHARE, SHORTEST_DOMAIN, low_complexity
from punt_gui.scorers.embedding.checkpoint import find_checkpoint
from punt_gui.study.labels import Labels
from punt_gui.study.pack import Pack

SHORTEST_SEGMENT = 6  # Residues.


class ProteinDomains(NamedTuple):
    """Each domain's best reference and log-odds, and a row of (domain, start, end) for each of their segments."""

    references: Ints
    log_odds: Floats
    segments: Ints


def check_language_model(pack: Pack, progress: Progress) -> None:
    """Downloads it, if need be."""
    name, version, _ = pack.language_model
    if find_checkpoint(name, progress).version != version:
        raise PuntError(f"{name}: its weights are not those that the pack was made with. Restore them, or pack again.")


def stored_vectors(pack: Pack) -> StoredVectors:
    return StoredVectors(*(pack.arrays[name] for name in StoredVectors._fields))


class Annotator:
    def __init__(self, pack: Pack) -> None:
        try:
            stored, encoder = stored_vectors(pack), Encoder.from_arrays(pack.arrays)
            stored.check(len(pack.ids), encoder)
            labels = Labels(pack.ids, pack.classes, pack.families, np.zeros(len(pack.ids), np.int8), pack.tree)
            self.library, self._judge = Library.of(encoder, labels, stored), DomainJudge.from_arrays(pack.arrays)
            width = len(encoder.residues.mean)
            choose_domains(self.library, self._judge, np.random.default_rng(0).normal(size=(50, width)).astype("f4"))
        except (ValueError, LookupError, TypeError) as error:
            raise PuntError(f"the pack {pack.title} is corrupt ({error}). Copy it or make it again.") from error

    def domains_of(self, protein: QueryProtein, vectors: Floats) -> ProteinDomains:
        length = len(protein.sequence)
        is_kept = ~residues_in(protein.left_out, length)
        searched = np.flatnonzero(is_kept[::STEP])
        chosen = choose_domains(self.library, self._judge, vectors[searched])
        owners = np.full(len(vectors), -1)
        owners[searched] = chosen.owners
        owners = np.where(is_kept, owners.repeat(STEP)[:length], -1)
        is_ordinary, rows = ~low_complexity(protein.sequence), []
        kept: list[int] = []
        for domain in range(len(chosen.references)):
            inside = _without_tags(owners == domain, is_ordinary)
            segments = [each for each in segments_of(inside) if each.length >= SHORTEST_SEGMENT]
            if sum(each.length for each in segments) >= SHORTEST_DOMAIN:
                rows += [(len(kept), *each) for each in segments]
                kept.append(domain)
        return ProteinDomains(chosen.references[kept], chosen.log_odds[kept], np.array(rows, int).reshape(-1, 3))


def _without_tags(inside: np.ndarray, is_ordinary: np.ndarray) -> np.ndarray:
    """A domain less its ends of low complexity. Nothing is left of one that has hardly anything else."""
    ordinary = np.flatnonzero(inside & is_ordinary)
    trimmed = np.zeros_like(inside)
    if len(ordinary) > LEAST_COMPLEX_SHARE * inside.sum():
        trimmed[ordinary[0] : ordinary[-1] + 1] = inside[ordinary[0] : ordinary[-1] + 1]
    return trimmed
