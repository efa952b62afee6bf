"""The LRA paper's figures, for one scorer."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.core.lra import LOG_BETAS, BetaFamily
from punt_gui.core.progress import Progress, silent
from punt_gui.experiments.lra.auc import Roc
from punt_gui.experiments.lra.curves import cumulative_curve, roc_curve
from punt_gui.experiments.lra.scatter import Scatter
from punt_gui.plotting.figure import BLUE, FAINT, INK, VIOLET, Figure, Ruler, Series
from punt_gui.plotting.table import Table
from punt_gui.study.settings import Settings
from punt_gui.study.store.guard import check_figure_folder
from punt_gui.study.store.output import make_folder

_BETAS = np.array([0, 0.05, *np.arange(1, 10) / 10, 0.95, 0.99, 1])
SWEEPS: dict[BetaFamily, Floats] = {"power": _BETAS, "log": _BETAS.clip(*LOG_BETAS)}
_RATES = Ruler("False positive rate", percent=True), Ruler("True positive rate", percent=True)
_UNIT = np.array([0.0, 1.0])
_DIAGONAL = Series("random", _UNIT, _UNIT, FAINT, width=1, in_legend=False)


class RocFigures(NamedTuple):
    curve: Figure
    scatter: Figure
    tasks: Figure
    cumulative: Figure
    sweep: Figure


class RocPlots:
    """What does not change with β is made once, so that a step of the slider draws only the rest."""

    def __init__(self, roc: Roc, scorer: str, neighbours: int, progress: Progress = silent) -> None:
        self.roc, self.scorer, self.neighbours = roc, scorer, neighbours
        self._scores, self._plain = roc.sides(scorer).plain(neighbours), roc.auc(scorer, neighbours)
        means, lowest = {family: np.empty(len(betas)) for family, betas in SWEEPS.items()}, self._plain.min()
        for family, betas in SWEEPS.items():
            for at, beta in enumerate(betas):
                progress(f"Sweeping β in the {family} family", at / len(betas))
                aucs = roc.auc_lra(scorer, neighbours, beta, family)
                means[family][at], lowest = aucs.mean(), aucs.min(initial=lowest)
        self._floor = max(0.0, float(np.floor(lowest * 10 - 0.1) / 10))
        ends = np.array([self._floor, 1])
        self._equal = Series("equal", ends, ends, FAINT, width=1, in_legend=False)
        self._sweeps = [
            Series("plain", _UNIT, np.full(2, self._plain.mean()), INK, "dash", width=1.5),
            Series("power", SWEEPS["power"], means["power"], BLUE),
            Series("log", SWEEPS["log"], means["log"], VIOLET, "dashdot"),
        ]
        heights = np.concatenate([each.y for each in self._sweeps])
        low, high = np.floor(heights.min() * 20 - 0.1) / 20, np.ceil(heights.max() * 20 + 0.1) / 20
        self._means = Ruler("Mean AUC", max(low, 0), min(high, 1))
        self._cumulative = Series("plain", *cumulative_curve(self._plain), INK, "dash", width=1.5)
        self._gains = roc.auc_lra(scorer, neighbours) - self._plain
        self._task: tuple[tuple[int, bool], list[Series], Scatter] | None = None

    @property
    def typical_task(self) -> int:
        """The task whose gain from the plain ratio is the median."""
        return int(np.argsort(self._gains, kind="stable")[len(self._gains) // 2])

    def _curves(self, name: str, scores: Floats, task: int, every: bool) -> list[Series]:
        parts, live = self.roc.trials.parts if every else self.roc.trials.parts[task : task + 1], name == "LRA"
        colour, style, width = (BLUE, "solid", 2.0) if live else (INK, "dash", 1.5)
        look: dict[str, Any] = {"colour": colour, "style": style, "width": width / (1 + every), "live": live}
        curves = (roc_curve(scores[positive], scores[negative]) for positive, negative in parts)
        names = self.roc.tasks.names if every else [self.roc.tasks.names[task]]
        return [
            Series(name, x, y, in_legend=not at, extra={"task": np.full(len(x), names[at], dtype=object)}, **look)
            for at, (x, y) in enumerate(curves)
        ]

    def figures(self, settings: Settings, task: int, every_curve: bool = False) -> RocFigures:
        """`task` is the one that the scatter shows, and the ROC plot too unless that shows `every_curve`."""
        roc = self.roc
        if (held := self._task) is None or held[0] != (task, every_curve):
            plain = self._curves("plain", self._scores, task, every_curve)
            held = self._task = (task, every_curve), plain, Scatter(roc, self.scorer, self.neighbours, task)
        scores = roc.lra(self.scorer, self.neighbours, settings.beta, settings.beta_family)
        aucs, names = roc.trials.aucs(scores), roc.tasks.names
        curves = [_DIAGONAL, *held[1], *self._curves("LRA", scores, task, every_curve)]
        title = "Every task's ROC curve" if every_curve else f"ROC: AUC {self._plain[task]:.3f} → {aucs[task]:.3f}"
        beta = float(np.clip(settings.beta, *SWEEPS[settings.beta_family][[0, -1]]))
        about = f"{self.scorer}, {self.neighbours}NN, {settings.beta_family} β = {beta:g}."
        points = Series("tasks", self._plain, aucs, BLUE, "points", width=3, extra={"task": names}, live=True)
        chosen = Series(names[task], self._plain[[task]], aucs[[task]], INK, "marker", live=True)
        counts = Series("LRA", *cumulative_curve(aucs), BLUE, live=True)
        now = Series("this β", np.array([beta]), np.array([aucs.mean()]), INK, "marker", live=True)
        return RocFigures(
            Figure(title, *_RATES, curves, caption=about if every_curve else f"{names[task]}; {about}"),
            held[2].figure(scores, settings),
            Figure(
                f"LRA is better on {(aucs > self._plain).sum()} of {len(aucs)} tasks",
                Ruler("Plain AUC", self._floor),
                Ruler("AUC with the LRA", self._floor),
                [self._equal, points, chosen],
                caption=f"A task above the diagonal gains from the LRA. {about}",
            ),
            Figure(
                f"Mean AUC {self._plain.mean():.3f} → {aucs.mean():.3f}",
                Ruler("AUC"),
                Ruler("Tasks at or above it", 0, len(aucs), ticks=_whole_marks(len(aucs))),
                [self._cumulative, counts],
                caption=f"The cumulative curve. Its area, as a share of the box, is the mean AUC. {about}",
            ),
            Figure("The sweep of β", Ruler("β"), self._means, [*self._sweeps, now], caption=f"Both families. {about}"),
        )


def _whole_marks(count: int) -> list[tuple[float, str]]:
    return [mark for mark in Ruler("", 0, count).marks() if mark[0].is_integer()]


def roc_results(
    roc: Roc, settings: Settings | None = None, scorer: str | None = None, progress: Progress = silent
) -> tuple[list[Figure], list[Table]]:
    """One scorer's figures, with a task of median gain in the scatter; and the tables."""
    settings, scorer = settings or Settings(), scorer or next(iter(roc.scorers))
    plots = RocPlots(roc, scorer, settings.neighbours, progress)
    tables = [roc.table(settings.beta, settings.beta_family), roc.gains(settings), roc.task_table(scorer, settings)]
    return list(plots.figures(settings, plots.typical_task, every_curve=True)), tables


def check_roc_folder(folder: str | Path, *inputs: object) -> None:
    check_figure_folder(folder, [f"*-{name}" for name in RocFigures._fields], inputs=inputs)


def save_roc_figures(
    roc: Roc, folder: str | Path, settings: Settings | None = None, progress: Progress = silent
) -> None:
    """Each scorer's five figures, as SVG, PDF and TSV."""
    from punt_gui.plotting.drawing import save_figure

    check_roc_folder(folder)
    make_folder(Path(folder))
    for scorer in roc.scorers:
        for name, figure in zip(RocFigures._fields, roc_results(roc, settings, scorer, progress)[0], strict=True):
            progress(f"Saving “{figure.title}”", None)
            for kind in ("svg", "pdf", "tsv"):
                save_figure(figure, Path(folder, f"{scorer}-{name}.{kind}"))
