"""Every control, in one frozen value."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Literal, get_args

import numpy as np

from punt_gui.core.errors import PuntError
from punt_gui.core.lra import BetaFamily
from punt_gui.study.json_value import JsonValue
from punt_gui.study.study import SCORER_NAMES, SLOTS, Slot, Study

Direction = Literal["nn-first", "svm-first", "nn-only", "svm-only", "fused"]
ThresholdKind = Literal["class", "single", "shrunk"]
LraUse = Literal["off", "nn", "svm", "both"]

STAGES: dict[Direction, tuple[Slot, ...]] = {
    "nn-first": ("nn", "svm"),
    "svm-first": ("svm", "nn"),
    "nn-only": ("nn",),
    "svm-only": ("svm",),
    "fused": ("fused",),
}
METHOD_NAMES: dict[Direction, str] = {
    "nn-first": "NN → SVM",
    "svm-first": "SVM → NN",
    "nn-only": "NN alone",
    "svm-only": "SVM alone",
    "fused": "Fused",
}
CHOICES: dict[str, tuple[Any, ...]] = {
    "direction": get_args(Direction),
    "thresholds": get_args(ThresholdKind),
    "lra": get_args(LraUse),
    "beta_family": get_args(BetaFamily),
    "neighbours": (1, 3),
}
SHARES = ("rho1", "rho2", "beta")  # The settings that run from 0 to 1.


@dataclass(frozen=True)
class Override:
    """A curator's cutoff for one class, or None to make the class always punt.

    A number means something only in the `units` that it was set in, and rests while others are in use.
    """

    scorer: Slot
    name: str
    cutoff: float | None = None
    units: str = ""

    def __post_init__(self) -> None:
        if self.scorer not in SLOTS or not isinstance(self.name, str):
            raise PuntError("an override needs a scorer (nn, svm or fused) and a class name")
        if self.cutoff is not None and not np.isfinite(self.cutoff):
            raise PuntError(f"the cutoff for {self.name} must be a finite number")

    @classmethod
    def from_json(cls, data: JsonValue) -> "Override":
        data.allow_only(each.name for each in fields(cls))
        cutoff = data.optional("cutoff")
        return cls(
            data["scorer"].one_of(SLOTS),
            data["name"].text(),
            cutoff.number() if cutoff else None,
            data.get("units", "").text(),
        )


@dataclass(frozen=True)
class Settings:
    """A scorer alone uses `rho1`. The defaults punt once."""

    direction: Direction = "nn-first"
    thresholds: ThresholdKind = "class"
    rho1: float = 0.0
    rho2: float = 1.0
    lra: LraUse = "off"
    beta: float = 0.0
    beta_family: BetaFamily = "power"
    neighbours: int = 1
    overrides: tuple[Override, ...] = ()

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise PuntError(f"{name} must be one of {', '.join(map(str, choices))}, not {getattr(self, name)!r}")
        for name in SHARES:
            if not 0 <= getattr(self, name) <= 1:
                raise PuntError(f"{name} must be from 0 to 1, not {getattr(self, name)}")

    @property
    def stages(self) -> tuple[Slot, ...]:
        """The scorers in the order in which they are asked."""
        return STAGES[self.direction]

    @property
    def rhos(self) -> dict[Slot, float]:
        return dict(zip(self.stages, (self.rho1, self.rho2), strict=False))

    def uses_lra(self, slot: Slot) -> bool:
        return slot != "fused" and self.lra in (slot, "both")

    def with_lra(self, slot: Slot, on: bool) -> "Settings":
        nn, svm = (on if each == slot else self.uses_lra(each) for each in SLOTS[:2])
        return replace(self, lra=CHOICES["lra"][nn + 2 * svm])

    def with_overrides(self, *overrides: Override) -> "Settings":
        """Each takes the place of any earlier one for its scorer and class."""
        latest = {(each.scorer, each.name): each for each in (*self.overrides, *overrides)}
        return replace(self, overrides=tuple(latest.values()))

    def check(self, study: Study) -> None:
        """Refuse a direction that needs a scorer which the study lacks."""
        for slot in self.stages:
            if slot not in study.scorers:
                usable = ", ".join(directions(study))
                raise PuntError(f"the study has no {SCORER_NAMES[slot]} scores, so its directions are: {usable}")

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: JsonValue) -> "Settings":
        """A key that is left out has its default."""
        defaults = asdict(cls())
        data.allow_only(defaults)
        given: dict[str, Any] = {name: data.get(name, defaults[name]).one_of(CHOICES[name]) for name in CHOICES}
        given |= {name: data.get(name, defaults[name]).share() for name in SHARES}
        return cls(**given, overrides=tuple(map(Override.from_json, data.get("overrides", []).items())))


def directions(study: Study) -> list[Direction]:
    """The methods that a study's scorers allow, the hybrids first."""
    return [direction for direction, stages in STAGES.items() if set(stages) <= set(study.scorers)]
