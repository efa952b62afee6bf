"""`punt apply` on one sequence, with an empty cache, against the 15,127 domains of SCOPe 2.08 and ESM-2 35M.

The study is built first, in your own cache. From an empty one that takes a core about a quarter of an hour.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import punt_gui
from benchmarks.harness import DATA, PUNT, Row, measure_process
from punt_gui.formats.fasta import read_fasta
from punt_gui.scorers.embedding.checkpoint import SMALL


def run() -> Iterator[Row]:
    study = punt_gui.build_study(DATA / "astral40-2.08.fa.gz", recipe="best", esm_model=SMALL, keep_automatic=True)
    known = set(study.sequences.values())
    older = read_fasta(DATA / "astral95-1.59.fa.gz")
    query = next(each.sequence for each in older if 150 < len(each.sequence) < 200 and each.sequence not in known)
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "query.fa").write_text(f">query\n{query}\n")
        punt_gui.save_study(study, folder / "study.punt")
        punt_gui.save_policy(punt_gui.make_policy(study, punt_gui.Settings("fused", rho1=1)), folder / "policy.json")
        yield Row("the study's file", (folder / "study.punt").stat().st_size / 1e6, "MB")
        command = [PUNT, "apply", "policy.json", "--study", "study.punt", "--sequences", "query.fa"]
        runs = [measure_process([*command, "--cache", f"cache{at}", "-o", f"{at}.tsv"], folder) for at in range(3)]
    yield Row(f"one query against {len(study.labels):,}", np.median([each.seconds for each in runs]), "s", at_most=5)
    yield Row("its peak memory", max(each.megabytes for each in runs), "MB", at_most=2000)
