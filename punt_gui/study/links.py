"""Links between related rows of one class, and the links that pairwise scores show."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.progress import Progress
from punt_gui.core.sparse import Cells, blocks
from punt_gui.study.scores import Scores

# A hit links two rows if it beats the best wrong-class hit of this share of all rows. The very best wrong-class hits
# are no guide: they come from short domains, corrupted profiles and true homologues in other classes.
NOISE_QUANTILE = 0.8
_MOST_HELD = 2_000_000


class Links(NamedTuple):
    """Pairs of rows as parallel arrays. A greater `strength` is a closer relation."""

    first: Ints
    second: Ints
    strength: Floats

    @classmethod
    def joined(cls, parts: Iterable["Links"]) -> "Links":
        nothing = cls(np.empty(0, dtype=int), np.empty(0, dtype=int), np.empty(0))
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    def take(self, which: np.ndarray | slice) -> "Links":
        return Links(self.first[which], self.second[which], self.strength[which])

    def components(self, n_rows: int) -> Ints:
        """A number for each row, which it shares with all that a chain of links joins it to."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        graph = coo_array((np.ones(len(self.first)), (self.first, self.second)), shape=(n_rows, n_rows))
        return connected_components(graph, directed=False)[1]

    def forest(self, id_ranks: Ints) -> "Links":
        """The strongest links that join the same rows, without a cycle; the weakest first. Ids break ties."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import minimum_spanning_tree

        n_rows, ends = len(id_ranks), (id_ranks[self.first], id_ranks[self.second])
        pairs = np.minimum(*ends).astype(np.int64) * n_rows + np.maximum(*ends)
        order = np.lexsort((pairs, -self.strength))
        ranked = self.take(order[np.sort(np.unique(pairs[order], return_index=True)[1])])
        costs = np.arange(1.0, len(ranked.first) + 1)
        rows = ranked.first.astype(np.int32), ranked.second.astype(np.int32)
        kept = minimum_spanning_tree(coo_array((costs, rows), shape=(n_rows, n_rows))).data
        return ranked.take(np.sort(kept)[::-1].astype(int) - 1)


class Relations(NamedTuple):
    """`close` is the strength from which two rows are surely of one family. `evidence` says what was looked at."""

    links: Links
    close: float
    evidence: str


def hit_relations(scores: Scores, classes: Ints, id_ranks: Ints, progress: Progress) -> Relations:
    """From scores of the rows against each other. Only the scores' order counts, so their units do not matter."""
    rows = np.arange(len(classes))

    def hits() -> Iterator[tuple[Cells, Cells]]:
        """Those within a class, and those between classes."""
        for start, stop in blocks(scores.matrix):
            progress("Finding close relatives", start / len(rows))
            cells = scores.hits(start, stop, classes, groups=(rows, rows))
            within = classes[cells.row] == classes[cells.column]
            yield cells.take(within), cells.take(~within)

    best_right, best_wrong = np.full((2, len(rows)), -np.inf)
    for within, between in hits():
        np.maximum.at(best_right, within.row, within.value)
        np.maximum.at(best_wrong, between.row, between.value)
    noise = np.quantile(best_wrong, NOISE_QUANTILE, method="lower")
    held: list[Links] = []
    for within, _ in hits():
        held.append(Links(*within.take(within.value > noise)))
        if sum(len(part.first) for part in held) > _MOST_HELD + len(rows):
            held = [Links.joined(held).forest(id_ranks)]
    linked = best_right[best_right > noise]
    return Relations(Links.joined(held), float(np.median(linked)) if len(linked) else np.inf, "hits")
