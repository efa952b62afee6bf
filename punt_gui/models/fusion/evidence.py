"""Each query's candidate classes, and what every scorer has to say about each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, Strings, lookup, strings
from punt_gui.core.lra import FLOOR
from punt_gui.core.sparse import blocks
from punt_gui.study.labels import Labels
from punt_gui.study.scores import Scores

PLACES = 12
BACKGROUND_PLACE = 8
ROWS_AT_ONCE = 256
HAS_SCORE = 4  # Among a source's features, the one that is 1 if it scored the candidate at all.


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The references' classes. It looks at no test row's class."""

    labels: Labels

    @cached_property
    def classes(self) -> Strings:
        return strings(sorted(set(self.labels.classes[self.labels.is_reference])))

    @cached_property
    def truth(self) -> Ints:
        """Each reference's class number, and -1 for a test row."""
        return np.where(self.labels.is_reference, lookup(self.labels.classes, self.classes), -1)

    @cached_property
    def groups(self) -> Ints:
        """Each reference's group, whose members are hidden from it as a test row's are; -1 for a test row."""
        labels = self.labels
        codes = labels.family_codes if labels.families_held_out else np.argsort(np.argsort(labels.ids))
        groups = np.full(len(labels), -1)
        groups[labels.is_reference] = np.unique(codes[labels.is_reference], return_inverse=True)[1]
        return groups

    @cached_property
    def folds(self) -> Ints:
        """By class, a number that it shares with its siblings in the class tree."""
        return self.labels.tree.sibling_groups(self.classes)

    @cached_property
    def group_sizes(self) -> Ints:
        """By row, how many references are of both its class and its group."""
        _, cell, sizes = np.unique([self.truth, self.groups], axis=1, return_inverse=True, return_counts=True)
        return np.where(self.truth < 0, 0, sizes[cell.ravel()])

    @cached_property
    def sizes(self) -> Floats:
        """Shape (classes, 2): references, and groups of them."""
        known = self.truth >= 0
        truth = self.truth[known]
        return np.column_stack([np.bincount(truth), np.rint(np.bincount(truth, 1 / self.group_sizes[known]))])

    def target_classes(self, scores: Scores) -> Ints:
        """-1 for a target that is no reference, or a class that has none."""
        if not scores.pairwise:
            return lookup(scores.targets, self.classes)
        return np.append(self.truth, -1)[lookup(scores.targets, self.labels.ids)]


class FeatureScale(NamedTuple):
    """Puts a scorer's oriented scores on a range that a network can work with, whatever their units."""

    typical: float  # The size of a reference's best score.
    logarithmic: float  # 1 for distances that are never negative, such as E-values.
    worst: float  # Stands in for no score.

    @classmethod
    def of(cls, scores: Scores, catalogue: Catalogue) -> "FeatureScale":
        best, worst, classes = [], [], catalogue.target_classes(scores)
        for start, stop in blocks(scores.matrix):
            hits = scores.hits(start, stop, classes, (catalogue.groups, catalogue.groups))
            hits = hits.take(catalogue.truth[hits.row] >= 0)
            first = np.unique(hits.row, return_index=True)[1]
            best += np.maximum.reduceat(hits.value, first).tolist()
            worst += np.minimum.reduceat(hits.value, first).tolist()
        if not best:
            return cls(1.0, 0.0, 0.0)
        logarithmic = not scores.higher_is_better and max(best) <= 0
        return cls(float(np.median(np.abs(best))) or 1.0, float(logarithmic), float(np.quantile(worst, 0.05)))

    def __call__(self, scores: Floats) -> Floats:
        scores = np.fmax(scores, self.worst)
        if self.logarithmic:
            return np.arcsinh(np.log(self.typical) - np.log(np.maximum(-scores, FLOOR)))
        return np.arcsinh(scores / self.typical)


class Evidence(NamedTuple):
    candidates: Ints  # Shape (queries, places); -1 for an empty place.
    prior: Floats  # Shape (queries, places, features): class size and query length.
    features: dict[str, Floats]  # Likewise, by scorer.

    @property
    def of_one_group(self) -> Bools:
        """By candidate, not counting the query's own group."""
        return self.prior[..., 1] == 0


