"""One model's evidence from its residue vectors: their local alignment with those of a few references."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from punt_gui.compute.cache import key_of
from punt_gui.compute.runner import Block
from punt_gui.core.arrays import Arrays, Floats, Ints, offsets
from punt_gui.core.sparse import Sparse, cells_of
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.projection import Basis
from punt_gui.models.svm.folds import spread_over_families
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.alignment import COSTS, POWER, align_each, nibble_steps, packed, quantised, unpacked
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.study.model import DamagedModel
from punt_gui.study.scores import Scores

ALIGNED = 20  # References that each list of hits names for alignment.
DIMENSIONS = 256
WHITENING = 0.35
SAMPLED = 600  # References whose residues fix the basis.
QUERIES_AT_ONCE = 128


class PackedRows(NamedTuple):
    """The residue vectors of a study's rows, end to end, at four bits a feature."""

    codes: np.ndarray
    starts: Ints
    steps: Floats

    def of(self, row: int) -> np.ndarray:
        return unpacked(self.codes[self.starts[row] : self.starts[row + 1]], self.steps)

    def fits(self, n_rows: int, n_features: int) -> bool:
        if self.starts.shape != (n_rows + 1,) or self.starts[0] != 0 or (np.diff(self.starts) <= 0).any():
            return False
        shape = self.starts[-1], (n_features + 1) // 2
        return (self.codes.dtype, self.codes.shape, self.steps.shape) == (np.uint8, shape, (n_features,))


@dataclass(frozen=True, eq=False)
class Aligner:
    """`database` has a domain for each of the study's rows, and `rows` has their vectors.

    A study of format 1 lacks those, so its references are embedded as they are needed.
    """

    model: Embeddings
    catalogue: Catalogue
    database: Domains
    basis: Basis
    rows: PackedRows | None

    @classmethod
    def fit(
        cls, model: Embeddings, catalogue: Catalogue, database: Domains, hits: Sequence[Scores], seed: int
    ) -> tuple["Aligner", Scores]:
        """With each row's scores against the head of each list of `hits`, but for its own group."""
        rows = catalogue.labels.reference_rows
        sampled = [database[row] for row in rows[spread_over_families(catalogue.groups[rows], SAMPLED, seed)]]
        sample = np.concatenate(list(model.residues(sampled)))
        basis = Basis.fit(sample, DIMENSIONS, WHITENING)
        steps, queries, codes = nibble_steps(basis(sample)), [], []
        for residues in model.residues(database):
            vectors = basis(residues)
            queries.append(quantised(vectors))
            codes.append(packed(vectors, steps))
        stored = PackedRows(np.concatenate(codes), offsets(np.array([len(each) for each in codes])), steps)
        aligner = cls(model, catalogue, database, basis, stored)
        return aligner, aligner._aligned(queries, [aligner._heads(hits, *each) for each in enumerate(catalogue.groups)])

    def arrays(self) -> Arrays:
        assert self.rows
        return self.basis.arrays("residues") | {f"residues_{name}": part for name, part in self.rows._asdict().items()}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], model: Embeddings, catalogue: Catalogue, database: Domains
    ) -> "Aligner":
        basis, rows = Basis.from_arrays(arrays, "residues"), None
        if "residues_starts" in arrays:
            rows = PackedRows(*(arrays[f"residues_{name}"] for name in PackedRows._fields))
            if not rows.fits(len(database), basis.axes.shape[1]):
                raise DamagedModel("its residue vectors do not fit its rows")
        return cls(model, catalogue, database, basis, rows)

    def score(self, queries: Domains, hits: Sequence[Scores]) -> Scores:
        """New queries against the head of each list of `hits`."""
        return self._aligned(self._vectors(queries), [self._heads(hits, row, -1) for row in range(len(queries))])

    def _vectors(self, domains: Domains) -> list[np.ndarray]:
        return [quantised(self.basis(residues)) for residues in self.model.residues(domains)]

    def _heads(self, hits: Sequence[Scores], row: int, hidden_group: int) -> Ints:
        """A list holds at most three references of a class."""
        chosen, groups = [], self.catalogue.groups
        for scores in hits:
            _, columns, values = cells_of(scores.matrix, row, row + 1)
            columns = columns[np.lexsort((columns, -values if scores.higher_is_better else values))]
            chosen.append(columns[(groups[columns] >= 0) & (groups[columns] != hidden_group)][:ALIGNED])
        return np.unique(np.concatenate(chosen))

    def _aligned(self, queries: Sequence[np.ndarray], chosen: list[Ints]) -> Scores:
        needed = np.unique(np.concatenate(chosen)).tolist()
        if self.rows:
            vectors = {row: self.rows.of(row) for row in needed}
        else:
            embedded = self._vectors([self.database[row] for row in needed])
            vectors = dict(zip(needed, embedded, strict=True))
        keys, blocks, runner = {row: key_of(each) for row, each in vectors.items()}, [], self.model.runner
        for start in range(0, len(queries), QUERIES_AT_ONCE):
            some = queries[start : start + QUERIES_AT_ONCE]
            targets = [rows.tolist() for rows in chosen[start : start + len(some)]]
            key = key_of(COSTS, POWER, [[keys[row] for row in rows] for rows in targets], *some)
            arguments = some, [[vectors[row] for row in rows] for rows in targets]
            blocks.append(Block(key, sum(map(len, some)), align_each, arguments))
        runner.run("Aligning the embeddings", lambda: blocks, "here")
        values = np.concatenate([runner.result(block)["scores"] for block in blocks])
        parts = np.split(values, np.cumsum([len(rows) for rows in chosen])[:-1])
        return Scores(Sparse.from_rows(list(zip(chosen, parts, strict=True))), self.catalogue.labels.ids, True)
