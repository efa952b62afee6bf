"""A pack's references, ready to be searched."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Arrays, Bools, Floats, Ints, Strings, lookup, offsets, run_starts, strings
from punt_gui.models.fusion.projection import Basis, families_of
from punt_gui.predicting.annotating.codebook import Codebook
from punt_gui.predicting.annotating.siblings import sibling_pairs
from punt_gui.predicting.annotating.spaces import PooledSpace
from punt_gui.scorers.embedding.alignment import LEVELS, quantised
from punt_gui.scorers.vectors import unit
from punt_gui.study.labels import Labels


class StoredVectors(NamedTuple):
    """Of some references. `codes` has the profiles of all, end to end, and `lengths` says how many each has."""

    points: np.ndarray
    codes: np.ndarray
    lengths: Ints

    @classmethod
    def joined(cls, parts: list["StoredVectors"]) -> "StoredVectors":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def check(self, count: int, encoder: "Encoder") -> None:
        """The compiled alignment trusts the lengths."""
        n_parts, n_centres, _ = encoder.codebook.centres.shape
        has_all = self.lengths.shape == (count,) and len(self.points) == count and self.lengths.min() > 0
        if not has_all or self.codes.shape != (self.lengths.sum(), n_parts) or self.codes.max() >= n_centres:
            raise ValueError("its vectors do not fit its references")


class Encoder(NamedTuple):
    """What is done to residue vectors. It is fitted once, and added references go through it as it is."""

    pooled: PooledSpace
    residues: Basis
    codebook: Codebook

    def encoded(self, domains: list[Floats]) -> tuple[np.ndarray, list[np.ndarray]]:
        """Each domain's point and its residue vectors, all in whole numbers."""
        points = self.pooled(np.array([vectors.mean(axis=0) for vectors in domains]))
        return np.rint(LEVELS * points).astype(np.int8), [quantised(self.residues(vectors)) for vectors in domains]

    def arrays(self) -> Arrays:
        bases = self.pooled._asdict() | {"residues": self.residues}
        arrays = {"centres": self.codebook.centres, "gain": np.array([self.codebook.gain])}
        for name, basis in bases.items():
            arrays |= basis.arrays(name)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Encoder":
        pooled = PooledSpace(*(Basis.from_arrays(arrays, name) for name in PooledSpace._fields))
        return cls(pooled, Basis.from_arrays(arrays, "residues"), Codebook(arrays["centres"], arrays["gain"].item()))


@dataclass(frozen=True, eq=False)
class Library:
    """The references are in order of class. The arrays are by reference, and from `class_codes` on by class."""

    encoder: Encoder
    siblings: Ints  # Pairs of references from one chain.
    ids: Strings
    classes: Ints
    families: Ints
    points: Floats
    weighted_points: Floats  # Large families count for less in a centroid.
    codes: list[np.ndarray]
    lengths: Ints
    visible: Bools
    class_codes: Strings
    class_starts: Ints
    class_sums: Floats
    folds: Ints

    @classmethod
    def of(cls, encoder: Encoder, labels: Labels, stored: StoredVectors) -> "Library":
        class_codes = strings(sorted(set(labels.classes)))
        classes = lookup(labels.classes, class_codes)
        order = np.argsort(classes, kind="stable")
        classes, families = classes[order], families_of(classes, labels.family_codes)[1][order]
        points = unit(stored.points[order].astype(np.float32))
        weighted = points / np.sqrt(np.bincount(families), dtype=np.float32)[families, None]
        codes = np.split(stored.codes, offsets(stored.lengths)[1:-1])
        starts = run_starts(classes)
        return cls(
            encoder,
            sibling_pairs(labels.ids[order]),
            labels.ids[order],
            classes,
            families,
            np.asfortranarray(points),  # The faster layout for `cosines`.
            weighted,
            [codes[row] for row in order],
            stored.lengths[order],
            np.ones(len(order), dtype=bool),
            class_codes,
            starts,
            np.add.reduceat(weighted, starts),
            labels.tree.sibling_groups(class_codes),
        )

    def without(self, hidden: Bools) -> "Library":
        """As if these references had never been packed."""
        sums = self.class_sums.copy()
        np.subtract.at(sums, self.classes[hidden], self.weighted_points[hidden])
        return replace(self, visible=~hidden, class_sums=sums)

    def class_sizes(self) -> Ints:
        return np.add.reduceat(self.visible, self.class_starts, dtype=int)

    @cached_property
    def visible_siblings(self) -> Ints:
        return self.siblings[self.visible[self.siblings].all(axis=1)]

    def company(self, classes: Ints) -> Floats:
        """Shape (classes, classes): the share of the first's references that have a sibling in the second."""
        distinct, place = np.unique(classes, return_inverse=True)
        pairs = self.classes[self.visible_siblings]
        counts = np.zeros((len(distinct), len(distinct)))
        np.add.at(counts, tuple(np.searchsorted(distinct, pairs[np.isin(pairs, distinct).all(axis=1)]).T), 1)
        return np.minimum(counts / self.class_sizes()[distinct, None], 1)[np.ix_(place, place)]

    def cosines(self, points: Floats) -> Floats:
        """Shape (points, references); -1 for a hidden one."""
        cosines = points @ self.points.T
        cosines[:, np.flatnonzero(~self.visible)] = -1
        return cosines

    def centroid_cosines(self, points: Floats) -> Floats:
        """Shape (points, classes); -1 for a hidden one."""
        norms = np.sqrt(np.einsum("ij,ij->i", self.class_sums, self.class_sums))
        return np.where(self.class_sizes() > 0, points @ self.class_sums.T / np.maximum(norms, 1e-6), np.float32(-1))

    def residue_vectors(self, references: Ints) -> Floats:
        """Those of these references, end to end."""
        return self.encoder.codebook.decoded(np.concatenate([self.codes[each] for each in references.tolist()]))
