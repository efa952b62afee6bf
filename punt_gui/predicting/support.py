"""What speaks for each query's answer beside its best classes: its best hits, and a fused model's contributions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats, Ints, Strings, leaders, lookup, run_starts, strings
from punt_gui.core.sparse import Cells, blocks
from punt_gui.formats.ids import join_ids
from punt_gui.study.confidence import measure_name
from punt_gui.study.row_details import Contributions
from punt_gui.study.scores import QueryBatch, Scores

HITS_OF_A_CLASS = 5


class FirstHit(NamedTuple):
    id: str
    name: str  # Its class.
    score: float
    aligned_from: int | None
    aligned_to: int | None


NO_HIT = FirstHit("", "", np.nan, None, None)


@dataclass(frozen=True, eq=False)
class BestHits:
    """By query, best first. `targets` number the `references`, and are -1 where there are no more hits.

    `ranges` has the query's first and last residue in its alignment to the best hit, or 0 where that is unknown.
    """

    references: Strings
    classes: Strings
    units: str
    targets: Ints  # Shape (queries, depth), as `scores` has.
    scores: Floats
    ranges: Ints

    def take(self, rows: Ints) -> "BestHits":
        return replace(self, targets=self.targets[rows], scores=self.scores[rows], ranges=self.ranges[rows])

    def first_hits(self, rows: slice) -> Iterator[FirstHit]:
        columns = self.targets[rows, 0], self.scores[rows, 0], self.ranges[rows]
        for target, score, (start, end) in zip(*(each.tolist() for each in columns), strict=True):
            if target < 0:
                yield NO_HIT
            else:
                yield FirstHit(self.references[target], self.classes[target], score, start or None, end or None)


class SupportKeeper:
    """Watches batches of scores go by, and keeps `depth` hits a query from the first pairwise scorer."""

    def __init__(self, references: Mapping[str, str], depth: int = 1) -> None:
        self._references, self._classes = strings(references), strings(references.values())
        self._class_numbers, self._depth = lookup(self._classes, dict.fromkeys(self._classes)), depth
        self._scorer = ""
        self._numbered: tuple[Strings, Ints] | None = None  # The last batch's targets, and which reference each is.
        self._hits: list[tuple[Strings, BestHits]] = []
        self._contributions: list[tuple[Strings, Strings, Contributions]] = []

    def watching(self, scorer: str, batches: Iterable[QueryBatch]) -> Iterator[QueryBatch]:
        for batch in batches:
            self.see(scorer, batch)
            yield batch

    def see(self, scorer: str, batch: QueryBatch) -> None:
        ids, scores = batch
        if scores.pairwise and self._scorer in ("", scorer):
            self._scorer = scorer
            self._hits.append((ids, self._best_hits(scores)))
        if scores.contributions:
            self._contributions.append((ids, scores.targets, scores.contributions))

    def hits(self, ids: Strings) -> BestHits | None:
        """Of these queries, however the scores spelt them. It can be asked once."""
        if not self._hits:
            return None
        seen, parts = zip(*self._hits, strict=True)
        self._hits.clear()
        hits = self._no_hits(len(ids) + 1, parts[0].units)  # The last row takes those not asked for.
        for rows, part in zip(_rows_of(seen, ids), parts, strict=True):
            hits.targets[rows], hits.scores[rows], hits.ranges[rows] = part.targets, part.scores, part.ranges
        return replace(hits, targets=hits.targets[:-1], scores=hits.scores[:-1], ranges=hits.ranges[:-1])

    def contributions(self, ids: Strings, names: Strings) -> Contributions | None:
        """Of these queries, with the classes numbered as in `names`. Each has those of the last model that saw it."""
        if not self._contributions:
            return None
        seen, targets, parts = zip(*self._contributions, strict=True)
        sources = tuple(dict.fromkeys(source for part in reversed(parts) for source in part.sources))
        classes = np.full((len(ids) + 1, parts[0].classes.shape[1]), -1, dtype=np.int32)
        steps = np.zeros((*classes.shape, len(sources)), dtype=np.int8)
        for rows, part, its_targets in zip(_rows_of(seen, ids), parts, targets, strict=True):
            classes[rows] = part.renumbered(lookup(its_targets, names)).classes
            steps[rows] = np.pad(part.steps, ((0, 0), (0, 0), (0, 1)))[..., lookup(sources, part.sources)]
        return Contributions(sources, classes[:-1], steps[:-1])

    def _no_hits(self, n_queries: int, units: str) -> BestHits:
        shape = n_queries, self._depth
        targets, ranges = np.full(shape, -1, dtype=np.int32), np.zeros((n_queries, 2), dtype=np.int32)
        return BestHits(self._references, self._classes, units, targets, np.full(shape, np.nan), ranges)

    def _best_hits(self, scores: Scores) -> BestHits:
        if not self._numbered or self._numbered[0] is not scores.targets:
            self._numbered = scores.targets, lookup(scores.targets, self._references)
        reference_of, best = self._numbered[1], self._no_hits(len(scores.matrix), measure_name(scores.measure))
        for start, stop in blocks(scores.matrix):
            hits = scores.hits(start, stop, reference_of)
            hits = hits._replace(column=reference_of[hits.column])
            hits = self._few_of_each_class(hits) if self._depth > HITS_OF_A_CLASS else hits
            first = run_starts(hits.row)
            leading, rows = leaders(hits.value, first, self._depth), hits.row[first]
            best.targets[rows] = np.where(leading >= 0, hits.column[leading], -1)
            best.scores[rows] = np.where(leading >= 0, hits.value[leading], np.nan)
        best.scores[:] *= 1 if scores.higher_is_better else -1
        if ranges := scores.ranges:
            is_its_range = (ranges.targets >= 0) & (reference_of[ranges.targets] == best.targets[:, 0])
            best.ranges[is_its_range] = np.column_stack([ranges.starts, ranges.ends])[is_its_range]
        return best

    def _few_of_each_class(self, hits: Cells) -> Cells:
        """So that one large class leaves room for its rivals."""
        row_and_class = hits.row.astype(np.int64) << 32 | self._class_numbers[hits.column]
        order = np.argsort(row_and_class, kind="stable")
        kept = leaders(hits.value[order], run_starts(row_and_class[order]), HITS_OF_A_CLASS)
        return hits.take(np.sort(order[kept[kept >= 0]]))


def _rows_of(batches: Sequence[Strings], ids: Strings) -> list[Ints]:
    """For each batch, its queries' places among `ids`, or -1."""
    seen = np.concatenate(batches)
    rows = np.arange(len(ids)) if np.array_equal(seen, ids) else join_ids(seen, ids)
    return np.split(rows, np.cumsum([len(batch) for batch in batches])[:-1])
