"""Do groups of relatives act like families? Some SCOP families are set aside as new. The rest, with or without their
families, are split and tuned for 5% error, and the setting is then measured on the new families."""

import subprocess
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import punt_gui
from benchmarks.harness import DATA
from punt_gui.core.arrays import Ints, lookup, strings
from punt_gui.core.sparse import Cells, Sparse, cells_of
from punt_gui.formats.labels.reader import read_labels
from punt_gui.study.groups import find_groups
from punt_gui.study.labels import Labels
from punt_gui.study.outcome import evaluate
from punt_gui.study.scores import Scores
from punt_gui.study.split import make_split, split_by_groups
from punt_gui.study.study import Study
from punt_gui.tuning.goal import Goal
from punt_gui.tuning.result import Unreachable
from punt_gui.tuning.search import tune

HEADER = ("scores", "held out", "tuned, of 10", "answered; wrong, as told", "on new families", "split in")
SEEDS = range(10, 20)
UNITS = ("families", "groups, from sequences", "groups, from hits", "rows")


def among(scores: Scores, ids: np.ndarray) -> Scores:
    """The pairwise scores of some of the rows."""
    places, cells = lookup(scores.targets, ids), cells_of(scores.matrix, 0, len(scores.targets))
    cells = Cells(places[cells.row], places[cells.column], cells.value)
    cells = cells.take((cells.row >= 0) & (cells.column >= 0))
    return replace(scores, matrix=Sparse.from_cells(cells, len(ids), scores.higher_is_better), targets=ids)


def split_of(unit: str, labels: Labels, rows: Ints, sequences: Mapping[str, str], hits: Scores, seed: int) -> Labels:
    families = labels.families[rows] if unit == "families" else strings([""] * len(rows))
    split = make_split(labels.ids[rows], labels.classes[rows], families, seed)
    if unit.startswith("groups"):
        groups = find_groups(split.labels, sequences if unit.endswith("sequences") else {}, hits)
        split, _ = split_by_groups(split, groups, seed, open_set=False)
    return split.labels


def compare(name: str, fasta: Path, scores: Scores) -> Iterator[str]:
    given = read_labels(fasta)
    for unit in UNITS:
        figures, seconds = [], 0.0
        for seed in SEEDS:
            whole = given.split(seed).labels
            old = whole.reference_rows
            hits, start = among(scores, whole.ids[old]), time.process_time()
            labels = split_of(unit, whole, old, given.sequences, hits, seed)
            seconds += (time.process_time() - start) / len(SEEDS)
            try:
                tuning = tune(Study(labels, {"nn": hits}), Goal(0.05))
            except Unreachable:
                continue
            families, splits = whole.families.copy(), whole.splits.copy()
            families[old], splits[old] = labels.families, labels.splits
            later = Study(replace(whole, families=families, splits=splits), {"nn": among(scores, whole.ids)})
            decisions = evaluate(later, tuning.settings).decisions
            new = ~whole.is_reference[later.labels.test_rows]
            told = tuning.coverage.value, tuning.coverage.value * tuning.error.value
            figures.append((*told, decisions.answered[new].mean(), decisions.wrong[new].mean()))
        pairs = np.nanmean(figures, axis=0).reshape(2, 2) if figures else []
        cells = [f"{answered:.0%}; {wrong / answered:.1%}" for answered, wrong in pairs] or ["", ""]
        yield f"| {name} | {unit} | {len(figures)} | {' | '.join(cells)} | {seconds:.1f} s |"


def run() -> Iterator[str]:
    fasta = DATA / "astral40-2.06.fa.gz"
    with TemporaryDirectory() as folder:
        hits = Path(folder, "hits.m8")
        search = ["mmseqs", "easy-search", fasta, fasta, hits, Path(folder, "work"), "-s", "7.5", "-e", "10", "-v", "0"]
        subprocess.run(search, check=True)
        for name, column in (("bits", 12), ("E-values", 11)):
            scores = punt_gui.read_scores(hits, fasta, score=column).scores
            yield from compare(f"MMseqs2 {name}, SCOPe 2.06", fasta, scores)
    yield from on_the_development_sets()


def on_the_development_sets() -> Iterator[str]:
    for name, folder, fasta in (
        ("PSI-BLAST E-values, SCOP 1.59", "sequence", DATA / "astral95-1.59.fa.gz"),
        ("3Di similarities, SCOP40", "structure", DATA / "scop40-2.01.aa.fa.gz"),
    ):
        hits = DATA.parent / "reference" / folder / "nn.tsv.gz"
        yield from compare(name, fasta, punt_gui.read_scores(hits, fasta).scores)
