"""Each domain's answer and the reason for it, as rows of a table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, Strings, lookup
from punt_gui.core.punting import Decisions, Stage, answering_stage
from punt_gui.core.ranking import Top
from punt_gui.plotting.table import number, percent
from punt_gui.predicting.fold_answers import FoldAnswers
from punt_gui.predicting.probabilities import batch_probabilities
from punt_gui.predicting.support import NO_HIT, BestHits, SupportKeeper
from punt_gui.study.calibration import BatchEstimate
from punt_gui.study.class_tree import NO_TREE, ClassTree
from punt_gui.study.confidence import Confidence
from punt_gui.study.costs import Rounds
from punt_gui.study.fold_model import FoldIndex
from punt_gui.study.offers import Offers
from punt_gui.study.outcome import Outcome, Truth
from punt_gui.study.policy import Policy, Rule
from punt_gui.study.row_details import Contributions
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.store.tsv import write_tsv
from punt_gui.study.study import Study

if TYPE_CHECKING:
    from punt_gui.scorers.domain import Domain

IDENTICAL, SIMILAR = "identical", "similar"  # These answer in a scorer's place, for a copy and for a near copy.
_BLOCK = 10_000


class Copy(NamedTuple):
    """The labelled domain that a query is identical to, or nearly."""

    id: str
    name: str  # Its class.
    identity: float | None = None  # Of a near copy.
    probability: float = 1.0  # Of the query having that class.

    @property
    def is_exact(self) -> bool:
        return self.identity is None


class Answer(NamedTuple):
    """A line of the table of answers."""

    id: str
    predicted: str
    answered_by: str
    confidence: float
    units: str
    fold_only: str
    reason: str
    q_value: float
    class_name: str
    best_hit: str
    best_hit_class: str
    best_hit_score: float
    aligned_from: int | None
    aligned_to: int | None
    probability: float
    answer: str
    level: str


def verdict(scorer_name: str, rule: Confidence, name: str | None, confidence: float, cutoff: float) -> str:
    """What one stage made of a domain, as a clause. `name` is its best class, if it has one."""
    scorer = f"the {scorer_title(scorer_name)}"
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
    """A policy's answers for some domains. `rows()` gives each as a named tuple, and `save(path)` writes the table.

    Attributes
    ----------
    ids : array of str
    estimated_error : float or None
        The share of the class answers that is expected to be wrong.
    overall_error : float or None
        The same of all answers, classes and folds together.
    fold_only : array of str
        By row, the fold of a domain that gets no class, or "".
    novel_share : float or None
        The share of the queries that is taken to be of classes with no reference.
    q_values, probabilities : array of float
        By row. An answer whose q-value is over `q_limit` is withheld.
    refusals, copies : mapping
        By row: why a query is not taken for one whole domain; and the labelled domain that it is (nearly) a copy of.
    tops : tuple of Top
        Each stage's best classes, as places in `names`.
    asked : array of int or None
        By row, how many stages have scored it; None stands for all. A stage has no classes for a row that it never saw.
    log_odds : array of float or None
        The calibration's, of each offered class being right.
    domains : mapping
        By id, the queries that came with a sequence or a structure.
    """

    ids: Strings
    names: Strings
    rules: tuple[Rule, ...]
    tops: tuple[Top, ...]
    tree: ClassTree = NO_TREE
    estimate: BatchEstimate | None = None
    q_limit: float | None = None
    refusals: Mapping[int, str] = field(default_factory=dict)
    copies: Mapping[int, Copy] = field(default_factory=dict)
    likeness: Floats | None = None  # To a domain, by a built study's junk probe.
    with_close_relative: frozenset[int] = frozenset()  # The rows that have one in their offered class.
    log_odds: Floats | None = None
    hits: BestHits | None = None
    contributions: Contributions | None = None
    domains: Mapping[str, "Domain"] = field(default_factory=dict)
    asked: Ints | None = None
    floor: float = np.inf  # The log-odds that an answer needed, to be spared the later stages.
    folds: FoldAnswers | None = None

    def with_folds(self, policy: Policy, index: FoldIndex | None = None) -> "Predictions":
        """With the folds that pass the policy's cutoff. `index` is for other references than the policy's."""
        if policy.fold_model is None:
            return self
        offers = policy.fold_model.offers(self.tops, index or policy.fold_index(self.names))
        return replace(self, folds=FoldAnswers.of(offers.passing(policy.settings.fold_cutoff), offers.log_odds))

    def with_support(self, keeper: SupportKeeper) -> "Predictions":
        return replace(self, hits=keeper.hits(self.ids), contributions=keeper.contributions(self.ids, self.names))

    def take(self, rows: Ints) -> "Predictions":
        """These rows as a batch of their own, yet to be estimated."""
        places = list(enumerate(rows.tolist()))
        return Predictions(
            self.ids[rows],
            self.names,
            self.rules,
            tuple(top.take(rows) for top in self.tops),
            self.tree,
            refusals={place: self.refusals[row] for place, row in places if row in self.refusals},
            copies={place: self.copies[row] for place, row in places if row in self.copies},
            likeness=None if self.likeness is None else self.likeness[rows],
            with_close_relative=frozenset(place for place, row in places if row in self.with_close_relative),
            hits=self.hits and self.hits.take(rows),
            contributions=self.contributions and self.contributions.take(rows),
            domains=self.domains,
            asked=None if self.asked is None else self.asked[rows],
            floor=self.floor,
            folds=self.folds and self.folds.take(rows),
        )

    @cached_property
    def stages(self) -> list[Stage]:
        return [rule.stage(top, self.names) for rule, top in zip(self.rules, self.tops, strict=True)]

    @cached_property
    def offers(self) -> Offers:
        accepted_by = [stage.critical == 0 for stage in self.stages]
        return Offers(self.tops, accepted_by, [rule.is_fused for rule in self.rules], self.asked)

    @cached_property
    def q_values(self) -> Floats:
        """NaN where the cutoffs give no answer, or the policy has no calibration."""
        q_values = self.estimate.q_values.copy() if self.estimate else np.full(len(self.ids), np.nan)
        q_values[list(self.copies)] = [1 - copy.probability for copy in self.copies.values()]
        return q_values

    @cached_property
    def withheld(self) -> Bools:
        """The rows that pass the cutoffs, and lose their answer to the batch's target."""
        return self.q_values > (np.inf if self.q_limit is None else self.q_limit)

    @cached_property
    def stage(self) -> Ints:
        """The rule that answers each row, or -1. It is one past the last where only a copy's label does."""
        stage = answering_stage(self.offers.accepted_by)
        stage[self.withheld] = -1
        stage[list(self.refusals)] = -1
        for row, copy in self.copies.items():
            if stage[row] < 0 or self.names[self.offers.offered[row]] != copy.name:
                stage[row] = len(self.rules)
        return stage

    @cached_property
    def proposed(self) -> Ints:
        """Each row's answer or, if it has none, its best candidate; else -1."""
        proposed = self.offers.offered.copy()
        proposed[list(self.copies)] = lookup((copy.name for copy in self.copies.values()), self.names)
        return proposed

    @cached_property
    def probabilities(self) -> Floats:
        """Of each proposed class being right, whichever scorer it is from. NaN where that cannot be estimated."""
        probabilities = np.full(len(self.ids), np.nan)
        if self.estimate and self.log_odds is not None:
            probabilities = batch_probabilities(self.log_odds, self.estimate, ~self.withheld)
            probabilities[self.proposed < 0] = probabilities[list(self.refusals)] = np.nan
        probabilities[list(self.copies)] = [copy.probability for copy in self.copies.values()]
        return probabilities

    @property
    def estimated_error(self) -> float | None:
        """The share of the answers that is expected to be wrong."""
        error = self.estimate.error_of(self.stage >= 0) if self.estimate else np.nan
        return None if np.isnan(error) else error

    @property
    def novel_share(self) -> float | None:
        """The share of the queries that is taken to be of classes with no reference."""
        return self.estimate.novel_share if self.estimate else None

    @cached_property
    def lacks_class(self) -> Bools:
        """The rows that are taken for a domain, and get no class."""
        lacks_class = self.stage < 0
        lacks_class[list(self.refusals)] = False
        return lacks_class

    @cached_property
    def gets_fold(self) -> Bools:
        if self.folds is None:
            return np.zeros(len(self.ids), dtype=bool)
        return self.lacks_class & (self.folds.passing >= 0) & ~self.folds.withheld(self.q_limit)

    @cached_property
    def fold_only(self) -> Strings:
        folds = np.append(self.tree.groups(self.names, "fold")[0], "")
        return folds[np.where(self.gets_fold, self.folds.passing if self.folds else -1, -1)]

    @property
    def overall_error(self) -> float | None:
        if self.folds is None or not self.estimate or not self.gets_fold.any():
            return self.estimated_error
        return float(self.folds.q_values[self.gets_fold].max())

    def rows(self) -> Iterator[Answer]:
        for start in range(0, len(self.ids), _BLOCK):
            yield from self._rows(slice(start, start + _BLOCK))

    def row(self, row: int) -> Answer:
        return next(self._rows(slice(row, row + 1)))

    def _rows(self, part: slice) -> Iterator[Answer]:
        names, accepting = np.append(self.names, np.array([None])), answering_stage(self.offers.take(part).accepted_by)
        words = [zip(names[s.predicted[part]], s.confidence[part].tolist(), strict=True) for s in self.stages]
        columns = (each[part].tolist() for each in (self.ids, self.stage, self.fold_only, self.q_values))
        levels = self.tree.levels
        best_hits = self.hits.first_hits(part) if self.hits else repeat(NO_HIT)
        lines = zip(
            *columns, accepting.tolist(), best_hits, self.probabilities[part].round(4).tolist(), *words, strict=False
        )
        for row, (domain, at, fold, q_value, accepted_at, best_hit, probability, *said) in enumerate(lines, part.start):
            reason = self._reason(row, said[: accepted_at + 1] if accepted_at >= 0 else said, accepted_at >= 0 > at)
            name, scorer, confidence, units = "", "", np.nan, ""
            if at == len(self.rules):
                name, scorer = self.copies[row].name, IDENTICAL if self.copies[row].is_exact else SIMILAR
            elif at >= 0:
                rule, (name, oriented) = self.rules[at], said[at]
                scorer, confidence, units = rule.scorer, rule.confidence.sign * oriented, rule.confidence.units
            answer, level, probability = (name, levels["class"], probability) if name else ("", "", np.nan)
            if fold and self.folds:
                answer, level, reason = fold, levels["fold"], f"{reason}; only the {levels['fold']} is safe"
                q_value, probability = float(self.folds.q_values[row]), round(float(self.folds.probabilities[row]), 4)
            decision = domain, name, scorer, confidence, units, fold, reason, q_value
            yield Answer._make((*decision, self.tree.name(answer), *best_hit, probability, answer, level))

    def _reason(self, row: int, said: list[tuple[str, float]], is_withheld: bool) -> str:
        """`said` has the best class and confidence of each stage that was asked."""
        if row in self.refusals:
            return self.refusals[row]
        if copy := self.copies.get(row):
            return f"it is {'' if copy.is_exact else f'{copy.identity:.0%} '}identical to {copy.id}"
        reason = "; ".join(
            verdict(rule.scorer, rule.confidence, name, sure, rule.cutoffs.get(name, rule.other_classes))
            for rule, (name, sure) in zip(self.rules, said, strict=False)
        )
        if is_withheld:
            return f"withheld, since its q-value is over the target of {self.q_limit:g}; at the tuned cutoffs {reason}"
        return reason

    def save(self, path: str | Path, truth: Truth | None = None) -> None:
        """With `truth` they are test rows: each one's true class stands after its id, and the reason is last."""
        if truth is None:
            write_tsv(path, Answer._fields, self.rows())
        else:
            labelled = zip(self.rows(), truth.names[truth.classes], strict=True)
            end = Answer._fields.index("q_value")
            header = "id", "class", *Answer._fields[1:end]
            write_tsv(path, header, ((row.id, name, *row[1:end]) for row, name in labelled))

    def outcome(self, truth: Truth, study: Study | None = None) -> Outcome:
        """With the `study`, it has the time that its scorers take."""
        asked = tuple(rule.scorer for rule in self.rules)
        decisions = Decisions(self.stages, [0.0] * len(asked), truth.classes)
        rounds = Rounds.of(study, asked) if study else None
        return Outcome(asked, truth, decisions, lambda: lookup(self.fold_only, truth.groups["fold"][0]), rounds)

    def __str__(self) -> str:
        unanswered, *answered, copies = np.bincount(self.stage + 1, minlength=len(self.rules) + 2)
        by = [
            f"{count:,} answered by the {scorer_title(rule.scorer)}"
            for count, rule in zip(answered, self.rules, strict=True)
        ]
        if copies:
            by.append(f"{copies:,} as copies or near copies of labelled domains")
        if n_folds := np.count_nonzero(self.gets_fold):
            by.append(f"{n_folds:,} with a {self.tree.fold_level} only")
        lines = [f"{len(self.ids):,} domains: {', '.join(by)}, {unanswered - n_folds:,} unanswered"]
        if self.offers.stopped_early.any():
            last, reached = scorer_title(self.rules[-1].scorer), (~self.offers.stopped_early).sum()
            lines.append(f"The {last} was needed for {reached:,} of them.")
        if self.refusals:
            lines.append(f"{len(self.refusals):,} are not taken for one whole domain; each one's reason says why.")
        return "\n".join([*lines, *self._estimate_lines()])

    def _estimate_lines(self) -> Iterator[str]:
        if not self.estimate:
            return
        error, novel = percent(self.overall_error), f"{self.estimate.novel_share:.0%}"
        if self.estimate.from_batch:
            yield f"Estimated error of the answers: {error}. Estimated novel share of the batch: {novel}."
        else:
            yield (
                f"The batch is too small to estimate from, so its novel share is taken to be {novel}. "
                f"Estimated error of the answers: {error}."
            )
        if self.withheld.any():
            untightened = percent(self.estimate.error_of(self.offers.accepted & ~np.isnan(self.estimate.q_values)))
            yield (
                f"{self.withheld.sum():,} answers are withheld to hold the target of {percent(self.q_limit)}; "
                f"with them the error would be about {untightened}."
            )
