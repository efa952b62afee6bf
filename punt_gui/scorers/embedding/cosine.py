"""The scorer `esm`: the cosine of two domains' pooled embeddings."""

from dataclasses import dataclass
from pathlib import Path

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Floats
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.formats.scores.model_column import ESM
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.embedding.checkpoint import DEFAULT_MODEL, find_checkpoint
from punt_gui.scorers.embedding.embeddings import FAST, Embeddings
from punt_gui.scorers.vectors import CosineScorer
from punt_gui.study.scores import Source


@dataclass(frozen=True)
class Esm(CosineScorer):
    esm_model: str = DEFAULT_MODEL
    readout: str = FAST

    def source(self) -> Source:
        options = f"{Path(self.esm_model).name}; cosine of five layers' means, standardised on the references"
        return Source(ESM, find_checkpoint(self.esm_model).version, options)

    def make_ready(self, progress: Progress) -> Source:
        find_checkpoint(self.esm_model, progress)
        return self.source()

    def vectors(self, domains: Domains, runner: Runner) -> Floats:
        return Embeddings(self.esm_model, runner, self.readout).pooled(domains)


def check_weights(scorer: Scorer, built: Source) -> None:
    """Refuse a language model whose weights are not those behind a study's scores, which came from `built`."""
    # An SVM's source quotes its kernel's.
    if isinstance(scorer, Esm) and f"{ESM} {scorer.source().version}" not in str(built):
        raise PuntError(
            f"{scorer.esm_model}: its weights are not those that the study was built with. "
            "Restore them, or build the study again."
        )
