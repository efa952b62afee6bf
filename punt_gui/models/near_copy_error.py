"""How often a near copy of a reference is of another class: hardly ever, unless the classes are very fine."""

import numpy as np

from punt_gui.scorers.base import Domains
from punt_gui.scorers.sequence.near_copies import NEAR_COPY, WordIndex
from punt_gui.study.labels import Labels

SAMPLED = 1000
FEWEST_PAIRS = 100


def near_copy_error(domains: Domains, labels: Labels, seed: int) -> float:
    """Among the references. If few have a near copy, the closest other pairs stand in, which can only raise it."""
    references, classes = [domains[row] for row in labels.reference_rows], labels.classes[labels.reference_rows]
    index, pairs = WordIndex(references), []
    for row in np.random.default_rng(seed).permutation(len(references))[:SAMPLED].tolist():
        for identity, other in index.closest(references[row].sequence, but=row)[:1]:
            pairs.append((identity, classes[row] != classes[other]))
    pairs.sort(reverse=True)
    counted = pairs[: max(FEWEST_PAIRS, sum(identity >= NEAR_COPY for identity, _ in pairs))]
    return (sum(differ for _, differ in counted) + 0.5) / (len(counted) + 1)  # Jeffreys' prior: few pairs prove little.
