"""How the time of tuning grows with the number of scorers, on 20,000 rows in 100 classes."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row
from punt_gui import Goal, tune
from punt_gui.core.arrays import strings
from punt_gui.study.labels import TEST, THRESHOLD, Labels
from punt_gui.study.scores import Scores
from punt_gui.study.study import Study

ROWS, CLASSES = 20_000, 100


def run() -> Iterator[Row]:
    random = np.random.default_rng(0)
    rows = np.arange(ROWS)
    truth, names = rows // 4 % CLASSES, strings(f"c{number:03}" for number in range(CLASSES))
    splits = np.where(rows < ROWS // 2, TEST, THRESHOLD)
    labels = Labels(
        strings(f"d{row:05}" for row in rows), names[truth], strings(f"f{row // 4}" for row in rows), splits
    )
    is_own_class = truth[:, None] == np.arange(CLASSES)
    tables = [random.normal(size=is_own_class.shape) + skill * is_own_class for skill in np.linspace(3, 2, 8)]
    for count in (2, 3, 5, 8):
        study = Study(labels, {f"s{at}": Scores(table, names, False) for at, table in enumerate(tables[:count])})
        start = time.process_time()
        tuning = tune(study, Goal(error=0.05))
        yield Row(f"{count} scorers: CPU time of tuning", time.process_time() - start, "s")
        yield Row(f"{count} scorers: held-out coverage at 5% error", tuning.coverage.value, "")
        yield Row(f"{count} scorers: held-out error", tuning.error.value, "")
