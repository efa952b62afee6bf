"""The evidence that ESM-2 gives the fused model, beyond the study's own scorers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from punt_gui.compute.cache import key_of
from punt_gui.compute.runner import Block
from punt_gui.core.arrays import Arrays, Ints
from punt_gui.core.sparse import Sparse, cells_of
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.projection import Basis
from punt_gui.models.fusion.projector import QUERIES_AT_ONCE, Projector
from punt_gui.models.svm.folds import spread_over_families
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.alignment import COSTS, POWER, align_each, quantised
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.study.scores import Scores

ALIGNED = 20  # References that each list of hits names for alignment.
RESIDUE_DIMENSIONS = 256
RESIDUE_WHITENING = 0.35
SAMPLED = 600  # References whose residues fix the basis.
_BASES = ("pooled", "projection")


@dataclass(frozen=True, eq=False)
class EvidenceSources:
    """Each model has a projector, and the first one's residues are aligned. `database` has a domain for each row."""

    catalogue: Catalogue
    database: Domains
    projectors: list[Projector]
    residues: Basis
    aligned_model: Embeddings

    @classmethod
    def fit(cls, models: Sequence[Embeddings], catalogue: Catalogue, database: Domains, seed: int) -> "EvidenceSources":
        rows = catalogue.labels.reference_rows
        references = [database[row] for row in rows.tolist()]
        projectors = [Projector.fit(model, catalogue, references) for model in models]
        sample = [references[at] for at in spread_over_families(catalogue.groups[rows], SAMPLED, seed)]
        residues = Basis.fit(np.concatenate(list(models[0].residues(sample))), RESIDUE_DIMENSIONS, RESIDUE_WHITENING)
        return cls(catalogue, database, projectors, residues, models[0])

    def arrays(self) -> Arrays:
        bases = {f"{name}{at}": getattr(each, name) for at, each in enumerate(self.projectors) for name in _BASES}
        bases["residues"] = self.residues
        return {f"{name}_{part}": array for name, basis in bases.items() for part, array in basis._asdict().items()}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], models: Sequence[Embeddings], catalogue: Catalogue, database: Domains
    ) -> "EvidenceSources":
        def basis(name: str) -> Basis:
            return Basis(arrays[f"{name}_mean"], arrays[f"{name}_axes"])

        references = [database[row] for row in catalogue.labels.reference_rows.tolist()]
        projectors = [
            Projector(model, catalogue, references, *(basis(f"{name}{at}") for name in _BASES))
            for at, model in enumerate(models)
        ]
        return cls(catalogue, database, projectors, basis("residues"), models[0])

    def score(self, queries: Domains, nn: Scores | None, folds: Ints | None = None) -> dict[str, Scores]:
        """With `folds`, the queries are the study's rows, and each reference's own family is hidden from it."""
        folds = np.full(len(queries), -1) if folds is None else folds
        found = {}
        for at, projector in enumerate(self.projectors):
            found[f"projected{at}"], found[f"centroid{at}"] = projector.score(queries, folds)
        hits = [scores for scores in (nn, *found.values()) if scores and scores.pairwise]
        chosen = [self._to_align(row, hits, folds[row] >= 0) for row in range(len(queries))]
        return found | {"aligned": self._aligned(queries, chosen)}

    def _to_align(self, row: int, hits: Sequence[Scores], own: bool) -> Ints:
        """The head of each list, which holds at most three references of a class."""
        chosen, groups = [], self.catalogue.groups
        for scores in hits:
            _, columns, values = cells_of(scores.matrix, row, row + 1)
            columns = columns[np.lexsort((columns, -values if scores.higher_is_better else values))]
            chosen.append(columns[(groups[columns] >= 0) & (groups[columns] != (groups[row] if own else -1))][:ALIGNED])
        return np.unique(np.concatenate(chosen))

    def _aligned(self, queries: Domains, chosen: list[Ints]) -> Scores:
        embeddings = self.aligned_model
        needed = [*queries, *(self.database[row] for row in np.unique(np.concatenate(chosen)))]
        distinct = {domain.sequence: domain for domain in needed}
        residues = embeddings.residues(list(distinct.values()))
        vectors = {name: quantised(self.residues(each)) for name, each in zip(distinct, residues, strict=True)}
        keys = {name: key_of(each) for name, each in vectors.items()}
        blocks = []
        for start in range(0, len(queries), QUERIES_AT_ONCE):
            some = [query.sequence for query in queries[start : start + QUERIES_AT_ONCE]]
            targets = [[self.database[row].sequence for row in rows] for rows in chosen[start : start + len(some)]]
            key = key_of(COSTS, POWER, [[keys[name] for name in names] for names in (some, *targets)])
            arguments = [vectors[name] for name in some], [[vectors[name] for name in names] for names in targets]
            blocks.append(Block(key, sum(map(len, some)), align_each, arguments))
        embeddings.runner.run("Aligning the embeddings", lambda: blocks, "here")
        values = np.concatenate([embeddings.runner.result(block)["scores"] for block in blocks])
        parts = np.split(values, np.cumsum([len(rows) for rows in chosen])[:-1])
        return Scores(Sparse.from_rows(list(zip(chosen, parts, strict=True))), self.catalogue.labels.ids, True)
