"""What tuning measured, read back from a policy and put into words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from punt_gui.plotting.table import Table, percent
from punt_gui.study.costs import duration
from punt_gui.study.json_value import JsonValue
from punt_gui.study.policy import Policy
from punt_gui.tuning.goal import Goal
from punt_gui.tuning.intervals import Estimate

_NAMES = {
    "coverage": "Coverage",
    "error": "Error",
    "overall_coverage": "Coverage with folds",
    "overall_error": "Error with folds",
    "novel_answered": "Domains of a new class that pass the tuned cutoffs",
    "coverage_with_new_classes": "Coverage with new classes",
    "error_with_new_classes": "Error with new classes",
}


@dataclass(frozen=True)
class TunedFigures:
    study: str
    goal: Goal
    unit: str
    estimates: dict[str, Estimate]  # By their key in the policy; those that are undefined are left out.
    expected_novel_share: float | None
    seconds_per_1000: float | None

    @classmethod
    def of(cls, policy: Policy) -> "TunedFigures | None":
        """None if tuning did not choose the policy's setting."""
        return cls.read(policy.measured, policy.study or "its study")

    @classmethod
    def read(cls, figures: Mapping[str, Any], study: str) -> "TunedFigures | None":
        measured = JsonValue(dict(figures), "measured")
        estimates = {key: Estimate.from_json(measured, key) for key in _NAMES if measured.optional(f"{key}_interval")}
        if estimates.get("overall_coverage") == estimates.get("coverage"):
            estimates = {key: each for key, each in estimates.items() if not key.startswith("overall")}
        if not measured.optional("goal"):
            return None
        novel_share = measured.optional("expected_novel_share")
        goal, unit = Goal.from_json(measured["goal"]), measured.get("unit", "families").text()
        seconds = time.number() if (time := measured.optional("seconds_per_1000")) else None
        return cls(study, goal, unit, estimates, novel_share.share() if novel_share else None, seconds)

    def headline(self) -> str:
        return f"{self._percent('coverage')} answered · {self._percent('error')} of those wrong"

    def headline_with_folds(self) -> str:
        """Empty if no fold is answered."""
        if "overall_coverage" not in self.estimates:
            return ""
        return f"{self._percent('overall_coverage')} answered · {self._percent('overall_error')} of those wrong"

    def headline_with_new_classes(self) -> str:
        coverage, error = self._percent("coverage_with_new_classes"), self._percent("error_with_new_classes")
        return f"{coverage} answered · {error} of those wrong"

    def details(self) -> str:
        text = f"Measured on {self.unit} of {self.study} that took no part in the choice of the setting."
        if self.expected_novel_share is None:
            return text
        return (
            f"{text} With {self.expected_novel_share:.0%} of domains from new classes, as small batches are taken to "
            f"have: {self._percent('coverage_with_new_classes')} answered, "
            f"{self._percent('error_with_new_classes')} of those wrong."
        )

    def table(self) -> Table:
        title = f"As tuning measured it on {self.study}, on {self.unit} that took no part in the choice"
        rows = [(_NAMES[key], str(estimate)) for key, estimate in self.estimates.items()]
        if self.seconds_per_1000 is not None:
            rows.append(("Time for 1,000 domains, on one core", duration(self.seconds_per_1000)))
        return Table(title, ("measure", "value (95% interval)"), rows)

    def _percent(self, key: str) -> str:
        return percent(self.estimates[key].value if key in self.estimates else None)
