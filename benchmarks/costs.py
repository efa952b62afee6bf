"""The paces in `models/scorer_costs.py`, measured again on one core. Times are processor time."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import DATA, Row, write_fasta
from punt_gui.compute.runner import Runner
from punt_gui.core.errors import PuntError
from punt_gui.models.build import build_study
from punt_gui.models.new_domains import StudyScorer
from punt_gui.models.scorer_costs import PACES, PER_FUSED_RESIDUE, seconds_per_residue
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.blocks.row_blocks import matrix
from punt_gui.scorers.embedding.checkpoint import LARGE, SMALL, SMALLEST, find_checkpoint
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.scorers.inputs import read_domains
from punt_gui.scorers.registry import make_scorer
from punt_gui.study.scorer_names import FUSED

# Enough queries and targets for a few seconds of each.
SIZES = {"la": (8, 500), "lzw": (16, 2000), "ppm": (8, 500), "mammoth": (8, 500), "psiblast": (8, 5000)}
USUAL_SIZE = 32, 5000


def processor_seconds(work: Callable[[Runner], object]) -> float:
    """With an empty cache."""

    def now() -> float:
        return time.process_time() + os.times().children_user + os.times().children_system

    with tempfile.TemporaryDirectory() as cache:
        start = now()
        work(Runner(jobs=1, cache=cache, device="cpu"))
        return now() - start


def seconds_for_one_residue(work: Callable[[Domains, Runner], object], queries: Domains) -> float:
    """From the difference between all the queries and one, so that loading and compiling do not count."""
    _, one, every = (processor_seconds(partial(work, some)) for some in (queries[:1], queries[:1], queries))
    return (every - one) / sum(map(len, queries[1:]))


def _score(scorer: Scorer, targets: Domains, queries: Domains, runner: Runner) -> None:
    matrix(scorer, scorer.prepare(queries, targets, runner), targets, targets, runner)


def _embed(model: str, queries: Domains, runner: Runner) -> None:
    Embeddings(model, runner).pooled(queries)


def scorer_paces() -> Iterator[Row]:
    with_states = read_domains(DATA / "scop40-2.01.aa.fa.gz", DATA / "scop40-2.01.3di.fa.gz")
    with_traces = read_domains(None, DATA / "scop40mini-1.69" / "backbones.tar.xz")
    for name, pace in PACES.items():
        scorer, (n_queries, n_targets) = make_scorer(name), SIZES.get(name, USUAL_SIZE)
        domains = with_traces if "trace" in scorer.needs else with_states
        queries, targets = domains[1 :: len(domains) // n_queries], domains[:: len(domains) // n_targets]
        try:
            with tempfile.TemporaryDirectory() as cache:
                targets = scorer.prepare(targets, targets, Runner(jobs=1, cache=cache))
            seconds = seconds_for_one_residue(partial(_score, scorer, targets), queries) / sum(map(len, targets))
        except PuntError:  # Its program is not installed.
            continue
        yield Row(f"{name}: a pair of residues (taken to be {pace * 1e9:.3g})", seconds * 1e9, "ns")


def model_paces() -> Iterator[Row]:
    domains = read_domains(DATA / "scop40-2.01.aa.fa.gz")
    for model, count in ((SMALLEST, 100), (SMALL, 50), (LARGE, 10)):
        taken = 1 / seconds_per_residue(find_checkpoint(model).architecture)
        seconds = seconds_for_one_residue(partial(_embed, model), domains[:: len(domains) // count])
        yield Row(f"{model}: residues a second (taken to be {taken:,.0f})", 1 / seconds, "")


def fusion_pace(references: int = 2000, queries: int = 200) -> Row:
    """With the queries embedded beforehand."""
    domains = sorted(read_domains(DATA / "scop40-2.01.aa.fa.gz"), key=lambda domain: domain.description)
    new = domains[references : references + queries]
    with tempfile.TemporaryDirectory() as folder:
        runner, fasta = Runner(cache=folder), write_fasta(Path(folder, "references.fa"), domains[:references])
        study = build_study(fasta, recipe="best", esm_model=SMALLEST, runner=runner)
        _embed(SMALLEST, new, runner)
        start = time.process_time()
        StudyScorer(study, [FUSED], runner).score(new)
        seconds = (time.process_time() - start) / sum(map(len, new))
    return Row(f"a fused model's own work: a residue (taken to be {PER_FUSED_RESIDUE * 1e6:.3g})", seconds * 1e6, "µs")


def run() -> Iterator[Row]:
    yield from scorer_paces()
    yield from model_paces()
    yield fusion_pace()
