"""MAMMOTH's second half: the largest set of aligned residues that superpose well. Each SIMD element grows a seed."""

from typing import Any

import numpy as np

from punt_gui.compute.simd import WIDTH, blank, if_above, inlined, kernel, load, store, zeros
from punt_gui.scorers.structure.rigid import Square, Vector, dot, overlap, plus_outer, plus_scaled, rotation, scaled

SEED = 7  # Successive pairs.
MAX_RMSD = 4.0
REACHES = (2.0, 3.0, 4.0, 5.0, 6.0, 7.0)  # After each fit, the pairs within the next of these, in Å, join the set.


@inlined
def _point(points: np.ndarray, k: int) -> Vector:
    return points[k, 0], points[k, 1], points[k, 2]


@kernel
def _fit(a: np.ndarray, b: np.ndarray, member: np.ndarray, sizes: np.ndarray) -> tuple[Square, Vector]:
    """The rotation and shift that take each seed's members of `a` onto `b`. `sizes` is 0 where they fit too badly."""
    count = squares = zero = zeros(member)
    sum_a = sum_b = (zero, zero, zero)
    for k in range(len(a)):
        weight, p, q = load(member, k), _point(a, k), _point(b, k)
        count += weight
        squares += weight * (dot(p, p) + dot(q, q))
        sum_a, sum_b = plus_scaled(sum_a, weight, p), plus_scaled(sum_b, weight, q)
    centre_a, centre_b = scaled(1 / count, sum_a), scaled(1 / count, sum_b)
    m = (scaled(0 - sum_b[0], centre_a), scaled(0 - sum_b[1], centre_a), scaled(0 - sum_b[2], centre_a))
    for k in range(len(a)):
        m = plus_outer(m, scaled(load(member, k), _point(b, k)), _point(a, k))
    value = overlap(m, 8)
    deviation = squares - dot(sum_a, centre_a) - dot(sum_b, centre_b) - 2 * value
    store(sizes, 0, if_above(MAX_RMSD**2 * count, deviation, count, 0))
    turn = rotation(m, value)
    return turn, plus_scaled(centre_b, -1, (dot(turn[0], centre_a), dot(turn[1], centre_a), dot(turn[2], centre_a)))


@inlined
def _squared_distance(turn: Square, shift: Vector, p: Vector, q: Vector) -> Any:
    gap = plus_scaled(plus_scaled(shift, 1, (dot(turn[0], p), dot(turn[1], p), dot(turn[2], p))), -1, q)
    return dot(gap, gap)


@kernel
def max_sub(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Which of the pairs (a[k], b[k]) are in the largest set found. Both are float32, and near the origin."""
    n = len(a)
    chosen, most = np.zeros(n, np.bool_), 0.0
    member, sizes = blank(n, np.float32), blank(1, np.float32)
    for first in range(0, n - SEED + 1, WIDTH):
        member[:] = 0
        for element in range(WIDTH):
            start = min(first + element, n - SEED)
            member[start : start + SEED, element] = 1
        for step in range(len(REACHES) + 1):
            turn, shift = _fit(a, b, member, sizes)
            element = sizes[0].argmax()
            if sizes[0, element] > most:
                chosen, most = member[:, element] > 0, sizes[0, element]
            if step < len(REACHES):
                for k in range(n):
                    distance = _squared_distance(turn, shift, _point(a, k), _point(b, k))
                    store(member, k, if_above(REACHES[step] ** 2, distance, 1, load(member, k)))
        if most == n:
            break
    return chosen
