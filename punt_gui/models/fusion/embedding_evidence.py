"""The evidence that ESM-2 gives the fused model, beyond the study's own scorers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from punt_gui.core.arrays import Arrays, Ints
from punt_gui.models.fusion.aligner import Aligner
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.projector import Projected, Projector
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.study.scores import Scores


@dataclass(frozen=True, eq=False)
class EvidenceSources:
    """Each model has a projector, and the first one's residues are aligned.

    They keep the vectors of all the study's rows, so that only new queries need be embedded.
    """

    models: Sequence[Embeddings]
    projectors: Sequence[Projector]
    aligner: Aligner

    @classmethod
    def fit(
        cls,
        models: Sequence[Embeddings],
        catalogue: Catalogue,
        rows: Domains,
        nn: Scores | None,
        folds: Ints,
        seed: int,
    ) -> tuple["EvidenceSources", dict[str, Scores]]:
        """With the evidence on the study's `rows`, from each of which its own family is hidden."""
        fitted = (Projector.fit(model.pooled(rows), catalogue, folds, model.runner.progress) for model in models)
        projectors, found = zip(*fitted, strict=True)
        aligner, aligned = Aligner.fit(models[0], catalogue, rows, projectors[0].rows, _hit_lists(nn, found), seed)
        return cls(models, projectors, aligner), _named(found, aligned)

    def arrays(self) -> Arrays:
        arrays = self.aligner.arrays()
        for at, projector in enumerate(self.projectors):
            arrays |= projector.arrays(str(at))
        return arrays

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], models: Sequence[Embeddings], catalogue: Catalogue, rows: Domains
    ) -> "EvidenceSources":
        projectors = [
            Projector.from_arrays(arrays, catalogue, partial(model.pooled, rows), str(at))
            for at, model in enumerate(models)
        ]
        return cls(models, projectors, Aligner.from_arrays(arrays, models[0], catalogue, rows))

    def score(self, queries: Domains, nn: Scores | None) -> dict[str, Scores]:
        found = [
            projector.score(model.pooled(queries), model.runner.progress)
            for model, projector in zip(self.models, self.projectors, strict=True)
        ]
        return _named(found, self.aligner.score(queries, _hit_lists(nn, found)))


def _hit_lists(nn: Scores | None, found: Sequence[Projected]) -> list[Scores]:
    return ([nn] if nn else []) + [each.hits for each in found]


def _named(found: Sequence[Projected], aligned: Scores) -> dict[str, Scores]:
    named = {}
    for at, each in enumerate(found):
        named[f"projected{at}"], named[f"centroid{at}"] = each
    return named | {"aligned": aligned}
