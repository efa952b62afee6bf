"""One model's evidence from its residue vectors: their local alignment with those of a few references."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from punt_gui.compute.cache import key_of
from punt_gui.compute.runner import Block
from punt_gui.core.arrays import Arrays, Ints, offsets
from punt_gui.core.sparse import Sparse, cells_of
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.projection import Basis
from punt_gui.models.svm.folds import spread_over_families
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.alignment import COSTS, POWER, align_each, quantised
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.study.model import DamagedModel
from punt_gui.study.scores import Scores

ALIGNED = 20  # References that each list of hits names for alignment.
DIMENSIONS = 256
WHITENING = 0.35
SAMPLED = 600  # References whose residues fix the basis.
QUERIES_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Aligner:
    """`database` has a domain for each of the study's rows, and `rows` has its vectors.

    A study of format 1 lacks those, so its references are embedded as they are needed.
    """

    model: Embeddings
    catalogue: Catalogue
    database: Domains
    basis: Basis
    rows: Sequence[np.ndarray] | None

    @classmethod
    def fit(cls, model: Embeddings, catalogue: Catalogue, database: Domains, seed: int) -> "Aligner":
        rows = catalogue.labels.reference_rows
        sample = [database[row] for row in rows[spread_over_families(catalogue.groups[rows], SAMPLED, seed)]]
        basis = Basis.fit(np.concatenate(list(model.residues(sample))), DIMENSIONS, WHITENING)
        return cls(model, catalogue, database, basis, _vectors(model, basis, database))

    def arrays(self) -> Arrays:
        assert self.rows
        starts = offsets(np.array([len(vectors) for vectors in self.rows]))
        return self.basis.arrays("residues") | {"residues_rows": np.concatenate(self.rows), "residues_starts": starts}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], model: Embeddings, catalogue: Catalogue, database: Domains
    ) -> "Aligner":
        basis, rows = Basis.from_arrays(arrays, "residues"), None
        if "residues_rows" in arrays:
            joined, starts = arrays["residues_rows"], arrays["residues_starts"]
            fits = starts.shape == (len(database) + 1,) and starts[0] == 0 and (np.diff(starts) > 0).all()
            if not fits or joined.shape != (starts[-1], basis.axes.shape[1]):
                raise DamagedModel("its residue vectors do not fit its rows")
            rows = np.split(joined, starts[1:-1])
        return cls(model, catalogue, database, basis, rows)

    def score_rows(self, hits: Sequence[Scores]) -> Scores:
        """Each of the study's rows against the head of each list of `hits`, but for its own group."""
        assert self.rows
        return self._aligned(self.rows, [self._heads(hits, *each) for each in enumerate(self.catalogue.groups)])

    def score(self, queries: Domains, hits: Sequence[Scores]) -> Scores:
        """Likewise for new queries."""
        chosen = [self._heads(hits, row, -1) for row in range(len(queries))]
        return self._aligned(_vectors(self.model, self.basis, queries), chosen)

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
            vectors = {row: self.rows[row] for row in needed}
        else:
            embedded = _vectors(self.model, self.basis, [self.database[row] for row in needed])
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


def _vectors(model: Embeddings, basis: Basis, domains: Domains) -> list[np.ndarray]:
    return [quantised(basis(residues)) for residues in model.residues(domains)]
