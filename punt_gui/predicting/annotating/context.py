"""What the rest of a chain says of each candidate: its rivals, its neighbours, and the room that they leave it."""

from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Floats
from punt_gui.core.logistic import sigmoid
from punt_gui.predicting.annotating.candidates import DomainCandidates
from punt_gui.predicting.annotating.cuts import Cuts, best_apart

NO_CANDIDATE = -8.0  # The log-odds that stand for none.


class Context(NamedTuple):
    """In the second ranker's order. A neighbour is a candidate that can be a domain beside this one."""

    own_log_odds: Floats
    best_of_another_class: Floats  # Log-odds, among the candidates that clash with it.
    best_other_cut: Floats  # Likewise, of its own class.
    repeat: Floats  # The probability of the likeliest neighbour of its class.
    known_company: Floats  # Likewise, of another class that is seen in one chain with its own.
    usual_company: Floats  # The same, weighted by how usual that is.
    best_neighbour: Floats
    fills_room: Floats  # Its likeness to the stretch that the likely neighbours leave.
    crowded_out: Floats  # The share of it that they take.
    room: Floats  # The logarithm of that stretch's size.


def context_features(candidates: DomainCandidates, log_odds: Floats, company: Floats, length: int) -> Floats:
    """Shape (candidates, features), from their `log_odds` alone. `company` is as the library gives it."""
    clashes, same_class = candidates.clashes(), candidates.classes[:, None] == candidates.classes
    is_other = ~np.eye(len(log_odds), dtype=bool)
    neighbours = np.where(~clashes & is_other, sigmoid(log_odds), 0)

    def best_rival(among: Bools) -> Floats:
        return np.where(clashes & is_other & among, log_odds, -np.inf).max(axis=1, initial=NO_CANDIDATE)

    likely = best_apart(clashes, log_odds)
    likely = likely[log_odds[likely] > 0]
    room = _room(candidates.cuts, candidates.cuts.take(likely), neighbours[:, likely] > 0, length)
    shared = candidates.cuts.shared_with(room).diagonal()
    context = Context(
        own_log_odds=log_odds,
        best_of_another_class=best_rival(~same_class),
        best_other_cut=best_rival(same_class),
        repeat=(neighbours * same_class).max(axis=1),
        known_company=(neighbours * ~same_class * (company.T > 0)).max(axis=1),
        usual_company=(neighbours * ~same_class * np.sqrt(company.T)).max(axis=1),
        best_neighbour=neighbours.max(axis=1),
        fills_room=shared / (candidates.cuts.sizes + room.sizes - shared),
        crowded_out=1 - shared / candidates.cuts.sizes,
        room=np.log1p(room.sizes),
    )
    return np.column_stack([*context, candidates.features]).astype(np.float32)


def _room(cuts: Cuts, others: Cuts, counts: Bools, length: int) -> Cuts:
    """For each cut, the stretch around its middle that is free of the `others` which count for it."""
    middle, start, stop = (
        (cuts.start + cuts.stop)[:, None] / 2,
        np.zeros_like(cuts.start),
        np.full_like(cuts.stop, length),
    )
    for first, end in others.pieces:
        is_there, is_before = counts & (end > first), (first + end) / 2 < middle
        start = np.maximum(start, np.where(is_there & is_before, end, 0).max(axis=1, initial=0))
        stop = np.minimum(stop, np.where(is_there & ~is_before, first, length).min(axis=1, initial=length))
    return Cuts.plain(start, np.maximum(start, stop))
