"""Product quantisation (Jégou et al. 2011): a vector is cut into parts, each stored as a centre's number."""

from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats, Ints
from punt_gui.scorers.vectors import group_means

CENTRES = 256
ROUNDS = 8
SAMPLED_VECTORS = 20_000


class Codebook(NamedTuple):
    """Dimensions are dealt out to the parts in turn, so that each part has some strong ones and some weak ones."""

    centres: Floats  # Shape (parts, centres, dimensions of a part).
    gain: float  # A centre is shorter than its vectors. This makes up for that in their cosines.

    @classmethod
    def fit(cls, vectors: Floats, n_parts: int) -> "Codebook":
        """By Lloyd's k-means, on unit vectors."""
        sample = np.random.default_rng(0).permutation(vectors)[:SAMPLED_VECTORS]
        parts = _parts(sample, n_parts)
        centres = parts[:, :CENTRES].copy()
        for part, own in zip(parts, centres, strict=True):
            for _ in range(ROUNDS):
                nearest = _nearest(part, own)
                used = np.unique(nearest)
                own[used] = group_means(part, nearest)[used]
        plain = cls(centres, 1.0)
        kept = (plain.decoded(plain.codes_of(sample)) * plain.arranged(sample)).sum(axis=1).mean()
        return cls(centres, float(1 / kept))

    def codes_of(self, vectors: Floats) -> np.ndarray:
        """A byte for each part of each vector."""
        parts = _parts(vectors, len(self.centres))
        return np.column_stack(list(map(_nearest, parts, self.centres))).astype(np.uint8)

    def decoded(self, codes: np.ndarray) -> Floats:
        n_parts, n_centres, width = self.centres.shape
        return (
            self.centres.reshape(-1, width).take(codes + n_centres * np.arange(n_parts), axis=0).reshape(len(codes), -1)
        )

    def arranged(self, vectors: Floats) -> Floats:
        """In the form whose products with decoded vectors are cosines."""
        return np.float32(self.gain) * np.hstack(list(_parts(vectors, len(self.centres))))


def _parts(vectors: Floats, n_parts: int) -> Floats:
    """Shape (parts, vectors, dimensions of a part)."""
    padded = np.pad(vectors, ((0, 0), (0, -vectors.shape[1] % n_parts)))
    return np.ascontiguousarray(padded.reshape(len(vectors), -1, n_parts).transpose(2, 0, 1))


def _nearest(vectors: Floats, centres: Floats) -> Ints:
    nearness = vectors @ centres.T
    nearness -= (centres**2).sum(axis=1) / 2
    return nearness.argmax(axis=1)
