"""The settings that a search chooses among, with their counts on groups of test families."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product

import numpy as np

from punt_gui.core.arrays import Floats, Ints, offsets
from punt_gui.core.progress import Progress, silent
from punt_gui.core.punting import Decisions, Stage
from punt_gui.core.sweep import Axis, Grid, even_levels, steps_within
from punt_gui.study.costs import Rounds
from punt_gui.study.decoys import Decoys
from punt_gui.study.methods import Direction, stages_of
from punt_gui.study.outcome import Truth
from punt_gui.study.settings import CHOICES, Settings, ThresholdKind
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer

STEPS = 40
MOST_CELLS = 3_000  # A grid over three or more stages takes fewer steps, to stay within this.
BETAS = (0.0, 0.1, 0.3, 0.6, 1.0)


def steps_for(n_stages: int) -> int:
    """Of each stage's ρ."""
    return min(STEPS, steps_within(MOST_CELLS, n_stages))


@dataclass(frozen=True)
class SearchSpace:
    directions: Sequence[Direction]
    kinds: Sequence[ThresholdKind] = CHOICES["thresholds"]
    betas: Sequence[float] = BETAS

    def variants(self, base: Settings) -> Iterator[Settings]:
        """The simpler come first, and so win ties."""
        for stages in sorted(map(stages_of, self.directions[::-1]), key=len):
            subsets = (lra for size in range(len(stages) + 1) for lra in combinations(sorted(stages), size))
            for lra, kind, beta in product(subsets, self.kinds, self.betas):
                yield replace(base, stages=stages, lra=lra, thresholds=kind, beta=beta)


class _Prepared:
    """A scorer's word on the test rows and on their decoys. It works on copies, so that their pools are let go."""

    def __init__(self, thresholded: ThresholdedScorer, truth: Truth, decoys: Decoys) -> None:
        self._thresholded, self._truth, self._decoys = thresholded, truth, decoys
        copy, rows = replace(thresholded), np.flatnonzero(thresholded.study.threshold_rows(thresholded.name))
        self._threshold_critical = copy.stage(copy.ranking.top.take(rows)).critical
        self.known = copy.test
        self._levels: dict[int, Floats] = {}
        self._axes: dict[tuple[int, bool], Axis] = {}

    @cached_property
    def novel(self) -> Stage:
        return self._decoys.stage(replace(self._thresholded))

    def levels(self, n_stages: int) -> Floats:
        """Its values of ρ, as one of that many stages."""
        if (steps := steps_for(n_stages)) not in self._levels:
            self._levels[steps] = even_levels(self._threshold_critical, steps)
        return self._levels[steps]

    def axis(self, n_stages: int, novel: bool) -> Axis:
        if (key := (steps_for(n_stages), novel)) not in self._axes:
            stage = self.novel if novel else self.known
            self._axes[key] = Axis.along(self.levels(n_stages), stage, self._truth.classes)
        return self._axes[key]


class Candidates:
    """Some `variants` of a setting, each on a grid of ρ; a candidate is a number.

    The grids come from the threshold rows, so no test row shapes the search.
    """

    def __init__(self, study: Study, truth: Truth, variants: Iterable[Settings], progress: Progress = silent) -> None:
        self._study, self._truth, decoys = study, truth, Decoys(study, study.labels.test_rows, truth.classes)
        prepared: dict[ThresholdedScorer, _Prepared] = {}
        found: dict[tuple[ThresholdedScorer, ...], Settings] = {}
        variants = list(variants)
        for done, settings in enumerate(variants):
            progress("Setting thresholds", done / len(variants))
            scorers = tuple(ThresholdedScorer.of(study, name, settings, progress) for name in settings.stages)
            found.setdefault(scorers, settings)
            for thresholded in scorers:
                if thresholded not in prepared:
                    prepared[thresholded] = _Prepared(thresholded, truth, decoys)
        self._variants = [
            (settings, [prepared[thresholded] for thresholded in scorers]) for scorers, settings in found.items()
        ]
        self._starts = offsets(np.array([np.prod(self._shape(stages)) for _, stages in self._variants]))

    @staticmethod
    def _shape(stages: list[_Prepared]) -> tuple[int, ...]:
        return tuple(len(stage.levels(len(stages))) for stage in stages)

    def counts(self, groups: Ints, novel: bool = False, progress: Progress = silent) -> Floats:
        """Answered and wrong rows, shape (2, groups, candidates)."""
        counts = np.empty((2, int(groups.max()) + 1, self._starts[-1]), dtype=np.float32)
        for at, (_, stages) in enumerate(self._variants):
            progress("Counting", at / len(self._variants))
            axes = [stage.axis(len(stages), novel) for stage in stages]
            grid = Grid.tally(axes, groups, counts.shape[1])
            block = np.reshape([grid.answered, grid.wrong], (*counts.shape[:2], -1))
            counts[:, :, self._starts[at] : self._starts[at + 1]] = block
        return counts

    def seconds(self, novel_share: float) -> Floats | None:
        """For 1,000 domains like the test rows, whose labels take no part; NaN if unknown. None if none is known."""
        parts = []
        for settings, stages in self._variants:
            seconds, rounds = np.full(self._shape(stages), np.nan), Rounds.of(self._study, settings.stages)
            if rounds:
                seconds[...] = rounds.total(self._reaching(stages, False))
            if rounds and novel_share:
                seconds += novel_share * (rounds.total(self._reaching(stages, True)) - seconds)
            parts.append(seconds.ravel())
        every = np.concatenate(parts).astype(np.float32)  # Sums that differ only by their order come out equal.
        return None if np.isnan(every).all() else every

    @staticmethod
    def _reaching(stages: list[_Prepared], novel: bool) -> Floats:
        """The share of the rows that get to each stage, with that as the first axis of the grid."""
        grid = Grid.tally([stage.axis(len(stages), novel) for stage in stages])
        return 1 - (np.cumsum(grid.by_stage, axis=0) - grid.by_stage) / grid.n_rows

    def best_answering_all(self, groups: Ints) -> Ints:
        """For each group, the candidate with most right answers among those whose last stage never punts."""
        last = [self._shape(stages)[-1] for _, stages in self._variants]
        ranges = zip(self._starts, self._starts[1:], last, strict=False)
        able = np.concatenate([np.arange(start + size - 1, stop, size) for start, stop, size in ranges])
        answered, wrong = self.counts(groups)[:, :, able]
        return able[(answered - wrong).argmax(axis=1)]

    def _find(self, candidate: int) -> tuple[Settings, list[_Prepared], list[float]]:
        at = int(np.searchsorted(self._starts, candidate, side="right")) - 1
        settings, stages = self._variants[at]
        cell = np.unravel_index(candidate - self._starts[at], self._shape(stages))
        return settings, stages, [float(stage.levels(len(stages))[i]) for stage, i in zip(stages, cell, strict=True)]

    def settings(self, candidate: int) -> Settings:
        settings, _, rhos = self._find(candidate)
        return replace(settings, rho=tuple(rhos))

    def decisions(self, candidate: int, novel: bool = False) -> Decisions:
        _, stages, rhos = self._find(candidate)
        return Decisions([stage.novel if novel else stage.known for stage in stages], rhos, self._truth.classes)
