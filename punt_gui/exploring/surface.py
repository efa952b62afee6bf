"""Everything that the plots need and that does not change with ρ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from punt_gui.core.arrays import Floats, Ints, ratio
from punt_gui.core.balanced import balanced_errors
from punt_gui.core.progress import Progress, silent
from punt_gui.core.sweep import Axis, Grid, even_levels, frontier, steps_within
from punt_gui.study.methods import Direction, directions, stages_of
from punt_gui.study.outcome import Outcome, Truth
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer

STEPS = 64
MOST_CELLS = 20_000  # A grid over three or more stages takes fewer steps, to stay within this.
Measure = Literal["error", "share"]


@dataclass(frozen=True, eq=False)
class Curve:
    """Settings of one direction in a row, with their measures.

    `rho` has an array for each stage. `error` is plain or balanced, as was asked. `share` is the part of the answers
    that the study's `share_scorer` gives.
    """

    direction: Direction
    rho: tuple[Floats, ...]
    coverage: Floats
    error: Floats
    share: Floats

    def rho_of(self, point: int) -> tuple[float, ...]:
        return tuple(float(values[point]) for values in self.rho)


@dataclass(frozen=True, eq=False)
class MethodGrid:
    """One direction's measures over a grid of ρ."""

    direction: Direction
    grid: Grid
    error: Floats
    share_scorer: str

    @cached_property
    def settings(self) -> Curve:
        """Every setting that answers something."""
        return self._at(np.arange(self.grid.answered.size))

    @cached_property
    def curve(self) -> Curve:
        """A hybrid's frontier, or all the settings of a scorer alone."""
        is_hybrid = len(stages_of(self.direction)) > 1
        return self._at(frontier(self.grid.coverage, self.error)) if is_hybrid else self.settings

    def _at(self, cells: Ints) -> Curve:
        grid, stages = self.grid, stages_of(self.direction)
        cells = cells[(cells >= 0) & (grid.answered.ravel()[cells] > 0)]
        at = np.unravel_index(cells, grid.answered.shape)
        share: Floats = np.zeros(len(cells))
        if self.share_scorer in stages:
            share = ratio(grid.by_stage[stages.index(self.share_scorer)][at], grid.answered[at])
        rho = tuple(levels[places] for levels, places in zip(grid.levels, at, strict=True))
        return Curve(self.direction, rho, grid.coverage[at], self.error[at], share)

    def as_plane(self) -> "MethodGrid":
        """Without the axes beyond the second, each of which must have one level."""
        grid, shape = self.grid, self.grid.answered.shape[:2]
        by_stage = tuple(counts.reshape(shape) for counts in grid.by_stage)
        flat = Grid(grid.levels[:2], grid.n_rows, grid.answered.reshape(shape), grid.wrong.reshape(shape), by_stage)
        return replace(self, grid=flat, error=self.error.reshape(shape))


