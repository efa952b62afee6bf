"""What a file's numbers mean: which way is better, and which of them only stand for "no score"."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.core.errors import PuntError
from punt_gui.core.sparse import Cells
from punt_gui.formats.scores.reading import HIGHER_IS_BETTER, Reading, Request
from punt_gui.importing.gather import Gathered
from punt_gui.importing.joining import Joined
from punt_gui.importing.spill_buffer import flat

_SAMPLE = 5_000  # Scores of each kind from each part that is looked at.
_MANY_ZEROS = 0.2
_SHARES = ("tm-score", "lddt", "identity", "probability")  # These are never negative.
WORDS = {True: "higher", False: "lower"}


# A test is clear if it has one of these z-scores with its lead. The fewer the scores, the larger the lead must be.
_CLEAR_RESULTS = ((3.3, 0.03), (2, 0.3), (1.5, 0.5))
_SLIGHT_LEAD = 0.1


class DirectionVerdict(NamedTuple):
    higher_is_better: bool
    share: float  # Of the comparisons, those in which closer relatives score better.


class MannWhitney(NamedTuple):
    """A comparison of nearer relatives' scores with those of farther ones."""

    lead: float  # By how much the share of comparisons in which the nearer is higher exceeds a half.
    z_score: float

    @classmethod
    def of(cls, near: Floats, far: Floats) -> "MannWhitney":
        if not len(near) or not len(far):
            return cls(0, 0)
        far = np.sort(far)
        beaten = (np.searchsorted(far, near) + np.searchsorted(far, near, "right")) / 2  # A tie counts half.
        lead = float(np.mean(beaten) / len(far)) - 0.5
        variance = (len(near) + len(far) + 1) / (12 * len(near) * len(far))
        return cls(lead, abs(lead) / variance**0.5)

    @property
    def is_clear(self) -> bool:
        return any(self.z_score >= z_score and abs(self.lead) >= lead for z_score, lead in _CLEAR_RESULTS)


class DirectionEvidence(NamedTuple):
    """A sample of scores, the closest first: self hits, within a family, within a class, between classes."""

    selves: Floats
    family: Floats
    within: Floats
    between: Floats

    def without(self, value: float) -> "DirectionEvidence":
        return DirectionEvidence(*(values[values != value] for values in self))

    def verdict(self) -> DirectionVerdict | None:
        """None unless a Mann-Whitney test leaves little doubt.

        Self hits come last, and never overrule the others: a similarity matrix may have 0 on its diagonal.
        """
        relatives = np.concatenate((self.family, self.within))
        by_class = MannWhitney.of(relatives, self.between)
        by_family = MannWhitney.of(self.family, self.within)
        by_self_hits = MannWhitney.of(self.selves, np.concatenate((relatives, self.between)))
        for test in (by_class, by_family, by_self_hits):
            classes_disagree = by_class.lead * np.sign(test.lead) <= -_SLIGHT_LEAD
            if test.is_clear and not classes_disagree:
                return DirectionVerdict(test.lead > 0, 0.5 + abs(test.lead))
        return None


@dataclass(frozen=True)
class ScoreDirection:
    """`reason` says how the direction is known. `absent` are the values that are no score; `best` is for infinity."""

    higher_is_better: bool
    measure: str
    reason: str
    absent: tuple[float, ...]
    best: float | None

    def clean(self, cells: Cells) -> Cells:
        for value in self.absent:
            cells = cells.take(cells.value != value)
        if self.best is not None:
            cells = cells._replace(value=np.where(np.isinf(cells.value), self.best, cells.value))
        return cells


def _evidence(gathered: Gathered, joined: Joined, request: Request) -> DirectionEvidence:
    truth, families = request.known.truth, request.known.families
    if truth is None or families is None:
        return DirectionEvidence(*np.empty((4, 0)))
    kinds: list[list[Floats]] = [[np.empty(0)] for _ in DirectionEvidence._fields]
    random = np.random.default_rng(0)
    for cells in map(flat, gathered.buffer.some(8)):
        row, column = (cells.column, cells.row) if joined.swapped else (cells.row, cells.column)
        row, column = joined.queries.places[row], joined.targets.places[column]
        labelled = (row >= 0) & (column >= 0)
        same_class = truth[row] == (truth[column] if joined.targets.are_ids else column)
        itself = (row == column) & joined.targets.are_ids
        relatives = same_class & ~itself
        same_family = np.zeros_like(relatives)
        if joined.targets.are_ids:
            own, other = families[row[relatives]], families[column[relatives]]
            same_family[relatives] = (own == other) & (own != "")
        for kind, which in zip(kinds, (itself, same_family, relatives & ~same_family, ~same_class), strict=True):
            values = cells.value[which & labelled]
            kind.append(values if len(values) <= _SAMPLE else random.choice(values, _SAMPLE))
    return DirectionEvidence(*map(np.concatenate, kinds))


