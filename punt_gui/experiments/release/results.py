"""The results of a new-release test, from the study that `release.release_study` made."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from punt_gui.core.arguments import command
from punt_gui.core.arrays import Bools, Ints, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.punting import Decisions
from punt_gui.core.resampling import FamilyBootstrap
from punt_gui.experiments.punting.full_coverage import paper_candidates
from punt_gui.exploring.summary import describe_settings
from punt_gui.exploring.uncertainty import families_under_test
from punt_gui.plotting.figure import CYAN, GOLD, MAGENTA, Figure, Ruler, bar, share_ceiling
from punt_gui.plotting.table import Table
from punt_gui.study.json_value import JsonValue
from punt_gui.study.methods import directions, method_name, stages_of
from punt_gui.study.outcome import Truth, class_has_svm, evaluate
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.tuning.intervals import Estimate

RELEASE = "release"  # The key in `Study.extras`.
_PART_COLOURS = {"classes with an SVM": GOLD, "classes without an SVM": CYAN, "new classes, answered": MAGENTA}


def is_release(study: Study) -> bool:
    return RELEASE in study.extras


def full_coverage_settings(study: Study, progress: Progress = silent) -> list[Settings]:
    """Each method's setting with the lowest full-coverage error on all the study's test rows, from the same
    choices as in the full-coverage table."""
    truth, chosen = Truth.of(study), []
    for direction in directions(study)[::-1]:
        if len(stages_of(direction)) == 1:
            chosen.append(Settings(direction, rho1=1.0))
            continue
        if not len(truth.ids):
            raise PuntError("the old study has no test rows to choose the hybrids' ρ₁ on")
        candidates = paper_candidates(study, truth, direction, 1, progress)
        chosen.append(candidates.settings(candidates.best_answering_all(np.zeros(len(truth.ids), dtype=int))[0]))
    return chosen


class Answers(NamedTuple):
    """One method's, by test row."""

    answered: Bools
    right: Bools

    @classmethod
    def of(cls, decisions: Decisions) -> "Answers":
        return cls(decisions.answered, decisions.right)

    @property
    def wrong(self) -> Bools:
        return self.answered & ~self.right


