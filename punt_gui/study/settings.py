"""Every control, in one frozen value."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Literal, get_args

import numpy as np

from punt_gui.core.errors import PuntError
from punt_gui.core.lra import BetaFamily
from punt_gui.study.json_value import JsonValue
from punt_gui.study.methods import PAPER_DIRECTIONS, Direction, direction_of, directions, stages_of
from punt_gui.study.scorer_names import FUSED, NN, SVM, check_scorer_names, is_scorer_name, scorer_title
from punt_gui.study.scores import current_measure
from punt_gui.study.study import Study

ThresholdKind = Literal["class", "single", "shrunk"]

USUAL_FOLD_CUTOFF = 0.9
CHOICES: dict[str, tuple[Any, ...]] = {
    "thresholds": get_args(ThresholdKind),
    "beta_family": get_args(BetaFamily),
    "neighbours": (1, 3),
}


@dataclass(frozen=True)
class Override:
    """A curator's cutoff for one class.

    Parameters
    ----------
    scorer : str
    name : str
        The class.
    cutoff : float, optional
        None makes the class always punt.
    units : str
        Those that the cutoff was set in. It rests while others are in use.
    """

    scorer: str
    name: str
    cutoff: float | None = None
    units: str = ""

    def __post_init__(self) -> None:
        if not is_scorer_name(self.scorer) or not isinstance(self.name, str):
            raise PuntError("an override needs a scorer's name and a class name")
        if self.cutoff is not None and not np.isfinite(self.cutoff):
            raise PuntError(f"the cutoff for {self.name} must be a finite number")

    @classmethod
    def from_json(cls, data: JsonValue) -> "Override":
        data.allow_only(each.name for each in fields(cls))
        cutoff = data.optional("cutoff")
        return cls(
            read_scorer_name(data["scorer"]),
            data["name"].text(),
            cutoff.number() if cutoff else None,
            current_measure(data.get("units", "").text()),
        )


@dataclass(frozen=True, init=False)
class Settings:
    """Which scorers are asked, in what order, and how sure each must be to answer. The defaults punt once.

    Parameters
    ----------
    direction : str, optional
        The papers' word for the stages: "nn-first" (the default), "svm-first", "nn-only", "svm-only" or "fused".
    thresholds : {"class", "single", "shrunk"}
        A cutoff per class, one for all classes, or per class but shrunk towards all.
    rho1, rho2 : float, optional
        The papers' terms for the first two of `rho`.
    lra : str or sequence of str
        The scorers whose confidence is the LRA: their names, or "off", "both" or "all".
    beta : float
        The LRA's β, from 0 to 1.
    beta_family : {"power", "log"}
        The form of the LRA.
    neighbours : {1, 3}
        How many of a class's best hits make its score.
    overrides : sequence of Override
        Cutoffs that a curator has fixed.
    stages : sequence of str
        The names of the scorers, in the order in which they are asked.
    rho : sequence of float
        Each stage's ρ, from 0 (strict) to 1 (it answers all that it can). One that is left out is 0, or 1 if it is
        the last of several. Values beyond the last stage are kept, and have no effect.
    fold_cutoff : float
        A domain that gets no class gets its fold, if that has a probability above this. At 1 none does.
    """

    stages: tuple[str, ...]
    rho: tuple[float, ...]
    thresholds: ThresholdKind
    lra: tuple[str, ...]
    beta: float
    beta_family: BetaFamily
    neighbours: int
    overrides: tuple[Override, ...]
    fold_cutoff: float

    def __init__(
        self,
        direction: Direction | None = None,
        thresholds: ThresholdKind = "class",
        rho1: float | None = None,
        rho2: float | None = None,
        lra: str | Iterable[str] = "off",
        beta: float = 0.0,
        beta_family: BetaFamily = "power",
        neighbours: int = 1,
        overrides: Iterable[Override] = (),
        *,
        stages: str | Sequence[str] = (NN, SVM),
        rho: Sequence[float] = (),
        fold_cutoff: float = USUAL_FOLD_CUTOFF,
    ) -> None:
        order = stages if direction is None else direction
        stages = stages_of(order) if isinstance(order, str) else tuple(order)
        vars(self).update(
            stages=stages,
            rho=_rho_by_place(rho, rho1, rho2, len(stages)),
            thresholds=thresholds,
            lra=_lra_scorers(lra, stages),
            beta=beta,
            beta_family=beta_family,
            neighbours=neighbours,
            overrides=tuple(overrides),
            fold_cutoff=fold_cutoff,
        )
        self._check_values()

    def _check_values(self) -> None:
        if not self.stages:
            raise PuntError("a setting needs at least one stage")
        check_scorer_names(self.stages)
        check_scorer_names(self.lra)
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise PuntError(f"{name} must be one of {', '.join(map(str, choices))}, not {getattr(self, name)!r}")
        shares = {f"rho{number}": rho for number, rho in enumerate(self.rho, 1)}
        shares |= {"beta": self.beta, "fold_cutoff": self.fold_cutoff}
        for name, value in shares.items():
            if not 0 <= value <= 1:
                raise PuntError(f"{name} must be from 0 to 1, not {value}")

    @property
    def direction(self) -> Direction:
        return direction_of(self.stages)

    @property
    def rho1(self) -> float:
        return self.rho[0]

    @property
    def rho2(self) -> float:
        return self.rho[1]

    @property
    def rhos(self) -> dict[str, float]:
        """Each stage's ρ by its scorer, in the order in which they are asked."""
        return dict(zip(self.stages, self.rho, strict=False))

    def uses_lra(self, scorer: str) -> bool:
        return scorer in self.lra

    def with_stages(self, stages: Sequence[str]) -> "Settings":
        return replace(self, stages=tuple(stages))

    def with_rho(self, place: int, value: float) -> "Settings":
        return replace(self, rho=(*self.rho[:place], value, *self.rho[place + 1 :]))

    def with_lra(self, scorer: str, on: bool) -> "Settings":
        others = [name for name in self.lra if name != scorer]
        return replace(self, lra=(*others, scorer) if on else tuple(others))

    def with_overrides(self, *overrides: Override) -> "Settings":
        """Each takes the place of any earlier one for its scorer and class."""
        latest = {(each.scorer, each.name): each for each in (*self.overrides, *overrides)}
        return replace(self, overrides=tuple(latest.values()))

    def fits(self, study: Study) -> bool:
        return all(name in study.scorers for name in self.stages)

    def check(self, study: Study) -> None:
        """Refuse a stage whose scorer the study lacks."""
        for name in self.stages:
            if name not in study.scorers:
                usable = directions(study)
                if set(usable) <= set(PAPER_DIRECTIONS):
                    advice = f"so its directions are: {', '.join(usable)}"
                else:
                    advice = f"so choose the stages among its scorers: {', '.join(study.scorers)}"
                raise PuntError(f"the study has no {scorer_title(name)} scores, {advice}")

    def to_json(self) -> dict[str, Any]:
        """In the papers' terms where those can say it."""
        if self.direction in PAPER_DIRECTIONS:
            order: dict[str, Any] = {"direction": self.direction, "rho1": self.rho1, "rho2": self.rho2}
        else:
            order = {"stages": list(self.stages), "rho": list(self.rhos.values())}
        means_both = self.lra == _lra_scorers("both", self.stages) and len(self.lra) == 2
        return order | {
            "thresholds": self.thresholds,
            "lra": "both" if means_both else ",".join(self.lra) or "off",
            "beta": self.beta,
            "beta_family": self.beta_family,
            "neighbours": self.neighbours,
            "fold_cutoff": self.fold_cutoff,
            "overrides": [asdict(each) for each in self.overrides],
        }

    @classmethod
    def from_json(cls, data: JsonValue) -> "Settings":
        """A key that is left out has its default."""
        defaults = cls().to_json()
        given: dict[str, Any] = {name: data.get(name, defaults[name]).one_of(CHOICES[name]) for name in CHOICES}
        if data.optional("stages"):
            data.allow_only(each.name for each in fields(cls))
            given |= _read_stages(data["stages"], data.optional("rho"))
        else:
            data.allow_only(defaults)
            given["direction"] = data.get("direction", defaults["direction"]).one_of(PAPER_DIRECTIONS)
            given["rho"] = [data.get(name, defaults[name]).share() for name in ("rho1", "rho2")]
        given["fold_cutoff"] = data.get("fold_cutoff", USUAL_FOLD_CUTOFF).share()
        lra = data.get("lra", "off")
        if not all(map(is_scorer_name, _lra_scorers(lra.text(), [NN]))):
            lra.refuse('"off", "both", "all", or scorers\' names with commas between')
        overrides = map(Override.from_json, data.get("overrides", []).items())
        return cls(**given, lra=lra.text(), beta=data.get("beta", 0).share(), overrides=overrides)