def gather(
    evidence_sources: Mapping[str, Scores],
    scales: Mapping[str, FeatureScale],
    catalogue: Catalogue,
    lengths: Ints | None,
    own_rows: bool,
    hidden: Ints | None = None,
) -> Iterator[tuple[slice, Evidence]]:
    """The evidence on some queries at a time. With `own_rows` they are the study's, and their own groups do not count.

    `hidden` makes them decoys: it gives each a class (or -1) of which no scorer then knows.
    """
    n_queries = len(next(iter(evidence_sources.values())).matrix)
    targets = {name: catalogue.target_classes(scores) for name, scores in evidence_sources.items()}
    groups = (catalogue.groups, catalogue.groups) if own_rows else None

    def table(name: str, rows: slice, neighbours: int) -> Floats:
        cells = evidence_sources[name].by_class(rows.start, rows.stop, targets[name], groups, neighbours)
        if hidden is not None:
            cells = cells.take(cells.column != hidden[cells.row])
        dense = np.full((rows.stop - rows.start, len(catalogue.classes)), np.nan)
        dense[cells.row - rows.start, cells.column] = cells.value
        return dense

    for start in range(0, n_queries, ROWS_AT_ONCE):
        rows = slice(start, min(start + ROWS_AT_ONCE, n_queries))
        tables = {name: table(name, rows, 1) for name in evidence_sources}
        places = {name: _places(scores) for name, scores in tables.items()}
        votes = sum(np.where(np.isnan(tables[name]), 0, 1 / (1 + places[name])) for name in evidence_sources)
        candidates = np.argsort(-np.asarray(votes), axis=1, kind="stable")[:, :PLACES]
        features = {}
        for name, scores in tables.items():
            three = table(name, rows, 3) if evidence_sources[name].pairwise else None
            features[name] = _features(scores, three, places[name], candidates, scales[name], catalogue.folds)
        sizes = catalogue.sizes[candidates]
        if own_rows:
            own = candidates == catalogue.truth[rows, None]
            sizes -= np.dstack([own * catalogue.group_sizes[rows, None], own])
        length = np.broadcast_to(1 if lengths is None else lengths[rows, None], candidates.shape)
        prior = np.log(np.maximum(np.dstack([sizes, length]), 1), dtype=np.float32)
        named = (np.take_along_axis(np.asarray(votes), candidates, 1) > 0) & (sizes[..., 0] > 0)
        yield rows, Evidence(np.where(named, candidates, -1), prior, features)


def _places(scores: Floats) -> Ints:
    """Each class's place from 0, up to a limit at which those with no score stand."""
    limit = 4 * PLACES
    best = np.argsort(-scores, axis=1, kind="stable")[:, :limit]
    places = np.full(scores.shape, limit)
    np.put_along_axis(places, best, np.arange(best.shape[1]), 1)
    return np.where(np.isnan(scores), limit, places)


def _features(
    scores: Floats, three: Floats | None, places: Ints, candidates: Ints, scale: FeatureScale, folds: Ints
) -> Floats:
    def of(table: np.ndarray) -> np.ndarray:
        return np.take_along_axis(table, candidates, 1)

    def at(place: int) -> Floats:
        return scale(np.fmax.reduce(scores, axis=1, where=places == place, initial=-np.inf, keepdims=True))

    own, background = scale(of(scores)), at(BACKGROUND_PLACE)
    rival = np.where(of(places) == 0, at(1), at(0))
    cousins = (folds[candidates][..., None] == folds) & (candidates[..., None] != np.arange(len(folds)))
    spread = np.broadcast_to(scores[:, None], cousins.shape)
    support = scale(np.fmax.reduce(spread, axis=2, where=cousins, initial=-np.inf))
    columns = [own, own - background, own - rival, np.log1p(of(places)), ~np.isnan(of(scores))]
    columns.append(np.maximum(support - background, 0))
    if three is not None:
        columns.append(scale(of(three)) - own)
    return np.dstack(columns).astype(np.float32)
