"""The window's part of `features`, run in a folder of its inputs. Prints each gesture's time and longest block."""

import json
import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QSlider

from punt_gui.experiments.registry import EXPERIMENTS
from punt_gui.gui.jobs.worker import Worker
from punt_gui.gui.launch import show
from punt_gui.gui.views.inspect.view import INSPECTORS, SUSPECTS
from punt_gui.scorers.embedding.checkpoint import installed
from punt_gui.scorers.registry import NONE, SCORERS

window, results = show("sequence"), {}
window.controller.refused.connect(lambda message: results.update({f"REFUSED: {message}": (0, 0)}))


def gesture(name, *actions):
    """Each action runs until no worker is busy. A block is a time in which the window handles no event."""
    start, longest = time.perf_counter(), 0.0
    for action in actions:
        last, quiet = time.perf_counter(), 0
        action()
        while quiet < 3:
            QApplication.processEvents()
            quiet = 0 if any(worker.busy for worker in window.findChildren(Worker)) else quiet + 1
            longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
            time.sleep(0.001)
    results[name] = time.perf_counter() - start, longest


def dialog():
    return next(each for each in window.findChildren(QDialog) if each.isVisible())


def pause(seconds=0.3):
    """Lets a dialog's timer start its work."""
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        QApplication.processEvents()


def press(name):
    return window.findChild(QAbstractButton, name).click


def apply():
    dialog().fields["policy"].set_path(Path("p.json"))
    for name in ("nn", "svm"):
        dialog().score_fields[name].set_path(Path(f"{name}.tsv"))
    dialog().classify()


pause(1)
menus, explore = window.menus, window.explore
files = [Path(name).resolve() for name in ("labels.tsv", "nn.tsv", "svm.tsv")]
gesture("import", lambda: window.open_files(files), *[lambda: None] * 60, lambda: dialog().open_button.click())
gesture("open", lambda: window.open_study("s.punt"))
switches = (
    "lra_nn",
    "thresholds_shrunk",
    "neighbours_3",
    "neighbours_1",
    "thresholds_single",
    "direction_svm-first",
    "beta_family_log",
)
gesture("8 switches", *map(press, switches), press("thresholds_class"))
gesture(
    "3 sliders", *(lambda name=name: window.findChild(QSlider, name).setValue(400) for name in ("rho1", "rho2", "beta"))
)
gesture("balanced on and off", *[explore.sidebar.balanced.click] * 2)
gesture("Inspect", partial(window.views.bring_up, "Inspect"))
inspect = window.views.bring_up("Inspect")
header = inspect.domains.table.horizontalHeader()
gesture(
    "filter and sort",
    lambda: window.controller.select(text="1"),
    lambda: header.setSortIndicator(1, header.sortIndicatorOrder()),
)
for entry in (*INSPECTORS, SUSPECTS):
    gesture(f"panel: {entry.title}", partial(inspect.bring_up, entry.title))
window.views.bring_up("Explore")
gesture(
    "tune",
    menus.policies.tune,
    lambda: dialog().target.setValue(10),
    lambda: dialog().run.click(),
    lambda: dialog().reject(),
)
gesture("apply", menus.policies.apply, apply)
window.views.bring_up("Explore")
gesture("compare", lambda: menus.policies.compare(Path("p.json")))
gesture("report", lambda: menus.policies.report(Path("r.html")))
gesture("save a plot", lambda: explore.plots.error.save(Path("plot.pdf")))
gesture("tour", window.tour.start, *[window.tour.next.click] * 7, window.tour.stop)
gesture("Papers", partial(window.views.bring_up, "Papers"))
papers = window.views.bring_up("Papers")
gesture("experiment: table", partial(papers.bring_up, "Punting experiments"))
experiments = papers.bring_up("Punting experiments")
for name in [name for name in EXPERIMENTS if name not in ("table", "release", "roc")]:
    gesture(f"experiment: {name}", partial(experiments.choose, name))
source = papers.bring_up("LRA tasks").source
gesture("experiment: roc", lambda: (source.display("study"), source.picked.emit("study")))
window.views.bring_up("Explore")
gesture(
    "sandbox",
    menus.actions["Sandbox with simulated scores"].trigger,
    lambda: window.findChild(QSlider, "likeness").setValue(80),
)
gesture("build", lambda: menus.studies.build([Path("build.fa").resolve()]), lambda: dialog().start.click())


def build_with(scorer):
    """The window scores only in a build: here of the queries alone, with no SVM."""
    for box, name in ((dialog().nn, scorer), (dialog().svm, NONE)):
        box.setCurrentIndex(box.findData(name))
    dialog().start.click()


def accept_build():
    for each in window.findChildren(QDialog):
        if each.isVisible():
            assert each.output.is_file(), each.notes.toPlainText()
            each.accept()


for name, entry in SCORERS.items():
    if name != "esm" or installed():
        given = Path("queries" if entry.structural else "queries.fa").resolve()
        gesture(f"score {name}", partial(menus.studies.build, [given]), partial(build_with, name), accept_build)
window.close()
print(json.dumps(results))
