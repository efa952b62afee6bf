"""Which references come from one chain."""

from collections import defaultdict
from itertools import permutations

import numpy as np

from punt_gui.core.arrays import Ints, Strings

MOST_SIBLINGS = 6


def sibling_groups(ids: Strings) -> list[list[int]]:
    """The rows of each real chain. SCOP, CATH and ECOD number a chain's domains in their ids' last character."""
    by_chain = defaultdict(list)
    for row in np.argsort(ids).tolist():
        by_chain[ids[row][:-1] if ids[row][-1].isdecimal() else f"{ids[row]}\n"].append(row)
    groups = []
    for rows in by_chain.values():
        groups += [rows] if len(rows) <= MOST_SIBLINGS else [[row] for row in rows]
    return groups


def sibling_pairs(ids: Strings) -> Ints:
    """Shape (pairs, 2), with each pair both ways round."""
    return np.array([pair for rows in sibling_groups(ids) for pair in permutations(rows, 2)], int).reshape(-1, 2)
