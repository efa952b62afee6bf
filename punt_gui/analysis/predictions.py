"""Each domain's answer and the reason for it, as rows of a table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from punt_gui.analysis.table import Table, number
from punt_gui.core.arrays import Ints, Strings
from punt_gui.core.progress import Progress, silent
from punt_gui.core.punting import STATE_NAMES, Decisions, Stage, answering_stage
from punt_gui.core.ranking import Top
from punt_gui.study.confidence import Confidence
from punt_gui.study.hierarchy import agreed_fold, ancestors
from punt_gui.study.outcome import Outcome, Truth
from punt_gui.study.policy import Policy, Rule
from punt_gui.study.study import SCORER_NAMES, Slot, Study
from punt_gui.study.tsv import write_tsv

COLUMNS = ("id", "predicted", "answered_by", "confidence", "units", "fold_only", "reason")
_BLOCK = 10_000


def verdict(slot: Slot, rule: Confidence, name: str | None, confidence: float, cutoff: float) -> str:
    """What one stage made of a domain, as a clause. `name` is its best class, if it has one."""
    scorer = f"the {SCORER_NAMES[slot]}"
    if name is None:
        return f"{scorer} has no hit"
    if cutoff == np.inf:
        return f"{scorer}'s best class, {name}, always punts"
    action = f"answers {name}" if confidence > cutoff else f"punts {name}"
    score = f"{'LRA' if rule.lra else rule.units} {number(rule.sign * confidence)}"
    if cutoff == -np.inf:
        return f"{scorer} {action} ({score}; no cutoff applies)"
    side = ("" if confidence > cutoff else "not ") + ("above" if rule.sign > 0 else "below")
    return f"{scorer} {action} ({score} is {side} the cutoff {number(rule.sign * cutoff)})"


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a policy's rules make of some domains. Class numbers in `tops`, one per rule, refer to `names`."""

    ids: Strings
    names: Strings
    rules: tuple[Rule, ...]
    tops: tuple[Top, ...]

    @cached_property
    def stages(self) -> list[Stage]:
        return [rule.stage(top, self.names) for rule, top in zip(self.rules, self.tops, strict=True)]

    @cached_property
    def stage(self) -> Ints:
        return answering_stage([stage.critical == 0 for stage in self.stages])

    @cached_property
    def folds(self) -> Strings:
        """The fold of each unanswered domain whose fold is sure, and "" for all others."""
        folds, fold_of = ancestors(self.names, "fold")
        return np.append(folds, "")[np.where(self.stage < 0, agreed_fold(self.tops, fold_of), -1)]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """In the order of `COLUMNS`."""
        names = np.append(self.names, np.array([None]))
        for start in range(0, len(self.ids), _BLOCK):
            part = slice(start, start + _BLOCK)
            words = [zip(names[s.predicted[part]], s.confidence[part].tolist(), strict=True) for s in self.stages]
            for domain, at, fold, *said in zip(
                self.ids[part], self.stage[part].tolist(), self.folds[part], *words, strict=True
            ):
                asked = said[: at + 1] if at >= 0 else said
                reason = "; ".join(
                    verdict(rule.scorer, rule.confidence, name, sure, rule.cutoffs.get(name, rule.other_classes))
                    for rule, (name, sure) in zip(self.rules, asked, strict=False)
                )
                if at < 0:
                    yield domain, "", "", np.nan, "", fold, reason
                else:
                    rule, (name, confidence) = self.rules[at], said[at]
                    yield (
                        domain,
                        name,
                        rule.scorer,
                        rule.confidence.sign * confidence,
                        rule.confidence.units,
                        "",
                        reason,
                    )

    def save(self, path: str | Path, truth: Truth | None = None) -> None:
        """With `truth`, each domain's true class stands after its id."""
        if truth is None:
            write_tsv(path, COLUMNS, self.rows())
        else:
            labelled = zip(self.rows(), truth.names[truth.classes], strict=True)
            write_tsv(path, ("id", "class", *COLUMNS[1:]), ((row[0], name, *row[1:]) for row, name in labelled))

    def outcome(self, truth: Truth) -> Outcome:
        slots = tuple(rule.scorer for rule in self.rules)
        decisions = Decisions(self.stages, [0.0] * len(slots), truth.classes)
        return Outcome(slots, truth, decisions, agreed_fold(self.tops, truth.groups["fold"][1]))

    def __str__(self) -> str:
        counts = np.bincount(self.stage + 1, minlength=len(self.rules) + 1)
        by = (
            f"{count:,} answered by the {SCORER_NAMES[r.scorer]}"
            for count, r in zip(counts[1:], self.rules, strict=True)
        )
        return f"{len(self.ids):,} domains: {', '.join(by)}, {counts[0]:,} unanswered"


def predict_test_rows(study: Study, policy: Policy, progress: Progress = silent) -> Predictions:
    """A policy's cutoffs on any study's test rows, against that study's own references."""
    policy.settings.check(study)
    rows, tops = study.labels.test_rows, []
    for rule in policy.rules:
        scores, where = study.scorers[rule.scorer], f"the study {study.title!r}"
        rule.check(scores, where)
        ranking = study.ranking(rule.scorer, rule.confidence.neighbours, progress)
        tops.append(ranking.top.take(rows))
        if ranking.scale != rule.confidence.scale and not (scores.measure and rule.confidence.measure):
            rule.check_range(tops[-1].scores[:, 0], where)
    return Predictions(study.labels.ids[rows], study.classes, policy.rules, tuple(tops))


def evaluate_policy(study: Study, policy: Policy, corrections: Mapping[str, str] | None = None) -> Outcome:
    return predict_test_rows(study.corrected(corrections), policy).outcome(Truth.of(study, corrections))


def compare_policies(
    study: Study, first: Policy, second: Policy, corrections: Mapping[str, str] | None = None
) -> Table:
    """The test rows that two policies answer differently, and what the second makes of the first's result."""
    study, truth = study.corrected(corrections), Truth.of(study, corrections)
    a, b = (predict_test_rows(study, policy).outcome(truth).decisions for policy in (first, second))
    names = np.append(truth.names, "")
    rows = np.flatnonzero(a.predicted != b.predicted)
    before, after = (STATE_NAMES[each.state[rows]] for each in (a, b))
    classes = [names[codes[rows]] for codes in (truth.classes, a.predicted, b.predicted)]
    columns = truth.ids[rows], *classes, before + " → " + after
    return Table("Differences", ("id", "class", "first", "second", "change"), list(zip(*columns, strict=True)))
