"""The explorer's four plots: error, SVM share, the heat map and the flow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.core.progress import Progress
from punt_gui.exploring.summary import describe_method
from punt_gui.exploring.surface import Curve, MethodGrid, RiskCoverageSurface
from punt_gui.exploring.uncertainty import Uncertainty
from punt_gui.plotting.figure import (
    FAINT,
    INK,
    RIGHT,
    UNANSWERED,
    WRONG,
    Figure,
    Heat,
    Ruler,
    Series,
    Text,
    bar,
    method_look,
    share_ceiling,
)
from punt_gui.study.methods import Direction, method_name, rho_name, stages_of
from punt_gui.study.outcome import Outcome, Truth
from punt_gui.study.scorer_names import scorer_tag, scorer_title
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study

COVERAGE = Ruler("Coverage (share answered)", percent=True)
_HALVES = ((0, "0%"), (0.5, "50%"), (1, "100%"))


def _extra(curve: Curve) -> dict[str, Floats]:
    return {rho_name(place): values for place, values in enumerate(curve.rho)}


@lru_cache(32)
def _method(curve: Curve, measure: str, among: tuple[Direction, ...]) -> Series:
    """Remembered, so that an unchanged curve is the same object and is not drawn anew."""
    colour, style = method_look(curve.direction, among)
    return Series(
        method_name(curve.direction), curve.coverage, getattr(curve, measure), colour, style, extra=_extra(curve)
    )


@lru_cache(8)
def _path(curve: Curve, moving: int, measure: str) -> Series:
    name, y = f"moving {rho_name(moving)}", getattr(curve, measure)
    return Series(name, curve.coverage, y, INK, "solid" if moving else "dot", width=1, extra=_extra(curve), live=True)


@lru_cache(2)
def _bands(uncertainty: Uncertainty) -> list[Series]:
    return [
        Series(
            f"{method_name(d)}, 95% band",
            b.coverage,
            b.high,
            method_look(d, list(uncertainty.bands))[0],
            "area",
            b.low,
            0,
            0.1,
            False,
        )
        for d, b in uncertainty.bands.items()
    ]


def paths(surface: RiskCoverageSurface, settings: Settings, measure: str) -> list[Series]:
    hybrid = len(settings.stages) > 1
    return [_path(surface.path(settings, moving), moving, measure) for moving in range(len(settings.stages)) if hybrid]


def _live(x: float | None, y: float | None, settings: Settings) -> Series:
    point = np.array([[x], [y]], dtype=float)
    extra = {rho_name(place): np.array([rho]) for place, rho in enumerate(settings.rhos.values())}
    return Series("this setting", point[0], point[1], INK, "marker", extra=extra, live=True)


def method_curves(surface: RiskCoverageSurface, measure: str = "error") -> list[Series]:
    return [_method(curve, measure, tuple(surface.curves)) for curve in surface.curves.values()]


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
    curves = [_method(curve, "error", tuple(surface.curves)) for curve in surface.curves_with(settings).values()]
    live = _live(outcome.coverage, outcome.balanced_error if surface.balanced else outcome.error, settings)
    bands = _bands(uncertainty) if uncertainty and not surface.balanced else []
    y = error_ruler(surface, [*curves, *pinned, live])
    floor = surface.least_coverage(settings.direction)
    shade, texts = [], []
    if floor > 0.005:  # Less would read as 0%.
        shade = [_unreachable(floor, y.high)]
        texts = [Text(0.01, y.high, f"ρ = 0 still\nanswers {floor:.0%}", FAINT, (0, 0))]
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
    return Series("out of reach", x, y, UNANSWERED, "area", 0 * y, opacity=0.13, in_legend=False)


def share_plot(surface: RiskCoverageSurface, settings: Settings, outcome: Outcome) -> Figure:
    """Along a frontier the share jumps between settings that are all but equally good, so those are points."""
    scorer = surface.study.share_scorer
    hybrids = [
        _share_points(curve, tuple(surface.curves))
        for direction, curve in surface.curves.items()
        if len(stages_of(direction)) > 1
    ]
    series = [*hybrids, *paths(surface, settings, "share"), _live(outcome.coverage, outcome.share_of(scorer), settings)]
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
    return Series(method_name(curve.direction), curve.coverage, curve.share, colour, "points", extra=_extra(curve))


def heat_map(surface: RiskCoverageSurface, settings: Settings) -> Figure:
    """Both axes are the sliders' scales."""
    x, y, contours, texts, heat = _heat_parts(surface.plane(settings))
    at = [surface.position_of(slot, rho) for slot, rho in settings.rhos.items()]
    live = Series(
        "this setting", np.array(at[:1]), np.array([*at, 0.5][1:2]), INK, "marker", in_legend=False, live=True
    )
    caption = "Colour is error, and the lines join settings of equal coverage."
    return Figure("Error and coverage by ρ", x, y, [*contours, live], texts, heat, caption)


@lru_cache(2)
def _heat_parts(surface: MethodGrid) -> tuple[Ruler, Ruler, list[Series], list[Text], Heat]:
    grid, slots = surface.grid, stages_of(surface.direction)[:2]
    rulers = [
        Ruler(
            f"{name} ({scorer_tag(slot)})",
            ticks=[
                (at / (len(levels) - 1), _brief(levels[at])) for at in sorted({0, len(levels) // 2, len(levels) - 1})
            ],
        )
        for name, slot, levels in zip(map(rho_name, (0, 1)), slots, grid.levels, strict=False)
    ]
    coverage, error = (np.repeat(each, 3 - len(slots), axis=1) for each in (grid.coverage, surface.error))
    rho1, rho2 = np.meshgrid(grid.levels[0], np.repeat(grid.levels[1], 3 - len(slots)), indexing="ij")
    heat = Heat("Error", error, share_ceiling(error), {"ρ₁": rho1, "ρ₂": rho2}, {"coverage": coverage, "error": error})
    contours, texts = [], []
    for share in (0.3, 0.5, 0.7, 0.9):
        if coverage[0, 0] + 0.05 < share < coverage[-1, -1]:
            light = error.flat[np.abs(coverage - share).argmin()] > 0.6 * heat.high
            contours.append(line := _contour(coverage, share, "white" if light else "black"))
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
    for place, (slot, flow) in enumerate(zip(outcome.stages, outcome.decisions.flow, strict=True)):
        onward = "unanswered" if place == len(outcome.stages) - 1 else "punted"
        counts = f"{flow.right:,} right · {flow.wrong:,} wrong · {flow.punted:,} {onward}"
        texts.append(Text(0, -place - 0.5, f"{sum(flow):,} go to the {scorer_title(slot)}:  {counts}"))
        numbers.append((scorer_title(slot), sum(flow), *flow))
        edges = (left + np.cumsum([0, *flow])) / total
        for at, (name, colour) in enumerate((("right", RIGHT), ("wrong", WRONG), ("punted or unanswered", UNANSWERED))):
            series.append(bar(name, edges[at], edges[at + 1], -place - 0.95, -place - 0.55, colour, place == 0))
        left += flow.right + flow.wrong
    caption = "Each scorer answers the queries that it is sure of, and punts the rest."
    return Figure(
        "Flow of queries",
        Ruler(""),
        Ruler("", -max(len(outcome.stages), 2), 0),
        series,
        texts,
        caption=caption,
        numbers=numbers,
    )
