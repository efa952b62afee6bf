"""Each query's candidate classes, and what every scorer has to say about each."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, Strings, lookup, strings
from punt_gui.core.lra import FLOOR
from punt_gui.core.sparse import Cells, blocks
from punt_gui.study.labels import Labels
from punt_gui.study.scores import Scores

PLACES = 12
BACKGROUND_PLACE = 8
ROWS_AT_ONCE = 256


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
    def sibling_groups(self) -> Ints:
        """By class, a number that it shares with its siblings in the class tree."""
        return self.labels.tree.sibling_groups(self.classes)

    @cached_property
    def group_sizes(self) -> Ints:
        """By row, how many references are of both its class and its group."""
        _, cell, sizes = np.unique([self.truth, self.groups], axis=1, return_inverse=True, return_counts=True)
        return np.where(self.truth < 0, 0, sizes[cell.ravel()])

    @cached_property
    def references_in_class(self) -> Ints:
        return np.bincount(self.truth[self.truth >= 0])

    @cached_property
    def groups_in_class(self) -> Floats:
        known = self.truth >= 0
        return np.rint(np.bincount(self.truth[known], 1 / self.group_sizes[known]))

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


class PriorFeatures(NamedTuple):
    """What is known of a candidate before any score, in the rankers' order. The query's own group does not count."""

    log_references: Floats
    log_groups: Floats
    log_query_length: Floats


class SourceFeatures(NamedTuple):
    """What one source says of a candidate, in the rankers' order. Scores are on the source's `FeatureScale`."""

    score: Floats
    lead_over_background: Floats
    lead_over_rival: Floats
    log_place: Floats
    has_score: Bools
    sibling_support: Floats  # By how much the best other class under the same parent is above the background.
    three_hit_shortfall: Floats | None  # The mean of its best three hits, less its best. Only pairwise scores have it.


def _stacked(features: PriorFeatures | SourceFeatures) -> Floats:
    return np.dstack([feature for feature in features if feature is not None]).astype(np.float32)


class Evidence(NamedTuple):
    candidates: Ints  # Shape (queries, places); -1 for an empty place.
    prior: Floats  # Shape (queries, places, features), with the `PriorFeatures`.
    features: dict[str, Floats]  # Likewise, with each source's `SourceFeatures`.

    @property
    def of_one_group(self) -> Bools:
        """By candidate, not counting the query's own group."""
        return self.prior[..., PriorFeatures._fields.index("log_groups")] == 0

    def features_where_scored(self, source: str) -> Floats:
        """A source's features, with zeros for each candidate that it has no score for."""
        features = self.features[source]
        has_score = features[..., SourceFeatures._fields.index("has_score"), None]
        return features * has_score


class _ScoredClasses(NamedTuple):
    """Each query's own list of the classes that some source scores, so that the work does not grow with the others."""

    classes: Ints  # Shape (queries, columns), rising. Class 0, with no score, fills the end of a list.
    column_of: Ints  # Shape (queries, all classes).

    @classmethod
    def of(cls, sources: Iterable[Cells], n_queries: int, n_classes: int) -> "_ScoredClasses":
        is_scored = np.zeros((n_queries, n_classes), dtype=bool)
        for cells in sources:
            is_scored[cells.row, cells.column] = True
        column_of, (query, scored) = np.cumsum(is_scored, axis=1, dtype=np.int32) - 1, np.nonzero(is_scored)
        classes = np.zeros((n_queries, max(column_of[:, -1].max() + 1, min(PLACES, n_classes))), dtype=int)
        classes[query, column_of[query, scored]] = scored
        return cls(classes, column_of)

    def dense(self, cells: Cells) -> Floats:
        """Shape (queries, columns), NaN for no score."""
        scores = np.full(self.classes.shape, np.nan)
        scores[cells.row, self.column_of[cells.row, cells.column]] = cells.value
        return scores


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

    def class_scores(name: str, rows: slice, neighbours: int) -> Cells:
        cells = evidence_sources[name].by_class(rows.start, rows.stop, targets[name], groups, neighbours)
        if hidden is not None:
            cells = cells.take(cells.column != hidden[cells.row])
        return cells._replace(row=cells.row - rows.start)

    for start in range(0, n_queries, ROWS_AT_ONCE):
        rows = slice(start, min(start + ROWS_AT_ONCE, n_queries))
        cells = {name: class_scores(name, rows, 1) for name in evidence_sources}
        scored = _ScoredClasses.of(cells.values(), rows.stop - rows.start, len(catalogue.classes))
        scores = {name: scored.dense(each) for name, each in cells.items()}
        places = {name: _places(each) for name, each in scores.items()}
        votes = _reciprocal_rank_votes(scores, places)
        chosen = np.argsort(-votes, axis=1, kind="stable")[:, :PLACES]
        candidates, siblings = np.take_along_axis(scored.classes, chosen, 1), catalogue.sibling_groups[scored.classes]
        features = {}
        for name, source in evidence_sources.items():
            of_three_hits = scored.dense(class_scores(name, rows, 3)) if source.pairwise else None
            features[name] = _stacked(
                _source_features(scores[name], of_three_hits, places[name], chosen, scales[name], siblings)
            )
        n_references, n_groups = _class_sizes(candidates, catalogue, rows if own_rows else None)
        length = np.broadcast_to(1 if lengths is None else lengths[rows, None], candidates.shape)
        prior = PriorFeatures(_log_count(n_references), _log_count(n_groups), _log_count(length))
        is_candidate = (np.take_along_axis(votes, chosen, 1) > 0) & (n_references > 0)
        yield rows, Evidence(np.where(is_candidate, candidates, -1), _stacked(prior), features)


