"""What tuning hands back: a setting with its figures, or the nearest target that could be met."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.study.costs import time_phrase
from punt_gui.study.labels import Unit
from punt_gui.study.settings import Settings
from punt_gui.tuning.goal import Goal
from punt_gui.tuning.intervals import Estimate


class Figures(NamedTuple):
    coverage: Estimate
    error: Estimate


@dataclass(frozen=True)
class Tuning:
    """The setting that `tune` chose on all test families, and what the same way of choosing gave on held-out ones.

    Attributes
    ----------
    settings : Settings
    coverage, error : Estimate
        Of the answers that are a class. Each has a `value`, and the `low` and `high` ends of its 95% interval.
    overall : Figures or None
        The `coverage` and `error` of all answers, classes and folds together. None if the classes have no folds.
    novel_answered : Estimate
        How often a domain of a class that no reference has gets an answer, which is always wrong.
    n_families : int
        How many test families the figures rest on.
    seconds_per_1000 : float or None
        The time that one core takes for 1,000 domains like the test rows, if the scorers' costs are known.
    """

    goal: Goal
    settings: Settings
    coverage: Estimate
    error: Estimate
    novel_answered: Estimate  # How often a domain of a class that no reference has gets a (wrong) answer.
    n_families: int
    unit: Unit
    expected_novel_share: float
    with_new_classes: Figures  # At that share, with the tighter cutoffs that small batches get.
    seconds_per_1000: float | None = None
    overall: Figures | None = None

    def to_json(self) -> dict[str, Any]:
        overall = self.overall or Figures(self.coverage, self.error)
        return {
            **self.coverage.to_json("coverage"),
            **self.error.to_json("error"),
            **overall.coverage.to_json("overall_coverage"),
            **overall.error.to_json("overall_error"),
            **self.novel_answered.to_json("novel_answered"),
            "expected_novel_share": self.expected_novel_share,
            **self.with_new_classes.coverage.to_json("coverage_with_new_classes"),
            **self.with_new_classes.error.to_json("error_with_new_classes"),
            "seconds_per_1000": self.seconds_per_1000,
            "n_families": self.n_families,
            "unit": self.unit,
            "goal": asdict(self.goal),
            "settings": self.settings.to_json(),
        }

    def __str__(self) -> str:
        novel = self.goal.novel_share
        first = f"With {novel:.0%} of domains from new classes" if novel else "Without new classes"
        tightened = ", and the cutoffs tightened for them" if self.goal.error else ""
        seconds = self.seconds_per_1000
        time = "" if seconds is None else f"  time on one core: {time_phrase(seconds)}\n"
        folds = ""
        if self.overall:
            folds = f"  answered with a class or a fold: {self.overall.coverage}\n"
            folds += f"  wrong, of all those: {self.overall.error}\n"
        return (
            f"Tuned for {self.goal}.\n"
            f"Measured on {self.unit} that took no part in the choice (95% intervals over {self.n_families:,}).\n"
            f"{first}:\n"
            f"  answered: {self.coverage}\n"
            f"  wrong, of those: {self.error}\n"
            f"{folds}"
            f"  domains of a class with no reference that would get an answer: {self.novel_answered}\n"
            f"{time}"
            f"With {self.expected_novel_share:.0%} from new classes, as the labels lead one to expect{tightened}:\n"
            f"  answered: {self.with_new_classes.coverage}\n"
            f"  wrong, of those: {self.with_new_classes.error}"
        )


class Unreachable(PuntError):
    """No setting meets the goal. `nearest` is the closest target that one does meet, if any."""

    def __init__(self, goal: Goal, nearest: float | None, unit: Unit = "families") -> None:
        self.nearest = nearest
        advice = f"No other target qualifies either: the study has too few test {unit} or too few right answers."
        if nearest is not None:
            advice = f"The {'lowest' if goal.error else 'highest'} target that qualifies is {nearest:g}."
        super().__init__(f"No setting qualifies for {goal}. {advice}")
