"""Which controls have an effect in the present setting. The window hides the others."""

from typing import NamedTuple

from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.study.settings import Settings


class Availability(NamedTuple):
    """The stages' scorers that can use the LRA, those whose LRA has a β, and those that have neighbours."""

    lra: tuple[str, ...]
    beta: tuple[str, ...]
    neighbours: tuple[str, ...]

    @classmethod
    def of(cls, surface: RiskCoverageSurface, settings: Settings) -> "Availability":
        scorers = surface.study.scorers
        lra = tuple(name for name in settings.stages if not scorers[name].is_fused)
        # On signed scores the LRA is a plain difference.
        beta = tuple(name for name in lra if not surface.scorers[name].ranking.scale.signed)
        return cls(lra, beta, tuple(name for name in settings.stages if scorers[name].pairwise))
