"""Importing BLAST hit lists beside Biopython and pandas, and how import, reopening and streaming grow with size.

The files are synthetic: 12 standard columns, 100 ranked hits a query, 5,000 classes. The larger takes 7 GB of disk.
Each figure is a whole process's, with its start-up. SearchIO reads the first 500,000 hits, and its time past
start-up is scaled to all 10 million.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Row, Usage, measure_process

CLASSES, HITS, RELATIVES = 5_000, 100, 10

SEARCHIO = """
import itertools, sys, time
from Bio import SearchIO
start = time.perf_counter()
for result in itertools.islice(SearchIO.parse(sys.argv[1], "blast-tab"), 5000):
    pass
print(20 * (time.perf_counter() - start))
"""
PANDAS = """
import sys, pandas as pd
hits = pd.read_csv(sys.argv[1], sep="\\t", header=None, usecols=[0, 1, 11], names=["query", "target", "bits"])
hits["class"] = hits["target"].map(pd.read_csv(sys.argv[2], sep="\\t", index_col="id")["class"])
print(len(hits.groupby(["query", "class"], sort=False)["bits"].max()))
"""
REOPEN = """
import sys, punt_gui
punt_gui.evaluate(punt_gui.load_study(sys.argv[1]), punt_gui.Settings(direction="nn-only"))
"""
STREAM = """
import sys, polars as pl
from punt_gui.importing.stream import stream_queries
ids = pl.read_csv(sys.argv[2], separator="\\t", columns=["id"])["id"].to_list()
print(sum(len(batch.ids) for batch in stream_queries(sys.argv[1], ids, [])))
"""


def write_search(folder: Path, rows: int) -> tuple[Path, Path]:
    """Row i is of class i % CLASSES. Its first hits are in that class; no target is listed twice."""
    random = np.random.default_rng(rows)
    ids = pl.Series([f"d{name:07d}" for name in random.permutation(rows)])
    splits = random.choice(["train", "threshold", "test"], rows, p=[0.4, 0.4, 0.2])
    hits, labels = folder / f"hits-{rows}.tsv", folder / f"labels-{rows}.tsv"
    table = pl.DataFrame({"id": ids, "class": [f"c.{row % CLASSES}" for row in range(rows)], "split": splits})
    table.sort("id").write_csv(labels, separator="\t")
    with hits.open("wb") as file:
        for start in range(0, rows, 10_000):
            queries = np.arange(start, min(start + 10_000, rows))[:, None]
            steps = random.integers(1, rows // CLASSES // RELATIVES + 1, (len(queries), HITS)) * CLASSES
            strangers = random.integers(1, CLASSES // HITS, (len(queries), HITS))
            steps[:, 0], steps[:, RELATIVES:] = 0, strangers[:, RELATIVES:]
            shifts = steps.cumsum(axis=1)
            shifts[:, RELATIVES:] += random.integers(0, rows // CLASSES, (len(queries), HITS - RELATIVES)) * CLASSES
            bits = 15 + random.exponential(np.where(np.arange(HITS) < RELATIVES, 30, 4), shifts.shape)
            bits[:, 0] += 200
            order = np.argsort(-bits, axis=1)
            targets, bits = (np.take_along_axis(each, order, 1).ravel() for each in ((queries + shifts) % rows, bits))
            length = random.integers(20, 300, bits.size)
            columns = [
                ids.gather(queries.repeat(HITS)), ids.gather(targets), random.uniform(15, 60, bits.size).round(3),
                length, length // 2, length // 50, length // 9 + 1, length + length // 9, length // 7 + 1,
                length + length // 7, pl.Series(1e6 * 2.0**-bits).round_sig_figs(3).cast(pl.Float32), bits.round(1),
            ]  # fmt: skip
            frame = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
            frame.write_csv(file, separator="\t", include_header=False)
    return hits, labels


def python(script: str, *arguments: Path) -> Usage:
    return measure_process([sys.executable, "-c", script, *arguments])


def ours(hits: Path, labels: Path) -> dict[str, Usage]:
    study = hits.with_suffix(".punt")
    punt = Path(sys.executable).with_name("punt")
    return {
        "import": measure_process([punt, "import", "--labels", labels, "--nn", hits, "-o", study]),
        "reopen and evaluate": python(REOPEN, study),
        "stream as queries": python(STREAM, hits, labels),
    }


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        hits, labels = write_search(Path(folder), 100_000)
        small = ours(hits, labels)
        peers = {
            "pandas": (python(PANDAS, hits, labels).seconds, 1),
            "SearchIO (scaled)": (float(python(SEARCHIO, hits).output), 20),
        }
        large = ours(*write_search(Path(folder), 1_000_000))
    rows = []
    for name, (seconds, goal) in peers.items():
        rows.append(Row(f"{name}, 10 million hits", seconds, "s"))
        rows.append(Row(f"{name}, time over the import's", seconds / small["import"].seconds, "×", at_least=goal))
    goals = {("import", "MB"): 8000, ("reopen and evaluate", "s"): 5, ("stream as queries", "MB"): 1000}
    for job in small:
        for at, (what, unit) in enumerate((("time", "s"), ("peak memory", "MB"))):
            rows.append(Row(f"{job}, 100,000 rows: {what}", small[job][at], unit))
            rows.append(Row(f"{job}, 1,000,000 rows: {what}", large[job][at], unit, at_most=goals.get((job, unit))))
            rows.append(Row(f"{job}: growth in {what}", large[job][at] / small[job][at], "×", at_most=12))
    return rows
