"""Smith-Waterman on 3Di states and amino acids together, with the weights and gap costs of Foldseek."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scoring_matrices import ScoringMatrix

from punt_gui.compute.simd import blank, groups, kernel, larger, load, store, zeros
from punt_gui.core.arrays import Floats, Ints, offsets
from punt_gui.core.errors import PuntError
from punt_gui.scorers.base import Domains, PairScorer
from punt_gui.study.scores import Source

if TYPE_CHECKING:
    from punt_gui.compute.runner import Runner

ALPHABET = "ACDEFGHIKLMNPQRSTVWYX"  # Of both the states and the amino acids. X scores 0 with anything.
SIZE = len(ALPHABET)
UNITS = 4  # The kernel counts in whole quarters of a score.
WEIGHTS = {"3DI": 2.1 / 2, "BLOSUM62": 1.4 / 2}  # Foldseek's scores per bit, on tables in half bits.
GAP_FIRST, GAP_NEXT = 10 * UNITS, 1 * UNITS
NEIGHBOURS = 20  # On each side of a residue; their composition corrects its scores.
TYPICAL_LENGTH = 150
BACKGROUND = np.array([  # Per thousand, in SCOP40.
    [47, 35, 139, 22, 28, 34, 38, 23, 23, 69, 11, 29, 78, 55, 36, 63, 21, 198, 25, 24, 0],
    [80, 14, 58, 70, 40, 72, 23, 58, 59, 94, 18, 42, 46, 37, 52, 60, 54, 71, 14, 34, 4],
]) / 1000  # fmt: skip
_HEADROOM = 1000  # More than a pair of residues can score.
_CODES = np.array([ALPHABET.find(chr(byte)) % SIZE for byte in range(256)], np.uint8)


@cache
def tables() -> np.ndarray:
    """The scores of two states and of two amino acids, in `UNITS`; shape (2, SIZE, SIZE)."""
    plain = [np.array(ScoringMatrix.from_name(name).shuffle(ALPHABET[:-1])) * share for name, share in WEIGHTS.items()]
    return np.pad(np.rint(UNITS * np.array(plain)), ((0, 0), (0, 1), (0, 1))).astype(np.int16)


class Residues(NamedTuple):
    """Domains, end to end."""

    codes: np.ndarray  # Shape (residues, 2): the state and the amino acid.
    bias: np.ndarray  # Added to every score of the residue.
    starts: Ints

    @classmethod
    def of(cls, domains: Domains, composition: float) -> "Residues":
        texts = (
            "".join(domain.states for domain in domains),
            "".join(domain.sequence or "X" * len(domain.states) for domain in domains),
        )
        codes = np.stack([_CODES[np.frombuffer(text.encode(), np.uint8)] for text in texts], axis=1)
        starts = offsets(np.array([len(domain.states) for domain in domains]))
        excess = _local_excess(codes, starts, tables(), np.einsum("tab,tb->ta", tables(), BACKGROUND))
        return cls(codes, np.rint(-composition * excess).astype(np.int16), starts)


@kernel
def _local_excess(codes: np.ndarray, starts: np.ndarray, scores: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """How much better each residue scores against its neighbours than against the background."""
    excess = np.zeros(len(codes))
    for domain in range(len(starts) - 1):
        for i in range(starts[domain], starts[domain + 1]):
            low, high = max(i - NEIGHBOURS, starts[domain]), min(i + NEIGHBOURS + 1, starts[domain + 1])
            for part in range(2 if high - low > 1 else 0):
                own = codes[i, part]
                total = -scores[part, own, own]
                for j in range(low, high):
                    total += scores[part, own, codes[j, part]]
                excess[i] += total / (high - low - 1) - expected[part, own]
    return excess


@kernel
def _profile(targets: Residues, group: np.ndarray, scores: np.ndarray, dtype: Any) -> np.ndarray:
    """For each position of the group's targets, the score of each state and then of each amino acid."""
    codes, bias, starts = targets
    profile = blank((starts[group + 1] - starts[group]).max() * 2 * SIZE, dtype)
    profile[:] = -_HEADROOM
    for element, target in enumerate(group):
        for position, at in enumerate(range(starts[target], starts[target + 1])):
            for letter in range(SIZE):
                profile[2 * SIZE * position + letter, element] = scores[0, codes[at, 0], letter] + bias[at]
                profile[2 * SIZE * position + SIZE + letter, element] = scores[1, codes[at, 1], letter]
    return profile


