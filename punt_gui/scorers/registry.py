"""The scorers by name. Each is imported on first use."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.scorers.base import Scorer
from punt_gui.scorers.embedding.given import GivenEmbeddings
from punt_gui.study.model import EMBEDDINGS


class ScorerEntry(NamedTuple):
    home: str  # The module within `scorers`, and the class.
    summary: str
    structural: bool = False


PAIRWISE, NONE = "pairwise", "none"  # What `nn` or `svm` may name in place of a scorer.
SCORERS = {
    "sw": ScorerEntry("sequence.smith_waterman.SmithWaterman", "Smith-Waterman alignment"),
    "blast": ScorerEntry("sequence.blast.Blast", "BLAST bit scores"),
    "psiblast": ScorerEntry("sequence.psiblast.PsiBlast", "PSI-BLAST E-values"),
    "mmseqs": ScorerEntry("sequence.mmseqs.MMseqs", "MMseqs2 E-values"),
    "la": ScorerEntry("sequence.local_alignment.LocalAlignment", "local alignment kernel"),
    "profile": ScorerEntry("sequence.profile_kernel.ProfileKernel", "profile kernel, on PSI-BLAST profiles"),
    "lzw": ScorerEntry("sequence.lzw.Lzw", "compression distance, by LZW"),
    "ppm": ScorerEntry("sequence.ppm.Ppm", "compression distance, by PPMd"),
    "esm": ScorerEntry("embedding.cosine.Esm", "cosine of ESM-2 embeddings"),
    "mammoth": ScorerEntry("structure.mammoth.Mammoth", "MAMMOTH, on Cα traces", structural=True),
    "3di": ScorerEntry("structure.three_di.ThreeDi", "Smith-Waterman on 3Di states and amino acids", structural=True),
    "tmalign": ScorerEntry("structure.tmalign.TmAlign", "TM-align, on MAMMOTH's best candidates", structural=True),
}


def make_scorer(name: str, options: Mapping[str, Any] | None = None) -> Scorer:
    if name == EMBEDDINGS:  # It comes with `punt import --embeddings`, and is no choice for a build.
        return GivenEmbeddings()
    if name not in SCORERS:
        raise PuntError(f"there is no scorer {name!r}; choose one of {', '.join(SCORERS)}")
    module, _, kind = SCORERS[name].home.rpartition(".")
    return getattr(import_module(f"punt_gui.scorers.{module}"), kind)(**options or {})
