"""What a policy carries to estimate the error of a batch, and that estimate."""

from dataclasses import dataclass, replace

import numpy as np

from punt_gui.core.arrays import Bools, Floats
from punt_gui.core.logistic import logit, sigmoid
from punt_gui.core.mixture import GRID, Population, batch_q_values, expected_q_values, fit_shares, novelty
from punt_gui.study.offers import Offers, StageFeatures, offer_features

FEWEST_QUERIES = 50  # With a hit, for a batch's own make-up to be trusted.
FEWEST_FOR_ALARM = 10  # From here on it may raise the expected novel share.
_QUERIES_AT_ONCE = 50_000
_SHIFT_STEPS, _DECOYS_COUNTED = 50, 2
LOWEST_FLOOR = float(GRID[0])


@dataclass(frozen=True, eq=False)
class BatchEstimate:
    """`q_values` is NaN for a query that the cutoffs reject, or that was left out of the estimate."""

    q_values: Floats
    novel_share: float  # Of queries from classes that no reference has.
    from_batch: bool  # If not, the batch was too small and the share is the one expected from the labels.
    novelty: Floats  # Each query's probability of being from such a class.

    def error_of(self, answered: Bools) -> float:
        """Of the answers up to some q-value. NaN if there are none."""
        known = answered & ~np.isnan(self.q_values)
        if not known.any():
            return np.nan
        return float(self.q_values[known].max() * known.sum() / answered.sum())


@dataclass(frozen=True)
class Rung:
    """The populations if an early answer with log-odds of `floor` or more is spared the later stages."""

    floor: float
    populations: tuple[Population, ...]
    ceiling: float


@dataclass(frozen=True)
class FoldCalibration:
    """How often an offered fold is right: for domains of known classes, and for those of new ones.

    Each is a logistic model's intercept, and its weights for the log-odds of the fold and of the class.
    The limits are as in `Calibration`, for the fold's log-odds.
    """

    known: tuple[float, ...]
    novel: tuple[float, ...]
    decoys_right: float  # The share of the decoys whose fold is right.
    junk_limit: float | None = None
    probe_limit: float | None = None

    def probabilities(self, fold_log_odds: Floats, class_log_odds: Floats, novelty: Floats) -> Floats:
        """For all of a batch's queries that have a hit."""
        if_known, if_novel = (
            intercept + of_fold * fold_log_odds + of_class * class_log_odds
            for intercept, of_fold, of_class in (self.known, self.novel)
        )
        return (1 - novelty) * sigmoid(if_known) + novelty * sigmoid(if_novel + self._shift(if_novel, novelty))

    def _shift(self, log_odds: Floats, novelty: Floats) -> float:
        """More of a batch's new classes may be in new folds than of the decoys. This lowers their log-odds for that.

        It is the expectation maximisation of Saerens et al. (2002), with a few decoys counted in.
        """
        shift = 0.0
        for _ in range(_SHIFT_STEPS):
            right = novelty @ sigmoid(log_odds + shift) + _DECOYS_COUNTED * self.decoys_right
            shift = min(0.0, logit(right / (novelty.sum() + _DECOYS_COUNTED)) - logit(self.decoys_right))
        return shift


def like_junk(limits: "Calibration | FoldCalibration", log_odds: Floats, likeness: Floats | None) -> Bools:
    """The queries that cannot be told from shuffled sequences."""
    if limits.probe_limit is not None and likeness is not None:
        return likeness <= limits.probe_limit
    return log_odds <= (-np.inf if limits.junk_limit is None else limits.junk_limit)


