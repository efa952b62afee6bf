"""Counts at every (ρ₁, ρ₂, …) of a grid at once, from histograms of critical ρ and their cumulative sums."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, ratio
from punt_gui.core.punting import Stage

FRONTIER_STEPS = 50  # Finer steps than the grid's own would leave some with only poor settings.


def round_up(values: Floats) -> Floats:
    """Positive numbers, raised to four significant digits, so that a ρ can be read out and typed in exactly."""
    scale = 10.0 ** (3 - np.floor(np.log10(values)))
    nearest = np.round(values * scale)
    return (nearest + (nearest / scale < values)) / scale


def even_levels(critical: Floats, steps: int) -> Floats:
    """Values of ρ from 0 to 1, each of which accepts about as many more of these rows as the one before."""
    inner = np.sort(critical[(critical > 0) & (critical < 1)])
    picked = inner[(np.arange(1, steps + 1) * len(inner) - 1) // steps] if len(inner) else inner
    return np.unique(np.concatenate(([0.0, 1.0], round_up(picked))))


def steps_within(cells: int, n_stages: int) -> int:
    """The most steps of `even_levels` for each stage that keep a grid to about this many cells."""
    return max(int(cells ** (1 / n_stages) + 1e-9) - 2, 0)


@dataclass(frozen=True, eq=False)
class Axis:
    """One stage along rising levels of its ρ. A row is accepted from level `bins[row]` on; `len(levels)` is never."""

    levels: Floats
    bins: Ints
    wrong: Bools

    @classmethod
    def along(cls, levels: Floats, stage: Stage, truth: Ints) -> "Axis":
        bins = stage.critical > levels[0] if len(levels) == 1 else np.searchsorted(levels, stage.critical)
        return cls(levels, bins.astype(np.int16), stage.predicted != truth)

    @classmethod
    def absent(cls, n_rows: int) -> "Axis":
        """The second stage of a scorer alone."""
        return cls(np.ones(1), np.ones(n_rows, dtype=np.int16), np.zeros(n_rows, dtype=bool))


@dataclass(frozen=True, eq=False)
class Grid:
    """Counts with an axis for each stage's `levels` of ρ, after a leading axis if the rows were in groups."""

    levels: tuple[Floats, ...]
    n_rows: int
    answered: Ints
    wrong: Ints
    by_stage: tuple[Ints, ...]  # The rows that each stage answers.

    @classmethod
    def tally(cls, axes: Sequence[Axis], groups: Ints | None = None, n_groups: int = 1) -> "Grid":
        leading = () if groups is None else (n_groups,)
        shape = (*leading, *(len(axis.levels) for axis in axes))
        most_cells = 2 * math.prod(size + 1 for size in shape)
        kind = np.int16 if most_cells < 2**15 else np.intp  # Narrow numbers make the passes over the rows quicker.
        cell: Ints = np.zeros(len(axes[0].bins), dtype=kind) if groups is None else groups.astype(kind)
        bins, by_stage, wrong = list(leading), [], np.zeros(shape, dtype=np.intp)
        for place, axis in enumerate(axes):
            bins.append(len(axis.levels) + 1)
            cell *= bins[-1]
            cell += axis.bins
            histogram = np.bincount(2 * cell + axis.wrong, minlength=2 * math.prod(bins)).reshape(*bins, 2)
            counts = histogram[..., :-1, :].cumsum(axis=-2)
            for earlier in range(len(leading), len(leading) + place):
                counts = _accepted_only_later(counts, earlier)
            later_stages = (1,) * (len(axes) - place - 1)
            right_here, wrong_here = np.moveaxis(counts, -1, 0).reshape(2, *counts.shape[:-1], *later_stages)
            by_stage.append(np.broadcast_to(right_here + wrong_here, shape))
            wrong += wrong_here
        answered = sum(by_stage, np.zeros(shape, dtype=np.intp))
        return cls(tuple(axis.levels for axis in axes), len(cell), answered, wrong, tuple(by_stage))

    @cached_property
    def coverage(self) -> Floats:
        return self.answered / max(self.n_rows, 1)

    @cached_property
    def error(self) -> Floats:
        return ratio(self.wrong, self.answered)


def _accepted_only_later(histogram: Ints, axis: int) -> Ints:
    """At each level of one stage, the rows that it punts: the sum of all higher bins."""
    from_last = np.moveaxis(histogram, axis, 0)[:0:-1].cumsum(axis=0)
    return np.moveaxis(from_last[::-1], 0, axis)


def frontier(coverage: Floats, error: Floats) -> Ints:
    """For each step of coverage, the flat index of the setting with the lowest error in it, or -1."""
    steps = (coverage.ravel() * FRONTIER_STEPS).astype(np.intp)
    lowest = np.full(FRONTIER_STEPS + 1, np.inf)
    error = np.nan_to_num(error.ravel(), nan=2.0)
    np.minimum.at(lowest, steps, error)
    winners = np.flatnonzero((error == lowest[steps]) & (error <= 1))
    found, first = np.unique(steps[winners], return_index=True)
    best = np.full(FRONTIER_STEPS + 1, -1)
    best[found] = winners[first]
    return best


def risk_coverage_area(coverage: Floats, error: Floats) -> float:
    """Mean error over coverage from 0 to 1.

    Below the lowest coverage that a method reaches, its error there holds. Above the highest, the further rows
    count as wrong.
    """
    known = ~np.isnan(error)
    if not known.any():
        return 1.0
    order = np.argsort(coverage[known], kind="stable")
    coverage, error = coverage[known][order], error[known][order]
    at = (np.arange(1000) + 0.5) / 1000
    beyond = 1 - coverage[-1] * (1 - error[-1]) / at
    return float(np.where(at > coverage[-1], beyond, np.interp(at, coverage, error)).mean())
