"""The guided tour's steps, with their figures worked out for one study."""

import tomllib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.sweep import risk_coverage_area
from punt_gui.exploring.plots import pinned_curve
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.exploring.uncertainty import uncertainty
from punt_gui.plotting.figure import Series
from punt_gui.plotting.table import percent
from punt_gui.study.methods import Direction
from punt_gui.study.outcome import Truth, class_has_svm
from punt_gui.study.settings import Settings
from punt_gui.study.store.bundled import RESOURCES
from punt_gui.study.study import Study


class Step(NamedTuple):
    title: str
    text: str
    settings: Settings
    points_at: str
    curves: tuple[Direction, ...]  # The methods that are drawn.
    before: tuple[Series, ...]  # The curve of the step before, if this one is to be compared with it.


def can_tour(study: Study) -> bool:
    return bool(study.nn and study.svm and len(study.labels.test_rows))


def plan_tour(study: Study, truth: Truth, progress: Progress = silent) -> list[Step]:
    if not can_tour(study):
        raise PuntError("The tour needs a study with both scorers and with test domains, such as a bundled one.")
    surface = RiskCoverageSurface(study, Settings(), truth, progress=progress)
    facts = _study_facts(surface) | _frontier_facts(surface, progress)
    steps: list[Step] = []
    for entry in tomllib.loads((RESOURCES / "tour.toml").read_text("utf-8"))["step"]:
        settings = Settings(**entry["settings"])
        if not settings.fits(study):
            continue
        before = (_before(surface, steps[-1].settings),) if entry.get("keeps_before") else ()
        surface = RiskCoverageSurface(study, settings, truth, previous=surface, progress=progress)
        settings = _placed(surface, settings, entry.get("coverage"))
        outcome = surface.outcome(settings)
        now = {"coverage": percent(outcome.coverage), "error": percent(outcome.error)}
        text = entry["text"].format(**facts, **now)
        steps.append(Step(entry["title"], text, settings, entry["points_at"], tuple(entry["curves"]), before))
        for when in ("first", "last") if len(steps) == 1 else ("last",):
            facts |= {f"{when}_{name}": figure for name, figure in now.items()}
    return steps


def _before(surface: RiskCoverageSurface, settings: Settings) -> Series:
    curve = pinned_curve(surface, settings)
    return replace(curve, name=f"before: {curve.name}")


def _study_facts(surface: RiskCoverageSurface) -> dict[str, str]:
    study, truth = surface.study, surface.truth
    return {
        "classes": f"{len(study.known_classes['nn']):,}",
        "svm_classes": f"{len(study.known_classes['svm']):,}",
        "no_svm": percent(1 - class_has_svm(study, truth)[truth.classes].mean()),
        "nn_error": percent(surface.outcome(Settings("nn-only", rho1=1)).error),
        "svm_error": percent(surface.outcome(Settings("svm-only", rho1=1)).error),
    }


def _frontier_facts(surface: RiskCoverageSurface, progress: Progress) -> dict[str, str]:
    single = RiskCoverageSurface(surface.study, Settings(thresholds="single"), surface.truth, progress=progress)
    curve, held_out = single.curves["nn-first"], uncertainty(single, progress).areas["nn-first"]
    return {
        "frontier_area": percent(risk_coverage_area(curve.coverage, curve.error)),
        "held_out_area": percent(held_out),
    }


def _placed(surface: RiskCoverageSurface, settings: Settings, coverage: float | None) -> Settings:
    curve = surface.curve(settings.direction) if coverage else surface.path(settings, 0)
    if not len(curve.coverage) or not (coverage or len(settings.stages) > 1):
        return settings
    distance = np.abs(curve.coverage - coverage) if coverage else curve.error
    return replace(settings, rho=curve.rho_of(int(distance.argmin())))
