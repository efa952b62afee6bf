"""The punting paper's table: each method's error when it must answer, with McNemar's test for each pair."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from punt_gui.core.arrays import Bools, Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.resampling import FamilyBootstrap, deal
from punt_gui.exploring.uncertainty import families_under_test
from punt_gui.plotting.table import Table
from punt_gui.study.methods import Direction, directions, method_name
from punt_gui.study.outcome import Truth, class_has_svm
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.tuning.candidates import Candidates, SearchSpace
from punt_gui.tuning.intervals import Estimate

REPEATS = 20


@dataclass(frozen=True, eq=False)
class FullCoverage:
    """`missed[direction]` is true for a wrong or unanswered row, with shape (repeats, test rows)."""

    missed: dict[Direction, Bools]
    in_a: Bools  # The row's class has an SVM.
    families: Ints

    def error(self, direction: Direction, rows: Bools | None = None) -> float:
        missed = self.missed[direction] if rows is None else self.missed[direction][:, rows]
        return float(missed.mean()) if missed.size else np.nan

    def errors(self) -> Table:
        draws = FamilyBootstrap(self.families)
        rows = [
            (
                method_name(direction),
                *(self.error(direction, part) for part in (self.in_a, ~self.in_a)),
                *Estimate.of(draws, missed.mean(axis=0)),
            )
            for direction, missed in self.missed.items()
        ]
        return Table("Full-coverage error", ("method", "set A", "set B", "all", "95% from", "to"), rows)

    def comparisons(self) -> Table:
        """McNemar's exact test takes one decision per row, so it is made on the first repeat."""
        draws = FamilyBootstrap(self.families)
        rows = []
        for one, other in combinations(self.missed, 2):
            p = _mcnemar_p(self.missed[one][0], self.missed[other][0])
            change = Estimate.of_change(draws, self.missed[other].mean(axis=0) - self.missed[one].mean(axis=0))
            rows.append((method_name(other), method_name(one), *change, f"{p:.2g}"))
        header = ("method", "against", "change in error", "95% from", "to", "McNemar's p")
        return Table("Each pair of methods", header, rows)


def _mcnemar_p(first_missed: Bools, second_missed: Bools) -> float:
    from scipy.special import bdtr as binomial_cdf

    only_first, only_second = int((first_missed & ~second_missed).sum()), int((second_missed & ~first_missed).sum())
    return min(1.0, 2 * float(binomial_cdf(min(only_first, only_second), only_first + only_second, 0.5)))


def paper_candidates(
    study: Study, truth: Truth, direction: Direction, neighbours: int, progress: Progress
) -> Candidates:
    """The paper's two threshold kinds, with the LRA off or at β = 0."""
    space = SearchSpace([direction], ("class", "single"), [0.0])
    return Candidates(study, truth, space.variants(Settings(neighbours=neighbours)), progress)


def full_coverage(
    study: Study, neighbours: int = 1, corrections: Mapping[str, str] | None = None, progress: Progress = silent
) -> FullCoverage:
    """A hybrid's ρ₁, threshold kind (of the paper's two) and LRA (off, or β = 0) are chosen on half of the test
    families and measured on the other half, both ways round, for `REPEATS` seeded halvings."""
    study = study.corrected(corrections)
    truth, families = Truth.of(study, corrections), families_under_test(study)
    if len(np.unique(families)) < 2:
        raise PuntError("the table needs at least two test families")
    missed = {}
    for direction in directions(study)[::-1]:
        candidates = paper_candidates(study, truth, direction, neighbours, progress)
        missed[direction] = np.empty((REPEATS, len(families)), dtype=bool)
        for repeat in range(REPEATS):
            progress(f"Measuring {method_name(direction)}", repeat / REPEATS)
            halves = deal(families, 2, repeat)
            first, second = (candidates.decisions(at).right for at in candidates.best_answering_all(halves))
            missed[direction][repeat] = ~np.where(halves == 0, second, first)
    return FullCoverage(missed, class_has_svm(study, truth)[truth.classes], families)
