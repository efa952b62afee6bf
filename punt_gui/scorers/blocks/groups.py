"""Cuts domains into the groups that form the sides of blocks, reusing the groups of earlier runs."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from punt_gui.compute.cache import Cache, key_of
from punt_gui.core.arrays import Ints
from punt_gui.scorers.base import Domains

TYPICAL_LENGTH = 200


class Group(NamedTuple):
    """Distinct domains, and which of a run's queries or targets (`numbers`) is at which of their `places`."""

    key: str
    domains: Domains
    cost: float
    numbers: Ints
    places: Ints


def cover(
    queries: Domains, targets: Domains, database: Domains, size: int, cache: Cache, scorer: str
) -> tuple[list[Group], list[Group]]:
    """Groups that hold the queries, and groups that hold the targets, of about `size` domains.

    An earlier group is taken if all its members are at hand, so that its blocks are found in the cache.
    """
    at_hand = {domain.digest: domain for side in (database, queries, targets) for domain in side}
    free = set(at_hand)
    groups = []
    for members in cache.groups(scorer):
        if members and free.issuperset(members):
            groups.append(members)
            free.difference_update(members)
    for side in (targets, queries):
        left = sorted(free.intersection(domain.digest for domain in side), key=lambda name: (len(at_hand[name]), name))
        new = _cut(left, [len(at_hand[name]) for name in left], size)
        cache.add_groups(scorer, new)
        groups += new
        free.difference_update(left)
    contents = {key_of(members): [at_hand[name] for name in members] for members in groups}
    return _holding(queries, contents), _holding(targets, contents)


def _cut(names: list[str], lengths: list[int], size: int) -> list[list[str]]:
    """Long domains make smaller groups, and even a small set makes a few, so that every core has work."""
    if not names:
        return []
    weights = np.cumsum([0.25 + 0.75 * length / TYPICAL_LENGTH for length in lengths])
    count = max(math.ceil(weights[-1] / size), min(4, len(names) // 16))
    cuts = np.searchsorted(weights, np.arange(1, count) * weights[-1] / count)
    return [part.tolist() for part in np.split(np.array(names), cuts) if len(part)]


def _holding(side: Domains, contents: dict[str, list]) -> list[Group]:
    numbers = defaultdict(list)
    for number, domain in enumerate(side):
        numbers[domain.digest].append(number)
    groups = []
    for key, domains in contents.items():
        if held := [(number, place) for place, domain in enumerate(domains) for number in numbers[domain.digest]]:
            groups.append(Group(key, domains, sum(map(len, domains)), *np.array(held).T))
    return groups