@dataclass(frozen=True)
class Calibration:
    """A logistic model gives each offer its log-odds of being right, and `populations` say how those fall.

    The first population is the test rows, and the last is novel domains, one to a class.

    All that is for queries that every stage has seen. One that stops before a costly stage gets its log-odds from one
    of the `exits`, which are calibrations of the first stages alone and have no populations. The `rungs` then stand in.
    """

    stages: tuple[StageFeatures, ...]
    coefficients: tuple[float, ...]
    populations: tuple[Population, ...]
    ceiling: float  # Log-odds from which a query counts as a close relative.
    expected_novel_share: float
    junk_limit: float | None = None  # Log-odds that hardly any sequence exceeds which is no domain.
    probe_limit: float | None = None  # Likewise of the junk probe's likeness, where that costs fewer right answers.
    exits: tuple["Calibration", ...] = ()
    rungs: tuple[Rung, ...] = ()  # From `LOWEST_FLOOR` up.
    folds: FoldCalibration | None = None

    def at(self, floor: float) -> "Calibration":
        """For a batch in which early answers with these log-odds or more have stopped."""
        rung = next((rung for rung in self.rungs if rung.floor == floor), None)
        return replace(self, populations=rung.populations, ceiling=rung.ceiling) if rung else self

    def floor_above(self, log_odds: Floats) -> float | None:
        """The lowest floor that sends half of these early answers on to the later stages. None if there are none."""
        if not len(log_odds):
            return None
        return next((rung.floor for rung in self.rungs if rung.floor > np.median(log_odds)), np.inf)

    def suffices(self, offers: Offers, log_odds: Floats, likeness: Floats | None, floor: float) -> Bools:
        """Of an exit: the queries that need no later stage."""
        return offers.accepted & (log_odds >= floor) & ~self.like_junk(log_odds, likeness)

    def like_junk(self, log_odds: Floats, likeness: Floats | None) -> Bools:
        return like_junk(self, log_odds, likeness)

    def log_odds(self, offers: Offers, classes_in_fold: Floats) -> Floats:
        intercept, *coefficients = self.coefficients
        log_odds = np.empty(len(classes_in_fold))
        for start in range(0, len(log_odds), _QUERIES_AT_ONCE):
            part = slice(start, start + _QUERIES_AT_ONCE)
            log_odds[part] = (
                intercept + offer_features(offers.take(part), self.stages, classes_in_fold[part]) @ coefficients
            )
        for early in self.exits if offers.asked is not None else ():
            rows = np.flatnonzero(offers.asked == len(early.stages))
            log_odds[rows] = early.log_odds(offers.take(rows).first(len(early.stages)), classes_in_fold[rows])
        return log_odds

    def estimate(self, log_odds: Floats, accepted: Bools, counted: Bools) -> BatchEstimate:
        """From the `counted` queries alone, each of which must have a hit."""
        log_odds, accepted = log_odds[counted], accepted[counted]
        (q_values, is_novel), novel_share = np.full((2, len(counted)), np.nan), self.expected_novel_share
        if len(log_odds) >= FEWEST_FOR_ALARM:
            shares = fit_shares(self.populations, log_odds, accepted, self.ceiling)
            if len(log_odds) >= FEWEST_QUERIES:
                q_values[counted] = batch_q_values(self.populations, shares, log_odds, accepted)
                is_novel[counted] = novelty(self.populations, shares, log_odds, accepted, self.ceiling)
                return BatchEstimate(q_values, self._novel_share(shares), True, is_novel)
            novel_share = max(novel_share, self._novel_share(shares))
        q_values[counted] = np.where(accepted, self.lone_q_values(log_odds, novel_share), np.nan)
        is_novel[counted] = novelty(*self._lone_mixture(novel_share), log_odds, accepted, self.ceiling)
        return BatchEstimate(q_values, novel_share, False, is_novel)

    def _lone_mixture(self, novel_share: float) -> tuple[tuple[Population, Population], Floats]:
        pair = self.populations[0], self.populations[-1]
        shares = np.array([1 - novel_share, novel_share]) * [each.hit_rate for each in pair]
        return pair, shares / max(shares.sum(), 1e-12)

    def lone_q_values(self, log_odds: Floats, novel_share: float) -> Floats:
        """For queries that come one at a time, with that share of them novel and the others like the test rows."""
        tabulated = expected_q_values(*self._lone_mixture(novel_share), log_odds)
        # Beyond the best test rows the table says nothing. There the model's own probability of a mistake serves,
        # which is never under the q-value. It was fitted with half of the queries novel.
        excess = max(1.0, novel_share / max(1 - novel_share, 1e-6))
        own = sigmoid(np.log(excess) - log_odds)
        return np.where(log_odds > self.ceiling, np.minimum(tabulated, own), tabulated)

    def _novel_share(self, shares: Floats) -> float:
        """Among all queries, from the populations' shares among those with a hit."""
        sizes = shares / [max(each.hit_rate, 1e-3) for each in self.populations]
        return float(sizes @ [each.novel for each in self.populations] / sizes.sum())
