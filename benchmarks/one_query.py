"""`punt apply` on one sequence that the quick model answers, with an empty cache, against all of SCOPe 2.08.

    python -m benchmarks.one_query [MODEL]

The study is built first, in your own cache. The query never reaches the large model, but its vectors are read.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import punt_gui
from benchmarks.cascade import tuned_policy
from benchmarks.harness import DATA, PUNT, Row, measure_process
from punt_gui.formats.fasta import read_fasta
from punt_gui.scorers.embedding.checkpoint import DEFAULT_MODEL


def run(model: str = DEFAULT_MODEL) -> Iterator[Row]:
    study = punt_gui.build_study(DATA / "astral40-2.08.fa.gz", recipe="best", esm_model=model, keep_automatic=True)
    known = set(study.sequences.values())
    older = read_fasta(DATA / "astral95-1.59.fa.gz")
    query = next(each.sequence for each in older if 150 < len(each.sequence) < 200 and each.sequence not in known)
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "query.fa").write_text(f">query\n{query}\n")
        punt_gui.save_study(study, folder / "study.punt")
        punt_gui.save_policy(tuned_policy(study), folder / "policy.json")
        yield Row("the study's file", (folder / "study.punt").stat().st_size / 1e6, "MB")
        command = [PUNT, "apply", "policy.json", "--study", "study.punt", "--sequences", "query.fa"]
        runs = [measure_process([*command, "--cache", f"cache{at}", "-o", f"{at}.tsv"], folder) for at in range(3)]
        answered_by = (folder / "0.tsv").read_text().splitlines()[1].split("\t")[2]
    what = f"one query against {len(study.labels):,}, answered by {answered_by}"
    yield Row(what, np.median([each.seconds for each in runs]), "s", at_most=5)
    yield Row("its peak memory", max(each.megabytes for each in runs), "MB", at_most=2000)


if __name__ == "__main__":
    for row in run(*sys.argv[1:]):
        print(row, flush=True)
