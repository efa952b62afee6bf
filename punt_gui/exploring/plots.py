"""The explorer's four plots: error, SVM share, the heat map and the flow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.core.progress import Progress
from punt_gui.exploring.summary import describe_method
from punt_gui.exploring.surface import Curve, RiskCoverageSurface, Surface
from punt_gui.exploring.uncertainty import Uncertainty
from punt_gui.plotting.figure import (
    GREY,
    INK,
    METHOD_LOOKS,
    RIGHT,
    WRONG,
    Figure,
    Heat,
    Ruler,
    Series,
    Text,
    bar,
    share_ceiling,
)
from punt_gui.study.outcome import Outcome, Truth
from punt_gui.study.settings import METHOD_NAMES, STAGES, Settings
from punt_gui.study.study import SCORER_NAMES, SCORER_TAGS, Study

COVERAGE = Ruler("Coverage (share answered)", percent=True)
_HALVES = ((0, "0%"), (0.5, "50%"), (1, "100%"))
RHO_NAMES = ("ρ₁", "ρ₂")


def _extra(curve: Curve) -> dict[str, Floats]:
    return dict(zip(RHO_NAMES[: len(STAGES[curve.direction])], (curve.rho1, curve.rho2), strict=False))


@lru_cache(32)
def _method(curve: Curve, measure: str) -> Series:
    """Remembered, so that an unchanged curve is the same object and is not drawn anew."""
    colour, style = METHOD_LOOKS[curve.direction]
    return Series(
        METHOD_NAMES[curve.direction], curve.coverage, getattr(curve, measure), colour, style, extra=_extra(curve)
    )


@lru_cache(8)
def _path(curve: Curve, moving: int, measure: str) -> Series:
    name, y = f"moving {RHO_NAMES[moving]}", getattr(curve, measure)
    return Series(name, curve.coverage, y, INK, "solid" if moving else "dot", width=1, extra=_extra(curve), live=True)


@lru_cache(2)
def _bands(uncertainty: Uncertainty) -> list[Series]:
    return [
        Series(f"{METHOD_NAMES[d]}, 95% band", b.coverage, b.high, METHOD_LOOKS[d][0], "area", b.low, 0, 0.1, False)
        for d, b in uncertainty.bands.items()
    ]


def paths(surface: RiskCoverageSurface, settings: Settings, measure: str) -> list[Series]:
    hybrid = len(settings.stages) > 1
    return [_path(surface.path(settings, moving), moving, measure) for moving in (0, 1) if hybrid]


def _live(x: float | None, y: float | None, settings: Settings) -> Series:
    point = np.array([[x], [y]], dtype=float)
    extra = {name: np.array([rho]) for name, rho in zip(RHO_NAMES, settings.rhos.values(), strict=False)}
    return Series("this setting", point[0], point[1], INK, "marker", extra=extra, live=True)


def method_curves(surface: RiskCoverageSurface, measure: str = "error") -> list[Series]:
    return [_method(curve, measure) for curve in surface.curves.values()]


def pinned_curve(surface: RiskCoverageSurface, settings: Settings, study: str = "") -> Series:
    """A method's curve under a name that tells it from the live ones."""
    series = _method(surface.curves[settings.direction], "error")
    name = f"{study}: {series.name}" if study else describe_method(settings)
    return replace(series, name=name, width=5, style="solid", opacity=0.35)


def study_curves(study: Study, name: str, settings: Settings, balanced: bool, progress: Progress) -> list[Series]:
    """Another study's curves at the same kind of confidence and threshold, to lay over the present one's."""
    surface = RiskCoverageSurface(study, replace(settings, overrides=()), Truth.of(study), balanced, progress=progress)
    return [pinned_curve(surface, replace(settings, direction=direction), name) for direction in surface.curves]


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
    curves = method_curves(surface)
    live = _live(outcome.coverage, outcome.balanced_error if surface.balanced else outcome.error, settings)
    bands = _bands(uncertainty) if uncertainty and not surface.balanced else []
    y = error_ruler(surface, [*curves, *pinned, live])
    floor = float(surface.surfaces[settings.direction].grid.coverage[0, 0])
    shade, texts = [], []
    if floor > 0.005:  # Less would read as 0%.
        shade = [_unreachable(floor, y.high)]
        texts = [Text(0.01, y.high, f"ρ = 0 still\nanswers {floor:.0%}", GREY, (0, 0))]
    caption = (
        "A hybrid's curve is its frontier, the lowest error over all ρ₁ and ρ₂. It is picked on the rows that it is "
        "measured on, so it flatters. Bands are 95% intervals from resampling families."
    )
    series = [*shade, *bands, *pinned, *curves, *paths(surface, settings, "error"), live]
    title = "Balanced error against coverage" if surface.balanced else "Error against coverage"
    return Figure(title, COVERAGE, y, series, texts, caption=caption)


