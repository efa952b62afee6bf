"""What a scorer's confidence is made of, and the units that users see it in."""

from dataclasses import dataclass

from punt_gui.core.arrays import Floats
from punt_gui.core.lra import BetaFamily, Scale, lra
from punt_gui.core.ranking import Top
from punt_gui.study.scores import Scores
from punt_gui.study.settings import Settings

_MEASURE_NAMES = {"": "score", "evalue": "E-value", "tm-score": "TM-score"}


def measure_name(measure: str) -> str:
    return _MEASURE_NAMES.get(measure, measure)


@dataclass(frozen=True)
class Confidence:
    """The rule from a row's best class scores to its confidence. Settings with no effect on it are left at default."""

    scale: Scale
    measure: str
    neighbours: int = 1
    lra: bool = False
    beta: float = 0.0
    beta_family: BetaFamily = "power"

    @classmethod
    def of(cls, scores: Scores, scale: Scale, scorer: str, settings: Settings) -> "Confidence":
        neighbours = settings.neighbours if scores.pairwise else 1
        uses_lra = settings.uses_lra(scorer) and not scores.is_fused  # A probability has the runner-up weighed in.
        if uses_lra and not scale.signed:
            return cls(scale, scores.measure, neighbours, True, settings.beta, settings.beta_family)
        return cls(scale, scores.measure, neighbours, uses_lra)

    def __call__(self, top: Top) -> Floats:
        """Higher is surer; NaN for a row with no prediction."""
        if self.lra:
            return lra(top.scores[:, 0], top.scores[:, 1], self.scale, self.beta, self.beta_family)
        return top.scores[:, 0]

    @property
    def sign(self) -> float:
        """The factor between a confidence and what users see: a plain distance is shown as a distance."""
        return 1.0 if self.lra else self.scale.sign

    @property
    def passes(self) -> str:
        """How a shown confidence must compare with its cutoff."""
        return ">" if self.sign > 0 else "<"

    @property
    def units(self) -> str:
        score = measure_name(self.measure) + (" (3NN)" if self.neighbours == 3 else "")
        if not self.lra:
            return score
        return f"LRA of {score}" + ("" if self.scale.signed else f", {self.beta_family} β = {self.beta:g}")
