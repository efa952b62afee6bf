"""A batch of queries as a mixture of populations with known scores, and the q-values that follow.

A query is summed up in its *log-odds* of being right, and in whether the policy's cutoffs accept it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from punt_gui.core.arrays import Bools, Floats

GRID = np.linspace(-8, 12, 81)  # The log-odds at which a population is tabulated.
SMOOTHING = 0.4  # In log-odds: the spread of the bell curve that each row is counted as.
_FINE_GRID = np.linspace(GRID[0], GRID[-1], 10 * len(GRID))
_STEPS = 300
_FLOOR = 1e-6  # No cell is impossible.


@dataclass(frozen=True)
class Population:
    """One kind of query. All shares but `hit_rate` are of its queries that have a hit.

    At each point of `GRID`, the three curves give the share whose log-odds are at least that, and which the cutoffs
    reject, accept, or accept with a wrong class.
    """

    name: str
    novel: bool
    hit_rate: float
    rejected: tuple[float, ...]
    accepted: tuple[float, ...]
    wrong: tuple[float, ...]

    def cells(self, ceiling: int) -> Floats:
        """The share in each step of the grid up to `ceiling`, which takes all above; the rejected come first."""
        curves = np.array([self.rejected, self.accepted])[:, : ceiling + 1]
        return np.maximum(-np.diff(curves, append=0), 0).ravel() + _FLOOR


@cache
def _bell_shares_above() -> Floats:
    from scipy.special import ndtr

    return ndtr((_FINE_GRID[:, None] - GRID) / SMOOTHING)


def share_above(log_odds: Floats, weights: Floats) -> Floats:
    """The weight at or above each point of the grid, smoothed. The first point has all of it."""
    places = np.searchsorted(_FINE_GRID, log_odds).clip(max=len(_FINE_GRID) - 1)
    above = np.bincount(places, weights, len(_FINE_GRID)) @ _bell_shares_above()
    above[0] = weights.sum()
    return above


def step_of(log_odds: Floats) -> np.ndarray:
    return (np.searchsorted(GRID, log_odds, side="right") - 1).clip(min=0)


def _cells(
    populations: Sequence[Population], log_odds: Floats, accepted: Bools, ceiling: float
) -> tuple[Floats, np.ndarray]:
    """Each population's share in each cell, and each query's cell."""
    top = int(step_of(np.array(ceiling)))
    cells = np.array([population.cells(top) for population in populations])
    return cells, np.minimum(step_of(log_odds), top) + (top + 1) * accepted


def novelty(
    populations: Sequence[Population], shares: Floats, log_odds: Floats, accepted: Bools, ceiling: float
) -> Floats:
    """Each query's probability of being from a novel population."""
    cells, cell_of = _cells(populations, log_odds, accepted, ceiling)
    return ((shares * [population.novel for population in populations]) @ cells / (shares @ cells))[cell_of]


def fit_shares(populations: Sequence[Population], log_odds: Floats, accepted: Bools, ceiling: float) -> Floats:
    """The likeliest share of each population among these queries, by expectation maximisation.

    Log-odds above `ceiling` count alike, since a batch may hold closer relatives than any population does.
    """
    cells, cell_of = _cells(populations, log_odds, accepted, ceiling)
    counts = np.bincount(cell_of, minlength=cells.shape[1])
    shares = np.full(len(populations), 1 / len(populations))
    for _ in range(_STEPS):
        shares *= cells @ (counts / (shares @ cells))
        shares /= shares.sum()
    return shares


def batch_q_values(populations: Sequence[Population], shares: Floats, log_odds: Floats, accepted: Bools) -> Floats:
    """Benjamini and Hochberg's q-values: the wrong answers expected above a query, over the answers that are there.

    A query that is not accepted has NaN.
    """
    wrong = shares @ np.array([population.wrong for population in populations])
    order = np.flatnonzero(accepted)[np.argsort(-log_odds[accepted], kind="stable")]
    errors = len(log_odds) * np.interp(log_odds[order], GRID, wrong) / np.arange(1, len(order) + 1)
    q_values = np.full(len(log_odds), np.nan)
    q_values[order] = np.minimum.accumulate(errors[::-1])[::-1].clip(max=1)
    return q_values


def expected_q_values(populations: Sequence[Population], shares: Floats, log_odds: Floats) -> Floats:
    """The q-value that each query would have in a large batch with these shares, whatever it came with."""
    wrong = shares @ np.array([population.wrong for population in populations])
    answered = shares @ np.array([population.accepted for population in populations])
    errors = np.minimum.accumulate(np.minimum(wrong / np.maximum(answered, 1e-12), 1))
    return np.interp(log_odds, GRID, errors)
