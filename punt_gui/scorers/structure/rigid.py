"""The best rotation of one set of points onto another, in closed form and on SIMD vectors.

A 3 × 3 matrix is three rows of three vectors. `m` is always Σ b·aᵀ over the centred pairs (a, b). The fit follows
Markley's FOAM (1993), which gives a proper rotation, never a reflection.
"""

from typing import Any

from punt_gui.compute.simd import inlined, larger, root

Vector = tuple[Any, Any, Any]
Square = tuple[Vector, Vector, Vector]


@inlined
def dot(a: Vector, b: Vector) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def plus_scaled(a: Vector, factor: Any, b: Vector) -> Vector:
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@inlined
def plus_outer(m: Square, b: Vector, a: Vector) -> Square:
    """m + b·aᵀ."""
    return plus_scaled(m[0], b[0], a), plus_scaled(m[1], b[1], a), plus_scaled(m[2], b[2], a)


@inlined
def scaled(factor: Any, a: Vector) -> Vector:
    return factor * a[0], factor * a[1], factor * a[2]


@inlined
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def _cofactors(m: Square) -> Square:
    return _cross(m[1], m[2]), _cross(m[2], m[0]), _cross(m[0], m[1])


@inlined
def _squared_norm(m: Square) -> Any:
    return dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2])


@inlined
def overlap(m: Square, steps: int) -> Any:
    """Σ b·Ra for the best rotation R, so that the squared distances sum to Σ|a|² + Σ|b|² − 2·overlap.

    It is the largest root of a quartic, which Newton's method nears from a bound above it.
    """
    cofactors = _cofactors(m)
    norm, minors, twice_det = _squared_norm(m), _squared_norm(cofactors), 2 * dot(m[0], cofactors[0])
    value = root(norm + root(12 * minors))
    for _ in range(steps):
        half = 0.5 * (value * value - norm)
        excess = larger(half * half - minors - twice_det * value, 0)
        value = value - excess / larger(2 * half * value - twice_det, 1e-3)
    return value


@inlined
def _rotation_row(m: Square, row: Vector, cofactors: Vector, weight: Any, value: Any) -> Vector:
    total = plus_scaled(scaled(weight, row), value, cofactors)
    for other in m:
        total = plus_scaled(total, 0 - dot(row, other), other)
    return total


@inlined
def rotation(m: Square, value: Any) -> Square:
    """R, from its `overlap`. Points on one line have no single best R, and give NaN or nonsense."""
    cofactors, norm = _cofactors(m), _squared_norm(m)
    half = 0.5 * (value * value - norm)
    scale = 1 / (half * value - dot(m[0], cofactors[0]))
    return (
        scaled(scale, _rotation_row(m, m[0], cofactors[0], half + norm, value)),
        scaled(scale, _rotation_row(m, m[1], cofactors[1], half + norm, value)),
        scaled(scale, _rotation_row(m, m[2], cofactors[2], half + norm, value)),
    )