@lru_cache(2)
def _unreachable(floor: float, top: float) -> Series:
    x, y = np.array([0, floor]), np.full(2, top)
    return Series("out of reach", x, y, GREY, "area", 0 * y, opacity=0.13, in_legend=False)


def share_plot(surface: RiskCoverageSurface, settings: Settings, outcome: Outcome) -> Figure:
    """Along a frontier the share jumps between settings that are all but equally good, so those are points."""
    hybrids = [_share_points(curve) for direction, curve in surface.curves.items() if len(STAGES[direction]) > 1]
    series = [*hybrids, *paths(surface, settings, "svm_share"), _live(outcome.coverage, outcome.svm_share, settings)]
    caption = "The share of the answers that the SVM gives, along each hybrid's frontier and the present paths."
    return Figure(
        "SVM share",
        Ruler("Coverage", percent=True, ticks=_HALVES),
        Ruler("By the SVM", percent=True, ticks=_HALVES),
        series,
        caption=caption,
    )


@lru_cache(4)
def _share_points(curve: Curve) -> Series:
    colour = METHOD_LOOKS[curve.direction][0]
    return Series(METHOD_NAMES[curve.direction], curve.coverage, curve.svm_share, colour, "points", extra=_extra(curve))


def heat_map(surface: RiskCoverageSurface, settings: Settings) -> Figure:
    """Both axes are the sliders' scales."""
    x, y, contours, texts, heat = _heat_parts(surface.surfaces[settings.direction])
    at = [surface.position_of(slot, rho) for slot, rho in settings.rhos.items()]
    live = Series(
        "this setting", np.array(at[:1]), np.array([*at, 0.5][1:2]), INK, "marker", in_legend=False, live=True
    )
    caption = "Colour is error, and the lines join settings of equal coverage."
    return Figure("Error and coverage by ρ", x, y, [*contours, live], texts, heat, caption)


@lru_cache(2)
def _heat_parts(surface: Surface) -> tuple[Ruler, Ruler, list[Series], list[Text], Heat]:
    grid, slots = surface.grid, STAGES[surface.direction]
    rulers = [
        Ruler(
            f"{name} ({SCORER_TAGS[slot]})",
            ticks=[
                (at / (len(levels) - 1), _brief(levels[at])) for at in sorted({0, len(levels) // 2, len(levels) - 1})
            ],
        )
        for name, slot, levels in zip(RHO_NAMES, slots, (grid.rho1, grid.rho2), strict=False)
    ]
    coverage, error = (np.repeat(each, 3 - len(slots), axis=1) for each in (grid.coverage, surface.error))
    rho1, rho2 = np.meshgrid(grid.rho1, np.repeat(grid.rho2, 3 - len(slots)), indexing="ij")
    numbers = {"ρ₁": rho1, "ρ₂": rho2, "coverage": coverage, "error": error}
    heat = Heat("Error", error, share_ceiling(error), numbers)
    contours, texts = [], []
    for share in (0.3, 0.5, 0.7, 0.9):
        if coverage[0, 0] + 0.05 < share < coverage[-1, -1]:
            light = error.flat[np.abs(coverage - share).argmin()] > 0.6 * heat.high
            contours.append(line := _contour(coverage, share, "black" if light else "white"))
            middle = np.argmin(np.abs(line.x - line.y) if len(slots) > 1 else line.y)
            texts.append(Text(line.x[middle], line.y[middle], f"{share:.0%}", line.colour))
    return rulers[0], [*rulers, Ruler("")][1], contours, texts, heat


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


def flow_plot(outcome: Outcome) -> Figure:
    """A bar for each stage, under the part of the bar above that was punted to it."""
    total, left = max(outcome.n_test, 1), 0
    series, texts = [], []
    numbers: list[Sequence[object]] = [("stage", "asked", "right", "wrong", "punted")]
    for place, (slot, flow) in enumerate(zip(outcome.slots, outcome.decisions.flow, strict=True)):
        onward = "unanswered" if place == len(outcome.slots) - 1 else "punted"
        counts = f"{flow.right:,} right · {flow.wrong:,} wrong · {flow.punted:,} {onward}"
        texts.append(Text(0, -place - 0.5, f"{sum(flow):,} go to the {SCORER_NAMES[slot]}:  {counts}"))
        numbers.append((SCORER_NAMES[slot], sum(flow), *flow))
        edges = (left + np.cumsum([0, *flow])) / total
        for at, (name, colour) in enumerate((("right", RIGHT), ("wrong", WRONG), ("punted or unanswered", GREY))):
            series.append(bar(name, edges[at], edges[at + 1], -place - 0.95, -place - 0.55, colour, place == 0))
        left += flow.right + flow.wrong
    caption = "Each scorer answers the queries that it is sure of, and punts the rest."
    return Figure("Flow of queries", Ruler(""), Ruler("", -2, 0), series, texts, caption=caption, numbers=numbers)