def _direction(reading: Reading, request: Request, evidence: DirectionEvidence) -> tuple[bool, str]:
    options, verdict = request.options, evidence.verdict()
    stated = HIGHER_IS_BETTER.get(reading.measure)
    flags = f"{options.flag('better', 'higher')} or {options.flag('better', 'lower')}"
    seen = ""
    if verdict:
        seen = f"closer relatives score {WORDS[verdict.higher_is_better]} in {verdict.share:.0%} of comparisons"
    if options.better is not None:
        higher = options.better == "higher"
        if verdict and verdict.higher_is_better != higher:
            reading.warnings.append(f"{options.better} is taken as better, as you said, but {seen}")
        return higher, "as you said"
    if stated is not None:
        if verdict and verdict.higher_is_better != stated and verdict.share >= 0.6:
            cause = f"{WORDS[stated]} should be better for this kind of score ({reading.measure}), but {seen}"
            raise options.question("better", f"{reading.name}: {cause}. Say which is better with {flags}")
        return stated, "by the kind of score"
    if verdict:
        return verdict.higher_is_better, seen
    if request.expect:
        return request.expect.higher_is_better, "as the policy expects; the file does not say"
    cause = f"neither the file nor {request.known.where} show whether higher or lower scores are better"
    raise options.question("better", f"{reading.name}: {cause}. Say which with {flags}")


def _refuse_constant(gathered: Gathered, reading: Reading, request: Request) -> None:
    if gathered.lowest != gathered.highest or gathered.infinities:
        return
    if gathered.count >= (1 if gathered.lowest == 0 and reading.measure == "bits" else 20):
        what = "bit score" if reading.measure == "bits" else "score"
        cause = f"every {what} in {reading.column} is {gathered.lowest:g}, so all hits would tie"
        raise request.options.question("score", "; ".join(filter(None, (f"{reading.name}: {cause}", reading.instead))))


def _refuse_true_classes(evidence: DirectionEvidence, joined: Joined, reading: Reading, request: Request) -> None:
    """A column that gives each query its own class and no other would show an error of 0%."""
    targets, column = joined.targets, reading.doubtful_targets
    if column and not targets.are_ids and not targets.unknown and len(evidence.within) and not len(evidence.between):
        cause = f"{column} gives every query its own class and no other, so it may hold the true classes"
        advice = f"Name the column of predictions with {request.options.flag('target')}, even if it is this one"
        raise request.options.question("target", f"{reading.name}: {cause}. {advice}")
    if not targets.are_ids and np.array_equal(np.unique(evidence.within), [1]) and not evidence.between.any():
        reading.warnings.append("each query scores 1 for its own class and 0 for others, as in a table of true classes")


def interpret(gathered: Gathered, joined: Joined, reading: Reading, request: Request) -> ScoreDirection:
    options = request.options
    if not gathered.count and request.known.truth is not None:
        raise PuntError(f"{reading.name}: it holds no score: the search failed, or found no hit at all")
    _refuse_constant(gathered, reading, request)
    evidence = _evidence(gathered, joined, request)
    _refuse_true_classes(evidence, joined, reading, request)
    zeros = np.count_nonzero(evidence.between == 0) / max(len(evidence.between), 1)
    zeros_may_be_padding = zeros >= _MANY_ZEROS and options.zeros != "score"
    only_negative_is_minus_one = 0 < gathered.negatives == gathered.minus_ones < gathered.count
    if zeros_may_be_padding or options.zeros == "missing":
        evidence = evidence.without(0)
    if only_negative_is_minus_one:
        evidence = evidence.without(-1)
    higher, reason = _direction(reading, request, evidence)

    absent: list[float] = []
    if gathered.minus_infinities if higher else gathered.plus_infinities:
        absent.append(-np.inf if higher else np.inf)
    zero_beats_real_scores = not higher or gathered.negatives > gathered.minus_ones
    if options.zeros == "missing":
        absent.append(0)
    elif zeros_may_be_padding and zero_beats_real_scores:
        flags = f"{options.flag('zeros', 'missing')} or {options.flag('zeros', 'score')}"
        cause = f"{zeros:.0%} of its scores between classes are exactly 0, which would beat real scores"
        raise options.question("zeros", f"{reading.name}: {cause}. Say what 0 means with {flags}")
    if only_negative_is_minus_one and (not higher or reading.measure in _SHARES):
        absent.append(-1)
        reading.notes.append(f"{gathered.minus_ones:,} scores of -1 are taken as no score")
    measure = reading.measure if HIGHER_IS_BETTER.get(reading.measure) == higher else ""
    return ScoreDirection(higher, measure, reason, tuple(absent), _in_place_of_infinity(gathered, higher, reading))


def _in_place_of_infinity(gathered: Gathered, higher_is_better: bool, reading: Reading) -> float | None:
    """A number just better than the best finite score; None if no score is infinitely good."""
    count = gathered.plus_infinities if higher_is_better else gathered.minus_infinities
    if not count:
        return None
    best_finite = gathered.highest if higher_is_better else gathered.lowest
    step = 1e-6 * min(max(abs(best_finite), 1), 1e30)
    best = (best_finite if gathered.count else 0) + (step if higher_is_better else -step)
    reading.warnings.append(f"{count:,} infinite scores are taken as just better than the best finite one, {best:g}")
    return best
