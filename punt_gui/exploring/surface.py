"""Everything that the plots need and that does not change with ρ."""

from dataclasses import dataclass, replace

import numpy as np

from punt_gui.core.arrays import Floats, ratio
from punt_gui.core.balanced import balanced_errors
from punt_gui.core.progress import Progress, silent
from punt_gui.core.sweep import Axis, Grid, even_levels, frontier
from punt_gui.study.outcome import Outcome, Truth
from punt_gui.study.settings import STAGES, Direction, Settings, directions
from punt_gui.study.study import Slot, Study
from punt_gui.study.thresholded import ThresholdedScorer

STEPS = 64


@dataclass(frozen=True, eq=False)
class Curve:
    """Settings of one direction in a row, with their measures. `error` is plain or balanced, as was asked."""

    direction: Direction
    rho1: Floats
    rho2: Floats
    coverage: Floats
    error: Floats
    svm_share: Floats


@dataclass(frozen=True, eq=False)
class Surface:
    """One direction's measures over its grid of ρ."""

    direction: Direction
    grid: Grid
    error: Floats

    @classmethod
    def over(cls, direction: Direction, axes: list[Axis], truth: Truth, balanced: bool) -> "Surface":
        first, second = (*axes, Axis.absent(len(truth.ids)))[:2]
        grid = Grid.tally(first, second)
        return cls(direction, grid, balanced_errors(first, second, truth.classes) if balanced else grid.error)

    def curve(self, best_only: bool = False) -> Curve:
        """Every setting that answers something or, with `best_only`, the frontier."""
        grid = self.grid
        cells = frontier(grid.coverage, self.error) if best_only else np.arange(grid.answered.size)
        cells = cells[(cells >= 0) & (grid.answered.ravel()[cells] > 0)]
        at = np.unravel_index(cells, grid.answered.shape)
        primary = ratio(grid.by_primary[at], grid.answered[at])
        first, *later = STAGES[self.direction]
        share = primary if first == "svm" else (1 - primary) * ("svm" in later)
        return Curve(self.direction, grid.rho1[at[0]], grid.rho2[at[1]], grid.coverage[at], self.error[at], share)


class RiskCoverageSurface:
    """Each method's surface and curve, for one kind of confidence and threshold.

    What a `previous` landscape has worked out for an unchanged scorer is taken over.
    """

    def __init__(
        self,
        study: Study,
        settings: Settings,
        truth: Truth,
        balanced: bool = False,
        previous: "RiskCoverageSurface | None" = None,
        progress: Progress = silent,
    ) -> None:
        study = study.corrected(truth.corrections)
        self.study, self.truth, self.balanced = study, truth, balanced
        self._settings = without_rho(settings)
        self.thresholded_scorers: dict[Slot, ThresholdedScorer] = {}
        self.axes: dict[Slot, Axis] = {}
        self.surfaces: dict[Direction, Surface] = {}
        self.curves: dict[Direction, Curve] = {}
        kept = set()
        for slot in study.scorers:
            thresholded = ThresholdedScorer.of(study, slot, settings, progress)
            progress("Setting thresholds", None)
            if previous and previous.thresholded_scorers.get(slot) == thresholded:
                thresholded = previous.thresholded_scorers[slot]
                if previous.truth is truth:
                    self.axes[slot] = previous.axes[slot]
                    kept.add(slot)
            self.thresholded_scorers[slot] = thresholded
            if slot not in kept:
                self.axes[slot] = Axis.along(
                    even_levels(thresholded.test.critical, STEPS), thresholded.test, truth.classes
                )
        for direction in directions(study):
            progress("Tracing the curves", None)
            if previous and previous.balanced == balanced and kept.issuperset(STAGES[direction]):
                self.surfaces[direction] = previous.surfaces[direction]
                self.curves[direction] = previous.curves[direction]
                continue
            axes = [self.axes[slot] for slot in STAGES[direction]]
            self.surfaces[direction] = Surface.over(direction, axes, truth, balanced)
            self.curves[direction] = self.surfaces[direction].curve(best_only=len(axes) > 1)
        self._paths: dict[int, tuple[tuple[Direction, float], Curve]] = {}

    def serves(self, settings: Settings, balanced: bool) -> bool:
        return balanced == self.balanced and without_rho(settings) == self._settings

    def outcome(self, settings: Settings) -> Outcome:
        return Outcome.of(self.thresholded_scorers, settings, self.truth)

    def path(self, settings: Settings, moving: int) -> Curve:
        """What a hybrid does as the ρ of stage `moving` (0 or 1) runs from 0 to 1, and the other stays."""
        held_slot, held_rho = list(settings.rhos.items())[1 - moving]
        key = settings.direction, held_rho
        if moving not in self._paths or self._paths[moving][0] != key:
            axes = [self.axes[slot] for slot in settings.stages]
            axes[1 - moving] = Axis.along(
                np.array([held_rho]), self.thresholded_scorers[held_slot].test, self.truth.classes
            )
            self._paths[moving] = key, Surface.over(settings.direction, axes, self.truth, self.balanced).curve()
        return self._paths[moving][1]

    def rho_at(self, slot: Slot, position: float) -> float:
        """The ρ at a position from 0 to 1 on a scale along which the scorer's coverage grows about evenly."""
        levels = self.axes[slot].levels
        return float(f"{np.interp(position, np.linspace(0, 1, len(levels)), levels):.4g}")

    def position_of(self, slot: Slot, rho: float) -> float:
        levels = self.axes[slot].levels
        return float(np.interp(rho, levels, np.linspace(0, 1, len(levels))))

    def nearest(self, settings: Settings, coverage: float, measure: str, value: float) -> Settings:
        """The setting of the present direction that comes closest to a point of "error" or "svm_share"."""
        curve = self.surfaces[settings.direction].curve()
        if not len(curve.coverage):
            return settings
        at = np.argmin((3 * (curve.coverage - coverage)) ** 2 + (getattr(curve, measure) - value) ** 2)
        rho2 = float(curve.rho2[at]) if len(settings.stages) > 1 else settings.rho2
        return replace(settings, rho1=float(curve.rho1[at]), rho2=rho2)


def without_rho(settings: Settings) -> Settings:
    return replace(settings, direction="nn-first", rho1=0.0, rho2=1.0)


def opening_settings(study: Study, progress: Progress = silent) -> Settings:
    """A setting at which some rows go unanswered and each scorer visibly takes part. No label has a say in it."""
    truth, ways = Truth.of(study), directions(study)[:2]
    for start in (Settings(), Settings(thresholds="single")):  # Cutoffs per class may leave ρ too little to do.
        surface = RiskCoverageSurface(study, start, truth, progress=progress)
        floors = [surface.surfaces[way].grid.coverage[0, 0] for way in ways]
        if floors[0] < 0.6:
            break
    choices = [
        surface.nearest(replace(start, direction=way), max(0.6, floor + (1 - floor) / 4), "svm_share", 0.35)
        for way, floor in zip(ways, floors, strict=True)
    ]
    shared = (each for each in choices if 0.2 < (surface.outcome(each).svm_share or 0) < 0.8)
    return next(shared, choices[0])
