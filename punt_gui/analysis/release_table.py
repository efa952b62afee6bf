"""The results of a new-release test, from the study that `release.release_study` made."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from punt_gui.analysis.figure import BLUE, ORANGE, Figure, Ruler, bar, share_ceiling
from punt_gui.analysis.full_coverage import class_has_svm, paper_candidates
from punt_gui.analysis.summary import describe_settings
from punt_gui.analysis.table import Table
from punt_gui.analysis.tuning import Estimate
from punt_gui.analysis.uncertainty import families_under_test
from punt_gui.core.arrays import Bools, Ints, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.resampling import FamilyBootstrap
from punt_gui.study.json_value import JsonValue
from punt_gui.study.outcome import Truth, evaluate
from punt_gui.study.settings import METHOD_NAMES, STAGES, Settings, directions
from punt_gui.study.study import Study

RELEASE = "release"  # The key in `Study.extras`.


def is_release(study: Study) -> bool:
    return RELEASE in study.extras


def full_coverage_settings(study: Study, progress: Progress = silent) -> list[Settings]:
    """Each method's setting with the lowest full-coverage error on all the study's test families, from the same
    choices as in the full-coverage table."""
    truth, chosen = Truth.of(study), []
    for direction in directions(study)[::-1]:
        if len(STAGES[direction]) == 1:
            chosen.append(Settings(direction, rho1=1.0))
            continue
        if not len(truth.ids):
            raise PuntError("the old study has no test rows to choose the hybrids' ρ₁ on")
        candidates = paper_candidates(study, truth, direction, 1, progress)
        chosen.append(candidates.settings(candidates.best_answering_all(np.zeros(len(truth.ids), dtype=int))[0]))
    return chosen


@dataclass(frozen=True, eq=False)
class ReleaseResults:
    """`missed[method]` is true for a test row that is wrong or unanswered."""

    missed: dict[str, Bools]
    has_svm: Bools
    families: Ints
    settings: list[Settings]
    facts: Mapping[str, Any]

    def errors(self) -> Table:
        draws, parts = FamilyBootstrap(self.families), (self.has_svm, ~self.has_svm)
        rows = [
            (name, *(int(missed[part].sum()) for part in parts), int(missed.sum()), *Estimate.of(draws, missed))
            for name, missed in self.missed.items()
        ]
        title = f"Wrong or unanswered, of {parts[0].sum():,} domains with an SVM and {parts[1].sum():,} without"
        return Table(title, ("method", "with an SVM", "without", "all", "error", "95% from", "to"), rows)

    def changes(self) -> Table:
        """Each method against the nearest neighbour or, if there is none, against the first."""
        draws, base = FamilyBootstrap(self.families), METHOD_NAMES["nn-only"]
        base = base if base in self.missed else next(iter(self.missed))
        others = ((name, missed) for name, missed in self.missed.items() if name != base)
        rows = [(name, *Estimate.of(draws, missed - 1.0 * self.missed[base])) for name, missed in others]
        return Table(f"Change in error against {base}", ("method", "change", "95% from", "to"), rows)

    def chosen(self) -> Table:
        rows = [(describe_settings(each),) for each in self.settings if len(each.stages) > 1]
        return Table("Chosen on the old release's test families", ("setting",), rows)

    def fates(self) -> Table:
        return Table("What became of the new release", ("fate", "domains", "classes"), self.facts["counts"])

    def unmapped(self) -> Table:
        return Table("New classes that could not be mapped", ("class", "domains", "cause"), self.facts["unmapped"])

    def figure(self) -> Figure:
        series = []
        for at, missed in enumerate(self.missed.values()):
            part, whole = float((missed & self.has_svm).mean()), float(missed.mean())
            series.append(bar("classes with an SVM", at - 0.3, at + 0.3, 0, part, ORANGE, not at))
            series.append(bar("classes without", at - 0.3, at + 0.3, part, whole, BLUE, not at))
        x = Ruler("Method", -0.5, len(self.missed) - 0.5, ticks=list(enumerate(self.missed)))
        y = Ruler("Wrong or unanswered", 0, share_ceiling(*(each.y for each in series)), percent=True)
        table = self.errors()
        return Figure("Errors on the new release", x, y, series, numbers=[table.header, *table.rows])

    def to_json(self) -> dict[str, Any]:
        def records(table: Table, *keys: str) -> list[dict[str, Any]]:
            return [dict(zip(keys or table.header, row, strict=True)) for row in table.rows]

        keys = ("method", "missed_with_svm", "missed_without_svm", "missed", "error", "error_from", "error_to")
        sizes = {"n_test": len(self.has_svm), "n_with_svm": int(self.has_svm.sum())}
        tables = {"fates": records(self.fates()), "unmapped": records(self.unmapped())}
        return sizes | {"methods": records(self.errors(), *keys), "settings": self.facts["settings"]} | tables


def release_results(
    study: Study, corrections: Mapping[str, str] | None = None, progress: Progress = silent
) -> ReleaseResults:
    if not is_release(study):
        raise PuntError("this study is not a new-release test; `punt release` makes one")
    study = study.corrected(corrections)
    facts, truth = study.extras[RELEASE], Truth.of(study, corrections)
    try:
        settings = [Settings.from_json(each) for each in JsonValue(facts)["settings"].items()]
        answers = {str(name): strings(each) for name, each in facts["others"].items()}
        others = {name: each != truth.names[truth.classes] for name, each in answers.items()}
        if any(len(row) != 3 for part in ("counts", "unmapped") for row in facts[part]):
            raise ValueError("a row has the wrong length")
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise PuntError(f"the study's record of its release is corrupt ({error!r}); make it again") from error
    missed = {
        METHOD_NAMES[each.direction]: ~evaluate(study, each, corrections, progress).decisions.right for each in settings
    }
    missed |= {f"{name} (given)" if name in missed else name: each for name, each in others.items()}
    has_svm = class_has_svm(study, truth)[truth.classes]
    return ReleaseResults(missed, has_svm, families_under_test(study), settings, facts)
