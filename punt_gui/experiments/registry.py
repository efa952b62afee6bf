"""The punting paper's table and six figures, on any study. A new experiment is a function and a line in the table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.thresholds import Thresholds
from punt_gui.experiments.lra.plots import roc_results
from punt_gui.experiments.lra.sources import has_neighbours, study_roc
from punt_gui.experiments.punting.full_coverage import full_coverage
from punt_gui.experiments.release.results import Answers, is_release, release_results
from punt_gui.exploring.flow import flow_plot
from punt_gui.exploring.opening import opening_settings
from punt_gui.exploring.plots import COVERAGE, error_plot, error_ruler, share_plot
from punt_gui.exploring.summary import KIND_NAMES
from punt_gui.exploring.surface import RiskCoverageSurface, without_rho
from punt_gui.exploring.uncertainty import area_table, uncertainty
from punt_gui.plotting.figure import INK, LOOKS, RIGHT, WRONG, Figure, Ruler, Series, method_look, share_ceiling
from punt_gui.plotting.table import Table
from punt_gui.study.methods import method_name, rho_name, stages_of
from punt_gui.study.outcome import Truth
from punt_gui.study.settings import CHOICES, Settings
from punt_gui.study.study import Study

SMALL_CLASS = 30  # The paper's line between small and large classes.


@dataclass(frozen=True)
class Result:
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()


def _varied(
    surface: RiskCoverageSurface, settings: Settings, balanced: bool, progress: Progress
) -> RiskCoverageSurface:
    return RiskCoverageSurface(surface.study, settings, surface.truth, balanced, surface, progress)


def _table(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    result = full_coverage(surface.study, settings.neighbours, surface.truth.corrections, progress)
    errors, series = result.errors(), []
    for place, (direction, (name, _, _, *estimate)) in enumerate(zip(result.missed, errors.rows, strict=True)):
        (colour, style), x, y = (
            method_look(direction, list(result.missed)),
            np.array(estimate),
            np.full(3, -place - 0.5),
        )
        series += [
            Series(name, x[1:], y[1:], colour, style),
            Series(name, x[:1], y[:1], colour, "marker", in_legend=False),
        ]
    x_ruler = Ruler("Wrong or unanswered", 0, share_ceiling(*(each.x for each in series)), percent=True)
    figure = Figure("Full-coverage error, with 95% intervals", x_ruler, Ruler("", -len(errors.rows), 0), series)
    return Result([figure], [errors, result.comparisons()])


def _flow(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    last = len(settings.stages) - 1
    if not last:
        return Result([flow_plot(surface.outcome(settings))])
    answering, abstaining = (flow_plot(surface.outcome(each)) for each in (settings.with_rho(last, 1.0), settings))
    titles = ("Punting once", "Punting twice") if last == 1 else ("The last stage answers", "The last stage may punt")
    return Result(
        [
            replace(answering, title=f"{titles[0]} ({rho_name(last)} = 1)"),
            replace(abstaining, title=f"{titles[1]} ({rho_name(last)} = {settings.rho[last]:g})"),
        ]
    )


def _simulated_thresholds(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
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


def _errors(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    both = (_varied(surface, settings, balanced, progress) for balanced in (False, True))
    return Result([error_plot(each, settings, surface.outcome(settings)) for each in both])


def _areas(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    plain = _varied(surface, settings, False, progress)
    spread = uncertainty(plain, progress)
    return Result([error_plot(plain, settings, plain.outcome(settings), spread)], [area_table(spread)])


def _share(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    outcome = surface.outcome(settings)
    figure = share_plot(surface, settings, outcome)
    counted = [replace(series, x=series.x * outcome.n_test) for series in figure.series]
    return Result([replace(figure, x=Ruler("Number of predictions", 0, max(outcome.n_test, 1)), series=counted)])


def _kinds(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    series = []
    for kind, look in zip(CHOICES["thresholds"], LOOKS, strict=False):
        curve = _varied(surface, replace(settings, thresholds=kind), surface.balanced, progress).curve(
            settings.direction
        )
        series.append(Series(KIND_NAMES[kind], curve.coverage, curve.error, *look))
    return Result(
        [Figure(f"Threshold kinds, {method_name(settings.direction)}", COVERAGE, error_ruler(surface, series), series)]
    )


def _class_size(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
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
        series.append(
            Series(
                method_name(direction),
                np.log10(limits),
                means,
                *method_look(direction, list(surface.curves)),
                extra={"size": limits},
            )
        )
        halves = (accuracy[part] for part in (sizes < SMALL_CLASS, sizes >= SMALL_CLASS))
        rows.append((method_name(direction), *(float(each.mean()) if len(each) else np.nan for each in halves)))
    ticks = [
        (float(np.log10(size)), f"{size:,}")
        for size in (3, 10, 30, 100, 300, 1000, 10_000)
        if limits[0] <= size <= limits[-1]
    ]
    x = Ruler(
        "Classes of up to this many domains", float(np.log10(limits[0])), float(np.log10(limits[-1] + 1)), ticks=ticks
    )
    figure = Figure("Accuracy against class size", x, Ruler("Mean accuracy of a class", percent=True), series)
    header = ("scorer", f"under {SMALL_CLASS} domains", f"{SMALL_CLASS} or more")
    return Result([figure], [Table("Mean accuracy by class size", header, rows)])


def _release(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    results = release_results(surface.study, surface.truth.corrections, progress)
    results.answers["Present setting"] = Answers.of(surface.outcome(settings).decisions)
    return Result([results.figure()], [*results.error_tables(), results.fates()])


def _roc(surface: RiskCoverageSurface, settings: Settings, progress: Progress) -> Result:
    return Result(*roc_results(study_roc(surface.study, surface.truth, progress), settings, None, progress))


class Experiment(NamedTuple):
    """`needs` gives the part of a setting that the result depends on."""

    title: str
    about: str
    run: Callable[[RiskCoverageSurface, Settings, Progress], Result]
    needs: Callable[[Settings], object] = lambda settings: settings
    applies: Callable[[Study], bool] = lambda study: True
    own_view: bool = False  # The window shows it in a tab of its own.
    simulated: bool = False  # It illustrates the method, and has no place in a study's report.


EXPERIMENTS = {
    "table": Experiment(
        "Full-coverage error",
        "The share wrong or unanswered when each method must answer. Set A has SVMs and set B has none. A hybrid's ρ₁ "
        "is chosen on other families than it is measured on. McNemar's test treats related domains as independent; "
        "the intervals, from resampling families, do not.",
        _table,
        lambda settings: settings.neighbours,
    ),
    "flow": Experiment("Punting once and twice", "Punting twice lets the second scorer abstain too.", _flow),
    "thresholds": Experiment(
        "How a threshold is set",
        "A class's cutoff lets a share ρ of the other classes' domains through. The 40 scores here are simulated.",
        _simulated_thresholds,
        lambda settings: settings.rho1,
        simulated=True,
    ),
    "errors": Experiment(
        "Error and balanced error", "Balanced error counts every class the same, whatever its size.", _errors
    ),
    "areas": Experiment(
        "Area under the risk-coverage curve",
        "Each method's mean error over all coverages; lower is better. A hybrid's frontier is picked on other "
        "families than it is measured on. Rows beyond a method's reach count as wrong.",
        _areas,
    ),
    "share": Experiment("SVM share", "How much of the answering the SVM does, along each hybrid's frontier.", _share),
    "kinds": Experiment(
        "Single against class-specific",
        "The present direction with each kind of threshold. The shrunk kind is Punt's own.",
        _kinds,
        lambda settings: (settings.direction, without_rho(settings)),
    ),
    "size": Experiment(
        "Accuracy against class size",
        "Each scorer's mean accuracy over the classes up to a given size, among those that every scorer knows.",
        _class_size,
        lambda settings: settings.neighbours,
    ),
    "release": Experiment(
        "New-release test",
        "The test domains are from a later release. Those of a new class have no right answer, and count against a "
        "method if it answers them. The hybrids' settings were chosen on the old release; the present setting follows "
        "the controls.",
        _release,
        applies=is_release,
    ),
    "roc": Experiment(
        "The LRA on ROC tasks",
        "Each task holds one family out of its class. A test domain's plain score is that of its nearest positive; "
        "the LRA sets this against its nearest negative.",
        _roc,
        lambda settings: (settings.neighbours, settings.beta, settings.beta_family),
        has_neighbours,
        own_view=True,
    ),
}


def experiment(
    study: Study,
    name: str,
    settings: Settings | None = None,
    corrections: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Result:
    """Run one of the papers' experiments on a study.

    Parameters
    ----------
    study : Study
    name : str
        "table", "flow", "thresholds", "errors", "areas", "share", "kinds", "size", "roc" or "release".
    settings : Settings, optional
        By default, the setting that the window opens on.
    corrections : mapping of id to class, optional
        Corrected labels, of test rows and references alike.
    progress : callable, optional
        Is given each step's name and its share done.

    Returns
    -------
    Result
        Its `tables` print as text, and its `figures` go to `save_figure`.
    """
    if name not in EXPERIMENTS:
        raise PuntError(f"there is no experiment {name!r}; there are: {', '.join(EXPERIMENTS)}")
    settings = settings or opening_settings(study, progress)
    settings.check(study)
    return EXPERIMENTS[name].run(
        RiskCoverageSurface(study, settings, Truth.of(study, corrections), progress=progress), settings, progress
    )
