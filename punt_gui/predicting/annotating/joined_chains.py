"""Chains with known domains, which are joined from references. Rankers and error estimates are fitted on them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Ints
from punt_gui.predicting.annotating.cuts import Cuts
from punt_gui.predicting.annotating.spaces import STEP

LONGEST_CHAIN = 1000
# What becomes of a reference that has no sibling.
ALONE, JOINED, REPEATED, HOST = range(4)
SHARES = 0.66, 0.22, 0.07, 0.05
SHARE_WITH_TAILS = 0.25
DISORDER = "GGGSSSSEEEKKPPPDDTTAANQRLVH"  # Linkers and tails are drawn from these letters.
MEAN_LINKER, MEAN_TAIL = 5, 25


class JoinedChain(NamedTuple):
    sequence: str
    rows: Ints  # The references that it is made of.
    cuts: Cuts  # Where each lies, in residue vectors.


def join_chains(groups: list[list[int]], sequences: Sequence[str], classes: Ints, seed: int) -> list[JoinedChain]:
    """Each reference of the `groups` goes into one chain: with its siblings, alone, or with others at random."""
    random, chains = np.random.default_rng(seed), []

    def disorder(mean_length: float) -> str:
        return "".join(random.choice(list(DISORDER), int(random.exponential(mean_length))))

    def add(rows: list[int], linker: float = 0, is_host: bool = False) -> None:
        if len(rows) > 1 and sum(len(sequences[row]) for row in rows) > LONGEST_CHAIN:
            add(rows[:-1], linker)
            return add(rows[-1:])
        tail = MEAN_TAIL * (random.random() < SHARE_WITH_TAILS)
        parts = [(row, sequences[row]) for row in rows]
        if is_host:
            row, host = parts[0]
            place = int(len(host) * random.uniform(0.25, 0.75))
            parts = [(row, host[:place]), *parts[1:], (row, host[place:])]
        sequence = disorder(tail)
        ends: dict[int, list[int]] = defaultdict(list)
        for at, (row, part) in enumerate(parts):
            sequence += disorder(linker) if at else ""
            ends[row] += [len(sequence), len(sequence) + len(part)]
            sequence += part
        corners = np.array([each + each[-1:] * (4 - len(each)) for each in ends.values()])
        chains.append(JoinedChain(sequence + disorder(tail), np.array(list(ends)), Cuts(*(-(-corners.T // STEP)))))

    for rows in groups:
        if len(rows) > 1:
            add(rows)
    waiting = [rows[0] for rows in groups if len(rows) == 1]
    while waiting:
        rows, kind = [waiting.pop()], random.choice(len(SHARES), p=SHARES)
        wanted = {ALONE: 0, HOST: 1}.get(kind, random.choice([1, 1, 1, 2, 3]))
        partners = [row for row in waiting if kind != REPEATED or classes[row] == classes[rows[0]]][:wanted]
        for row in partners:
            waiting.remove(row)
        add(rows + partners, MEAN_LINKER * (kind != HOST), kind == HOST and bool(partners))
    return chains