def _reciprocal_rank_votes(scores: Mapping[str, Floats], places: Mapping[str, Ints]) -> Floats:
    """By query and class: each source gives 1 to its best class, ½ to its second, and so on."""
    return np.asarray(sum(np.where(np.isnan(scores[name]), 0, 1 / (1 + places[name])) for name in scores))


def _class_sizes(candidates: Ints, catalogue: Catalogue, own_rows: slice | None) -> tuple[Ints, Floats]:
    """Each candidate's references, and groups of them. For the study's `own_rows`, without the row's own group."""
    n_references, n_groups = catalogue.references_in_class[candidates], catalogue.groups_in_class[candidates]
    if own_rows is None:
        return n_references, n_groups
    is_own_class = candidates == catalogue.truth[own_rows, None]
    return n_references - is_own_class * catalogue.group_sizes[own_rows, None], n_groups - is_own_class


def _log_count(counts: np.ndarray) -> Floats:
    return np.log(np.maximum(counts, 1).astype(np.float32))


def _places(scores: Floats) -> Ints:
    """Each class's place from 0, up to a limit at which those with no score stand."""
    limit = 4 * PLACES
    best = np.argsort(-scores, axis=1, kind="stable")[:, :limit]
    places = np.full(scores.shape, limit)
    np.put_along_axis(places, best, np.arange(best.shape[1]), 1)
    return np.where(np.isnan(scores), limit, places)


def _source_features(
    scores: Floats,
    of_three_hits: Floats | None,
    places: Ints,
    candidates: Ints,
    scale: FeatureScale,
    sibling_groups: Ints,
) -> SourceFeatures:
    """The arrays are by query and column of `_ScoredClasses`, but for `candidates`, which names some such columns."""

    def of_candidates(by_class: np.ndarray) -> np.ndarray:
        return np.take_along_axis(by_class, candidates, 1)

    def score_at(place: int) -> Floats:
        return scale(np.fmax.reduce(scores, axis=1, where=places == place, initial=-np.inf, keepdims=True))

    score, place = scale(of_candidates(scores)), of_candidates(places)
    background = score_at(BACKGROUND_PLACE)
    rival = np.where(place == 0, score_at(1), score_at(0))
    best_sibling = scale(_best_sibling_scores(scores, candidates, sibling_groups))
    return SourceFeatures(
        score=score,
        lead_over_background=score - background,
        lead_over_rival=score - rival,
        log_place=np.log1p(place),
        has_score=~np.isnan(of_candidates(scores)),
        sibling_support=np.maximum(best_sibling - background, 0),
        three_hit_shortfall=None if of_three_hits is None else scale(of_candidates(of_three_hits)) - score,
    )


def _best_sibling_scores(scores: Floats, candidates: Ints, sibling_groups: Ints) -> Floats:
    """For each candidate, the best score of another class with the same parent; -inf if there is none."""
    own_groups = np.take_along_axis(sibling_groups, candidates, 1)
    same_parent = own_groups[..., None] == sibling_groups[:, None]  # Shape (queries, places, columns).
    is_sibling = same_parent & (candidates[..., None] != np.arange(scores.shape[1]))
    for_each_place = np.broadcast_to(scores[:, None], is_sibling.shape)
    return np.fmax.reduce(for_each_place, axis=2, where=is_sibling, initial=-np.inf)
