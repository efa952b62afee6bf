"""A small seeded study with SCOP-like codes, in memory and as the plain files that users import."""

import csv
from pathlib import Path

import numpy as np

from punt_gui.core.arrays import strings
from punt_gui.core.sparse import Cells, Sparse, cells_of
from punt_gui.study.labels import SPLITS, Labels
from punt_gui.study.scores import Scores, Source
from punt_gui.study.study import Study

FIXTURES = Path(__file__).parent / "fixtures"
HOSTILE = ["<b>x</b>", "=1+1"]


def small_study(seed=0):
    """600 domains in 12 classes, 6 with an SVM. Two test rows have ids that look like markup and a formula."""
    random = np.random.default_rng(seed)
    names = strings(f"{'ab'[code % 2]}.{code // 6 + 1}.{code + 1}" for code in range(12))
    family = np.repeat(np.arange(200), 3)
    truth, splits = family % 12, np.select([family < 100, family < 140], ["test", "train"], "threshold")
    ids = [*HOSTILE, *(f"d1{row:03}a_" for row in range(2, 600))]
    labels = Labels.of(ids, names[truth], splits, (f"{c}.{f + 1}" for c, f in zip(names[truth], family, strict=True)))
    related = (truth[:, None] == truth) * random.gamma(1.5, 2, 600)[:, None]
    evalues = 10 ** (1 - random.exponential(0.7, (600, 600)) - related * random.random((600, 600)))
    evalues[5] = 100  # A test row with no hit.
    rows, columns = np.nonzero(evalues < 0.1)
    hits = Sparse.from_cells(Cells(rows, columns, evalues[rows, columns]), 600, False)
    margins = (random.normal(-1, 0.5, (600, 12)) + 1.5 * (truth[:, None] == np.arange(12)))[:, :6].round(3)
    nn = Scores(hits, labels.ids, True, False, "evalue", Source("blastp", "2.12", "-evalue 0.1"))
    return Study(labels, {"nn": nn, "svm": Scores(margins, names[:6], False)}, "Small <i>study</i>")


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)
    return path


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write_plain_files(study, folder, only_test=False):
    """labels.tsv, nn.tsv and svm.tsv."""
    labels, stop = study.labels, len(study.labels.test_rows) if only_test else len(study.labels)
    columns = labels.ids, labels.classes, labels.families, np.array(SPLITS)[labels.splits]
    hits = cells_of(study.nn.matrix, 0, stop)
    pairs = zip(labels.ids[hits.row], labels.ids[hits.column], hits.value.tolist(), strict=True)
    table = ([name, *row] for name, row in zip(labels.ids, study.svm.matrix[:stop].tolist(), strict=False))
    return (
        write_rows(folder / "labels.tsv", [("id", "class", "family", "split"), *zip(*columns, strict=True)]),
        write_rows(folder / "nn.tsv", [("query", "target", "evalue"), *pairs]),
        write_rows(folder / "svm.tsv", [("id", *study.svm.targets), *table]),
    )
