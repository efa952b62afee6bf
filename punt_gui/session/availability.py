"""Why a control has no effect in the present setting."""

from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.study.methods import PAPER_DIRECTIONS
from punt_gui.study.scorer_names import FUSED, NN, SVM, scorer_title
from punt_gui.study.settings import Settings


def idle_controls(surface: RiskCoverageSurface, settings: Settings) -> dict[str, str]:
    """The reason for each control that has none, by its name. A direction's name is that of its switch."""
    scorers, idle = surface.study.scorers, dict[str, str]()
    lacks = {name: f"This study has no {scorer_title(name)}." for name in (NN, SVM, FUSED) if name not in scorers}
    idle |= {way: lacks[name] for way, stages in PAPER_DIRECTIONS.items() for name in stages if name in lacks}
    for name in (NN, SVM, *surface.study.unfused):
        if name not in settings.stages:
            idle[f"lra_{name}"] = lacks.get(name, f"The {scorer_title(name)} is not asked in this direction.")
    if len(settings.stages) == 1:
        idle["rho2"] = "A scorer alone has nobody to punt to."
    with_lra = [name for name in settings.stages if settings.uses_lra(name) and not scorers[name].is_fused]
    if not with_lra:
        idle["beta"] = "β shapes the LRA, which is off."
    elif all(surface.scorers[name].ranking.scale.signed for name in with_lra):
        idle["beta"] = "On signed scores the LRA is a plain difference, with no β."
    if not any(scorers[name].pairwise for name in settings.stages):
        idle["neighbours"] = "No scorer in this direction has neighbours."
    return idle
