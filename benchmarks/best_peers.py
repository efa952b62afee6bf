"""HMMER's phmmer and MMseqs2 as nearest neighbours, on the splits of the benchmark `best`, with the same tuning.

They search the references for every test row, and for a sample of the references that sets the thresholds.
"""

from dataclasses import dataclass

import numpy as np

from benchmarks.best import inputs, tuned
from benchmarks.harness import Row
from punt_gui.compute.programs import Program
from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Arrays
from punt_gui.core.progress import ignore
from punt_gui.core.sparse import Cells, Sparse
from punt_gui.experiments.punting.full_coverage import full_coverage
from punt_gui.formats.options import GUESS_LABELS
from punt_gui.models.labelling import find_labels, label_domains
from punt_gui.models.recipe import Recipe
from punt_gui.scorers.base import Domains, Scorer, SearchScorer
from punt_gui.scorers.blocks.row_blocks import row_blocks
from punt_gui.scorers.inputs import read_domains
from punt_gui.scorers.registry import make_scorer
from punt_gui.scorers.sequence.mmseqs import MMseqs
from punt_gui.scorers.sequence.search_files import hit_arrays, search_folder
from punt_gui.study.labels import Labels
from punt_gui.study.scores import Scores, Source
from punt_gui.study.study import Study

PHMMER = Program("phmmer", "hmmer", "hmmer")
SAMPLE = 500


@dataclass(frozen=True)
class Phmmer(SearchScorer):
    measure = "evalue"
    higher_is_better = False

    def source(self) -> Source:
        return Source("phmmer", PHMMER.version("-h"), "defaults")

    def search(self, queries: Domains, database: Domains) -> Arrays:
        with search_folder(queries, database) as folder:
            PHMMER.run("--cpu", "0", "--noali", "--tblout", "hits", "queries.fa", "targets.fa", folder=folder)
            lines = [line.split() for line in (folder / "hits").read_text().splitlines() if line[0] != "#"]
        return hit_arrays(((line[2], line[0], line[4]) for line in lines), higher_is_better=False)


def peer_study(scorer: Scorer, domains: Domains, labels: Labels, runner: Runner) -> Study:
    references = labels.reference_rows
    asked = np.append(labels.test_rows, np.random.default_rng(0).choice(references, SAMPLE, replace=False))
    targets, parts = [domains[row] for row in references], []
    for rows, scores in row_blocks(scorer, [domains[row] for row in asked], targets, targets, runner):
        row, column = np.nonzero(~np.isnan(scores))
        parts.append(Cells(asked[rows[row]], references[column], scores[row, column]))
    hits = Sparse.from_cells(Cells(*map(np.concatenate, zip(*parts, strict=True))), len(labels), False)
    return Study(labels, {"nn": Scores(hits, labels.ids, True, False, "evalue", scorer.source())})


def run() -> list[Row]:
    rows = []
    with Runner() as runner:
        for name, given in inputs():
            path, domains = given["sequences"], read_domains(given["sequences"])
            found = find_labels(given["labels"], domains, path, GUESS_LABELS, runner.progress)
            domains, labels, _ = label_domains(domains, found, path, Recipe(), make_scorer("sw"), Runner(), ignore)
            for scorer in (Phmmer(), MMseqs()):
                study = peer_study(scorer, domains, labels, runner)
                what = f"{name}, {scorer.source().program} {scorer.source().version}"
                rows.append(Row(f"{what}: full-coverage error", full_coverage(study).error("nn-only"), ""))
                rows += tuned(study, what)
    return rows