def _rho_by_place(given: Sequence[float], rho1: float | None, rho2: float | None, n_stages: int) -> tuple[float, ...]:
    """There are always two, so that a hybrid's ρ₂ outlasts a look at one scorer alone."""
    defaults = [0.0] * max(n_stages - 1, 1) + [1.0]
    rho = [*given, *defaults[len(given) :]]
    for place, value in enumerate((rho1, rho2)):
        if value is not None:
            rho[place] = value
    return tuple(map(float, rho))


def _lra_scorers(lra: str | Iterable[str], stages: Sequence[str]) -> tuple[str, ...]:
    if lra == "off":
        return ()
    if lra in ("both", "all"):
        lra = (NN, SVM) if set(stages) <= {NN, SVM, FUSED} else stages
    elif isinstance(lra, str):
        lra = [name.strip() for name in lra.split(",")]
    return tuple(sorted(set(lra)))


def _read_stages(stages: JsonValue, rho: JsonValue | None) -> dict[str, Any]:
    names = [read_scorer_name(item) for item in stages.items()]
    if not names or len(set(names)) < len(names):
        stages.refuse("one or more names, each once")
    if rho and len(rho.items()) != len(names):
        rho.refuse(f"{len(names)} numbers, one for each stage")
    return {"stages": names, "rho": [item.share() for item in rho.items()] if rho else []}


def read_scorer_name(data: JsonValue) -> str:
    return data.text() if is_scorer_name(data.raw) else data.refuse("a scorer's name")