@kernel
def _align(queries: Residues, rows: np.ndarray, profile: np.ndarray) -> np.ndarray:
    """The best local score of each of the queries `rows` against each target, in the profile's dtype."""
    found = blank(len(rows), profile.dtype)
    for place, row in enumerate(rows):
        span = slice(queries.starts[row], queries.starts[row + 1])
        codes, bias = queries.codes[span], queries.bias[span]
        column = blank(2 * len(codes), profile.dtype)  # By turns, a cell's score and that of a gap along the target.
        best = zeros(profile)
        for at in range(0, len(profile), 2 * SIZE):
            diagonal = down = zeros(profile)
            for i in range(len(codes)):
                pair = load(profile, at + codes[i, 0]) + load(profile, at + SIZE + codes[i, 1]) + bias[i]
                across = load(column, 2 * i + 1)
                # Leaving `down` out until the cell is stored shortens the chain from one cell to the next.
                cell = larger(larger(diagonal + pair, 0), across)
                diagonal, best = load(column, 2 * i), larger(best, cell)
                store(column, 2 * i, larger(cell, down))
                store(column, 2 * i + 1, larger(across - GAP_NEXT, cell - GAP_FIRST))
                down = larger(down - GAP_NEXT, cell - GAP_FIRST)
        store(found, place, best)
    return found


def raw_scores(queries: Residues, targets: Residues) -> Floats:
    """Smith-Waterman scores, shape (queries, targets). Those too high for 16 bits are made again in 32."""
    rows = np.arange(len(queries.starts) - 1)
    scores = np.empty((len(rows), len(targets.starts) - 1))
    for group in groups(np.diff(targets.starts).tolist()):
        found = _align(queries, rows, _profile(targets, group, tables(), np.int16)).astype(np.int32)
        if len(high := np.flatnonzero(found.max(axis=1) > np.iinfo(np.int16).max - _HEADROOM)):
            found[high] = _align(queries, high, _profile(targets, group, tables(), np.int32))
        scores[:, group] = found[:, : len(group)] / UNITS
    return scores


@dataclass(frozen=True)
class ThreeDi(PairScorer):
    """Both corrections are ours, and were chosen on families of SCOP40 that are not among its test rows."""

    composition: float = 0.15  # The share of its local excess that each residue of a pair gives up.
    length_power: float = 0.15

    needs = ("states",)
    measure = "similarity"
    symmetric = True
    block = 1024

    def source(self) -> Source:
        options = f"gaps of 9 + k, composition × {self.composition:g}, over (n·m)^{self.length_power:g}"
        return Source("Smith-Waterman on 3Di states and amino acids", "", options)

    def prepare(self, domains: Domains, database: Domains, runner: "Runner") -> Domains:
        for domain in domains:
            if bool(domain.sequence) != bool(database[0].sequence):
                raise PuntError(
                    f"one of {domain.id} and {database[0].id} has amino acids beside its 3Di states and the other has "
                    "none, so their scores would be on another scale; give amino acids for all domains or for none"
                )
        return domains

    def similarity(self, scores: Floats) -> Floats:
        """As logarithms, so that a few close relatives do not drown the many distant ones."""
        return np.log1p(scores)

    def score(self, queries: Domains, targets: Domains) -> Floats:
        rows, columns = Residues.of(queries, self.composition), Residues.of(targets, self.composition)
        areas = np.outer(np.diff(rows.starts), np.diff(columns.starts)) / TYPICAL_LENGTH**2
        return raw_scores(rows, columns) / areas**self.length_power
