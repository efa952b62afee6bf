"""Choosing a setting for a goal, and measuring that choice on families that took no part in it."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from punt_gui.analysis.candidates import Candidates, SearchSpace
from punt_gui.analysis.goal import MARGINS, Goal
from punt_gui.analysis.uncertainty import families_under_test
from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.resampling import FamilyBootstrap, deal, error_p_value
from punt_gui.study.json_value import BadValue, JsonValue
from punt_gui.study.outcome import Truth
from punt_gui.study.settings import Settings, directions
from punt_gui.study.study import Study

GROUPS = 30  # Families are dealt into this many groups, of which every split below is made.
OUTER_FOLDS, OUTER_REPEATS = 10, 2
INNER_FOLDS, INNER_REPEATS = 5, 3
FEWEST_FAMILIES = 3


class Estimate(NamedTuple):
    """A share with its 95% interval from resampling families; NaN where undefined."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, bootstrap: FamilyBootstrap, part: np.ndarray, whole: np.ndarray | None = None) -> "Estimate":
        total = len(part) if whole is None else whole.sum()
        return cls(float(part.sum() / total) if total else np.nan, *bootstrap.interval(part, whole))

    def __str__(self) -> str:
        return "undefined" if np.isnan(self.value) else f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"

    def to_json(self, name: str) -> dict[str, Any]:
        undefined = np.isnan(self.value)
        return {name: None if undefined else self.value, f"{name}_interval": None if undefined else list(self[1:])}

    @classmethod
    def from_json(cls, data: JsonValue, name: str) -> "Estimate":
        interval = data[f"{name}_interval"]
        if len(interval.items()) != 2:
            raise BadValue(f"{interval.path} must have two numbers")
        return cls(data[name].number(), *(end.number() for end in interval.items()))


@dataclass(frozen=True)
class Tuning:
    """The setting, chosen on all test families, and what the same way of choosing gave on held-out ones."""

    goal: Goal
    settings: Settings
    coverage: Estimate
    error: Estimate
    novel_answered: Estimate  # How often a domain of a class that no reference has gets a (wrong) answer.
    n_families: int

    def to_json(self) -> dict[str, Any]:
        return {
            **self.coverage.to_json("coverage"),
            **self.error.to_json("error"),
            **self.novel_answered.to_json("novel_answered"),
            "n_families": self.n_families,
            "goal": asdict(self.goal),
            "settings": self.settings.to_json(),
        }

    def __str__(self) -> str:
        return (
            f"Tuned for {self.goal}.\n"
            f"On families that took no part in the choice (95% intervals over {self.n_families:,} families):\n"
            f"  answered: {self.coverage}\n"
            f"  wrong, of those: {self.error}\n"
            f"  domains of a class with no reference that get an answer: {self.novel_answered}"
        )


class Unreachable(PuntError):
    """No setting meets the goal. `nearest` is the closest target that one does meet, if any."""

    def __init__(self, goal: Goal, nearest: float | None) -> None:
        self.nearest = nearest
        advice = "No other target qualifies either: the study has too few test families or too few right answers."
        if nearest is not None:
            advice = f"The {'lowest' if goal.error else 'highest'} target that qualifies is {nearest:g}."
        super().__init__(f"No setting qualifies for {goal}. {advice}")


