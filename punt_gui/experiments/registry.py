"""The experiments by name. A new one is a function and a line in `EXPERIMENTS`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.experiments.lra.plots import roc_results
from punt_gui.experiments.lra.sources import has_neighbours, study_roc
from punt_gui.experiments.punting import paper
from punt_gui.experiments.release.results import Answers, is_release, release_results
from punt_gui.experiments.result import Result
from punt_gui.exploring.opening import opening_settings
from punt_gui.exploring.surface import RiskCoverageSurface, without_rho
from punt_gui.study.outcome import Truth
from punt_gui.study.scorer_names import scorer_tag, scorer_title
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study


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

    def worded_for(self, study: Study) -> "Experiment":
        """With the names of this study's scorers in its title and text."""
        table = f"the {scorer_title(study.specialist)}" if study.specialist else "a class table"
        names = {"table": table, "tag": scorer_tag(study.share_scorer), "title": scorer_title(study.share_scorer)}
        return self._replace(title=self.title.format(**names), about=self.about.format(**names))


EXPERIMENTS = {
    "table": Experiment(
        "Full-coverage error",
        "The share wrong or unanswered when each method must answer. Set A is the classes that {table} knows, and "
        "set B the others. A hybrid's ρ is chosen on other families than it is measured on. McNemar's test treats "
        "related domains as independent; the intervals, from resampling families, do not.",
        paper.full_coverage_table,
        lambda settings: settings.neighbours,
    ),
    "flow": Experiment("Punting once and twice", "Punting twice lets the last scorer abstain too.", paper.flow),
    "thresholds": Experiment(
        "How a threshold is set",
        "A class's cutoff lets a share ρ of the other classes' domains through. The 40 scores here are simulated.",
        paper.simulated_thresholds,
        lambda settings: settings.rho1,
        simulated=True,
    ),
    "errors": Experiment(
        "Error and balanced error",
        "Balanced error counts every class the same, whatever its size.",
        paper.errors_and_balanced_errors,
    ),
    "areas": Experiment(
        "Area under the risk-coverage curve",
        "Each method's mean error over all coverages; lower is better. A hybrid's frontier is picked on other "
        "families than it is measured on. Rows beyond a method's reach count as wrong.",
        paper.areas,
    ),
    "share": Experiment(
        "{tag} share",
        "How much of the answering the {title} does, along each hybrid's frontier.",
        paper.share_of_answers,
    ),
    "kinds": Experiment(
        "Single against class-specific",
        "The present direction with each kind of threshold. The shrunk kind is Punt's own.",
        paper.threshold_kinds,
        lambda settings: (settings.direction, without_rho(settings)),
    ),
    "size": Experiment(
        "Accuracy against class size",
        "Each scorer's mean accuracy over the classes up to a given size, among those that every scorer knows.",
        paper.class_size,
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
