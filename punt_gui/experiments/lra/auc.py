"""The LRA paper's experiment: each task's ROC AUC, by the nearest positive alone and against the nearest negative."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from punt_gui.core.arrays import Floats, Ints, offsets, run_starts
from punt_gui.core.errors import PuntError
from punt_gui.core.lra import BetaFamily, Scale, lra
from punt_gui.core.ranking import class_scores
from punt_gui.core.resampling import FamilyBootstrap
from punt_gui.core.sparse import Cells
from punt_gui.experiments.lra.curves import auc
from punt_gui.experiments.lra.tasks import NEGATIVE_TEST, NEGATIVE_TRAINING, POSITIVE_TEST, POSITIVE_TRAINING, Tasks
from punt_gui.plotting.table import Table
from punt_gui.study.settings import CHOICES, Settings

NEIGHBOURS = CHOICES["neighbours"]


@dataclass(frozen=True, eq=False)
class Trials:
    """A trial is one test row in one task. They stand task by task, each task's positives before its negatives."""

    tasks: Tasks
    rows: Ints
    edges: Ints  # Where each task's positives start, where its negatives start, and so on.

    @classmethod
    def of(cls, tasks: Tasks) -> "Trials":
        parts = [np.flatnonzero(roles == role) for roles in tasks.roles for role in (POSITIVE_TEST, NEGATIVE_TEST)]
        return cls(tasks, np.concatenate(parts), offsets(np.array([len(part) for part in parts])))

    @cached_property
    def parts(self) -> list[tuple[slice, slice]]:
        """Each task's positive and negative trials."""
        slices = [slice(*edges) for edges in pairwise(self.edges.tolist())]
        positives, negatives = slices[::2], slices[1::2]
        return list(zip(positives, negatives, strict=True))

    def aucs(self, scores: Floats) -> Floats:
        return np.array([auc(scores[positive], scores[negative]) for positive, negative in self.parts])


@dataclass(frozen=True, eq=False)
class Sides:
    """One scorer's word on each trial. `nearest[neighbours]` has shape (2, trials): the oriented scores against the
    positive and the negative training rows."""

    nearest: Mapping[int, Floats]
    scale: Scale
    measure: str

    def plain(self, neighbours: int) -> Floats:
        """Each trial's score by the nearest positive alone."""
        positive, _negative = self.nearest[neighbours]
        return positive

    @classmethod
    def of(
        cls, trials: Trials, blocks: Iterable[Cells], higher: bool, measure: str, worst: float | None = None
    ) -> "Sides":
        """From oriented hits between the tasks' ids, in blocks of whole rows. A side with no hit takes the `worst`
        score, which is by default the worst of the hits that count."""
        nearest = {count: np.full((2, len(trials.rows)), np.nan) for count in NEIGHBOURS}
        tested, lowest, highest = trials.tasks.tested, np.inf, -np.inf
        for hits in blocks:
            hits = hits.take(np.lexsort((-hits.value, hits.row)))
            starts = run_starts(hits.row)
            rows, found = hits.row[starts], []
            for task in np.flatnonzero(tested[:, rows].any(axis=1)).tolist():
                best, least = _best_hits(trials, task, hits, rows, starts)
                found += best
                lowest = min(lowest, least)
            if found:
                cells = Cells(*map(np.concatenate, zip(*found, strict=True)))
                highest = cells.value.max(initial=highest)
                for count, sides in nearest.items():
                    trial, side, value = class_scores(cells, count)
                    sides[side, trial] = value
        if lowest > highest:
            raise PuntError("no test row has a score against a training row of its task")
        if worst is not None:
            lowest = worst if higher else -worst
        scale = Scale.spanning(lowest, highest, higher)
        filled = {count: np.nan_to_num(sides, nan=scale.sign * scale.worst) for count, sides in nearest.items()}
        return cls(filled, scale, measure)


def _best_hits(trials: Trials, task: int, hits: Cells, rows: Ints, starts: Ints) -> tuple[list[Cells], float]:
    """The best few hits of each trial on each side, as (trial, side, score), and the worst hit on either side.
    `hits` are sorted by row and then best first; `starts` are those of `rows`."""
    roles, found, least = trials.tasks.roles[task], [], np.inf
    tested = np.flatnonzero(roles[rows] >= POSITIVE_TEST)
    trial = np.empty(len(tested), dtype=int)
    for part, role in zip(trials.parts[task], (POSITIVE_TEST, NEGATIVE_TEST), strict=True):
        own = roles[rows[tested]] == role
        trial[own] = part.start + trials.rows[part].searchsorted(rows[tested[own]])
    target_roles = roles.take(hits.column)
    for side, role in enumerate((POSITIVE_TRAINING, NEGATIVE_TRAINING)):
        counting = np.flatnonzero(target_roles == role)
        edges = np.append(counting.searchsorted(starts), len(counting))
        first, end = edges[tested], edges[tested + 1]
        owner, place = np.nonzero(np.arange(max(NEIGHBOURS)) < (end - first)[:, None])
        found.append(Cells(trial[owner], np.full(len(owner), side), hits.value[counting[first[owner] + place]]))
        least = hits.value[counting[end[end > first] - 1]].min(initial=least)
    return found, least


