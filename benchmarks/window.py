"""Slider steps in the real window, with the repaint, and launch; beside Orange and scikit-fallback."""

import os
import sys
import tempfile
from collections.abc import Iterator

import numpy as np
from PySide6.QtWidgets import QApplication, QSlider

from benchmarks import synthetic
from benchmarks.harness import PEER_PYTHON, Row, measure_process, seconds
from punt_gui.core.sweep import Axis, Grid
from punt_gui.gui.launch import show
from punt_gui.study.outcome import Truth
from punt_gui.study.settings import Settings
from punt_gui.study.store.bundled import bundled_studies
from punt_gui.study.thresholded import ThresholdedScorer

RHO_STEP, FRAME = 10, 16  # Milliseconds.
FIRST_PAINT = (
    "import os, punt_gui; window = punt_gui.show(); from PySide6.QtWidgets import QApplication;"
    "QApplication.processEvents(); window.repaint(); os._exit(0)"
)


def settle(window) -> None:
    """Until the figures and their bands have caught up."""
    controller = window.controller
    while controller.engine.busy or not (controller.snapshot.uncertainty or controller.session.balanced):
        QApplication.processEvents()
        QApplication.instance().thread().msleep(2)
    QApplication.processEvents()


def steps(window, name: str, count: int = 100) -> np.ndarray:
    """Milliseconds from moving a slider to the end of the repaint, for steps along its whole length."""
    slider = window.findChild(QSlider, name)
    start = slider.value()
    settle(window)

    def step(position: int) -> None:
        slider.setValue(position)
        QApplication.processEvents()
        QApplication.processEvents()  # Graphics views ask for their repaint one turn later.

    times = [seconds(lambda at=at: step(int(at))) for at in np.linspace(3, slider.maximum() - 3, count)]
    step(start)
    return 1000 * np.array(times)


def bundled() -> Iterator[Row]:
    for name in bundled_studies():
        window = show(name)
        for slider, goal in (("rho1", RHO_STEP), ("rho2", RHO_STEP), ("beta", FRAME)):
            slowest = np.percentile(steps(window, slider), 95)
            yield Row(f"`{name}`: {slider} step, 95th percentile", slowest, "ms", at_most=goal)
        window.explore.sidebar.balanced.setChecked(True)
        slowest = np.percentile(steps(window, "beta"), 95)
        yield Row(f"`{name}`: beta step with balanced error", slowest, "ms", at_most=FRAME)
        window.close()


def peer(script: str, *sizes: int):
    """QtAwesome names our Qt binding in the environment, and the peer has another."""
    return measure_process(["env", "-u", "QT_API", PEER_PYTHON, "-m", f"benchmarks.peers.{script}", *map(str, sizes)])


def against_peers(rows: int = 100_000, classes: int = 1500) -> Iterator[Row]:
    study = synthetic.study(rows + rows // 10, classes, rows, svm_classes=classes)
    yield Row(
        f"{rows:,} test rows × {classes:,} classes: reducing the table, once",
        seconds(lambda: study.ranking("svm")),
        "s",
    )

    def sweep() -> None:
        stage = ThresholdedScorer.of(study, "svm", Settings(thresholds="single")).test
        Grid.tally([Axis.along(np.linspace(0, 1, 101), stage, Truth.of(study).classes), Axis.absent(rows)])

    ours, theirs = np.median([seconds(sweep) for _ in range(5)]), float(peer("fallback_sweep", rows, classes).output)
    yield Row(
        f"101 thresholds: {1000 * ours:.0f} ms against scikit-fallback's {theirs:.1f} s",
        theirs / ours,
        "×",
        at_least=100,
    )
    window = show(study)
    ours = max(np.median(steps(window, slider)) for slider in ("rho1", "rho2"))
    window.close()
    theirs = 1000 * float(peer("orange_drag", rows, classes).output)
    yield Row(f"median ρ step: {ours:.1f} ms against Orange's {theirs:.0f} ms", theirs / ours, "×", at_least=5)


def launch() -> Iterator[Row]:
    pairs = [(measure_process([sys.executable, "-c", FIRST_PAINT]), peer("orange_drag")) for _ in range(5)]
    ours, theirs = (np.median([pair[side].seconds for pair in pairs]) for side in (0, 1))
    yield Row(f"launch to first paint: {ours:.2f} s against Orange's {theirs:.2f} s", theirs / ours, "×", at_least=2)
    yield Row(
        f"memory at first paint (Orange: {pairs[0][1].megabytes:.0f} MB)", pairs[0][0].megabytes, "MB", at_most=250
    )


def million() -> Iterator[Row]:
    window = show(synthetic.study(1_000_000, 5000, 200_000))
    for slider in ("rho1", "rho2"):
        what = f"1,000,000 rows (200,000 test), 5,000 classes, 100 hits a row: {slider} step, 95th percentile"
        yield Row(what, np.percentile(steps(window, slider), 95), "ms", at_most=FRAME)
    yield Row(
        "the same: longest block of the window while β is dragged", steps(window, "beta").max(), "ms", at_most=100
    )
    window.close()


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as os.environ["PUNT_HOME"]:
        for part in (launch, bundled, against_peers, million):
            yield from part()
    del os.environ["PUNT_HOME"]
