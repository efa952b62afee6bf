"""The sequence scorers on one core, against Biopython and a plain recurrence. Times are CPU time."""

import math
import time
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from Bio.Align import PairwiseAligner, substitution_matrices

from benchmarks.harness import DATA, Row
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.inputs import read_domains
from punt_gui.scorers.registry import make_scorer
from punt_gui.scorers.sequence.substitution import BLOSUM62, encode

ASTRAL = DATA / "astral95-1.59.fa.gz"


@numba.njit(inline="always")
def _add(a: float, b: float) -> float:
    return a if b == -np.inf else max(a, b) + math.log1p(math.exp(-abs(a - b)))


@numba.njit(cache=True)
def plain_log_kernel(x: np.ndarray, y: np.ndarray, scores: np.ndarray, b: float, d: float, e: float) -> float:
    """ln K of the local alignment kernel, cell by cell in log space."""
    m, gap_x, gap_y = np.full((3, 2, len(y) + 1), -np.inf)
    total = 0.0
    for i in range(len(x)):
        new, old = i % 2, 1 - i % 2
        for j in range(1, len(y) + 1):
            before = _add(_add(_add(0.0, m[old, j - 1]), gap_x[old, j - 1]), gap_y[old, j - 1])
            m[new, j] = b * scores[x[i], y[j - 1]] + before
            gap_x[new, j] = _add(m[old, j] - b * d, gap_x[old, j] - b * e)
            gap_y[new, j] = _add(_add(m[new, j - 1], gap_x[new, j - 1]) - b * d, gap_y[new, j - 1] - b * e)
            total = _add(total, m[new, j])
    return total


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def run() -> list[Row]:
    domains = read_domains(ASTRAL)
    queries, targets = domains[::200], domains[7::30]
    scorers: dict[str, Any] = {name: make_scorer(name) for name in ("sw", "la", "lzw", "ppm")}
    matrix = substitution_matrices.load("BLOSUM62")
    aligner = PairwiseAligner(mode="local", substitution_matrix=matrix, open_gap_score=-12, extend_gap_score=-1)

    def biopython(queries: list[Domain], targets: list[Domain]) -> np.ndarray:
        return np.array([[aligner.score(q.sequence, t.sequence) for t in targets] for q in queries])

    def plain(queries: list[Domain], targets: list[Domain]) -> np.ndarray:
        xs, ys = ([encode(domain.sequence) for domain in side] for side in (queries, targets))
        return np.array([[plain_log_kernel(x, y, BLOSUM62, 0.5, 11.0, 1.0) / 0.5 for y in ys] for x in xs])

    for compile_first in (plain, *(scorer.score for scorer in scorers.values())):
        compile_first(queries[:3], targets[:3])
    ours = {name: timed(scorer.score, queries, targets) for name, scorer in scorers.items()}
    rows = [Row(name, len(queries) * len(targets) / took, "pairs/s") for name, (_, took) in ours.items()]
    theirs, took = timed(biopython, queries, targets)
    rows.append(Row(f"sw scores of {theirs.size:,} unlike Biopython's", np.sum(theirs != ours["sw"][0]), "", at_most=0))
    rows.append(Row("sw against Biopython", took / ours["sw"][1], "× as fast", at_least=10))
    theirs, took = timed(plain, queries, targets)
    rows.append(Row("la, largest difference from log space", np.abs(theirs - ours["la"][0]).max(), "", at_most=1e-6))
    rows.append(Row("la against log space", took / ours["la"][1], "× as fast", at_least=2))
    long = [Domain("long", "".join(domain.sequence for domain in targets)[:2000])]
    ratio = timed(plain, long, long)[1] / timed(scorers["la"].score, long, long)[1]
    return [*rows, Row("la against log space, 2,000 residues with themselves", ratio, "× as fast", at_least=2)]
