"""Runs the named benchmarks, or all, and prints a Markdown table for each."""

import argparse
from importlib import import_module

BENCHMARKS = [
    "window",
    "sequence_scorers",
    "sequence_build",
    "structures",
    "guarantee",
    "orders",
    "groups",
    "novelty",
    "applying",
    "features",
    "importing",
    "roc",
    "embedding",
    "many_references",
    "one_query",
    "against_release",
    "annotating",
    "costs",
    "cascade",
    "best",
    "searching",
    "best_peers",
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(BENCHMARKS)}")
names = parser.parse_args().names
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
for name in names or BENCHMARKS:
    module = import_module(f"benchmarks.{name}")
    header = getattr(module, "HEADER", (name, "measured", "goal"))
    print(f"\n| {' | '.join(header)} |\n{'| --- ' * len(header)}|", flush=True)
    for row in module.run():
        print(row, flush=True)
