"""The local alignment kernel of Saigo et al. (2004): a sum over all local alignments of two sequences.

The recurrence runs on plain numbers, for many targets at once. The few pairs that overflow, or that would leave
most SIMD elements empty, are done one by one with an exponent beside each cell.
"""

import math
from dataclasses import dataclass, replace

import numba
import numpy as np

from punt_gui.compute.compiled import compiled
from punt_gui.core.arrays import Floats, Ints
from punt_gui.scorers.base import Domains, PairScorer
from punt_gui.scorers.sequence.substitution import BLOSUM62, encode_all
from punt_gui.study.scores import Source

SIMD_WIDTH = 32
_STEP = 2.0**400  # The ratio between one exponent and the next.


@dataclass(frozen=True)
class LocalAlignment(PairScorer):
    """The score is ln(K) / `beta`. A gap of length k costs `gap_open` + (k − 1) · `gap_extend`."""

    measure = "raw-score"
    symmetric = True
    block = 384

    beta: float = 0.5
    gap_open: float = 11
    gap_extend: float = 1

    def source(self) -> Source:
        options = f"BLOSUM62, b = {self.beta:g}, d = {self.gap_open:g}, e = {self.gap_extend:g}"
        return Source("the local alignment kernel", options=options)

    def variants(self) -> list["LocalAlignment"]:
        return [replace(self, beta=beta) for beta in (0.5, 0.35, 0.8)]

    def score(self, queries: Domains, targets: Domains) -> Floats:
        order = np.argsort([len(target) for target in targets])
        logs = np.empty((len(queries), len(targets)))
        logs[:, order] = _log_kernels(
            *encode_all([query.sequence for query in queries]),
            *encode_all([targets[at].sequence for at in order]),
            np.exp(self.beta * BLOSUM62.astype(float)),
            math.exp(-self.beta * self.gap_open),
            math.exp(-self.beta * self.gap_extend),
        )
        return logs / self.beta


@compiled()
def _log_kernels(
    queries: Ints, query_starts: Ints, targets: Ints, starts: Ints, match: Floats, opening: float, extension: float
) -> Floats:
    logs = np.empty((len(query_starts) - 1, len(starts) - 1))
    for first in range(0, logs.shape[1], SIMD_WIDTH):
        edges = starts[first : first + SIMD_WIDTH + 1]
        lengths = np.diff(edges)
        # By target position, query letter and target. Past a target's end nothing matches.
        weights = np.zeros((lengths.max(), len(match), SIMD_WIDTH))
        for element, length in enumerate(lengths):
            for j in range(length):
                weights[j, :, element] = match[targets[edges[element] + j]]
        for row in range(len(logs)):
            query = queries[query_starts[row] : query_starts[row + 1]]
            sums = _sums(query, weights, opening, extension) if len(lengths) > 2 else np.full(SIMD_WIDTH, np.inf)
            for element in range(len(lengths)):
                if np.isfinite(sums[element]):
                    logs[row, first + element] = math.log1p(sums[element])
                else:
                    target = targets[edges[element] : edges[element + 1]]
                    logs[row, first + element] = _scaled_log_kernel(query, target, match, opening, extension)
    return logs


@compiled(fastmath={"contract"})
def _sums(query: Ints, weights: Floats, opening: float, extension: float) -> Floats:
    """Σ M for each target."""
    totals, gaps = (
        np.zeros((len(query), SIMD_WIDTH)),
        np.zeros((len(query), SIMD_WIDTH)),
    )  # M + X + Y, and the next Y.
    sums, diagonal, x = np.zeros(SIMD_WIDTH), np.zeros(SIMD_WIDTH), np.zeros(SIMD_WIDTH)
    for j in range(len(weights)):
        diagonal[:] = 0
        x[:] = 0
        for i in range(len(query)):
            letter = query[i]
            for element in range(weights.shape[2]):
                m = weights[j, letter, element] * (1 + diagonal[element])
                above, left = x[element], gaps[i, element]
                diagonal[element] = totals[i, element]
                totals[i, element] = m + above + left
                gaps[i, element] = opening * (m + above) + extension * left
                x[element] = opening * m + extension * above
                sums[element] += m
        if j % 64 == 63 and np.isfinite(sums).sum() == 0:
            break
    return sums


@numba.njit(inline="always")
def _shrunk(steps: int) -> float:
    return 1.0 if steps == 0 else 1 / _STEP if steps == 1 else 0.0


@compiled()
def _scaled_log_kernel(query: Ints, target: Ints, match: Floats, opening: float, extension: float) -> float:
    """ln K, with each cell's values in units of a power of `_STEP`.

    One scale for a whole row would lose an alignment that starts late and then outgrows an earlier one.
    """
    totals, gaps, powers = np.zeros(len(query)), np.zeros(len(query)), np.zeros(len(query), dtype=np.int64)
    kernel, kernel_power = 1.0, 0
    for letter in target:
        diagonal, diagonal_power, x, x_power = 0.0, 0, 0.0, 0
        for i in range(len(query)):
            left_power = powers[i]
            power = max(diagonal_power, x_power, left_power)
            m = match[letter, query[i]] * (_shrunk(power) + diagonal * _shrunk(power - diagonal_power))
            x *= _shrunk(power - x_power)
            y = gaps[i] * _shrunk(power - left_power)
            total = m + x + y
            if total > _STEP:
                m, x, y, total, power = m / _STEP, x / _STEP, y / _STEP, total / _STEP, power + 1
            elif total < 1 and power > 0:
                m, x, y, total, power = m * _STEP, x * _STEP, y * _STEP, total * _STEP, power - 1
            if power > kernel_power:
                kernel, kernel_power = kernel * _shrunk(power - kernel_power), power
            kernel += m * _shrunk(kernel_power - power)
            diagonal, diagonal_power = totals[i], left_power
            totals[i], gaps[i], powers[i] = total, opening * (m + x) + extension * y, power
            x, x_power = opening * m + extension * x, power
    return math.log(kernel) + kernel_power * math.log(_STEP)
