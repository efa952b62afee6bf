"""What it costs to ask some scorers in turn, in seconds of one core for 1,000 domains."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.core.errors import PuntError
from punt_gui.study.study import Study

# A stage that adds less than this share to the cost so far is asked together with the one before it, since its scores
# sharpen the estimate of a batch's error.
WORTH_DEFERRING = 0.25


def parts_of(study: Study, name: str) -> dict[str, float] | None:
    """The work that a scorer needs, with that of the scorers that it is fused from. None if it is not known."""
    scores = study.scorers[name]
    inputs = [study.scorers[each].cost for each in scores.fused_from]
    if not all(inputs) or not (inputs or scores.cost):
        return None
    return {part: seconds for cost in (*inputs, scores.cost) for part, seconds in cost.items()}


def cost_of(study: Study, name: str) -> float | None:
    """Of one scorer alone."""
    parts = parts_of(study, name)
    return None if parts is None else sum(parts.values())


def with_costs(study: Study, costs: Mapping[str, float]) -> Study:
    """The study with the user's own figure for each of these scorers. A fused model's is what it adds to its inputs."""
    for name, seconds in costs.items():
        if name not in study.scorers:
            raise PuntError(f"there is a cost for {name!r}, but the scorers are {', '.join(study.scorers)}")
        if not 0 <= seconds < np.inf:
            raise PuntError(f"the cost of {name} must be a number of seconds from 0 up, not {seconds}")
    priced = {name: replace(study.scorers[name], cost={name: float(seconds)}) for name, seconds in costs.items()}
    return study.with_scorers(priced) if priced else study


class Rounds(NamedTuple):
    """Stages in runs that are asked together. A round sees only the queries that those before it have punted."""

    starts: tuple[int, ...]  # The place of each round's first stage.
    seconds: tuple[float, ...]  # What each adds. Work that an earlier round has done is not counted again.

    @classmethod
    def of(cls, study: Study, stages: Sequence[str]) -> "Rounds | None":
        """None if a stage's cost is not known."""
        done: dict[str, float] = {}
        added: dict[int, float] = {}
        for place, name in enumerate(stages):
            if (parts := parts_of(study, name)) is None:
                return None
            seconds = sum(cost for part, cost in parts.items() if part not in done)
            start = place if not added or seconds > WORTH_DEFERRING * sum(done.values()) else max(added)
            added[start] = added.get(start, 0.0) + seconds
            done |= parts
        return cls(tuple(added), tuple(added.values()))

    def total(self, reaching: Floats) -> Floats:
        """`reaching` has the share of the queries that get to each stage, along its first axis."""
        return np.tensordot(self.seconds, reaching[list(self.starts)], axes=1)


def cheapest_first(study: Study, names: Sequence[str]) -> tuple[str, ...]:
    """The scorers as a cascade, or () if their costs are unknown or too alike for one to pay."""
    costs = {name: cost for name in names if (cost := cost_of(study, name)) is not None}
    order = tuple(sorted(costs, key=costs.__getitem__))
    rounds = Rounds.of(study, order)
    return order if len(order) == len(names) and rounds and len(rounds.starts) > 1 else ()


def duration(seconds: float) -> str:
    """To about two digits."""
    if seconds < 100:
        return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
    minutes = seconds / 60
    if minutes < 100:
        return f"{minutes:.0f} min" if minutes >= 10 else f"{minutes:.1f} min"
    return f"{minutes / 60:,.1f} h"


def time_phrase(seconds: float) -> str:
    return f"{duration(seconds)} per 1,000 domains"
