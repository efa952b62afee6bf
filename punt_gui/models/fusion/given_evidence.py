"""The evidence that a user's own embeddings give the fused model: a projection, as of a language model's."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Arrays, Floats, Ints
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.projection import Basis
from punt_gui.models.fusion.projector import Projector
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.given import embeddings_of
from punt_gui.study.scores import Scores

_BASES = ("pooled", "projection")


@dataclass(frozen=True)
class _GivenVectors:
    runner: Runner

    def pooled(self, domains: Domains) -> Floats:
        return embeddings_of(domains)


@dataclass(frozen=True, eq=False)
class GivenEvidence:
    """`database` has a domain, with its embedding, for each of the study's rows."""

    projector: Projector

    @classmethod
    def fit(cls, catalogue: Catalogue, database: Domains, runner: Runner) -> "GivenEvidence":
        return cls(Projector.fit(_GivenVectors(runner), catalogue, _references(catalogue, database)))

    def arrays(self) -> Arrays:
        bases: dict[str, Basis] = {name: getattr(self.projector, name) for name in _BASES}
        return {f"{name}_{part}": array for name, basis in bases.items() for part, array in basis._asdict().items()}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], catalogue: Catalogue, database: Domains, runner: Runner
    ) -> "GivenEvidence":
        pooled, projection = (Basis(arrays[f"{name}_mean"], arrays[f"{name}_axes"]) for name in _BASES)
        return cls(Projector(_GivenVectors(runner), catalogue, _references(catalogue, database), pooled, projection))

    def score(self, queries: Domains, folds: Ints | None = None) -> dict[str, Scores]:
        """With `folds`, the queries are the study's rows. The keys have a comma, so that no scorer can share one."""
        found = self.projector.score(queries, np.full(len(queries), -1) if folds is None else folds)
        return {"embeddings, projected": found.hits, "embeddings, centroids": found.centroids}


def _references(catalogue: Catalogue, database: Domains) -> Domains:
    return [database[row] for row in catalogue.labels.reference_rows.tolist()]
