"""The punting paper's table and figures, on any study."""

from dataclasses import replace
from math import log10

import numpy as np

from punt_gui.core.arrays import Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.core.thresholds import Thresholds
from punt_gui.experiments.punting.full_coverage import full_coverage
from punt_gui.experiments.result import Result
from punt_gui.exploring.flow import flow_plot
from punt_gui.exploring.plots import COVERAGE, error_plot, error_ruler, share_plot
from punt_gui.exploring.summary import KIND_NAMES
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.exploring.uncertainty import area_table, uncertainty
from punt_gui.plotting.figure import INK, LOOKS, RIGHT, WRONG, Figure, Ruler, Series, method_look, share_ceiling
from punt_gui.plotting.table import Table
from punt_gui.study.methods import method_name, rho_name, stages_of
from punt_gui.study.settings import CHOICES, Settings

SMALL_CLASS = 30  # The paper's line between small and large classes.


def _varied(
    surface: RiskCoverageSurface, settings: Settings, balanced: bool, progress: Progress
) -> RiskCoverageSurface:
    return RiskCoverageSurface(surface.study, settings, surface.truth, balanced, surface, progress)


def full_coverage_table(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    result = full_coverage(surface.study, settings.neighbours, surface.truth.corrections, progress)
    errors, series = result.errors(), []
    for place, (direction, row) in enumerate(zip(result.missed, errors.rows, strict=True)):
        name, _set_a, _set_b, error, low, high = row
        colour, style = method_look(direction, list(result.missed))
        height = -place - 0.5
        series += [
            Series(name, np.array([low, high]), np.full(2, height), colour, style, in_legend=False),
            Series(name, np.array([error]), np.array([height]), colour, "marker", in_legend=False),
        ]
    x_ruler = Ruler("Wrong or unanswered", 0, share_ceiling(*(each.x for each in series)), percent=True)
    names = [(-place - 0.5, row[0]) for place, row in enumerate(errors.rows)]
    figure = Figure(
        "Full-coverage error, with 95% intervals", x_ruler, Ruler("Method", -len(names), 0, ticks=names), series
    )
    return Result([figure], [errors, result.comparisons()])


def flow(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    last = len(settings.stages) - 1
    if not last:
        return Result([flow_plot(surface.outcome(settings))])
    answering, abstaining = (flow_plot(surface.outcome(each)) for each in (settings.with_rho(last, 1.0), settings))
    answers, may_punt = "Punting once", "Punting twice"
    if last > 1:
        answers, may_punt = "The last stage answers", "The last stage may punt"
    return Result(
        [
            replace(answering, title=f"{answers} ({rho_name(last)} = 1)"),
            replace(abstaining, title=f"{may_punt} ({rho_name(last)} = {settings.rho[last]:g})"),
        ]
    )


def simulated_thresholds(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    random = np.random.default_rng(3)
    negatives, positives = random.normal(-0.8, 0.7, 20), random.normal(0.8, 0.7, 20)
    thresholds, spread = Thresholds.single(negatives, 1), random.uniform(0.15, 0.85, 20)
    series = [
        Series("positives", positives, spread, RIGHT, "points", width=4),
        Series("negatives", negatives, -spread, WRONG, "points", width=4),
    ]
    rows = []
    rates = {f"{rho:.0%} false positives": rho for rho in (0, 0.05, 0.2)} | {f"ρ₁ = {settings.rho1:g}": settings.rho1}
    for (name, rho), (colour, style) in zip(rates.items(), (*LOOKS[1:4], (INK, "solid")), strict=True):
        cutoff = max(float(thresholds.cutoffs(rho)[0]), -3.0)
        series.append(
            Series(name, np.full(2, cutoff), np.array([-1.0, 1.0]), colour, style, width=1 if colour == INK else 2)
        )
        rows.append((name, cutoff, int((negatives > cutoff).sum()), int((positives > cutoff).sum())))
    figure = Figure("Thresholds by false-positive rate (simulated)", Ruler("Score", -3, 3), Ruler("", -1, 1), series)
    return Result(
        [figure], [Table("What each threshold lets through", ("threshold", "cutoff", "negatives", "positives"), rows)]
    )


def errors_and_balanced_errors(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    both = (_varied(surface, settings, balanced, progress) for balanced in (False, True))
    return Result([error_plot(each, settings, surface.outcome(settings)) for each in both])


def areas(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    plain = _varied(surface, settings, False, progress)
    spread = uncertainty(plain, progress)
    return Result([error_plot(plain, settings, plain.outcome(settings), spread)], [area_table(spread)])


def share_of_answers(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    outcome = surface.outcome(settings)
    figure = share_plot(surface, settings, outcome)
    counted = [replace(series, x=series.x * outcome.n_test) for series in figure.series]
    return Result([replace(figure, x=Ruler("Number of predictions", 0, max(outcome.n_test, 1)), series=counted)])


def threshold_kinds(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    series = []
    for kind, look in zip(CHOICES["thresholds"], LOOKS, strict=False):
        of_kind = _varied(surface, replace(settings, thresholds=kind), surface.balanced, progress)
        curve = of_kind.curve(settings.direction)
        series.append(Series(KIND_NAMES[kind], curve.coverage, curve.error, *look))
    title = f"Threshold kinds, {method_name(settings.direction)}"
    return Result([Figure(title, COVERAGE, error_ruler(surface, series), series)])


def class_size(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    """Over the classes that both scorers know; a class's size counts all its domains."""
    study, truth = surface.study, surface.truth
    tested = np.bincount(truth.classes, minlength=len(truth.names))
    known = np.flatnonzero(tested)
    for classes in study.known_classes.values():
        known = np.intersect1d(known, classes)
    if not len(known):
        raise PuntError("no test domain is of a class that every scorer knows")
    sizes = (study.references_by_class(len(tested)) + tested)[known]
    limits, series, rows = np.unique(sizes), [], []
    for direction in (d for d in surface.curves if len(stages_of(d)) == 1):
        right = surface.scorers[stages_of(direction)[0]].test.predicted == truth.classes
        accuracy = np.bincount(truth.classes, right, len(tested))[known] / tested[known]
        means = np.array([accuracy[sizes <= limit].mean() for limit in limits])
        look = method_look(direction, list(surface.curves))
        series.append(Series(method_name(direction), np.log10(limits), means, *look, extra={"size": limits}))
        halves = (accuracy[part] for part in (sizes < SMALL_CLASS, sizes >= SMALL_CLASS))
        rows.append((method_name(direction), *(float(each.mean()) if len(each) else np.nan for each in halves)))
    y_ruler = Ruler("Mean accuracy of a class", percent=True)
    figure = Figure("Accuracy against class size", _size_ruler(limits), y_ruler, series)
    header = ("scorer", f"under {SMALL_CLASS} domains", f"{SMALL_CLASS} or more")
    return Result([figure], [Table("Mean accuracy by class size", header, rows)])


def _size_ruler(sizes: Ints) -> Ruler:
    smallest, largest = int(sizes.min()), int(sizes.max())
    marked = (size for size in (3, 10, 30, 100, 300, 1000, 10_000) if smallest <= size <= largest)
    ticks = [(log10(size), f"{size:,}") for size in marked]
    return Ruler("Classes of up to this many domains", log10(smallest), log10(largest + 1), ticks=ticks)
