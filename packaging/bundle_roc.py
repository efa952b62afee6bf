"""Writes the bundled 3PGK tasks: ids, task codes and the five scorers' scores, but no sequence.

Usage: python packaging/bundle_roc.py 3PGK_PROTEIN.fasta 3PGK_15.cast
"""

import sys

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.experiments.lra.cast_matrix import read_cast
from punt_gui.experiments.lra.from_files import PAPER_SCORERS, with_domains, worst_reported
from punt_gui.experiments.lra.sources import BUNDLED_FILE
from punt_gui.scorers.blocks.row_blocks import matrix
from punt_gui.scorers.inputs import read_domains
from punt_gui.scorers.registry import make_scorer

ABOUT = "3PGK phyla within kingdoms, from the Protein Classification Benchmark collection (Sonego et al. 2007)"

if __name__ == "__main__":
    fasta, cast = sys.argv[1:]
    tasks, domains = with_domains(read_cast(cast), read_domains(fasta), fasta, print)
    scorers = [make_scorer(name) for name in PAPER_SCORERS]
    with Runner() as runner:
        scores = np.array([matrix(scorer, domains, domains, domains, runner) for scorer in scorers])
    np.savez_compressed(
        BUNDLED_FILE,
        about=ABOUT,
        ids=tasks.ids.tolist(),
        tasks=tasks.names.tolist(),
        roles=tasks.roles,
        scorers=PAPER_SCORERS,
        sources=[str(scorer.source()) for scorer in scorers],
        measures=[scorer.measure for scorer in scorers],
        higher=[scorer.higher_is_better for scorer in scorers],
        worst=np.array([worst_reported(scorer) for scorer in scorers], dtype=float),
        scores=scores,
    )