class Tuner:
    """Counts every candidate once, then chooses on any subset of the groups of test families."""

    def __init__(self, candidates: Candidates, families: Ints, novel_share: float, progress: Progress = silent) -> None:
        self._candidates, self._novel_share, self._progress = candidates, novel_share, progress
        self._families = np.unique(families, return_inverse=True)[1]
        self._groups = deal(families, GROUPS)
        self._sizes = np.bincount(self._groups)
        self.everyone = np.arange(len(self._sizes))
        self._counts = candidates.counts(self._groups, progress=progress)
        if novel_share:
            self._counts *= 1 - novel_share
            self._counts += novel_share * candidates.counts(self._groups, True, progress)[0]

    def choose(self, goal: Goal, groups: Ints) -> tuple[int, bool]:
        """A candidate, and whether it qualifies. If none does, this is the safest."""
        if goal.confidence:
            return self._learn_then_test(goal, 1 - goal.confidence, groups)
        return self._on_average(goal, groups)

    def _total(self, groups: Ints) -> Floats:
        total = self._counts[:, groups[0]].copy()
        for group in groups[1:]:
            total += self._counts[:, group]
        return total

    def _picks(self, goal: Goal, groups: Ints, total: Floats | None = None) -> Ints:
        answered, wrong = self._total(groups) if total is None else total
        return goal.picks(answered, wrong, self._sizes[groups].sum())

    def _on_average(self, goal: Goal, groups: Ints) -> tuple[int, bool]:
        """The best candidate on these families flatters itself. Cross-validation finds the margin that offsets it."""
        total, held_out = self._total(groups), np.zeros((2, len(MARGINS)))
        for rest, held in _splits(groups, INNER_FOLDS, INNER_REPEATS):
            counts = self._total(held)
            held_out += counts[:, self._picks(goal, rest, total - counts)]
        enough = goal.slack(held_out[0], held_out[1], INNER_REPEATS * self._sizes[groups].sum()) >= 0
        return int(self._picks(goal, groups, total)[enough.argmax() if enough.any() else -1]), bool(enough.any())

    def _learn_then_test(self, goal: Goal, risk: float, groups: Ints) -> tuple[int, bool]:
        """Split fixed-sequence testing (Angelopoulos et al.): a third of the families put some candidates in order,
        from safe to bold, and the others test them in that order up to the first that fails."""
        ordering = groups[::3]
        rows = np.isin(self._groups, np.setdiff1d(groups, ordering))
        sequence = list(dict.fromkeys(self._picks(goal, ordering)[::-1].tolist()))
        passed = None
        for candidate in sequence:
            answered, wrong = (np.bincount(self._families[rows], part[rows]) for part in self._rows(candidate)[:2])
            if error_p_value(answered, wrong, goal.target) > risk:
                break
            passed = candidate
        return (sequence[0], False) if passed is None else (passed, True)

    def _rows(self, candidate: int) -> Floats:
        """By row: answered and wrong in a release with the novel share, and answered with its class hidden."""
        known, novel = self._candidates.decisions(candidate), self._candidates.decisions(candidate, True).answered
        mixed = (1 - self._novel_share) * np.array([known.answered, known.wrong]) + self._novel_share * novel
        return np.vstack([mixed, novel])

    def measure(self, goal: Goal) -> tuple[Estimate, Estimate, Estimate]:
        """Coverage, error and novel answers, each row being decided by a choice made without its family."""
        held_out = np.zeros((3, len(self._groups)))
        splits = list(_splits(self.everyone, OUTER_FOLDS, OUTER_REPEATS))
        for done, (rest, held) in enumerate(splits):
            self._progress("Measuring on held-out families", done / len(splits))
            held_out += self._rows(self.choose(goal, rest)[0]) * np.isin(self._groups, held) / OUTER_REPEATS
        answered, wrong, novel = held_out
        draws = FamilyBootstrap(self._families)
        return Estimate.of(draws, answered), Estimate.of(draws, wrong, answered), Estimate.of(draws, novel)

    def nearest_target(self, goal: Goal) -> float | None:
        """The closest easier target that qualifies, in steps of half a percent up to 20% and whole ones beyond."""
        targets = [step / 200 for step in range(1, 200) if step <= 40 or step % 2 == 0]
        easier = (
            [t for t in targets if t > goal.target] if goal.error else [t for t in targets[::-1] if t < goal.target]
        )
        for target in easier:
            self._progress("Looking for a target that qualifies", None)
            other = replace(goal, error=target) if goal.error else replace(goal, coverage=target)
            if self.choose(other, self.everyone)[1]:
                return target
        return None


def _splits(groups: Ints, folds: int, repeats: int) -> Iterator[tuple[Ints, Ints]]:
    """The groups to choose on and the groups to measure on."""
    random = np.random.default_rng(0)
    for _ in range(repeats):
        for held in np.array_split(random.permutation(groups), min(folds, len(groups))):
            yield np.setdiff1d(groups, held), held


def tune(
    study: Study,
    goal: Goal,
    base: Settings | None = None,
    corrections: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Tuning:
    """Search direction, threshold kind, LRA, β and both ρ. `base` gives the neighbours, β family and overrides.

    Raises `Unreachable` if no setting qualifies.
    """
    study = study.corrected(corrections)
    families = families_under_test(study)
    n_families = len(np.unique(families))
    if n_families < FEWEST_FAMILIES:
        raise PuntError(f"tuning needs at least {FEWEST_FAMILIES} test families, and the study has {n_families}")
    truth = Truth.of(study, corrections)
    candidates = Candidates(study, truth, base or Settings(), SearchSpace(directions(study)), progress)
    tuner = Tuner(candidates, families, goal.novel_share, progress)
    chosen, qualifies = tuner.choose(goal, tuner.everyone)
    if not qualifies:
        raise Unreachable(goal, tuner.nearest_target(goal))
    return Tuning(goal, candidates.settings(chosen), *tuner.measure(goal), n_families)