@dataclass(frozen=True, eq=False)
class Roc:
    """Some tasks, under one or more scorers. Where a method takes a `scorer`, the default is the first."""

    trials: Trials
    scorers: Mapping[str, Sides]
    _plain: dict[tuple[Sides, int], Floats] = field(default_factory=dict, repr=False)

    @property
    def tasks(self) -> Tasks:
        return self.trials.tasks

    def sides(self, scorer: str | None = None) -> Sides:
        if scorer and scorer not in self.scorers:
            raise PuntError(f"these tasks have no scores from {scorer}; they have: {', '.join(self.scorers)}")
        return self.scorers[scorer or next(iter(self.scorers))]

    def auc(self, scorer: str | None = None, neighbours: int = 1) -> Floats:
        """Each task's AUC by the plain score."""
        Settings(neighbours=neighbours)  # Refuses a value out of range.
        sides = self.sides(scorer)
        if (sides, neighbours) not in self._plain:
            self._plain[sides, neighbours] = self.trials.aucs(sides.plain(neighbours))
        return self._plain[sides, neighbours]

    def lra(self, scorer: str | None, neighbours: int, beta: float, family: BetaFamily) -> Floats:
        """Each trial's LRA score."""
        sides = self.sides(scorer)
        positive, negative = sides.nearest[neighbours]
        return lra(positive, negative, sides.scale, beta, family)

    def auc_lra(
        self, scorer: str | None = None, neighbours: int = 1, beta: float = 0.0, beta_family: BetaFamily = "power"
    ) -> Floats:
        """Each task's AUC by the LRA."""
        Settings(neighbours=neighbours, beta=beta, beta_family=beta_family)  # Refuses a value out of range.
        return self.trials.aucs(self.lra(scorer, neighbours, beta, beta_family))

    def table(self, beta: float = 0.0, beta_family: BetaFamily = "power") -> Table:
        """The paper's table: each scorer's mean AUC."""
        rows = []
        for name in self.scorers:
            pairs = [(self.auc(name, count), self.auc_lra(name, count, beta, beta_family)) for count in NEIGHBOURS]
            rows.append((name, *(float(aucs.mean()) for pair in pairs for aucs in pair)))
        return Table(f"Mean AUC of {len(self.tasks):,} tasks", ("scorer", "1NN", "1NN LRA", "3NN", "3NN LRA"), rows)

    def gains(self, settings: Settings) -> Table:
        """What the LRA changes for each scorer, with an interval from resampling the tasks."""
        draws, rows = FamilyBootstrap(np.arange(len(self.tasks))), []
        for name in self.scorers:
            plain, ratio = self.both(name, settings)
            gain = ratio - plain
            rows.append((name, float(gain.mean()), *draws.interval(gain), int((gain > 0).sum()), int((gain < 0).sum())))
        header = ("scorer", "gain", "95% from", "to", "tasks better", "tasks worse")
        return Table(f"The LRA's gain in mean AUC, with {settings.neighbours}NN", header, rows)

    def both(self, scorer: str | None, settings: Settings) -> tuple[Floats, Floats]:
        """Each task's AUC, plain and by the LRA."""
        count = settings.neighbours
        return self.auc(scorer, count), self.auc_lra(scorer, count, settings.beta, settings.beta_family)

    def task_table(self, scorer: str | None, settings: Settings) -> Table:
        positives, negatives = np.diff(self.trials.edges).reshape(-1, 2).T
        plain, with_lra = self.both(scorer, settings)
        columns = (column.tolist() for column in (self.tasks.names, positives, negatives, plain, with_lra))
        header = ("task", "positives", "negatives", "AUC", "with LRA")
        return Table(
            f"Each task's test rows and AUC, with {settings.neighbours}NN", header, [*zip(*columns, strict=True)]
        )

    def to_json(self, settings: Settings) -> dict[str, Any]:
        """The first scorer's figures stand at the top, and every scorer's under "scorers"."""
        scorers = {}
        for name in self.scorers:
            plain, ratio = self.both(name, settings)
            keys = ("task", "positives", "negatives", "auc", "auc_lra")
            tasks = [dict(zip(keys, row, strict=True)) for row in self.task_table(name, settings).rows]
            scorers[name] = {"mean_auc": float(plain.mean()), "mean_auc_lra": float(ratio.mean()), "tasks": tasks}
        first = next(iter(scorers))
        setting = {name: getattr(settings, name) for name in ("neighbours", "beta", "beta_family")}
        about = {"scorer": first, "n_tasks": len(self.tasks), "about": self.tasks.about}
        return about | setting | scorers[first] | {"scorers": scorers}
