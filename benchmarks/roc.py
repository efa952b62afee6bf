"""The LRA's tasks: a step of β in their view, and the time that a study's tasks take at two sizes."""

import os
import tempfile
from collections.abc import Iterator

import numpy as np
from PySide6.QtWidgets import QApplication

from benchmarks import synthetic
from benchmarks.harness import Row, seconds
from benchmarks.window import FRAME, steps
from punt_gui.experiments.lra.sources import study_roc
from punt_gui.gui.launch import show


def view() -> Iterator[Row]:
    window = show("sequence")
    panel = window.views.bring_up("Papers").bring_up("LRA tasks")
    for at in range(panel.source.count()):
        panel.source.setCurrentIndex(at)
        panel.source.activated.emit(at)
        while panel.worker.busy:
            QApplication.processEvents()
            QApplication.instance().thread().msleep(2)
        what = f"LRA view on `sequence`, {panel.source.currentText()}: β step, 95th percentile"
        yield Row(what, np.percentile(steps(window, "tasks_beta"), 95), "ms", at_most=FRAME)
    window.close()


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as os.environ["PUNT_HOME"]:
        yield from view()
    del os.environ["PUNT_HOME"]
    for rows in (25_000, 250_000):
        study = synthetic.study(rows, 500, rows // 5)
        yield Row(
            f"a study of {rows:,} rows: its tasks' nearest neighbours", seconds(lambda s=study: study_roc(s)), "s"
        )
