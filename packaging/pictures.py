"""Makes the screenshots of Explore and the README's animation from the real window. `make pictures` runs it."""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication, QSlider

import punt_gui
from punt_gui.core.progress import silent
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.teaching.animation import frame_of, write_gif
from punt_gui.gui.window import Window

FOLDER = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parent.parent / "docs" / "images"


def settle(window: Window) -> None:
    """Until every job is done, also those that start once the sliders have rested."""
    last_busy = time.monotonic()
    while time.monotonic() < last_busy + 0.6:
        QApplication.processEvents()
        time.sleep(0.01)
        if any(worker.busy for worker in window.findChildren(Worker)):
            last_busy = time.monotonic()


def screenshots(window: Window) -> None:
    def save(name: str) -> None:
        settle(window)
        window.grab().save(str(FOLDER / f"{name}.png"))

    window.resize(1280, 740)
    save("window")
    window.tour.start()
    settle(window)
    window.tour.step(6)
    save("tour")
    window.tour.stop()
    window.explore.plots.log.click()
    window.explore.sidebar.target.tune()
    save("tune")


def animation(window: Window) -> None:
    """Each slider goes up and comes back, and then the target line is dragged and tunes."""
    frames = []

    def record(count: int = 1) -> None:
        QApplication.processEvents()
        frames.extend([frame_of(window)] * count)

    window.resize(1240, 720)
    settle(window)
    record(8)
    for name, reach in (("rho1", 420), ("rho2", 420), ("beta", -480)):
        slider = window.findChild(QSlider, name)
        for position in slider.value() + reach * np.sin(np.linspace(0, np.pi, 17)) ** 2:
            slider.setValue(round(position))
            record()
        settle(window)
        record(4)
    target = window.explore.sidebar.target
    for share in (*np.linspace(0.05, 0.1, 6), *np.linspace(0.1, 0.05, 6)):
        target.set_value(share)
        record()
    target.tune()
    settle(window)
    record(35)
    write_gif(frames, FOLDER / "window.gif", silent)


for make in (screenshots, animation):
    with tempfile.TemporaryDirectory() as os.environ["PUNT_HOME"]:
        window = punt_gui.show()
        make(window)
        window.close()
