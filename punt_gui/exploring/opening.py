"""The setting that a study opens on."""

from dataclasses import replace

from punt_gui.core.progress import Progress, silent
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.study.methods import directions, stages_of
from punt_gui.study.outcome import Outcome, Truth
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer

_OF_THE_CLEAR = 0.7  # The opening coverage, as a part of the rows that beat every known negative of their class.
_LEAST_COVERAGE = 0.2
_SHARE = 0.35  # Of the answers, for the study's `share_scorer`.


def opening_settings(study: Study, progress: Progress = silent) -> Settings:
    return open_surface(study, Truth.of(study), progress)[0]


def open_surface(study: Study, truth: Truth, progress: Progress = silent) -> tuple[Settings, RiskCoverageSurface]:
    """A cautious setting at which each scorer takes part, and every ρ and β has an effect; and its surface.

    No test row's label has a say in it, so its figures do not flatter.
    """
    ways = directions(study)[:2]
    on_evalues = any(scores.measure == "evalue" for scores in study.scorers.values())
    beta = 0.0 if on_evalues else 0.5  # E-values span so many orders of magnitude that only their ratio tells much.
    start = Settings(ways[0], "shrunk", lra=study.unfused, beta=beta)
    surface = RiskCoverageSurface(study, start, truth, progress=progress)
    coverage = max(_OF_THE_CLEAR * _clear_share(surface, start.stages, progress), _LEAST_COVERAGE)
    if surface.least_coverage(start.direction) > 0.8 * coverage:  # These cutoffs would leave ρ too little to do.
        start = replace(start, thresholds="single")
        surface = RiskCoverageSurface(study, start, truth, progress=progress)
    choices = [surface.nearest(start.with_stages(stages_of(way)), coverage, "share", _SHARE) for way in ways]
    choices = [replace(each, rho=tuple(float(f"{rho:.2g}") for rho in each.rho)) for each in choices]
    shared = (each for each in choices if 0.2 < (surface.outcome(each).share_of(study.share_scorer) or 0) < 0.8)
    return next(shared, choices[0]), surface


def _clear_share(surface: RiskCoverageSurface, stages: tuple[str, ...], progress: Progress) -> float:
    strict = Settings(stages=stages, rho=[0.0] * len(stages))
    scorers = {name: ThresholdedScorer.of(surface.study, name, strict, progress) for name in stages}
    return Outcome.of(scorers, strict, surface.truth).coverage or 0.0