class RiskCoverageSurface:
    """Each method's error and coverage at every ρ, for one kind of confidence and threshold.

    The usual `directions` are worked out at once, and any other order of the scorers when it is first asked for.
    What a `previous` surface has worked out for an unchanged scorer is taken over.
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
        self.scorers: dict[str, ThresholdedScorer] = {}
        self.axes: dict[str, Axis] = {}
        self._grids: dict[Direction, MethodGrid] = {}
        self._slices: dict[tuple[int, ...], tuple[object, MethodGrid]] = {}  # The last, by the places that move.
        for name in study.scorers:
            self.scorers[name] = ThresholdedScorer.of(study, name, settings, progress)
        if previous:
            self._take_over(previous)
        for name in study.scorers:
            progress("Setting thresholds", None)
            if name not in self.axes:
                self.axes[name] = self._axis(name, STEPS)
        self.curves: dict[Direction, Curve] = {}
        for direction in directions(study):
            progress("Tracing the curves", None)
            self.curves[direction] = self.curve(direction)
        if settings.fits(study):
            self.curve(settings.direction)

    def _take_over(self, previous: "RiskCoverageSurface") -> None:
        unchanged = {name: scorer for name, scorer in previous.scorers.items() if scorer == self.scorers.get(name)}
        self.scorers |= unchanged
        if previous.truth is not self.truth:
            return
        self.axes |= {name: previous.axes[name] for name in unchanged}
        if previous.balanced == self.balanced:
            grids = previous._grids.copy()  # The window may add to them meanwhile.
            self._grids |= {way: grid for way, grid in grids.items() if set(stages_of(way)) <= set(unchanged)}

    def _axis(self, name: str, steps: int) -> Axis:
        test = self.scorers[name].test
        return Axis.along(even_levels(test.critical, steps), test, self.truth.classes)

    def _measured(self, direction: Direction, axes: Sequence[Axis]) -> MethodGrid:
        grid = Grid.tally(axes)
        error = balanced_errors(axes, self.truth.classes) if self.balanced else grid.error
        return MethodGrid(direction, grid, error, self.study.share_scorer)

    def axes_of(self, direction: Direction) -> list[Axis]:
        stages = stages_of(direction)
        steps = steps_within(MOST_CELLS, len(stages))
        return [self.axes[name] if steps >= STEPS else self._axis(name, steps) for name in stages]

    def method_grid(self, direction: Direction) -> MethodGrid:
        if direction not in self._grids:
            self._grids[direction] = self._measured(direction, self.axes_of(direction))
        return self._grids[direction]

    def curve(self, direction: Direction) -> Curve:
        return self.method_grid(direction).curve

    def curves_with(self, settings: Settings) -> dict[Direction, Curve]:
        """The usual curves, and that of this setting's stages."""
        return self.curves | {settings.direction: self.curve(settings.direction)}

    def least_coverage(self, direction: Direction) -> float:
        """With every ρ at 0."""
        return float(self.method_grid(direction).grid.coverage.flat[0])

    def serves(self, settings: Settings, balanced: bool) -> bool:
        return balanced == self.balanced and without_rho(settings) == self._settings

    def outcome(self, settings: Settings) -> Outcome:
        return Outcome.of(self.scorers, settings, self.truth)

    def path(self, settings: Settings, moving: int) -> Curve:
        """What a method does as the ρ of the stage in place `moving` runs from 0 to 1, and the others stay."""
        return self._slice(settings, (moving,)).settings

    def plane(self, settings: Settings) -> MethodGrid:
        """Over the first two stages' ρ, while those of any later ones stay. A scorer alone has one level of ρ₂."""
        if len(settings.stages) == 2:
            return self.method_grid(settings.direction)
        return self._slice(settings, (0, 1))

    def _slice(self, settings: Settings, moving: tuple[int, ...]) -> MethodGrid:
        held = {name: rho for place, (name, rho) in enumerate(settings.rhos.items()) if place not in moving}
        key = settings.direction, held
        if moving not in self._slices or self._slices[moving][0] != key:
            axes = [self._held(name, held[name]) if name in held else self.axes[name] for name in settings.stages]
            if len(axes) < len(moving):
                axes.append(Axis.absent(len(self.truth.ids)))
            measured = self._measured(settings.direction, axes)
            self._slices[moving] = key, measured.as_plane() if len(moving) == 2 else measured
        return self._slices[moving][1]

    def _held(self, name: str, rho: float) -> Axis:
        return Axis.along(np.array([rho]), self.scorers[name].test, self.truth.classes)

    def rho_at(self, scorer: str, position: float) -> float:
        """The ρ at a position from 0 to 1 on a scale along which the scorer's coverage grows about evenly."""
        levels = self.axes[scorer].levels
        return float(f"{np.interp(position * (len(levels) - 1), np.arange(len(levels)), levels):.4g}")

    def position_of(self, scorer: str, rho: float) -> float:
        levels = self.axes[scorer].levels
        return float(np.interp(rho, levels, np.arange(len(levels)))) / (len(levels) - 1)

    def nearest(self, settings: Settings, coverage: float, measure: Measure, value: float) -> Settings:
        """The setting of the present direction that comes closest to a point of a plot."""
        points = self.method_grid(settings.direction).settings
        if not len(points.coverage):
            return settings
        distance = (3 * (points.coverage - coverage)) ** 2 + (getattr(points, measure) - value) ** 2
        spare = settings.rho[len(settings.stages) :]
        return replace(settings, rho=(*points.rho_of(int(distance.argmin())), *spare))


@lru_cache(8)  # A slider's step asks several times.
def without_rho(settings: Settings) -> Settings:
    """With fixed stages, ρ and fold cutoff, so that only what shapes a surface is left to differ."""
    return replace(settings, stages=Settings().stages, rho=(), fold_cutoff=1.0)
