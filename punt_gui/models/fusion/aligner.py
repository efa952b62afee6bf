"""One model's evidence from its residue vectors: their local alignment with a few references' profiles."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from punt_gui.compute.cache import key_of
from punt_gui.compute.runner import Block
from punt_gui.core.arrays import Arrays, Floats, Ints, offsets
from punt_gui.core.sparse import Sparse, cells_of
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.profiles import Profiles
from punt_gui.models.fusion.projection import Basis
from punt_gui.models.svm.folds import spread_over_families
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.alignment import COSTS, align_each, nibble_steps, packed, quantised, unpacked
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.study.model import DamagedModel
from punt_gui.study.scores import Scores

ALIGNED = 20  # References that each list of hits names for alignment.
DIMENSIONS = 256
WHITENING = 0.35
POWER, FORMAT_1_POWER = 0.3, 0.2  # Of the product of the two lengths, which a score is divided by.
SAMPLED = 600  # References whose residues fix the basis.
QUERIES_AT_ONCE = 128


class PackedRows(NamedTuple):
    """The profiles of a study's rows, end to end, at four bits a feature. A test row's is of itself alone."""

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
    power: float = POWER

    @classmethod
    def fit(
        cls,
        model: Embeddings,
        catalogue: Catalogue,
        database: Domains,
        points: Floats,
        hits: Sequence[Scores],
        seed: int,
    ) -> tuple["Aligner", Scores]:
        """With each row's scores against the head of each list of `hits`. `points` are the rows' projected vectors.

        A row's own group is hidden from it, in the profiles too.
        """
        rows, groups = catalogue.labels.reference_rows, catalogue.groups
        sampled = [database[row] for row in rows[spread_over_families(groups[rows], SAMPLED, seed)]]
        sample = np.concatenate(list(model.residues(sampled)))
        basis = Basis.fit(sample, DIMENSIONS, WHITENING)
        steps, queries = nibble_steps(basis(sample)), [quantised(basis(each)) for each in model.residues(database)]
        profiles = Profiles.fit(queries, points, catalogue.truth, groups, groups >= 0, model.runner)
        codes = [packed(profiles.of(row), steps) for row in range(len(queries))]
        stored = PackedRows(np.concatenate(codes), offsets(np.array([len(each) for each in codes])), steps)
        aligner, whole = cls(model, catalogue, database, basis, stored), cache(stored.of)

        @cache
        def without(row: int, group: int) -> np.ndarray:
            return unpacked(packed(profiles.of(row, group), steps), steps)

        def profile(query: int, row: int) -> np.ndarray:
            return without(row, groups[query]) if profiles.draws_on(row, groups[query]) else whole(row)

        return aligner, aligner._aligned(queries, [aligner._heads(hits, *each) for each in enumerate(groups)], profile)

    def arrays(self) -> Arrays:
        assert self.rows
        parts = self.rows._asdict() | {"power": np.array([self.power])}
        return self.basis.arrays("residues") | {f"residues_{name}": part for name, part in parts.items()}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], model: Embeddings, catalogue: Catalogue, database: Domains
    ) -> "Aligner":
        basis, rows = Basis.from_arrays(arrays, "residues"), None
        if "residues_starts" in arrays:
            rows = PackedRows(*(arrays[f"residues_{name}"] for name in PackedRows._fields))
            if not rows.fits(len(database), basis.axes.shape[1]):
                raise DamagedModel("its residue vectors do not fit its rows")
        power = float(arrays["residues_power"].sum()) if "residues_power" in arrays else FORMAT_1_POWER
        return cls(model, catalogue, database, basis, rows, power)

    def score(self, queries: Domains, hits: Sequence[Scores]) -> Scores:
        """New queries against the head of each list of `hits`."""
        chosen = [self._heads(hits, row, -1) for row in range(len(queries))]
        needed = np.unique(np.concatenate(chosen)).tolist()
        found = map(self.rows.of, needed) if self.rows else self.vectors([self.database[row] for row in needed])
        targets = dict(zip(needed, found, strict=True))
        return self._aligned(self.vectors(queries), chosen, lambda _, row: targets[row])

    def vectors(self, domains: Domains) -> list[np.ndarray]:
        return [quantised(self.basis(residues)) for residues in self.model.residues(domains)]

    def _heads(self, hits: Sequence[Scores], row: int, hidden_group: int) -> Ints:
        """A list holds at most three references of a class."""
        chosen, groups = [], self.catalogue.groups
        for scores in hits:
            _, columns, values = cells_of(scores.matrix, row, row + 1)
            columns = columns[np.lexsort((columns, -values if scores.higher_is_better else values))]
            chosen.append(columns[(groups[columns] >= 0) & (groups[columns] != hidden_group)][:ALIGNED])
        return np.unique(np.concatenate(chosen))

    def _aligned(
        self, queries: Sequence[np.ndarray], chosen: list[Ints], target_for: Callable[[int, int], np.ndarray]
    ) -> Scores:
        """`target_for` gives the vectors that a query, by its number, meets of a row."""
        targets = [[target_for(query, row) for row in rows.tolist()] for query, rows in enumerate(chosen)]
        distinct = {id(vectors): vectors for some in targets for vectors in some}
        keys, blocks, runner = {number: key_of(each) for number, each in distinct.items()}, [], self.model.runner
        for start in range(0, len(queries), QUERIES_AT_ONCE):
            some, theirs = (each[start : start + QUERIES_AT_ONCE] for each in (queries, targets))
            key = key_of(COSTS, self.power, [[keys[id(vectors)] for vectors in own] for own in theirs], *some)
            blocks.append(Block(key, sum(map(len, some)), align_each, (some, theirs, self.power)))
        runner.run("Aligning the embeddings", lambda: blocks, "here")
        values = np.concatenate([runner.result(block)["scores"] for block in blocks])
        parts = np.split(values, np.cumsum([len(rows) for rows in chosen])[:-1])
        return Scores(Sparse.from_rows(list(zip(chosen, parts, strict=True))), self.catalogue.labels.ids, True)
