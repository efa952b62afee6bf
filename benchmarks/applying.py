"""A million queries of 100 hits each through `punt apply`, and `punt evaluate` on each bundled study."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import punt_gui
from benchmarks import synthetic
from benchmarks.harness import PUNT, Row, measure_process
from punt_gui.study.store.bundled import bundled_studies

REFERENCES, HITS = 50_000, 100


def write_queries(path: Path, count: int, targets: pl.Series) -> None:
    random = np.random.default_rng(count)
    with path.open("wb") as file:
        for start in range(0, count, 20_000):
            queries = pl.Series([f"new{number:07}" for number in range(start, start + 20_000)])
            size = len(queries) * HITS
            columns = {
                "query": queries.gather(np.arange(size) // HITS),
                "target": targets.gather(random.integers(len(targets), size=size)),
                "bits": 20 + random.exponential(4, size),
            }
            pl.DataFrame(columns).write_csv(file, separator="\t", include_header=not start, float_precision=1)


def run() -> Iterator[Row]:
    for name in bundled_studies():
        times = [measure_process([PUNT, "evaluate", name]).seconds for _ in range(5)]
        yield Row(f"`punt evaluate {name}`", np.median(times), "s", at_most=0.5)
    study = synthetic.study(REFERENCES + 5000, 2000, 5000)
    with tempfile.TemporaryDirectory() as folder:
        policy, hits, answers = (Path(folder) / name for name in ("policy.json", "hits.tsv", "answers.tsv"))
        punt_gui.save_policy(punt_gui.make_policy(study, punt_gui.Settings("nn-only", rho1=1e-4)), policy)
        for count in (100_000, 1_000_000):
            write_queries(hits, count, pl.Series(list(study.labels.references())))
            usage = measure_process([PUNT, "apply", policy, "--nn", hits, "-o", answers])
            yield Row(
                f"`punt apply`, {count:,} queries: {usage.seconds:.0f} s, and", usage.megabytes, "MB", at_most=1000
            )
