"""`punt score best` on Progres's search benchmark: 400 queries, each against all 15,127 domains of SCOPe 2.08.

    python -m benchmarks.searching [--esm-model NAME] [--study FILE]

The study is built without the queries, and without the domains that have 30% identity or more to one. It needs the
esm extra and MMseqs2.
"""

import argparse
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import punt_gui
from benchmarks.harness import DATA, Row, write_fasta
from punt_gui.formats.fasta import read_fasta
from punt_gui.scorers.embedding.checkpoint import DEFAULT_MODEL

TARGETS, QUERIES = DATA / "astral40-2.08.fa.gz", DATA / "astral40-2.08.queries.txt"
DALI = {"family": 0.885, "superfamily": 0.709, "fold": 0.168}


def near_the_queries(queries: Path, targets: Path) -> set[str]:
    """Those with 30% identity over half of either domain, by MMseqs2 at its most sensitive and an E-value up to 10."""
    hits = queries.with_name("near.tsv")
    options = "-s", "7.5", "-e", "10", "-a", "-v", "1", "--format-output", "target,fident,qcov,tcov"
    subprocess.run(["mmseqs", "easy-search", queries, targets, hits, hits.with_name("work"), *options], check=True)
    rows = (line.split() for line in hits.read_text().splitlines())
    return {name for name, identity, *covered in rows if float(identity) >= 0.3 and max(map(float, covered)) >= 0.5}


def sensitivities(scores: np.ndarray, queries: list[int], codes: list[str]) -> dict[str, float]:
    """The mean share of each kind of relative that a query ranks above the first domain of another fold."""
    family, superfamily, fold = (np.array([".".join(code.split(".")[:depth]) for code in codes]) for depth in (4, 3, 2))
    shares = []
    for query, own in zip(queries, scores, strict=True):
        in_family, in_superfamily, in_fold = (level == level[query] for level in (family, superfamily, fold))
        is_found = own > own[~in_fold].max()
        kinds = in_family, in_superfamily & ~in_family, in_fold & ~in_superfamily
        shares.append([is_found[kind].mean() for kind in kinds])
    return dict(zip(DALI, np.mean(shares, axis=0).tolist(), strict=True))


def run(esm_model: str = DEFAULT_MODEL, study: Path | None = None) -> Iterator[Row]:
    """The `study` is read if it exists, and is otherwise written."""
    records, wanted = read_fasta(TARGETS), {line.split()[0] for line in QUERIES.read_text().splitlines()}
    rows = [row for row, each in enumerate(records) if each.id in wanted]
    with TemporaryDirectory() as name, punt_gui.Runner() as runner:
        queries, targets = (
            write_fasta(Path(name, f"{side}.fa"), some)
            for side, some in (("queries", (records[row] for row in rows)), ("targets", records))
        )
        study = study or Path(name, "study.punt")
        if not study.exists():
            left_out = wanted | near_the_queries(queries, targets)
            yield Row("domains left out of the study", len(left_out), "")
            others = write_fasta(Path(name, "others.fa"), (each for each in records if each.id not in left_out))
            built = punt_gui.build_study(
                others, recipe="best", svm="none", esm_model=esm_model, keep_automatic=True, runner=runner
            )
            punt_gui.save_study(built, study)
        codes = [each.description.split()[0] for each in records]
        for scorer, options in (("best", {"fitted": study}), ("esm", {"esm_model": esm_model})):
            scores = punt_gui.score_all(scorer, queries, targets, runner=runner, **options).scores.matrix
            for level, share in sensitivities(np.asarray(scores), rows, codes).items():
                yield Row(
                    f"{scorer}: {level} sensitivity", share, "", at_least=DALI[level] if scorer == "best" else None
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--esm-model", default=DEFAULT_MODEL)
    parser.add_argument("--study", type=Path)
    for row in run(**vars(parser.parse_args())):
        print(row, flush=True)
