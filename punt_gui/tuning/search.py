"""Choosing a setting for a goal, and measuring that choice on families that took no part in it."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.resampling import FamilyBootstrap, deal, error_p_value
from punt_gui.exploring.uncertainty import families_under_test
from punt_gui.study.outcome import Truth
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.tuning.calibrating import good_turing_share
from punt_gui.tuning.candidates import Candidates
from punt_gui.tuning.fold_cutoff import FoldTuner
from punt_gui.tuning.goal import MARGINS, Goal
from punt_gui.tuning.intervals import Estimate
from punt_gui.tuning.new_classes import measure_with_new_classes
from punt_gui.tuning.orders import settings_to_search
from punt_gui.tuning.result import Figures, Tuning, Unreachable

GROUPS = 30  # Families are dealt into this many groups, of which every split below is made.
OUTER_FOLDS, OUTER_REPEATS = 10, 2
INNER_FOLDS, INNER_REPEATS = 5, 3
FEWEST_FAMILIES = 3
NOT_SEARCHED = ("beta_family", "neighbours")  # Tuning takes these, and the overrides, as they are given.


# Tuning aims at one of these, so that the ways to qualify do not depend on the goal.
TARGETS = [step / 10_000 for step in (1, 2, 5, *range(10, 50, 10), *range(50, 2000, 50), *range(2000, 10_001, 100))]


class ChosenSetting(NamedTuple):
    candidate: int
    qualifies: bool
    aim: float


class Tuner:
    """Counts every candidate once, then chooses on any subset of the groups of test families."""

    def __init__(self, candidates: Candidates, families: Ints, novel_share: float, progress: Progress = silent) -> None:
        self._candidates, self._novel_share, self._progress = candidates, novel_share, progress
        self._families = np.unique(families, return_inverse=True)[1]
        self._groups = deal(families, GROUPS)
        self._sizes = np.bincount(self._groups)
        self._trials: dict[tuple[float, bytes], tuple[Ints, Floats]] = {}
        self.everyone = np.arange(len(self._sizes))
        self._counts = candidates.counts(self._groups, progress=progress)
        self.seconds = candidates.seconds(novel_share)
        if novel_share:
            self._counts *= 1 - novel_share
            self._counts += novel_share * candidates.counts(self._groups, True, progress)[0]

    def choose(self, goal: Goal, groups: Ints, aims: Sequence[float] = ()) -> ChosenSetting:
        """The first of the `aims` that gives a candidate which meets the goal; else the first one's safest.

        By default they are all of `aims_for(goal)`, so a goal qualifies whenever a harder one does.
        """
        failed = None
        for aim in aims or aims_for(goal):
            if goal.confidence:
                choice = self._learn_then_test(goal.with_target(aim), 1 - goal.confidence, groups)
            else:
                choice = self._on_average(goal, aim, groups)
            if choice.qualifies:
                return choice
            failed = failed or choice
            self._progress("Looking for a setting that qualifies", None)
        assert failed
        return failed

    def _total(self, groups: Ints) -> Floats:
        total = self._counts[:, groups[0]].copy()
        for group in groups[1:]:
            total += self._counts[:, group]
        return total

    def _picks(self, goal: Goal, groups: Ints, total: Floats | None = None) -> Ints:
        answered, wrong = self._total(groups) if total is None else total
        return goal.picks(answered, wrong, self._sizes[groups].sum(), self.seconds)

    def _on_average(self, goal: Goal, aim: float, groups: Ints) -> ChosenSetting:
        """The best candidate on these families flatters itself. Cross-validation finds the margin that offsets it."""
        key = aim, groups.tobytes()
        if key not in self._trials:
            total, held_out = self._total(groups), np.zeros((2, len(MARGINS)))
            for rest, held in _splits(groups, INNER_FOLDS, INNER_REPEATS):
                counts = self._total(held)
                held_out += counts[:, self._picks(goal.with_target(aim), rest, total - counts)]
            self._trials[key] = self._picks(goal.with_target(aim), groups, total), held_out
        picks, (answered, wrong) = self._trials[key]
        enough = goal.slack(answered, wrong, INNER_REPEATS * self._sizes[groups].sum()) >= 0
        return ChosenSetting(int(picks[enough.argmax() if enough.any() else -1]), bool(enough.any()), aim)

    def _learn_then_test(self, goal: Goal, risk: float, groups: Ints) -> ChosenSetting:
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
        return ChosenSetting(sequence[0] if passed is None else passed, passed is not None, goal.target)

    def _rows(self, candidate: int) -> Floats:
        """By row: answered and wrong in a release with the novel share, and answered with its class hidden."""
        known, novel = self._candidates.decisions(candidate), self._candidates.decisions(candidate, True).answered
        mixed = (1 - self._novel_share) * np.array([known.answered, known.wrong]) + self._novel_share * novel
        return np.vstack([mixed, novel])

    def held_out_choices(self, goal: Goal, aims: Sequence[float]) -> list[tuple[int, Bools]]:
        """Candidates, each with the test rows that had no part in choosing it. Every row is among those of two."""
        splits, choices = list(_splits(self.everyone, OUTER_FOLDS, OUTER_REPEATS)), []
        for done, (rest, held) in enumerate(splits):
            self._progress("Measuring on held-out families", done / len(splits))
            choices.append((self.choose(goal, rest, aims).candidate, np.isin(self._groups, held)))
        return choices

    def measure(self, choices: list[tuple[int, Bools]]) -> tuple[Estimate, Estimate, Estimate]:
        """Coverage, error and novel answers."""
        answered, wrong, novel = self._held_out(choices)
        return *self._figures(answered, wrong), Estimate.of(self._draws, novel)

    def measure_with_folds(self, choices: list[tuple[int, Bools]], folds: FoldTuner) -> Figures:
        return self._figures(*self._held_out(choices)[:2] + folds.held_out(choices) / OUTER_REPEATS)

    def _held_out(self, choices: list[tuple[int, Bools]]) -> Floats:
        held_out = np.zeros((3, len(self._groups)))
        for candidate, held in choices:
            held_out += self._rows(candidate) * held / OUTER_REPEATS
        return held_out

    def _figures(self, answered: Floats, wrong: Floats) -> Figures:
        return Figures(Estimate.of(self._draws, answered), Estimate.of(self._draws, wrong, answered))

    @cached_property
    def _draws(self) -> FamilyBootstrap:
        return FamilyBootstrap(self._families)

    def nearest_target(self, goal: Goal) -> float | None:
        """The closest easier target that qualifies. Every easier one then does too, so halving finds it."""
        easier = [goal.with_target(target) for target in TARGETS if target < 1 or goal.coverage]
        easier = [each for each in (easier if goal.error else easier[::-1]) if goal.is_harder_than(each)]
        reach = 1
        while reach < len(easier) and not self._qualifies(easier[reach - 1]):
            reach *= 2
        first = bisect_left(easier, True, reach // 2, min(reach, len(easier)), key=self._qualifies)
        return easier[first].target if first < len(easier) else None

    def _qualifies(self, goal: Goal) -> bool:
        return self.choose(goal, self.everyone).qualifies


def aims_for(goal: Goal) -> list[float]:
    """The targets that are as hard as the goal's or harder, the nearest first."""
    if goal.error:
        return [target for target in reversed(TARGETS) if target <= goal.target] or [goal.target]
    return [target for target in TARGETS if target >= goal.target]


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
    """Find the setting that meets a goal, as `punt tune` does.

    It searches the stages, the threshold kind, the LRA, β and ρ. If the scorers' costs are known, it takes the
    cheapest setting whose coverage is within a point of the best. The domains that are left get their fold, as far as
    the goal allows.

    Parameters
    ----------
    study : Study
    goal : Goal
    base : Settings, optional
        Gives what is not searched: the neighbours, the β family and the overrides.
    corrections : mapping of id to class, optional
        Corrected labels, of test rows and references alike.
    progress : callable, optional
        Is given each step's name and its share done.

    Returns
    -------
    Tuning

    Raises
    ------
    PuntError
        If no setting qualifies. The message gives the nearest target that one does meet.
    """
    study = study.corrected(corrections)
    families = families_under_test(study)
    n_families, unit = len(np.unique(families)), study.labels.unit
    if n_families < FEWEST_FAMILIES:
        raise PuntError(f"tuning needs at least {FEWEST_FAMILIES} test {unit}, and the study has {n_families}")
    truth = Truth.of(study, corrections)
    candidates = Candidates(study, truth, settings_to_search(study, base or Settings(), progress), progress)
    tuner, aims = Tuner(candidates, families, goal.novel_share, progress), aims_for(goal)
    choice = tuner.choose(goal, tuner.everyone)
    if not choice.qualifies:
        raise Unreachable(goal, tuner.nearest_target(goal), unit)
    choices = tuner.held_out_choices(goal, sorted({aims[0], choice.aim}, key=aims.index))
    novel_share = max(goal.novel_share, good_turing_share(study.labels.corrected(corrections or {})))
    first_round = [
        (candidates.settings(candidate), held) for candidate, held in choices[: len(choices) // OUTER_REPEATS]
    ]
    with_new_classes = Figures(*measure_with_new_classes(study, truth, first_round, goal.error, novel_share, progress))
    settings, overall = candidates.settings(choice.candidate), None
    if study.tree.has_folds:
        folds = FoldTuner(study, truth, candidates, goal)
        settings = replace(settings, fold_cutoff=folds.cutoff(choice.candidate, np.full(len(families), True)))
        overall = tuner.measure_with_folds(choices, folds)
    seconds = np.nan if tuner.seconds is None else tuner.seconds[choice.candidate]
    time = None if np.isnan(seconds) else float(f"{seconds:.4g}")
    return Tuning(
        goal, settings, *tuner.measure(choices), n_families, unit, novel_share, with_new_classes, time, overall
    )
