"""Error and coverage over the first two stages' ρ."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.exploring.surface import MethodGrid, RiskCoverageSurface
from punt_gui.plotting.figure import INK, Figure, Heat, Ruler, Series, Text, share_ceiling
from punt_gui.study.methods import rho_name, stages_of
from punt_gui.study.scorer_names import scorer_tag
from punt_gui.study.settings import Settings

_CONTOURS = (0.3, 0.5, 0.7, 0.9)  # Coverages.


def heat_map(surface: RiskCoverageSurface, settings: Settings) -> Figure:
    """Both axes are the sliders' scales."""
    figure = _without_marker(surface.plane(settings))
    x, y, *_ = *(surface.position_of(scorer, rho) for scorer, rho in settings.rhos.items()), 0.5
    marker = Series("this setting", np.array([x]), np.array([y]), INK, "marker", in_legend=False, live=True)
    return replace(figure, series=[*figure.series, marker])


@lru_cache(2)
def _without_marker(plane: MethodGrid) -> Figure:
    grid, stages = plane.grid, stages_of(plane.direction)
    alone = len(stages) == 1
    x = _ruler(0, stages[0], grid.levels[0])
    y = Ruler("") if alone else _ruler(1, stages[1], grid.levels[1])
    repeats = 2 if alone else 1  # One row of cells would have no height.
    coverage, error = (np.repeat(each, repeats, axis=1) for each in (grid.coverage, plane.error))
    rho1, rho2 = np.meshgrid(grid.levels[0], np.repeat(grid.levels[1], repeats), indexing="ij")
    heat = Heat("Error", error, share_ceiling(error), {"ρ₁": rho1, "ρ₂": rho2}, {"coverage": coverage, "error": error})
    contours, texts = [], []
    for share in _CONTOURS:
        if coverage[0, 0] + 0.05 < share < coverage[-1, -1]:
            on_dark = error.flat[np.abs(coverage - share).argmin()] > 0.6 * heat.high
            contours.append(line := _contour(coverage, share, "white" if on_dark else "black"))
            middle = np.argmin(line.y if alone else np.abs(line.x - line.y))
            texts.append(Text(line.x[middle], line.y[middle], f"{share:.0%}", line.colour))
    caption = "Colour is error, and the lines join settings of equal coverage."
    return Figure("Error and coverage by ρ", x, y, contours, texts, heat, caption)


def _ruler(place: int, scorer: str, levels: Floats) -> Ruler:
    last = len(levels) - 1
    ticks = [(at / last, _brief(levels[at])) for at in sorted({0, len(levels) // 2, last})]
    return Ruler(f"{rho_name(place)} ({scorer_tag(scorer)})", ticks=ticks)


def _brief(rho: float) -> str:
    return f"{rho:.1g}" if rho >= 0.01 or rho == 0 else f"{rho:.0e}".replace("e-0", "e-")


def _contour(coverage: Floats, share: float, colour: str) -> Series:
    """Coverage rises along both axes, so the cells under a share form a staircase, whose edge this follows."""
    under = coverage < share
    nx, ny = coverage.shape
    x = np.concatenate((np.arange(nx), under.sum(axis=0) - 0.5)) / (nx - 1)
    y = np.concatenate((under.sum(axis=1) - 0.5, np.arange(ny))) / (ny - 1)
    inside = np.flatnonzero((x >= 0) & (x <= 1) & (y >= 0) & (y <= 1))
    order = inside[np.argsort(x[inside] - y[inside])]
    order = order[np.unique(np.linspace(0, len(order) - 1, 24).astype(int))]
    return Series(f"{share:.0%} answered", x[order], y[order], colour, width=1, opacity=0.7, in_legend=False)
