"""Classifying unlabelled domains with a policy, keeping only each one's best classes in memory."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats, Ints, Strings, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.ranking import Top
from punt_gui.core.sparse import Sparse
from punt_gui.formats.ids import join_ids
from punt_gui.predicting.predictions import Predictions
from punt_gui.predicting.score_checks import Reduced, last_scores
from punt_gui.study.hit_lists import list_lengths
from punt_gui.study.policy import Policy, Rule
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.scores import QueryBatch, Scores


class _Reducer:
    """Reduces one scorer's batches, and checks that they are scores against the policy's references."""

    def __init__(self, policy: Policy, rule: Rule, names: Strings, where: str) -> None:
        self._rule, self._where = rule, where
        number = {name: i for i, name in enumerate(names)}
        if rule.pairwise:
            self._class_of = dict.fromkeys(policy.ignored, -1) | {d: number[c] for d, c in policy.references.items()}
        elif rule.is_fused:  # A corrected reference may have brought a class that the fit never saw.
            self._class_of = number
        else:
            self._class_of = {name: number[name] for name in rule.cutoffs}
        self._targets: Strings | None = None
        self._strangers: set[str] = set()
        self._any_known = False
        self._named = True  # Both the policy and the scores say what kind of score they have.

    def _meet(self, scores: Scores) -> None:
        self._rule.check(scores, self._where)
        self._targets, self._named = scores.targets, bool(scores.measure and self._rule.confidence.measure)
        classes = np.fromiter((self._class_of.get(name, -2) for name in scores.targets), dtype=np.int32)
        self._strangers.update(scores.targets[classes == -2])
        self._any_known |= bool((classes >= 0).any())
        self._classes = np.maximum(classes, -1)
        if not scores.pairwise:
            self._check_targets([])
            if not isinstance(scores.matrix, Sparse) and (missing := set(self._rule.cutoffs) - set(scores.targets)):
                self._refuse(f"the table has no column for {len(missing):,} of the policy's classes", missing)

    def reduce_all(self, batches: Iterable[QueryBatch], progress: Progress) -> Reduced:
        ids, tops = [strings([])], [Top.empty(0)]
        lengths: list[Ints] = [np.empty(0, dtype=int)]
        lasts: list[Floats] = [np.empty(0)]
        for batch in batches:
            scores = batch.scores
            if scores.targets is not self._targets:
                self._meet(scores)
            ids.append(batch.ids)
            tops.append(scores.best_classes(self._classes, self._rule.confidence.neighbours))
            lengths.append(list_lengths(scores.matrix))
            lasts.append(last_scores(scores))
            progress(f"Classifying by the {scorer_title(self._rule.scorer)} ({sum(map(len, ids)):,} queries)", None)
        queries, top = np.concatenate(ids), Top(*map(np.concatenate, zip(*tops, strict=True)))
        self._check_targets(queries)
        return Reduced(queries, top, np.concatenate(lengths), np.concatenate(lasts), self._named)

    def _check_targets(self, queries: Iterable[str]) -> None:
        """Hits among the queries themselves, as from a search of all against all, are no sign of other references."""
        strangers = self._strangers.difference(queries) if self._any_known else self._strangers
        if strangers:
            what = "references" if self._rule.pairwise else "classes"
            self._refuse(f"{len(strangers):,} of its targets are not among the policy's {what}", strangers)

    def _refuse(self, cause: str, names: set[str]) -> None:
        examples = ", ".join(map(repr, islice(sorted(names), 3)))
        raise PuntError(
            f"{self._where}: {cause} (such as {examples}). "
            "The cutoffs hold only for the reference set that they were tuned on."
        )


def best_classes(policy: Policy, rule: Rule, batches: Iterable[QueryBatch], progress: Progress) -> Top:
    """Of one stage, as places in the policy's classes, with the queries in the batches' order."""
    reducer = _Reducer(policy, rule, strings(policy.classes), f"the {rule.scorer} scores")
    return reducer.reduce_all(batches, progress).top


class Classified(NamedTuple):
    predictions: Predictions
    lists_are_cut: bool  # So short that the runner-up classes tell nothing.


def classify(
    policy: Policy,
    batches: Mapping[str, Iterable[QueryBatch]],
    queries: Iterable[str] | None = None,
    origins: Mapping[str, str] | None = None,
    progress: Progress = silent,
    inspect: Callable[[Rule, Reduced, str], bool] | None = None,
    queries_origin: str = "the list of queries",
) -> Classified:
    """Put the `queries`, or else every query in the batches, to the policy's cutoffs.

    `origins` names each scorer's input in messages. `inspect` sees each input, and tells if its lists are cut.
    """
    names, origins = strings(policy.classes), {name: f"the {name} scores" for name in batches} | dict(origins or {})
    ids = None if queries is None else strings(dict.fromkeys(queries))
    others = origins[policy.rules[0].scorer] if queries is None else queries_origin
    lists_are_cut = False
    placed = []
    rows: Ints
    for rule in policy.rules:
        reduced = _Reducer(policy, rule, names, origins[rule.scorer]).reduce_all(batches[rule.scorer], progress)
        if inspect:
            lists_are_cut |= inspect(rule, reduced, origins[rule.scorer])
        named, top = reduced.ids, reduced.top
        if ids is None:
            ids, rows = named, np.arange(len(named))
        else:
            rows = rows_of(named, ids, origins[rule.scorer], others)
        if queries is None:
            new = np.flatnonzero(rows < 0)
            rows[new] = len(ids) + np.arange(len(new))
            ids = np.concatenate([ids, named[new]])
        placed.append((rows, top))
    assert ids is not None
    tops = []
    while placed:
        (rows, part), top = placed.pop(0), Top.empty(len(ids) + 1)  # The last row takes those not asked for.
        top.classes[rows], top.scores[rows] = part
        tops.append(Top(top.classes[:-1], top.scores[:-1]))
    return Classified(Predictions(ids, names, policy.rules, tuple(tops), policy.tree), lists_are_cut)


def rows_of(named: Strings, ids: Strings, where: str, others: str) -> Ints:
    """Each program spells an id in its own way, so those of one file are joined to the others'."""
    rows = join_ids(named, ids)
    if len(named) and len(ids) and (rows < 0).all():
        raise PuntError(f"{where}: none of its queries, such as {named[0]!r}, is in {others}, which has {ids[0]!r}")
    if len(repeated := np.flatnonzero(np.bincount(rows[rows >= 0]) > 1)):
        first, second = named[rows == repeated[0]][:2]
        raise PuntError(f"{where}: both {first!r} and {second!r} stand for the query {ids[repeated[0]]!r}")
    return rows
