"""The scores that ROC tasks need: each test row against the training rows of its own tasks, and no others."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from punt_gui.compute.cache import key_of
from punt_gui.compute.runner import Block, Place, Runner
from punt_gui.core.arrays import Arrays, Floats, Ints
from punt_gui.experiments.lra.tasks import Tasks
from punt_gui.scorers.base import Domains, PairScorer, Scorer
from punt_gui.scorers.blocks.row_blocks import row_blocks

_LEAST_QUERIES = 32  # In a block, so that preparing its targets costs little beside scoring them.


def task_scores(scorer: Scorer, domains: Domains, tasks: Tasks, runner: Runner) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Rows, columns and their scores, with each test row once. `domains` has one for each of the tasks' ids."""
    tested, trained = tasks.tested, tasks.trained
    never_tested = [domains[row] for row in np.flatnonzero(~tested.any(axis=0)).tolist()]
    domains = scorer.prepare(domains, (scorer.fits_references and never_tested) or domains, runner)

    def pick(rows: Ints) -> Domains:
        return [domains[row] for row in rows.tolist()]

    if not isinstance(scorer, PairScorer):
        rows, columns = np.flatnonzero(tested.any(axis=0)), np.flatnonzero(trained.any(axis=0))

        def needed(some: Ints) -> np.ndarray:
            return tested[:, rows[some]].T.astype(np.float32) @ trained[:, columns].astype(np.float32) > 0

        for some, scores in row_blocks(scorer, pick(rows), pick(columns), pick(columns), runner, needed):
            yield rows[some], columns, scores
        return

    source = scorer.source()
    name = key_of(scorer, scorer.revision, source.program, source.version)
    alike = defaultdict(list)
    for row in np.flatnonzero(tested.any(axis=0)):
        alike[tested[:, row].tobytes()].append(row)

    def parts() -> Iterator[tuple[Ints, Ints, Block]]:
        for group in alike.values():
            columns = np.flatnonzero(trained[tested[:, group[0]]].any(axis=0))
            targets, size = pick(columns), max(_LEAST_QUERIES, scorer.block**2 // len(columns))
            against, residues = key_of(name, [each.digest for each in targets]), sum(map(len, targets))
            for rows in np.array_split(group, -(-len(group) // size)):
                queries = pick(rows)
                key, cost = key_of(against, [each.digest for each in queries]), residues * sum(map(len, queries))
                yield rows, columns, Block(key, cost, _score, (scorer, queries, targets))

    place: Place = "processes" if scorer.holds_gil else "threads"
    runner.run(f"Scoring with {source.program}", lambda: (block for _, _, block in parts()), place)
    for queries, targets, block in parts():
        runner.progress("Gathering the scores", None)
        yield queries, targets, runner.result(block)["scores"]


def _score(scorer: PairScorer, queries: Domains, targets: Domains) -> Arrays:
    return {"scores": np.asarray(scorer.score(queries, targets), dtype=np.float32)}
