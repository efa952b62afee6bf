"""Why a control has no effect in the present setting."""

from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.study.settings import STAGES, Settings
from punt_gui.study.study import SCORER_NAMES, SLOTS


def idle_controls(surface: RiskCoverageSurface, settings: Settings) -> dict[str, str]:
    """The reason for each control that has none, by its name. A direction's name is that of its switch."""
    scorers, idle = surface.study.scorers, dict[str, str]()
    lacks = {slot: f"This study has no {SCORER_NAMES[slot]}." for slot in SLOTS if slot not in scorers}
    idle |= {direction: lacks[slot] for direction, stages in STAGES.items() for slot in stages if slot in lacks}
    for slot in SLOTS[:2]:
        if slot not in settings.stages:
            idle[f"lra_{slot}"] = lacks.get(slot, f"The {SCORER_NAMES[slot]} is not asked in this direction.")
    if len(settings.stages) == 1:
        idle["rho2"] = "A scorer alone has nobody to punt to."
    with_lra = [slot for slot in settings.stages if settings.uses_lra(slot)]
    if not with_lra:
        idle["beta"] = "β shapes the LRA, which is off."
    elif all(surface.thresholded_scorers[slot].ranking.scale.signed for slot in with_lra):
        idle["beta"] = "On signed scores the LRA is a plain difference, with no β."
    if not any(scorers[slot].pairwise for slot in settings.stages):
        idle["neighbours"] = "No scorer in this direction has neighbours."
    return idle
