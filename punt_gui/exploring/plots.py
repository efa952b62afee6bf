"""Error against coverage, and one scorer's share of the answers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.core.progress import Progress
from punt_gui.exploring.summary import describe_method
from punt_gui.exploring.surface import Curve, RiskCoverageSurface
from punt_gui.exploring.uncertainty import Uncertainty
from punt_gui.plotting.figure import (
    FAINT,
    INK,
    UNANSWERED,
    Figure,
    Ruler,
    Series,
    Style,
    Text,
    method_look,
    share_ceiling,
)
from punt_gui.study.methods import Direction, method_name, rho_name, stages_of
from punt_gui.study.outcome import Outcome, Truth
from punt_gui.study.scorer_names import scorer_tag, scorer_title
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study

COVERAGE = Ruler("Coverage (share answered)", percent=True)
_PATH_STYLES: tuple[Style, ...] = ("dot", "solid", "dashdot", "dash")
_LEAST_SHADED = 0.15  # Coverage under which it hardly matters that a method cannot go lower.
_HALVES = ((0, "0%"), (0.5, "50%"), (1, "100%"))


def path_name(place: int) -> str:
    return f"moving {rho_name(place)}"


def _extra(curve: Curve) -> dict[str, Floats]:
    return {rho_name(place): values for place, values in enumerate(curve.rho)}


@lru_cache(32)
def _method(curve: Curve, measure: str, among: tuple[Direction, ...], width: float = 2.0) -> Series:
    """Remembered, so that an unchanged curve is the same object and is not drawn anew."""
    colour, style = method_look(curve.direction, among)
    return Series(
        method_name(curve.direction),
        curve.coverage,
        getattr(curve, measure),
        colour,
        style,
        width=width,
        extra=_extra(curve),
    )


@lru_cache(8)
def _path(curve: Curve, moving: int, measure: str) -> Series:
    name, y, style = path_name(moving), getattr(curve, measure), _PATH_STYLES[moving % len(_PATH_STYLES)]
    return Series(name, curve.coverage, y, FAINT, style, width=1, extra=_extra(curve), live=True)


@lru_cache(2)
def _bands(uncertainty: Uncertainty) -> list[Series]:
    bands = []
    for direction, band in uncertainty.bands.items():
        name, colour = method_name(direction), method_look(direction, list(uncertainty.bands))[0]
        look: dict[str, Any] = {"base": band.low, "opacity": 0.1, "in_legend": False, "follows": name}
        bands.append(Series(f"{name}, 95% band", band.coverage, band.high, colour, "area", **look))
    return bands


def paths(surface: RiskCoverageSurface, settings: Settings, measure: str) -> list[Series]:
    hybrid = len(settings.stages) > 1
    return [_path(surface.path(settings, moving), moving, measure) for moving in range(len(settings.stages)) if hybrid]


def _live(x: float | None, y: float | None, settings: Settings) -> Series:
    point = np.array([[x], [y]], dtype=float)
    extra = {rho_name(place): np.array([rho]) for place, rho in enumerate(settings.rhos.values())}
    return Series("this setting", point[0], point[1], INK, "marker", extra=extra, live=True)


def pinned_curve(surface: RiskCoverageSurface, settings: Settings, study: str = "") -> Series:
    """A method's curve under a name that tells it from the live ones."""
    series = _method(surface.curve(settings.direction), "error", tuple(surface.curves))
    name = f"{study}: {series.name}" if study else describe_method(settings)
    return replace(series, name=name, width=5, style="solid", opacity=0.35)


def study_curves(study: Study, name: str, settings: Settings, balanced: bool, progress: Progress) -> list[Series]:
    """Another study's curves at the same kind of confidence and threshold, to lay over the present one's."""
    surface = RiskCoverageSurface(study, replace(settings, overrides=()), Truth.of(study), balanced, progress=progress)
    return [pinned_curve(surface, settings.with_stages(stages_of(direction)), name) for direction in surface.curves]


def error_ruler(surface: RiskCoverageSurface, series: Sequence[Series]) -> Ruler:
    label = "Balanced error" if surface.balanced else "Error (share of answers wrong)"
    return Ruler(label, 0, share_ceiling(*(each.y for each in series)), percent=True)


def error_plot(
    surface: RiskCoverageSurface,
    settings: Settings,
    outcome: Outcome,
    uncertainty: Uncertainty | None = None,
    pinned: Sequence[Series] = (),
) -> Figure:
    curves = [
        _method(curve, "error", tuple(surface.curves), 3.0 if direction == settings.direction else 1.75)
        for direction, curve in surface.curves_with(settings).items()
    ]
    live = _live(outcome.coverage, outcome.balanced_error if surface.balanced else outcome.error, settings)
    bands = _bands(uncertainty) if uncertainty and not surface.balanced else []
    y = error_ruler(surface, [*curves, *pinned, live])
    floor = surface.least_coverage(settings.direction)
    shade, texts = [], []
    if floor > _LEAST_SHADED:
        shade = [_unreachable(floor)]
        texts = [Text(0.01, y.high, f"ρ = 0 still answers {floor:.0%}", FAINT, (0, 0))]
    caption = (
        "A hybrid's curve is its frontier, the lowest error over every ρ. It is picked on the rows that it is "
        "measured on, so it flatters. Bands are 95% intervals from resampling families."
    )
    series = [*shade, *bands, *pinned, *curves, *paths(surface, settings, "error"), live]
    title = "Balanced error against coverage" if surface.balanced else "Error against coverage"
    return Figure(title, COVERAGE, y, series, texts, caption=caption)


@lru_cache(2)
def _unreachable(floor: float) -> Series:
    x, y = np.array([0, floor]), np.ones(2)
    return Series("out of reach", x, y, UNANSWERED, "area", 0 * y, opacity=0.1, in_legend=False)


def share_plot(
    surface: RiskCoverageSurface, settings: Settings, outcome: Outcome, present_only: bool = False
) -> Figure:
    """Along a frontier the share jumps between settings that are all but equally good, so those are points."""
    scorer = surface.study.share_scorer
    hybrids = [
        _share_points(curve, tuple(surface.curves))
        for direction, curve in surface.curves_with(settings).items()
        if len(stages_of(direction)) > 1 and (direction == settings.direction or not present_only)
    ]
    live = replace(_live(outcome.coverage, outcome.share_of(scorer), settings), in_legend=not present_only)
    series = [*hybrids, *paths(surface, settings, "share"), live]
    caption = (
        f"The share of the answers that the {scorer_title(scorer)} gives, along each hybrid's frontier and the paths."
    )
    return Figure(
        f"{scorer_tag(scorer)} share",
        Ruler("Coverage", percent=True, ticks=_HALVES),
        Ruler(f"By the {scorer_tag(scorer)}", percent=True, ticks=_HALVES),
        series,
        caption=caption,
    )


@lru_cache(4)
def _share_points(curve: Curve, among: tuple[Direction, ...]) -> Series:
    colour = method_look(curve.direction, among)[0]
    return Series(
        method_name(curve.direction),
        curve.coverage,
        curve.share,
        colour,
        "points",
        width=2.5,
        opacity=0.8,
        extra=_extra(curve),
    )
