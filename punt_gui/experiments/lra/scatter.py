"""Why the ratio helps: one task's test rows by their two nearest scores, with the plain and the LRA cutoff."""

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.core.lra import lra
from punt_gui.experiments.lra.auc import Roc
from punt_gui.plotting.figure import BLUE, INK, RIGHT, WRONG, Figure, Ruler, Series
from punt_gui.study.confidence import measure_name
from punt_gui.study.settings import Settings

FALSE_POSITIVES = 0.05
_DECADES = 12  # Stronger E-values are drawn at the edge, so that the rest stay apart.
_STEPS = 200


def cutoff(negatives: Floats) -> float:
    """The score that at most `FALSE_POSITIVES` of the negatives exceed."""
    return float(np.quantile(negatives, 1 - FALSE_POSITIVES, method="higher"))


class Scatter:
    """All of the plot but the LRA's cutoff, which moves with β."""

    def __init__(self, roc: Roc, scorer: str, neighbours: int, task: int) -> None:
        sides = roc.sides(scorer)
        self._scale, self._parts, nearest = sides.scale, roc.trials.parts[task], sides.nearest[neighbours]
        positive, negative = self._parts
        values = self._scale.sign * nearest[:, positive.start : negative.stop]
        self._top = float(values.max())
        self._log = bool(not self._scale.signed and self._top > 20 * values.min())
        letter, unit = (
            "s" if self._scale.higher_is_better else "d",
            measure_name(sides.measure).replace("-score", " score"),
        )
        to_positives, to_negatives = values
        self._x = self._ruler(f"{letter}⁺: nearest positive ({unit})", to_positives)
        self._y = self._ruler(f"{letter}⁻: nearest negative", to_negatives)
        self._title = f"Cutoffs at {FALSE_POSITIVES:.0%} false positives"
        self._name, plain_scores = roc.tasks.names[task], sides.plain(neighbours)
        plain = cutoff(plain_scores[negative])
        self._plain_found = int((plain_scores[positive] > plain).sum())

        def points(name: str, part: slice, colour: str, width: float, opacity: float) -> Series:
            x, y = self._placed(self._scale.sign * nearest[:, part])
            ids = {"id": roc.tasks.ids[roc.trials.rows[part]]}
            return Series(name, x, y, colour, "points", width=width, opacity=opacity, extra=ids)

        upright = self._placed(np.full(2, self._scale.sign * plain))
        self._still = [
            points("negatives", negative, WRONG, 2, 0.6),
            points("positives", positive, RIGHT, 3, 1),
            Series("plain", upright, np.array([self._y.low, self._y.high]), INK, "dash", width=1.5),
        ]

    def _placed(self, values: Floats) -> Floats:
        return np.log10(np.maximum(values, self._top * 10.0**-_DECADES or 1e-300)) if self._log else values

    def _ruler(self, label: str, values: Floats) -> Ruler:
        low, high = self._placed(np.array([values.min(), values.max()])).tolist()
        margin = 0.06 * (high - low) or 0.5
        low, high = low - margin, high + margin
        if not self._log:
            return Ruler(label, low, high)
        powers = np.arange(np.floor(low), high)
        stride = int(high - low) // 4 + 1
        places = powers[(len(powers) - 1) % stride :: stride]  # The highest power is always among them.
        if high - low < 2.5:
            places = np.add.outer(powers, np.log10([1, 2, 5])).ravel()
        return Ruler(label, low, high, ticks=[(at, f"{10**at:.3g}") for at in places.tolist() if low <= at <= high])

    def figure(self, scores: Floats, settings: Settings) -> Figure:
        """`scores` are every trial's LRA scores at this setting."""
        positive, negative = (scores[part] for part in self._parts)
        limit = cutoff(negative)
        # Each form of the LRA is a difference G(s⁺) − G(s⁻), so the cutoff lies where G(s⁺) = G(s⁻) + limit.
        places = [np.linspace(ruler.low, ruler.high, _STEPS) for ruler in (self._x, self._y)]
        (x, across), (y, up) = (self._steps(each, settings) for each in places)
        line = np.interp(up + limit, across, x, left=np.nan, right=np.nan) if len(x) else np.full(len(y), np.nan)
        caption = (
            f"{self._name}: of {len(positive)} positives, the upright cutoff on the nearest positive alone passes "
            f"{self._plain_found}, and the LRA's slanted one {int((positive > limit).sum())}."
        )
        slanted = Series("LRA", line, y, BLUE, live=True)
        return Figure(self._title, self._x, self._y, [*self._still, slanted], caption=caption)

    def _steps(self, places: Floats, settings: Settings) -> tuple[Floats, Floats]:
        """Places along an axis, and G there, in rising order of G."""
        scale, values = self._scale, 10**places if self._log else places
        kept = np.full(len(values), True) if scale.signed else values > 0
        oriented = scale.sign * values[kept]
        levels = lra(
            oriented, np.full(len(oriented), scale.sign * scale.largest), scale, settings.beta, settings.beta_family
        )
        places = places[kept]
        return (places, levels) if scale.higher_is_better else (places[::-1], levels[::-1])