@dataclass(frozen=True, eq=False)
class ReleaseResults:
    """A test row `is_novel` if no reference has its class."""

    answers: dict[str, Answers]
    has_svm: Bools
    is_novel: Bools
    families: Ints
    settings: list[Settings]
    facts: Mapping[str, Any]

    @property
    def missed(self) -> dict[str, Bools]:
        """By method, the rows that are wrong or unanswered. To leave a row of a new class unanswered is no miss."""
        return {name: each.wrong | (~each.answered & ~self.is_novel) for name, each in self.answers.items()}

    @property
    def _parts(self) -> tuple[Bools, Bools, Bools]:
        """The rows of classes with an SVM, of the other known classes, and of new classes."""
        return self.has_svm & ~self.is_novel, ~self.has_svm & ~self.is_novel, self.is_novel

    def errors(self) -> Table:
        draws = FamilyBootstrap(self.families)
        rows = [
            (name, *(int(missed[part].sum()) for part in self._parts), int(missed.sum()), *Estimate.of(draws, missed))
            for name, missed in self.missed.items()
        ]
        with_svm, without, novel = (int(part.sum()) for part in self._parts)
        title = f"Wrong or unanswered, of {with_svm:,} domains with an SVM and {without:,} without"
        title += f"; answered, of {novel:,} in new classes"
        return Table(title, ("method", "with an SVM", "without", "new", "all", "error", "95% from", "to"), rows)

    def known_errors(self) -> Table:
        draws, known = FamilyBootstrap(self.families), ~self.is_novel
        rows = [
            (name, int(missed[known].sum()), *Estimate.of(draws, missed & known, known))
            for name, missed in self.missed.items()
        ]
        title = f"Wrong or unanswered, of the {known.sum():,} domains in known classes alone"
        return Table(title, ("method", "domains", "error", "95% from", "to"), rows)

    def answer_errors(self) -> Table:
        """As a curator counts: of the answers given, the share that is wrong."""
        draws, known = FamilyBootstrap(self.families), ~self.is_novel
        rows = [
            (
                name,
                float(each.answered.mean()),
                *Estimate.of(draws, each.wrong, each.answered),
                Estimate.of(draws, each.wrong & known, each.answered & known).value,
            )
            for name, each in self.answers.items()
        ]
        header = ("method", "answered", "wrong", "95% from", "to", "wrong in known classes")
        return Table("Share answered, and share of the answers that is wrong", header, rows)

    def error_tables(self) -> list[Table]:
        known = [self.known_errors()] if self.is_novel.any() else []
        return [self.errors(), *known, self.answer_errors()]

    def changes(self) -> Table:
        """Each method against the nearest neighbour or, if there is none, against the first."""
        draws, base = FamilyBootstrap(self.families), method_name("nn-only")
        base = base if base in self.missed else next(iter(self.missed))
        others = ((name, missed) for name, missed in self.missed.items() if name != base)
        rows = [(name, *Estimate.of_change(draws, missed.astype(float) - self.missed[base])) for name, missed in others]
        return Table(f"Change in error against {base}", ("method", "change", "95% from", "to"), rows)

    def chosen(self) -> Table:
        rows = [(describe_settings(each),) for each in self.settings if len(each.stages) > 1]
        return Table("Chosen on the old release's test domains", ("setting",), rows)

    def fates(self) -> Table:
        return Table("What became of the new release", ("fate", "domains", "classes"), self.facts["counts"])

    def unmapped(self) -> Table:
        return Table("New classes that could not be mapped", ("class", "domains", "cause"), self.facts["unmapped"])

    def figure(self) -> Figure:
        series = []
        for at, missed in enumerate(self.missed.values()):
            bottom = 0.0
            for (name, colour), part in zip(_PART_COLOURS.items(), self._parts, strict=True):
                if part.any():
                    top = bottom + float((missed & part).mean())
                    series.append(bar(name, at - 0.3, at + 0.3, bottom, top, colour, at == 0))
                    bottom = top
        x = Ruler("Method", -0.5, len(self.missed) - 0.5, ticks=list(enumerate(self.missed)))
        y = Ruler("Wrong or unanswered", 0, share_ceiling(*(each.y for each in series)), percent=True)
        table = self.errors()
        return Figure("Errors on the new release", x, y, series, numbers=[table.header, *table.rows])

    def to_json(self) -> dict[str, Any]:
        def records(table: Table, *keys: str) -> list[dict[str, Any]]:
            return [dict(zip(keys or table.header, row, strict=True)) for row in table.rows]

        error = ("error", "error_from", "error_to")
        missed = ("missed_with_svm", "missed_without_svm", "missed_novel", "missed")
        return {
            "n_test": len(self.has_svm),
            "n_with_svm": int((self.has_svm & ~self.is_novel).sum()),
            "n_novel": int(self.is_novel.sum()),
            "methods": records(self.errors(), "method", *missed, *error),
            "known_classes": records(self.known_errors(), "method", "missed", *error),
            "answers": records(self.answer_errors(), "method", "coverage", *error, "error_in_known_classes"),
            "settings": self.facts["settings"],
            "fates": records(self.fates()),
            "unmapped": records(self.unmapped()),
        }


def release_results(
    study: Study, corrections: Mapping[str, str] | None = None, progress: Progress = silent
) -> ReleaseResults:
    """Measure a new-release test.

    Parameters
    ----------
    study : Study
        From `release_study`.
    corrections : mapping of id to class, optional
        Corrected labels, of test rows and references alike.
    progress : callable, optional
        Is given each step's name and its share done.

    Returns
    -------
    ReleaseResults
        Its `to_json()` is what `punt release --json` prints.
    """
    if not is_release(study):
        raise PuntError(f"this study is not a new-release test; {command('release', 'release_study')} makes one")
    study = study.corrected(corrections)
    facts, truth = study.extras[RELEASE], Truth.of(study, corrections)
    try:
        settings = [Settings.from_json(each) for each in JsonValue(facts)["settings"].items()]
        given = {str(name): strings(each) for name, each in facts["others"].items()}
        others = {name: Answers(each != "", each == truth.names[truth.classes]) for name, each in given.items()}
        if any(len(row) != 3 for part in ("counts", "unmapped") for row in facts[part]):
            raise ValueError("a row has the wrong length")
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise PuntError(f"the study's record of its release is corrupt ({error!r}); make it again") from error
    answers = {
        method_name(each.direction): Answers.of(evaluate(study, each, corrections, progress).decisions)
        for each in settings
    }
    answers |= {f"{name} (given)" if name in answers else name: each for name, each in others.items()}
    has_svm = class_has_svm(study, truth)[truth.classes]
    is_novel = study.references_by_class(len(truth.names))[truth.classes] == 0
    return ReleaseResults(answers, has_svm, is_novel, families_under_test(study), settings, facts)
