"""Giving each candidate its log-odds of being right, and choosing the best set that does not overlap."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Arrays, Floats, Ints
from punt_gui.models.fusion.ranker import Ranker
from punt_gui.predicting.annotating.candidates import DomainCandidates, find_candidates
from punt_gui.predicting.annotating.context import context_features
from punt_gui.predicting.annotating.cuts import Cuts, best_apart
from punt_gui.predicting.annotating.library import Library
from punt_gui.predicting.annotating.search import ChainSearch

LEAST_LOG_ODDS = -6.0  # A weaker candidate is never chosen.
TILE, MARGIN = 200, 100  # Vectors. A long chain is searched in tiles, each with this much more on either side.


class DomainJudge(NamedTuple):
    """The junk probe, and two rankers from each fold of the trials: one for a candidate alone, and one in context."""

    probe: Floats
    alone: Sequence[Ranker]
    in_context: Sequence[Ranker]

    def log_odds(self, candidates: DomainCandidates, library: Library, length: int) -> Floats:
        """Of all the candidates of a chain of `length` vectors."""
        first = np.mean([ranker(candidates.features) for ranker in self.alone], axis=0)
        features = context_features(candidates, first, library.company(candidates.classes), length)
        return np.mean([ranker(features) for ranker in self.in_context], axis=0)

    def arrays(self) -> Arrays:
        arrays = {"probe": self.probe}
        for kind in self._fields[1:]:
            arrays |= {
                f"{kind}_{part}": np.array([getattr(each, part) for each in getattr(self, kind)])
                for part in Ranker._fields
            }
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "DomainJudge":
        alone, in_context = (
            list(map(Ranker, *(arrays[f"{kind}_{part}"] for part in Ranker._fields))) for kind in cls._fields[1:]
        )
        return cls(arrays["probe"], alone, in_context)


def chosen_among(candidates: DomainCandidates, log_odds: Floats) -> Ints:
    """The likeliest first. So a stricter target only ever takes domains away."""
    chosen = best_apart(candidates.clashes(), log_odds)
    return chosen[log_odds[chosen] >= LEAST_LOG_ODDS]


class Chosen(NamedTuple):
    """A chain's domains, the likeliest first. `owners` has each vector's domain, or -1."""

    references: Ints
    log_odds: Floats
    owners: Ints


def choose_domains(library: Library, judge: DomainJudge, vectors: Floats) -> Chosen:
    owners = np.full(len(vectors), -1)
    tiles = [tile for start, stop in _tiles(len(vectors)) if (tile := _in_tile(library, judge, vectors, start, stop))]
    if not tiles:
        return Chosen(np.empty(0, int), np.empty(0), owners)
    candidates, log_odds = (
        DomainCandidates.joined([tile[0] for tile in tiles]),
        np.concatenate([tile[1] for tile in tiles]),
    )
    chosen = chosen_among(candidates, log_odds)
    is_likely = log_odds[chosen] > 0
    # Where two overlap, what a likely domain aligns to goes before another's extension.
    for cuts, claims in ((candidates.cuts, np.ones_like(is_likely)), (candidates.cores, is_likely)):
        for domain in np.flatnonzero(claims)[::-1]:
            for start, stop in cuts.take(chosen[domain]).pieces:
                owners[start:stop] = domain
    return Chosen(candidates.references[chosen], log_odds[chosen], _anchored(owners, candidates.cores.take(chosen)))


def _anchored(owners: Ints, cores: Cuts) -> Ints:
    """Without the stretches that a domain holds beyond another, apart from all that it aligns to."""
    if not len(cores.start):
        return owners
    places, own_core = np.arange(len(owners)), cores.take(owners)
    in_core = np.logical_or.reduce([(start <= places) & (places < stop) for start, stop in own_core.pieces])
    stretch = np.cumsum(np.diff(owners, prepend=-1) != 0)
    return np.where(np.isin(stretch, stretch[in_core]), owners, -1)


def _tiles(length: int) -> list[tuple[int, int]]:
    count = 1 if length <= TILE + 2 * MARGIN else -(-length // TILE)
    return [(length * at // count, length * (at + 1) // count) for at in range(count) if length]


def _in_tile(
    library: Library, judge: DomainJudge, vectors: Floats, start: int, stop: int
) -> tuple[DomainCandidates, Floats] | None:
    """The candidates whose middle is in the tile, at their places on the whole chain, and their log-odds."""
    first = max(0, start - MARGIN)
    search = ChainSearch(library, vectors[first : stop + MARGIN])
    candidates = find_candidates(search, judge.probe)
    if candidates is None:
        return None
    log_odds = judge.log_odds(candidates, library, search.length)
    cuts, cores = (Cuts(*(ends + first for ends in each)) for each in (candidates.cuts, candidates.cores))
    middle = (cuts.start + cuts.stop) // 2
    kept = (start <= middle) & (middle < stop) & (log_odds >= LEAST_LOG_ODDS)
    return candidates._replace(cuts=cuts, cores=cores).take(kept), log_odds[kept]
