"""The profile kernel of Kuang et al. (2005), on PSI-BLAST profiles."""

from dataclasses import dataclass, replace

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Floats, offsets
from punt_gui.scorers.base import Domains, PairScorer
from punt_gui.scorers.blocks.row_blocks import searches
from punt_gui.scorers.sequence.kmers import Counts, count_kmers, dot_products
from punt_gui.scorers.sequence.psiblast import PsiBlast
from punt_gui.study.scores import Source

# BLAST's background frequencies (Robinson and Robinson 1991) per thousand, and the scale of its log-odds.
BACKGROUND = np.array(
    [
        *(78.05, 51.29, 44.87, 53.64, 19.25, 42.64, 62.95, 73.77, 21.99, 51.42),
        *(90.19, 57.44, 22.43, 38.56, 52.03, 71.20, 58.41, 13.30, 32.16, 64.41),
    ]
)
LAMBDA = 0.3176


def costs(log_odds: np.ndarray) -> Floats:
    """−ln p of each amino acid at each position. PSI-BLAST's pseudocounts have already smoothed p."""
    weights = BACKGROUND * np.exp(LAMBDA * log_odds.astype(float))
    return -np.log(weights / weights.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class ProfileKernel(PairScorer):
    """Each window of `k` positions counts every k-mer that costs at most `sigma`. Scores are the counts' cosines."""

    measure = "similarity"
    is_kernel = True
    symmetric = True
    block = 512

    k: int = 4
    sigma: float = 7.0
    profile_db: str = ""
    profile_db_stamp: str = ""

    @property
    def psiblast(self) -> PsiBlast:
        return PsiBlast(profile_db=self.profile_db, profile_db_stamp=self.profile_db_stamp)

    def source(self) -> Source:
        return Source("the profile kernel", options=f"k = {self.k}, σ = {self.sigma:g}")

    def variants(self) -> list["ProfileKernel"]:
        return [replace(self, k=k, sigma=sigma) for k, sigma in ((4, 7.0), (4, 6.0), (4, 8.0), (5, 7.5))]

    def prepare(self, domains: Domains, database: Domains, runner: Runner) -> Domains:
        prepared = []
        for rows, found in searches(self.psiblast, domains, database, runner):
            profiles = np.split(found["profiles"], np.cumsum([len(domains[row]) for row in rows])[:-1])
            prepared += [replace(domains[row], features=each) for row, each in zip(rows, profiles, strict=True)]
        return prepared

    def counts(self, domains: Domains) -> Counts:
        profiles = [np.asarray(domain.features) for domain in domains]
        starts = offsets(np.array([len(profile) for profile in profiles]))
        return count_kmers(costs(np.concatenate(profiles)), starts, self.k, self.sigma)

    def score(self, queries: Domains, targets: Domains) -> Floats:
        down = self.counts(queries)
        across = down if targets is queries else self.counts(targets)
        lengths = np.sqrt(np.outer(down.squares.astype(float), across.squares))
        return dot_products(down, across, 20**self.k) / np.maximum(lengths, 1)
