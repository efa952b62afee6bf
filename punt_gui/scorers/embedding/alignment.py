"""Local alignment of two domains' embeddings, residue by residue."""

import numpy as np

from punt_gui.compute.compiled import compiled
from punt_gui.core.arrays import Arrays, Floats, offsets

LEVELS = 127  # Vectors are whole numbers of this length, so that their products are exact.
LONGEST = 2000  # Vectors of a domain that are aligned.
SHIFT, OPEN, EXTEND = COSTS = 0.05, 0.15, 0.03  # Off each cosine; for a gap's first step, and for each further one.


def quantised(vectors: Floats) -> np.ndarray:
    return np.rint(LEVELS * vectors[:LONGEST]).astype(np.int8)


def nibble_steps(vectors: Floats) -> Floats:
    """For each feature, the step between 16 levels that loses least of a normal distribution."""
    return np.maximum(0.335 * np.sqrt(np.mean(vectors**2, axis=0)), 1e-6).astype(np.float32)


def packed(vectors: Floats, steps: Floats) -> np.ndarray:
    """Four bits for each feature, and so two features in a byte."""
    codes = np.zeros((min(len(vectors), LONGEST), len(steps) + len(steps) % 2), np.uint8)
    codes[:, : len(steps)] = np.clip(np.floor(vectors[:LONGEST] / steps) + 8, 0, 15)
    return codes[:, ::2] | codes[:, 1::2] << 4


def unpacked(pairs: np.ndarray, steps: Floats) -> np.ndarray:
    """As `quantised` gives them."""
    codes = np.stack([pairs & 15, pairs >> 4], axis=-1).reshape(len(pairs), -1)[:, : len(steps)]
    return quantised(np.clip((codes - np.float32(7.5)) * steps, -1, 1))


@compiled(fastmath=True)
def best_path(cosines: np.ndarray) -> float:
    """Smith-Waterman's score with affine gap costs."""
    n, m = cosines.shape
    shift, opening, extending, zero = np.float32(SHIFT), np.float32(OPEN), np.float32(EXTEND), np.float32(0)
    above, down, row, best = np.zeros((4, m + 1), np.float32)
    for i in range(n):
        for j in range(m):
            down[j] = max(down[j] - extending, above[j + 1] - opening)
            row[j] = max(zero, max(above[j] + cosines[i, j] - shift, down[j]))
            best[j] = max(best[j], row[j])
        across = zero
        for j in range(m):  # Only this loop waits on its last step; the other runs in vector registers.
            above[j + 1] = max(row[j], across)
            across = max(across - extending, row[j] - opening)
    return best.max()


def align_each(queries: list[np.ndarray], targets: list[list[np.ndarray]], power: float) -> Arrays:
    """Every query's "scores" against its own targets, end to end, over this `power` of the lengths' product."""
    scores = []
    for query, some in zip(queries, targets, strict=True):
        if some:
            cosines = np.concatenate(some, dtype=np.float32) @ query.T.astype(np.float32)
            cosines /= LEVELS**2
            pairs = np.split(cosines, offsets(np.array([len(target) for target in some]))[1:-1])
            scores += [best_path(pair) / pair.size**power for pair in pairs]
    return {"scores": np.array(scores, dtype=np.float32)}
