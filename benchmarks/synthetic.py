"""Seeded scores of any size. It needs only NumPy, so that the peers can make the same ones."""

from pathlib import Path

import numpy as np


def class_table(n_rows: int, n_classes: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Each row's true class, and its probability for each class."""
    random = np.random.default_rng(seed)
    truth = random.integers(n_classes, size=n_rows)
    table = random.random((n_rows, n_classes), dtype=np.float32)
    table[np.arange(n_rows), truth] += random.normal(0.6, 0.5, n_rows).clip(0)
    table **= 8
    table /= table.sum(axis=1, keepdims=True)
    return truth, table


def study(n_rows: int, n_classes: int, n_test: int, hits: int = 100, svm_classes: int = 50, seed: int = 0):
    """A hit list, and a class table for the first `svm_classes` classes. The test rows come first."""
    from punt_gui.core.arrays import strings
    from punt_gui.core.sparse import Sparse
    from punt_gui.study.labels import TEST, THRESHOLD, Labels
    from punt_gui.study.scores import Scores
    from punt_gui.study.study import Study

    random = np.random.default_rng(seed)
    truth, table = class_table(n_rows, svm_classes, seed)
    if svm_classes < n_classes:
        small = random.random(n_rows) < 0.6
        truth[small] = random.integers(svm_classes, n_classes, int(small.sum()))
        table[small] **= 2
    ids = strings(f"d{row:07}" for row in range(n_rows))
    names = strings(f"{'abcdefg'[code % 7]}.{code // 21 + 1}.{code}" for code in range(n_classes))
    splits = np.where(np.arange(n_rows) < n_test, TEST, THRESHOLD).astype(np.int8)
    families = strings(
        f"{c}.{s}.{f}" for c, s, f in zip(names[truth], splits, random.integers(8, size=n_rows), strict=True)
    )
    steps = np.arange(hits, dtype=np.int32) * (n_rows // hits)
    targets = (random.integers(n_rows, size=(n_rows, 1), dtype=np.int32) + steps) % np.int32(n_rows)
    values = 20 + 3 * random.standard_exponential((n_rows, hits), dtype=np.float32)
    fellow = np.zeros(n_classes, dtype=np.int32)
    fellow[truth] = np.arange(n_rows)
    fresh = np.flatnonzero(~(targets == fellow[truth, None]).any(axis=1))
    targets[fresh, 0], values[fresh, 0] = fellow[truth[fresh]], 20 + random.gamma(2, 15, len(fresh))
    nn = Scores(Sparse(np.arange(n_rows + 1) * hits, targets.ravel(), values.ravel()), ids, True, True, "bits")
    return Study(
        Labels(ids, names[truth], families, splits),
        {"nn": nn, "svm": Scores(table, names[:svm_classes], False)},
        "Synthetic",
    )


def write_files(study, folder: Path) -> None:
    """labels.tsv, nn.tsv and svm.tsv, as users would bring them."""
    import polars as pl

    from punt_gui.study.labels import SPLITS

    labels, hits = study.labels, study.nn.matrix
    ids, splits = pl.Series(labels.ids.tolist()), np.array(SPLITS)[labels.splits]
    tables = {
        "labels": {"id": ids, "class": labels.classes.tolist(), "family": labels.families.tolist(), "split": splits},
        "nn": {
            "query": ids.gather(np.repeat(np.arange(len(ids)), np.diff(hits.starts))),
            "target": ids.gather(hits.columns),
            "bits": hits.values,
        },
        "svm": {"id": ids, **dict(zip(study.svm.targets, study.svm.matrix.T, strict=True))},
    }
    for name, columns in tables.items():
        pl.DataFrame(columns).write_csv(folder / f"{name}.tsv", separator="\t", float_precision=4)
