"""A measured share with its confidence interval."""

from typing import Any, NamedTuple

import numpy as np

from punt_gui.core.resampling import FamilyBootstrap
from punt_gui.study.json_value import BadValue, JsonValue


class Estimate(NamedTuple):
    """A share with its 95% interval over families; NaN where undefined."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, bootstrap: FamilyBootstrap, part: np.ndarray, whole: np.ndarray | None = None) -> "Estimate":
        total = len(part) if whole is None else whole.sum()
        return cls(float(part.sum() / total) if total else np.nan, *bootstrap.interval(part, whole))

    @classmethod
    def of_change(cls, bootstrap: FamilyBootstrap, change: np.ndarray) -> "Estimate":
        """The mean of a difference by row, which may be negative."""
        return cls(float(change.mean()) if len(change) else np.nan, *bootstrap.change_interval(change))

    def __str__(self) -> str:
        return "undefined" if np.isnan(self.value) else f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"

    @classmethod
    def from_json(cls, data: JsonValue, name: str) -> "Estimate":
        interval = data[f"{name}_interval"]
        if len(interval.items()) != 2:
            raise BadValue(f"{interval.path} must have two numbers")
        return cls(data[name].number(), *(end.number() for end in interval.items()))

    def to_json(self, name: str) -> dict[str, Any]:
        undefined = np.isnan(self.value)
        interval = None if undefined else [self.low, self.high]
        return {name: None if undefined else self.value, f"{name}_interval": interval}
