"""What a policy's stages offer for some queries, and the features that tell how far to trust that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints
from punt_gui.core.lra import FLOOR, Scale
from punt_gui.core.ranking import Top

Transform = Literal["plain", "logarithm", "probability"]
TRANSFORMS: tuple[Transform, ...] = ("plain", "logarithm", "probability")
_SMALLEST_PROBABILITY = 1e-7


@dataclass(frozen=True, eq=False)
class Offers:
    """For each stage, the queries' best classes and whether its cutoffs accept the first.

    `asked` tells for each query how many stages have seen it. None stands for all.
    """

    tops: Sequence[Top]
    accepted_by: Sequence[Bools]
    is_fused: Sequence[bool]
    asked: Ints | None = None

    def take(self, rows: np.ndarray | slice) -> "Offers":
        tops, accepted_by = [top.take(rows) for top in self.tops], [accepted[rows] for accepted in self.accepted_by]
        return Offers(tops, accepted_by, self.is_fused, None if self.asked is None else self.asked[rows])

    def first(self, n_stages: int) -> "Offers":
        """Without the later stages."""
        return Offers(self.tops[:n_stages], self.accepted_by[:n_stages], self.is_fused[:n_stages])

    @property
    def stopped_early(self) -> Bools:
        return np.zeros(len(self.accepted), dtype=bool) if self.asked is None else self.asked < len(self.tops)

    @cached_property
    def accepted(self) -> Bools:
        return np.logical_or.reduce(self.accepted_by)

    @cached_property
    def offered(self) -> Ints:
        """The answer; else the best class of the last fused model, or of the first stage that has one; else -1."""
        offered = np.full(len(self.accepted), -1)
        for top in (*reversed(self.tops), *compress(self.tops, self.is_fused)):
            offered = np.where(top.classes[:, 0] >= 0, top.classes[:, 0], offered)
        for top, accepted in reversed(list(zip(self.tops, self.accepted_by, strict=True))):
            offered = np.where(accepted, top.classes[:, 0], offered)
        return offered


@dataclass(frozen=True)
class StageFeatures:
    """Puts one stage's best score, and its lead over the runner-up, on a scale that is the same for any units."""

    transform: Transform
    worst: float  # Oriented; it stands in for no score.
    uses_runner_up: bool
    centres: tuple[float, ...] = ()
    spreads: tuple[float, ...] = ()

    @classmethod
    def fit(cls, decoys: Top, scale: Scale, is_probability: bool, uses_runner_up: bool) -> "StageFeatures":
        is_evalue_like = not scale.higher_is_better and not scale.signed
        transform: Transform = "probability" if is_probability else "logarithm" if is_evalue_like else "plain"
        raw = cls(transform, scale.sign * scale.worst, uses_runner_up)._raw(decoys)
        low, middle, high = np.quantile(raw, [0.25, 0.5, 0.75], axis=0)
        spreads = np.maximum(2 * (high - low), raw.std(axis=0) / 4)
        spreads = np.where(spreads > 0, spreads, 1.0)
        return cls(transform, scale.sign * scale.worst, uses_runner_up, tuple(middle.tolist()), tuple(spreads.tolist()))

    @property
    def n_columns(self) -> int:
        return 3 if self.transform == "probability" else 1 + self.uses_runner_up

    def __call__(self, top: Top) -> Floats:
        return np.arcsinh((self._raw(top) - self.centres) / self.spreads)

    def _raw(self, top: Top) -> Floats:
        if self.transform == "probability":
            shares = np.nan_to_num(top.scores)
            best, runner_up, all_others, unlisted = np.log(
                np.maximum(
                    [shares[:, 0], shares[:, 1], 1 - shares[:, 0], 1 - shares.sum(axis=1)], _SMALLEST_PROBABILITY
                )
            )
            return np.column_stack([best - all_others, best - runner_up, best - unlisted])
        scores = np.where(np.isnan(top.scores[:, :2]), self.worst, top.scores[:, :2])
        if self.transform == "logarithm":
            scores = -np.log(np.maximum(-scores, FLOOR))
        best, runner_up = scores.T
        return np.column_stack([best, best - runner_up][: self.n_columns])


def offer_features(offers: Offers, stages: Sequence[StageFeatures], classes_in_fold: Floats) -> Floats:
    """Shape (queries, features). `classes_in_fold` is by query, for the fold of its offered class.

    A stage's scores speak for the offer if it has the same best class, and against it otherwise. A new class is
    most easily taken for one in a crowded fold.
    """
    columns = [offers.accepted[:, None], np.log(np.maximum(classes_in_fold, 1))[:, None]]
    for stage, top in zip(stages, offers.tops, strict=True):
        scores, agrees = stage(top), top.classes[:, :1] == offers.offered[:, None]
        far_out = np.maximum(scores - 1, 0)
        columns += [agrees, scores * agrees, far_out * agrees, scores * ~agrees]
    return np.hstack(columns)


def count_features(stages: Sequence[StageFeatures]) -> int:
    return 2 + sum(1 + 3 * stage.n_columns for stage in stages)
