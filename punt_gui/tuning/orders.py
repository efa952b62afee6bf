"""Which orders of many scorers are worth tuning.

Five scorers can be asked in 325 orders, each with its grid of ρ. A short list of them is drawn up on the threshold
rows, so the test rows have no part in it, and what tuning measures on those stays fair.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, permutations

import numpy as np

from punt_gui.core.progress import Progress
from punt_gui.core.punting import Stage
from punt_gui.core.sweep import Axis, Grid, even_levels, frontier, risk_coverage_area
from punt_gui.study.costs import cheapest_first
from punt_gui.study.methods import cascade, directions, stages_of
from punt_gui.study.settings import CHOICES, Settings
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer
from punt_gui.tuning.candidates import BETAS, SearchSpace, steps_for

Order = tuple[str, ...]
ORDERS_KEPT = {2: 3, 3: 2, 4: 1, 5: 1}  # By the number of stages. No longer order is tried.
MOST_CASCADES = 10  # Orders from the cheapest scorer up, which are tried besides.
MOST_ROWS = 20_000


def settings_to_search(study: Study, base: Settings, progress: Progress) -> list[Settings]:
    """Every setting but for its ρ, the simpler first. `base` gives what is not searched."""
    ways = directions(study)
    n_fused = len(study.scorers) - len(study.unfused)
    if len(study.unfused) <= 2 and (n_fused <= 1 or len(cascade(study)) == n_fused == 2):
        return list(SearchSpace(ways).variants(base))
    alone = SearchSpace([way for way in ways if len(stages_of(way)) == 1])
    trial = _Trial(study, base, progress)
    listed = list(trial.short_list())
    cascades = (cheapest_first(study, names) for names in (*listed, *combinations(study.scorers, 2)))
    orders = dict.fromkeys([*listed, *islice(dict.fromkeys(filter(None, cascades)), MOST_CASCADES)])
    hybrids = (each.with_stages(order) for order in orders for each in trial.confidences)
    return [*alone.variants(base), *map(_without_idle_lra, hybrids)]


def _without_idle_lra(settings: Settings) -> Settings:
    return replace(settings, lra=tuple(filter(settings.uses_lra, settings.stages)))


class _Trial:
    """Ranks methods by their area under the risk-coverage curve, on the rows that set every scorer's thresholds.

    `confidences` has each threshold kind without the LRA, and at each β with it on the scorers that it helps.
    """

    def __init__(self, study: Study, base: Settings, progress: Progress) -> None:
        self._study, self._progress = study, progress
        rows = np.flatnonzero(np.logical_and.reduce([study.threshold_rows(name) for name in study.scorers]))
        rows = rows[np.argsort(study.labels.ids[rows])]
        self._rows = rows[:: 1 + len(rows) // MOST_ROWS]
        self._stages: dict[ThresholdedScorer, Stage] = {}
        self.confidences: list[Settings] = []
        self._best_of_kind: list[Settings] = []
        for kind in CHOICES["thresholds"]:
            plain = replace(base, thresholds=kind, lra=(), beta=0.0)
            options = [plain, *(self._with_helpful_lra(plain, beta) for beta in BETAS)]
            self.confidences += options
            self._best_of_kind.append(min(options, key=self._summed_area_alone))

    def _with_helpful_lra(self, plain: Settings, beta: float) -> Settings:
        everywhere = replace(plain, lra=tuple(self._study.unfused), beta=beta)
        helped = (name for name in everywhere.lra if self._area(everywhere, [name]) < self._area(plain, [name]))
        return replace(everywhere, lra=tuple(helped))

    def _summed_area_alone(self, settings: Settings) -> float:
        return sum(self._area(settings, [name]) for name in self._study.scorers)

    def short_list(self) -> Iterator[Order]:
        """The best of all pairs; then the best that one more scorer, in any place, makes of those; and so on."""
        names = list(self._study.scorers)
        orders: Iterable[Order] = permutations(names, 2)
        for kept in ORDERS_KEPT.values():
            best = sorted(dict.fromkeys(orders), key=self._least_area)[:kept]
            yield from best
            orders = [
                (*order[:place], name, *order[place:])
                for order in best
                for name in names
                if name not in order
                for place in range(len(order) + 1)
            ]

    def _least_area(self, order: Order) -> float:
        return min(self._area(settings, order) for settings in self._best_of_kind)

    def _area(self, settings: Settings, order: Sequence[str]) -> float:
        self._progress("Comparing the orders of the scorers", None)
        truth, steps = self._study.truth[self._rows], steps_for(len(order))
        stages = [self._stage(settings, name) for name in order]
        grid = Grid.tally([Axis.along(even_levels(stage.critical, steps), stage, truth) for stage in stages])
        best = frontier(grid.coverage, grid.error)
        best = best[best >= 0]
        return risk_coverage_area(grid.coverage.ravel()[best], grid.error.ravel()[best])

    def _stage(self, settings: Settings, name: str) -> Stage:
        scorer = ThresholdedScorer.of(self._study, name, settings, self._progress)
        if scorer not in self._stages:
            top = scorer.ranking.top.take(self._rows)
            # A wrong prediction is among its class's negatives, and must not count against itself.
            is_own_negative = (top.classes[:, 0] != self._study.truth[self._rows]) & (scorer.kind != "single")
            self._stages[scorer] = replace(scorer).stage(top, is_own_negative.astype(int))  # A copy lets its pools go.
        return self._stages[scorer]
