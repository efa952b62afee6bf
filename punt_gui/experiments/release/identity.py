"""How close each domain of a new release is to the old release, by identical residues."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Arrays, Floats, Ints
from punt_gui.scorers.base import Domains, SearchScorer
from punt_gui.scorers.blocks.row_blocks import searches
from punt_gui.scorers.sequence.mmseqs import MMSEQS, easy_search
from punt_gui.study.scores import Source


@dataclass(frozen=True)
class IdenticalResidues(SearchScorer):
    """The number of identical residues in the best local alignment."""

    block = 16_384

    def source(self) -> Source:
        return Source("MMseqs2", MMSEQS.version("version"), "identical residues")

    def block_size(self, n_queries: int) -> int:
        return self.block

    def search(self, queries: Domains, database: Domains) -> Arrays:
        # Masking and the correction for composition would hide true copies of repetitive domains.
        options = "-s", "5.7", "--mask", "0", "--comp-bias-corr", "0", "-a", "1"
        return easy_search(queries, database, "nident", True, *options)


class Likeness(NamedTuple):
    """Aligned pairs, with their identical residues as a share of the shorter and of the longer sequence."""

    new: Ints
    old: Ints
    of_shorter: Floats
    of_longer: Floats


def likeness(new: Domains, old: Domains, runner: Runner) -> Likeness:
    found: list[tuple[np.ndarray, ...]] = [
        (rows[hits["row"]], hits["column"], hits["value"])
        for rows, hits in searches(IdenticalResidues(), new, old, runner)
    ]
    # Equal sequences that are too short for a search to find.
    places = {domain.sequence: at for at, domain in enumerate(old)}
    copies = [(at, places[each.sequence], len(each)) for at, each in enumerate(new) if each.sequence in places]
    found.append(tuple(np.array(copies, dtype=int).reshape(-1, 3).T))
    rows, columns, identical = map(np.concatenate, zip(*found, strict=True))
    lengths = np.array([len(each) for each in new])[rows], np.array([len(each) for each in old])[columns]
    return Likeness(rows, columns, identical / np.minimum(*lengths), identical / np.maximum(*lengths))
