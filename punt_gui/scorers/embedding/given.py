"""The scorer behind `punt import --embeddings`: the cosine of vectors that the user brings."""

from dataclasses import dataclass, replace

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Floats
from punt_gui.scorers.base import Domains, PairScorer
from punt_gui.scorers.embedding.embeddings import standardiser, unit
from punt_gui.study.scores import Source


def embeddings_of(domains: Domains) -> Floats:
    """Shape (domains, features)."""
    return np.array([domain.embedding for domain in domains], dtype=np.float32)


@dataclass(frozen=True)
class GivenEmbeddings(PairScorer):
    needs = ("embedding",)
    measure = "similarity"
    is_kernel = True
    fits_references = True
    symmetric = True
    block = 1024

    def source(self) -> Source:
        return Source("Cosine", options="of the user's embeddings, standardised on the references")

    def prepare(self, domains: Domains, database: Domains, runner: Runner) -> Domains:
        mean, spread = standardiser(embeddings_of(database))
        vectors = unit((embeddings_of(domains) - mean) / spread).astype(np.float16)
        return [replace(domain, features=vector) for domain, vector in zip(domains, vectors, strict=True)]

    def score(self, queries: Domains, targets: Domains) -> Floats:
        rows, columns = (np.array([domain.features for domain in side], dtype=float) for side in (queries, targets))
        return rows @ columns.T
