"""Finding the references that align to a chain, and where."""

from typing import NamedTuple

import numpy as np

from punt_gui.compute.compiled import compiled
from punt_gui.core.arrays import Bools, Floats, Ints, offsets
from punt_gui.predicting.annotating.cuts import CLASH, Cuts, best_apart
from punt_gui.predicting.annotating.domains import Segment, segments_of
from punt_gui.predicting.annotating.library import Library
from punt_gui.predicting.annotating.tracing import SHORTEST_INSERTION, Traces, trace_all

WINDOWS = 11, 18, 28, 45, 70, 110  # In residue vectors.
STEPS_TO_A_WINDOW = 3
NAMED_BY_WINDOW, NAMED_BY_SITE, SIBLINGS_BY_SITE = 4, 24, 8
MOST_OF_A_CLASS = 4  # Among the references that a stretch names.
VECTORS_TO_A_SITE = 20
SPLIT_DISCOUNT = 0.88  # So that a weak piece far away does not win a hit over its own main part.
POWER = 0.2  # Of the product of the two lengths, which a score is divided by.
SHORTEST_LEFTOVER = 8  # Vectors.


class ChainHits(NamedTuple):
    """Alignments, and the cut that each implies: it is extended by its reference's unaligned ends."""

    traces: Traces
    cuts: Cuts
    strength: Floats  # The score, made comparable between references of different lengths.


class ChainSearch:
    """Windows of the chain name their nearest references, which are aligned. The best cuts, and the rest, name more.

    Last come the references that are seen in one chain with the classes found.
    """

    def __init__(self, library: Library, vectors: Floats) -> None:
        self.library, self.length = library, len(vectors)
        self._residues = library.encoder.codebook.arranged(library.encoder.residues(vectors))
        self.running_sums = np.zeros((len(vectors) + 1, vectors.shape[1]), np.float32)
        np.cumsum(vectors, axis=0, out=self.running_sums[1:])

    def points(self, cuts: Cuts) -> Floats:
        return self.library.encoder.pooled(cuts.means(self.running_sums))

    def hits(self) -> ChainHits:
        first = self._named_by(_windows(self.length), NAMED_BY_WINDOW)
        hits = self._hits_of(self._aligned(first))
        sites = best_apart(hits.cuts.likeness_to(hits.cuts) > 0.6, hits.strength)
        sites = sites[: 1 + self.length // VECTORS_TO_A_SITE]
        stretches = Cuts.joined([hits.cuts.take(sites), self._leftovers(hits)])
        more = np.setdiff1d(self._named_by(stretches, NAMED_BY_SITE), first)
        hits = self._with(hits, more)
        hits = self._with(hits, np.setdiff1d(self._likely_company(hits), np.append(first, more)))
        is_kept = ~is_part_of_a_host(hits, self.library.classes[hits.traces.reference])
        return ChainHits(
            Traces._make(each[is_kept] for each in hits.traces), hits.cuts.take(is_kept), hits.strength[is_kept]
        )

    def _with(self, hits: ChainHits, references: Ints) -> ChainHits:
        return self._hits_of(Traces._make(map(np.append, hits.traces, self._aligned(references))))

    def _likely_company(self, hits: ChainHits) -> Ints:
        """The siblings of the references that are nearest to the best hits, in their classes."""
        library, named = self.library, [np.empty(0, int)]
        members, siblings = library.visible_siblings.T
        for best in hits.traces.reference[best_apart(hits.cuts.overlap_with(hits.cuts) > CLASH, hits.strength)]:
            in_class = np.flatnonzero(library.classes[members] == library.classes[best])
            nearness = library.points[members[in_class]] @ library.points[best]
            named.append(siblings[in_class[np.argsort(-nearness, kind="stable")[:SIBLINGS_BY_SITE]]])
        return np.concatenate(named)

    def _leftovers(self, hits: ChainHits) -> Cuts:
        """The whole chain, and each stretch that is left as the best hits are taken out of it one by one."""
        is_left, stretches = np.ones(self.length, dtype=bool), {Segment(1, self.length)}
        for taken in best_apart(hits.cuts.overlap_with(hits.cuts) > CLASH, hits.strength):
            for start, stop in hits.cuts.take(taken).pieces:
                is_left[start:stop] = False
            stretches |= {each for each in segments_of(is_left) if each.length >= SHORTEST_LEFTOVER}
        firsts, lasts = np.transpose(sorted(stretches))
        return Cuts.plain(firsts - 1, lasts)

    def _named_by(self, stretches: Cuts, count: int) -> Ints:
        cosines = self.library.cosines(self.points(stretches))
        considered = min(cosines.shape[1], count if count <= MOST_OF_A_CLASS else 4 * count)
        nearest = _highest(cosines, considered)
        classes = self.library.classes[nearest]
        is_early = np.tril(classes[:, :, None] == classes[:, None]).sum(axis=2) <= MOST_OF_A_CLASS
        named = np.unique(nearest[is_early & (is_early.cumsum(axis=1) <= count)])
        return named[self.library.visible[named]]

    def _aligned(self, references: Ints) -> Traces:
        vectors = self.library.residue_vectors(references) if len(references) else self._residues[:0]
        traces = trace_all(vectors @ self._residues.T, offsets(self.library.lengths[references]))
        return traces._replace(reference=references[traces.reference])

    def _hits_of(self, traces: Traces) -> ChainHits:
        lengths = self.library.lengths[traces.reference]
        start = (traces.start - traces.reference_start).clip(min=0)
        stop = (traces.stop + lengths - traces.reference_stop).clip(max=self.length)
        is_split = traces.gap_stop - traces.gap_start >= SHORTEST_INSERTION
        cuts = Cuts(start, np.where(is_split, traces.gap_start, stop), np.where(is_split, traces.gap_stop, stop), stop)
        discount = np.where(is_split, SPLIT_DISCOUNT, 1)
        return ChainHits(traces, cuts, discount * traces.score / (lengths * cuts.sizes) ** POWER)


def is_part_of_a_host(hits: ChainHits, classes: Ints) -> Bools:
    """The hits whose extension would swallow what a stronger, split hit of their class shows to be an insertion."""
    cuts, is_split = hits.cuts, hits.cuts.gap_stop > hits.cuts.gap_start
    gaps = Cuts.plain(cuts.gap_start[is_split], cuts.gap_stop[is_split])
    aligned = Cuts.plain(hits.traces.start, hits.traces.stop)
    swallows = 2 * (cuts.shared_with(gaps) - aligned.shared_with(gaps)) > gaps.sizes
    is_weaker = (classes[:, None] == classes[is_split]) & (hits.strength[:, None] < hits.strength[is_split])
    return (swallows & is_weaker).any(axis=1)


@compiled()
def _highest(values: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's highest values, in order. For so few of so many, NumPy's partition is far slower."""
    columns = np.zeros((len(values), count), np.int64)
    for row in range(len(values)):
        kept = np.full(count, -np.inf, np.float32)
        for column, value in enumerate(values[row]):
            place = count - 1
            if value > kept[place]:
                while place and value > kept[place - 1]:
                    kept[place], columns[row, place] = kept[place - 1], columns[row, place - 1]
                    place -= 1
                kept[place], columns[row, place] = value, column
    return columns


def _windows(length: int) -> Cuts:
    starts, sizes = [0], [length]
    for size in (size for size in WINDOWS if size < length):
        count = 1 + -(-(length - size) * STEPS_TO_A_WINDOW // size)
        starts += np.linspace(0, length - size, count).astype(int).tolist()
        sizes += [size] * count
    return Cuts.plain(np.array(starts), np.add(starts, sizes))
