"""How far the curves can be trusted: bands from resampling families, and areas measured on held-out families."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats, Ints, ratio
from punt_gui.core.progress import Progress, silent
from punt_gui.core.punting import Decisions
from punt_gui.core.resampling import FamilyBootstrap, deal
from punt_gui.core.sweep import Grid, frontier, risk_coverage_area
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.plotting.table import Table
from punt_gui.study.methods import Direction, method_name, stages_of
from punt_gui.study.study import Study

_FOLDS = 10
_BAND_POINTS = 30


class Band(NamedTuple):
    coverage: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Of plain error, by method."""

    bands: dict[Direction, Band]
    areas: dict[Direction, float]


def families_under_test(study: Study) -> Ints:
    return study.labels.family_codes[study.labels.test_rows]


def uncertainty(surface: RiskCoverageSurface, progress: Progress = silent) -> Uncertainty:
    """`surface` must be of plain error."""
    families = families_under_test(surface.study)
    bootstrap = FamilyBootstrap(families)
    bands, areas = {}, {}
    for direction, curve in surface.curves.items():
        stages = [surface.scorers[name].test for name in stages_of(direction)]
        points = np.unique(np.linspace(0, len(curve.coverage) - 1, min(_BAND_POINTS, len(curve.coverage))).astype(int))
        limits = np.empty((2, len(points)))
        for i, at in enumerate(points):
            progress("Resampling families", None)
            decisions = Decisions(stages, curve.rho_of(at), surface.truth.classes)
            limits[:, i] = bootstrap.interval(decisions.wrong, decisions.answered)
        bands[direction] = Band(curve.coverage[points], *limits)
        held_out = _held_out_frontier(surface, direction, families) if len(stages) > 1 else None
        areas[direction] = risk_coverage_area(*held_out or (curve.coverage, curve.error))
    return Uncertainty(bands, areas)


def _held_out_frontier(surface: RiskCoverageSurface, direction: Direction, families: Ints) -> tuple[Floats, Floats]:
    """Coverage and error of frontiers that are picked on some families and measured on the others, in turn."""
    folds = deal(families, _FOLDS)
    sizes = np.bincount(folds, minlength=1)
    grid = Grid.tally(surface.axes_of(direction), folds, len(sizes))
    answered, wrong = grid.answered.reshape(len(sizes), -1), grid.wrong.reshape(len(sizes), -1)
    others, others_wrong = answered.sum(axis=0) - answered, wrong.sum(axis=0) - wrong
    coverage = others / np.maximum(len(folds) - sizes, 1)[:, None]
    picks = np.array([frontier(*each) for each in zip(coverage, ratio(others_wrong, others), strict=True)])
    picks = picks[:, (picks >= 0).all(axis=0)]
    answered, wrong = (np.take_along_axis(counts, picks, 1).sum(axis=0) for counts in (answered, wrong))
    return answered / max(len(folds), 1), ratio(wrong, answered)


def area_table(spread: Uncertainty) -> Table:
    rows = [(method_name(direction), area) for direction, area in spread.areas.items()]
    return Table("Area under the risk-coverage curve", ("method", "mean error over all coverages"), rows)
