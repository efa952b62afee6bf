"""The scorer behind `punt import --embeddings`: the cosine of vectors that the user brings."""

from dataclasses import dataclass

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Floats
from punt_gui.scorers.base import Domains
from punt_gui.scorers.vectors import CosineScorer
from punt_gui.study.model import OF_EMBEDDINGS
from punt_gui.study.scores import Source


def embeddings_of(domains: Domains) -> Floats:
    """Shape (domains, features)."""
    return np.array([domain.embedding for domain in domains], dtype=np.float32)


@dataclass(frozen=True)
class GivenEmbeddings(CosineScorer):
    needs = ("embedding",)

    def source(self) -> Source:
        return Source("Cosine", options=f"{OF_EMBEDDINGS}, standardised on the references")

    def vectors(self, domains: Domains, runner: Runner) -> Floats:
        return embeddings_of(domains)
