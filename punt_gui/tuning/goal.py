"""What a curator asks of tuning, and how a candidate's counts measure up to it."""

from dataclasses import dataclass, replace

import numpy as np

from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.errors import PuntError
from punt_gui.study.json_value import JsonValue

MARGINS = np.linspace(0, 8, 81)  # In standard errors, were all rows independent.
# What a cheaper setting may give up: a point of coverage, or, for a target coverage, this part of the best error.
COVERAGE_TO_SPARE, ERROR_TO_SPARE = 0.01, 0.1


@dataclass(frozen=True)
class Goal:
    """What tuning is to reach. Give `error` or `coverage`.

    Parameters
    ----------
    error : float, optional
        Answer as many domains as possible, with at most this share of the answers wrong.
    coverage : float, optional
        Err as little as possible, while answering at least this share.
    confidence : float, optional
        Meet the target error in this share of repeats, and not only on average.
    novel_share : float
        The share of queries that is expected from classes that no reference has.
    any_cost : bool
        Take the best setting however slow it is, and not the cheapest that is nearly as good.
    """

    error: float | None = None
    coverage: float | None = None
    confidence: float | None = None
    novel_share: float = 0.0
    any_cost: bool = False

    def __post_init__(self) -> None:
        if (self.error is None) == (self.coverage is None):
            raise PuntError("give either a target error or a target coverage")
        for name, value in (("target error", self.error), ("confidence", self.confidence)):
            if value is not None and not 0 < value < 1:
                raise PuntError(f"the {name} must be between 0 and 1 (0.05 is 5%), not {value}")
        if self.coverage is not None and not 0 < self.coverage <= 1:
            raise PuntError(f"the target coverage must be above 0 and at most 1 (0.5 is 50%), not {self.coverage}")
        if not 0 <= self.novel_share < 1:
            raise PuntError(f"the novel share must be at least 0 and under 1 (0.1 is 10%), not {self.novel_share}")
        if self.confidence is not None and self.error is None:
            raise PuntError("a confidence goes with a target error, not a target coverage")

    def __str__(self) -> str:
        text = f"at most {self.error * 100:g}% wrong" if self.error else f"at least {self.target * 100:g}% answered"
        text += f" with {self.confidence * 100:g}% confidence" if self.confidence else " on average"
        text += ", at any cost" * self.any_cost
        return text + (f", with {self.novel_share * 100:g}% of queries from new classes" if self.novel_share else "")

    @property
    def target(self) -> float:
        return self.error or self.coverage or 0.0

    @classmethod
    def from_json(cls, data: JsonValue) -> "Goal":
        error, coverage, confidence, novel_share = (
            data[key].share() if data.optional(key) else None
            for key in ("error", "coverage", "confidence", "novel_share")
        )
        return cls(error, coverage, confidence, novel_share or 0.0, data.get("any_cost", False).boolean())

    def flags(self) -> list[str]:
        """As `punt tune` takes it."""
        given = {
            "--target-error": self.error,
            "--target-coverage": self.coverage,
            "--confidence": self.confidence,
            "--novel-share": self.novel_share,
        }
        words = [word for flag, value in given.items() if value for word in (flag, repr(value))]
        return words + ["--any-cost"] * self.any_cost

    def with_target(self, target: float) -> "Goal":
        return replace(self, error=target) if self.error else replace(self, coverage=target)

    def is_harder_than(self, other: "Goal") -> bool:
        return self.target < other.target if self.error else self.target > other.target

    def slack(self, answered: Floats, wrong: Floats, n_rows: float) -> Floats:
        """By how many standard errors the counts beat the target. Answering nothing meets no target."""
        variance = max(self.target * (1 - self.target), 0.01)
        if self.error:
            room, size = self.error * answered - wrong, np.maximum(answered, 1e-3)
        else:
            room, size = answered - self.target * n_rows, np.maximum(n_rows, 1)
        return np.where(answered > 1e-3, (room + 1e-4) / np.sqrt(size * variance), -np.inf)

    def picks(self, answered: Floats, wrong: Floats, n_rows: float, seconds: Floats | None = None) -> Ints:
        """For each of `MARGINS`, the best candidate with that much slack, or the one with most slack if none has.

        Given each one's `seconds` (NaN if unknown), a cheaper one takes its place if it is nearly as good.
        """
        slack = self.slack(answered, wrong, n_rows)
        able = np.flatnonzero(slack >= 0)
        answered, wrong = answered[able].astype(np.float64), wrong[able]
        merit = answered - wrong / (answered + 1) if self.error else 1e-9 * answered - wrong / answered
        step = np.minimum(slack[able] / MARGINS[1], len(MARGINS) - 1).astype(np.intp)
        best = np.full(len(MARGINS), -np.inf)
        np.maximum.at(best, step, merit)
        winners = np.flatnonzero(merit == best[step])[::-1]
        winner = dict(zip(step[winners].tolist(), able[winners].tolist(), strict=True))
        picks, leader, leading = np.empty(len(MARGINS), dtype=np.intp), slack.argmax(), -np.inf
        for at in reversed(range(len(MARGINS))):
            if best[at] > leading:
                leader, leading = winner[at], best[at]
            picks[at] = leader
        if seconds is None or self.any_cost:
            return picks
        best = np.maximum.accumulate(best[::-1])[::-1]
        least = best - COVERAGE_TO_SPARE * n_rows if self.error else best * (1 + ERROR_TO_SPARE)
        near = np.flatnonzero((merit >= least[step]) & (seconds[able] < np.fmax.reduce(seconds[picks])))
        if not len(near):
            return picks
        near = near[np.lexsort((-merit[near], seconds[able[near]]))]
        is_good_enough = (step[near] >= np.arange(len(MARGINS))[:, None]) & (merit[near] >= least[:, None])
        cheapest = able[near[is_good_enough.argmax(axis=1)]]
        return np.where(is_good_enough.any(axis=1) & (seconds[cheapest] < seconds[picks]), cheapest, picks)
