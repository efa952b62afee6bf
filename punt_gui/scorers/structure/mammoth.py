"""MAMMOTH (Ortiz, Strauss and Olmea 2002), written from its description."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from punt_gui.compute.simd import WIDTH, groups, kernel
from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.errors import PuntError
from punt_gui.scorers.base import Domains, PairScorer
from punt_gui.scorers.structure.maxsub import max_sub
from punt_gui.scorers.structure.windows import WINDOW, align_windows, residue_pairs, unit_vectors
from punt_gui.study.scores import Source


class _Chains(NamedTuple):
    """Up to `WIDTH` chains, side by side and padded with zeros."""

    vectors: np.ndarray  # Shape (vectors, 3, WIDTH).
    windows: Ints
    traces: np.ndarray  # Centred; shape (chains, residues, 3).

    @classmethod
    def of(cls, traces: Sequence[np.ndarray]) -> "_Chains":
        lengths = np.array([len(trace) for trace in traces])
        vectors = np.zeros((lengths.max() - 1, 3, WIDTH), np.float32)
        padded = np.zeros((len(traces), lengths.max(), 3), np.float32)
        for element, trace in enumerate(traces):
            vectors[: len(trace) - 1, :, element] = unit_vectors(trace)
            padded[element, : len(trace)] = _centred(trace)
        return cls(vectors, lengths - WINDOW, padded)


def _centred(trace: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(trace - trace.mean(axis=0, dtype=np.float64), dtype=np.float32)


@kernel
def _core(query: np.ndarray, target: np.ndarray, partners: np.ndarray) -> np.ndarray:
    pairs = residue_pairs(partners)
    return pairs[max_sub(query[pairs[:, 0]], target[pairs[:, 1]])]


@kernel
def _core_sizes(query: np.ndarray, targets: np.ndarray, partners: np.ndarray) -> np.ndarray:
    return np.array([len(_core(query, targets[element], partners[element])) for element in range(len(partners))])


def significance(matched: np.ndarray, shorter: np.ndarray) -> Floats:
    """−ln P of superposing `matched` residues by chance, where the shorter chain has `shorter`."""
    z = (100 * matched / shorter - 747.29 * shorter**-0.7971) / (124.99 * shorter**-0.6882)
    return np.abs(np.log(-np.expm1(-np.exp(-0.730 * (1.2825755 * z + 0.5772)))))


def _rank(trace: np.ndarray) -> tuple[int, float]:
    """Orders chains by length, then by spread. The lower of two is aligned as the query, so scores are symmetric."""
    return len(trace), float(trace.var(axis=0, dtype=np.float64).sum())


def _upward_scores(queries: Sequence[np.ndarray], targets: Sequence[np.ndarray]) -> Floats:
    """The scores of each query with the targets of no lower `_rank`, and NaN for the rest."""
    scores = np.full((len(queries), len(targets)), np.nan)
    own = [(row, _rank(xyz), unit_vectors(xyz), _centred(xyz)) for row, xyz in enumerate(queries) if len(xyz) > WINDOW]
    ranks = [_rank(trace) for trace in targets]
    for group in groups(ranks):
        if ranks[group[0]][0] <= WINDOW:
            break
        chains = _Chains.of([targets[column] for column in group])
        for row, rank, vectors, trace in own:
            if count := sum(ranks[column] >= rank for column in group):
                _, partners = align_windows(vectors, chains.vectors, chains.windows[:count])
                sizes = _core_sizes(trace, chains.traces, partners)
                scores[row, group[:count]] = significance(sizes, np.array(len(trace)))
    return scores


def common_core(query: np.ndarray, target: np.ndarray) -> Ints:
    """The residues of two Cα traces that MAMMOTH superposes, shape (pairs, 2)."""
    if min(len(query), len(target)) <= WINDOW:
        raise PuntError(f"a chain of under {WINDOW + 1} residues is too short to align")
    if _rank(query) > _rank(target):
        return common_core(target, query)[:, ::-1]
    chains = _Chains.of([target])
    _, partners = align_windows(unit_vectors(query), chains.vectors, chains.windows)
    return _core(_centred(query), chains.traces[0], partners[0])


@dataclass(frozen=True)
class Mammoth(PairScorer):
    needs = ("trace",)
    measure = "-ln p"
    symmetric = True

    def source(self) -> Source:
        return Source("MAMMOTH, as written in Punt", "", "windows of 7, gaps of 7 + 0.45 k, MaxSub within 4 Å")

    def score(self, queries: Domains, targets: Domains) -> Floats:
        rows, columns = ([np.asarray(domain.trace) for domain in side] for side in (queries, targets))
        upward = _upward_scores(rows, columns)
        return np.fmax(upward, (upward if queries is targets else _upward_scores(columns, rows)).T)
