"""The best recipe's build and `punt apply`, in this checkout and in release 0.2.0, each from an empty cache.

    python -m benchmarks.against_release [MODEL] [--domains N] [--queries N]

The domains are whole superfamilies from among the references of the bundled `sequence` study, so that none of its test
rows takes part. The queries are from a later release. Times are CPU time. It needs the esm extra and git.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import DATA, ROOT, Row, released_checkout
from punt_gui.formats.fasta import read_fasta
from punt_gui.scorers.embedding.checkpoint import DEFAULT_MODEL
from punt_gui.study.store.bundled import load_study

MOST_OF_A_FAMILY = 4
# Both versions run this. The second `apply` finds the references in the cache, but not its queries.
PROGRAM = """
import json, sys, time
import numpy, punt_gui
folder, model = sys.argv[1:]
def timed(work):
    start, result = time.process_time(), work()
    return time.process_time() - start, result
runner = punt_gui.Runner(cache=f"{folder}/cache")
options = {"recipe": "best", "esm_model": model, "runner": runner}
build, study = timed(lambda: punt_gui.build_study(f"{folder}/domains.fa", **options))
policy = punt_gui.make_policy(study, punt_gui.Settings("fused", rho1=1))
apply, _ = timed(lambda: punt_gui.apply_policy(policy, study=study, sequences=f"{folder}/queries.fa", runner=runner))
rows = study.labels.test_rows
wrong = {name: (study.ranking(name).top.classes[rows, 0] != study.truth[rows]).mean() for name in study.scorers}
print(json.dumps({"build": build, "apply": apply, "rows": len(rows), "wrong": wrong}))
"""


def write_inputs(folder: Path, domains: int, queries: int) -> None:
    labels, random = load_study("sequence").labels, np.random.default_rng(0)
    known = {each.id: each.sequence for each in read_fasta(DATA / "astral95-1.59.fa.gz")}
    members: dict[str, dict[str, list[str]]] = {}
    for row in labels.reference_rows:
        members.setdefault(labels.classes[row], {}).setdefault(labels.families[row], []).append(labels.ids[row])
    records: list[str] = []
    for superfamily in random.permutation([name for name, families in members.items() if len(families) > 1]):
        if len(records) < domains:
            for family, ids in members[superfamily].items():
                records += [f">{name} {family}\n{known[name]}\n" for name in ids[:MOST_OF_A_FAMILY]]
    (folder / "domains.fa").write_text("".join(records))
    later = sorted({each.sequence for each in read_fasta(DATA / "astral40-2.06.fa.gz")} - set(known.values()))
    chosen = random.permutation(later)[:queries]
    (folder / "queries.fa").write_text("".join(f">new{at}\n{sequence}\n" for at, sequence in enumerate(chosen)))


def measure(checkout: Path, model: str, domains: int, queries: int) -> dict:
    with TemporaryDirectory() as folder:
        write_inputs(Path(folder), domains, queries)
        environment = os.environ | {"PYTHONPATH": str(checkout), "PUNT_HOME": folder}
        command = [sys.executable, "-c", PROGRAM, folder, model]
        return json.loads(subprocess.check_output(command, cwd=checkout, env=environment))


def run(model: str = DEFAULT_MODEL, domains: int = 1000, queries: int = 100) -> Iterator[Row]:
    with released_checkout() as release:
        now, then = (measure(checkout, model, domains, queries) for checkout in (ROOT, release))
    for job, goal in (("build", 2), ("apply", None)):
        what = f"{job}, {Path(model).name}: {now[job]:.0f} s against {then[job]:.0f} s in 0.2.0"
        yield Row(what, then[job] / now[job], "times as fast", at_least=goal)
    for name, error in then["wrong"].items():
        yield Row(f"error of {name} on {now['rows']} rows: {error:.3f} in 0.2.0, and now", now["wrong"][name], "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", nargs="?", default=DEFAULT_MODEL)
    parser.add_argument("--domains", type=int, default=1000)
    parser.add_argument("--queries", type=int, default=100)
    for row in run(**vars(parser.parse_args())):
        print(row, flush=True)
