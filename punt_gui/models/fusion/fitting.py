"""The fused model: rankers fitted by cross-validation over the references' families."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Arrays, Bools, Floats, Ints, lookup
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.core.resampling import deal
from punt_gui.core.sparse import Cells, Sparse, cells_of
from punt_gui.models.fusion.contributions import contributions_of
from punt_gui.models.fusion.evidence import Catalogue, Evidence, FeatureScale, gather
from punt_gui.models.fusion.ranker import Ranker, fit_ranker, probabilities
from punt_gui.study.labels import TRAIN
from punt_gui.study.model import DamagedModel
from punt_gui.study.row_details import Contributions
from punt_gui.study.scores import PROBABILITY, Scores

FOLDS = 5
UNITS = 8
PENALTY = 10.0
TABLE_PENALTY = 1.0
# The first features are class sizes, less the row's own family. Among classes of like size, a ranker that could
# favour the smaller would learn that the one which lacks a family is the row's own.
SIZE_FEATURES = 2
FEWEST_GROUPS = 2 * FOLDS
SMOOTHING = 0.01
UNDAMPED_GROUPS = 4  # A class with more groups than this counts for less than all of them would.
NO_TABLE_FEATURES = 5  # Columns of zeros, on which the second ranker is fitted if there is no class table.


class TooFewFamilies(PuntError):
    """The references hold too few examples to fit a ranker on."""


class RankerInputs(NamedTuple):
    """Each of shape (queries, places, features)."""

    main: Floats
    tables: Floats


class FoldRankers(NamedTuple):
    """`main` weighs all evidence but the class tables', and `tables` adds theirs."""

    main: Ranker
    tables: Ranker

    def takes(self, inputs: RankerInputs) -> bool:
        return self.main.takes(inputs.main) and self.tables.takes(inputs.tables)


@dataclass(frozen=True, eq=False)
class Fusion:
    """Each fold has a ranker on all evidence but that of the `class_tables`, and one that adds theirs to it.

    They are apart because few references are as new to a fitted classifier as a test row is: too few to fit more than
    a line.
    """

    catalogue: Catalogue
    scales: dict[str, FeatureScale]
    rankers: list[FoldRankers]
    class_tables: Sequence[str] = ()

    def score(self, evidence_sources: Mapping[str, Scores], lengths: Ints | None) -> Scores:
        """The probabilities of new queries' candidates."""
        found = gather(
            {name: evidence_sources[name] for name in self.scales}, self.scales, self.catalogue, lengths, False
        )
        parts = [
            (each.candidates, self._mean_logits(each), contributions_of(each, self._mean_logits)) for _, each in found
        ]
        candidates, logits, contributions = zip(*parts, strict=True)
        table = _table(np.concatenate(candidates), np.concatenate(logits), self.catalogue)
        return replace(table, contributions=Contributions.joined(contributions))

    def _mean_logits(self, evidence: Evidence) -> Floats:
        return self.logits(evidence).mean(axis=0)

    def logits(self, evidence: Evidence) -> Floats:
        """Shape (folds, queries, places)."""
        inputs = _inputs(evidence, self.class_tables)
        if not all(fold.takes(inputs) for fold in self.rankers):
            raise DamagedModel("its rankers do not fit its evidence")
        empty = _empty_place_logits(evidence)
        return np.array([empty + fold.main(inputs.main) + fold.tables(inputs.tables) for fold in self.rankers])

    def arrays(self) -> Arrays:
        arrays = {"scales": np.array(list(self.scales.values()))}
        for stage, rankers in enumerate(zip(*self.rankers, strict=True)):
            arrays |= {f"{name}{stage}": np.array([getattr(one, name) for one in rankers]) for name in Ranker._fields}
        return arrays

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], names: Sequence[str], class_tables: Sequence[str], catalogue: Catalogue
    ) -> "Fusion":
        if arrays["scales"].shape != (len(names), len(FeatureScale._fields)):
            raise DamagedModel("its scales do not fit its evidence")
        scales = {name: FeatureScale(*values) for name, values in zip(names, arrays["scales"], strict=True)}
        main, tables = (map(Ranker, *(arrays[f"{name}{stage}"] for name in Ranker._fields)) for stage in range(2))
        return cls(catalogue, scales, [FoldRankers(*pair) for pair in zip(main, tables, strict=True)], class_tables)


def folds_of(catalogue: Catalogue, seed: int) -> Ints:
    """Each reference's fold, and -1 for a test row."""
    known = catalogue.groups >= 0
    folds = np.full(len(known), -1)
    folds[known] = deal(catalogue.groups[known], FOLDS, seed)
    return folds


def example_weights(catalogue: Catalogue) -> Floats:
    """By row. Large families and classes are damped. A reference whose class has only its own group counts for nothing.

    Refuses if too few count.
    """
    groups_in_class = catalogue.groups_in_class[catalogue.truth]
    is_example = (catalogue.truth >= 0) & (groups_in_class > 1)
    if len(set(catalogue.groups[is_example])) < FEWEST_GROUPS or len(catalogue.classes) < 2:
        what = "families" if catalogue.labels.families_held_out else "rows"
        raise TooFewFamilies(
            f"the fused model needs two classes, and {FEWEST_GROUPS} reference {what} that share a class with another"
        )
    crowding = np.maximum(catalogue.group_sizes, 1) * np.maximum(groups_in_class / UNDAMPED_GROUPS, 1)
    return is_example / np.sqrt(crowding)


def fit_fusion(
    evidence_sources: Mapping[str, Scores],
    catalogue: Catalogue,
    lengths: Ints | None,
    seed: int,
    progress: Progress = silent,
    class_tables: Sequence[str] = (),
) -> tuple[Fusion, Scores]:
    """The model, and the probabilities of the study's rows: a reference's come from the fold that left its family out.

    `class_tables` names the sources that were fitted on the train rows, and so count only for other references.
    A test row's class serves for its decoy alone, after the fit.
    """
    weights, folds = example_weights(catalogue), folds_of(catalogue, seed)
    table_weights: Floats = np.zeros(len(weights))
    if class_tables:
        fresh, tables = _new_to_the_tables(catalogue), {name: evidence_sources[name] for name in class_tables}
        in_tables = [np.isin(catalogue.truth, catalogue.target_classes(table)) for table in tables.values()]
        table_weights = _rebalanced(weights, fresh, np.logical_or.reduce(in_tables))
        evidence_sources = {**evidence_sources, **{name: _only(table, fresh) for name, table in tables.items()}}
    if len(class_tables) == len(evidence_sources):  # The other rows have no evidence at all.
        weights = table_weights
        if len(set(catalogue.groups[weights > 0])) < FEWEST_GROUPS:
            raise TooFewFamilies(f"a fused model of class tables needs {FEWEST_GROUPS} threshold families or rows")
    scales = {name: FeatureScale.of(scores, catalogue) for name, scores in evidence_sources.items()}
    evidence = _all_evidence(gather(evidence_sources, scales, catalogue, lengths, True), len(folds), progress)
    inputs = _inputs(evidence, class_tables)
    offsets = _empty_place_logits(evidence) + _sampling_bias(evidence, catalogue, weights)
    is_right = evidence.candidates == catalogue.truth[:, None]

    def fit_without(fold: int) -> FoldRankers:
        progress("Fitting the fused model", fold / FOLDS)
        rows = (weights > 0) & (folds != fold)
        main = fit_ranker(
            inputs.main[rows], offsets[rows], is_right[rows], weights[rows], UNITS, PENALTY, SIZE_FEATURES
        )
        rows &= table_weights > 0
        so_far = offsets[rows] + main(inputs.main[rows])
        tables = fit_ranker(inputs.tables[rows], so_far, is_right[rows], table_weights[rows], 0, TABLE_PENALTY)
        return FoldRankers(main, tables)

    rankers = [fit_without(fold) for fold in range(FOLDS)]
    fusion = Fusion(catalogue, scales, rankers, class_tables)

    def held_out_logits(evidence: Evidence) -> Floats:
        logits = fusion.logits(evidence)
        is_test_row, of_own_fold = folds[:, None] < 0, logits[folds, np.arange(len(folds))]
        return np.where(is_test_row, logits.mean(axis=0), of_own_fold)

    def held_out(evidence: Evidence) -> Scores:
        return _table(evidence.candidates, held_out_logits(evidence), catalogue)

    own_classes = lookup(catalogue.labels.classes, catalogue.classes)
    decoys = _all_evidence(
        gather(evidence_sources, scales, catalogue, lengths, True, own_classes), len(folds), progress
    )
    contributions = contributions_of(evidence, held_out_logits)
    return fusion, replace(held_out(evidence), decoys=held_out(decoys).matrix, contributions=contributions)


def _all_evidence(gathered: Iterable[tuple[slice, Evidence]], n_rows: int, progress: Progress) -> Evidence:
    parts = []
    for rows, part in gathered:
        progress("Gathering the evidence", rows.start / n_rows)
        parts.append(part)
    return Evidence(
        np.concatenate([part.candidates for part in parts]),
        np.concatenate([part.prior for part in parts]),
        {name: np.concatenate([part.features[name] for part in parts]) for name in parts[0].features},
    )


def _inputs(evidence: Evidence, class_tables: Sequence[str]) -> RankerInputs:
    """A table adds nothing to a candidate that it has no score for."""
    others = [features for name, features in evidence.features.items() if name not in class_tables]
    tables = [evidence.features_where_scored(name) for name in class_tables]
    no_table = np.zeros((*evidence.candidates.shape, NO_TABLE_FEATURES))
    return RankerInputs(np.dstack([evidence.prior, *others]), np.dstack(tables or [no_table]))


def _empty_place_logits(evidence: Evidence) -> Floats:
    return np.where(evidence.candidates < 0, -np.inf, 0)


def _sampling_bias(evidence: Evidence, catalogue: Catalogue, weights: Floats) -> Floats:
    """Logits that the fit is given and new queries are not, so that it need not learn how its examples came about.

    A class of one group is the right answer only for a reference in a class of two, and a split leaves few of those.
    A new family, though, is taken to join a class in proportion to the groups that it has.
    """
    groups = catalogue.groups_in_class
    # The share of right answers that are classes of one group: for new families, and among the examples.
    expected = np.average(groups == 1, weights=groups)
    seen = min(expected, np.average(groups[catalogue.truth] == 2, weights=weights))
    of_one_group = np.log((seen + SMOOTHING) / (expected + SMOOTHING))
    of_several = np.log((1 - seen + SMOOTHING) / (1 - expected + SMOOTHING))
    return np.where(evidence.of_one_group, of_one_group, of_several)


def _new_to_the_tables(catalogue: Catalogue) -> Bools:
    """A class table flatters its training rows, and the rest of their groups."""
    return ~np.isin(catalogue.groups, catalogue.groups[catalogue.labels.splits == TRAIN])


def _rebalanced(weights: Floats, kept: Bools, in_table: Bools) -> Floats:
    """The `kept` rows' weights, with the classes that are in a table at their share among all rows."""
    shares = np.ones(len(weights))
    for side in (in_table, ~in_table):
        if weights[side].any():
            shares[side] = np.average(kept[side], weights=weights[side])
    return weights * kept * shares.min() / np.maximum(shares, 1e-9)


def _only(scores: Scores, rows: Bools) -> Scores:
    if not isinstance(scores.matrix, Sparse):
        return replace(scores, matrix=np.where(rows[:, None], scores.matrix, np.nan))
    cells = cells_of(scores.matrix, 0, len(rows))
    return replace(scores, matrix=Sparse.from_cells(cells.take(rows[cells.row]), len(rows), True))


def _table(candidates: Ints, logits: Floats, catalogue: Catalogue) -> Scores:
    row, place = np.nonzero(candidates >= 0)
    cells = Cells(row, candidates[row, place], probabilities(logits)[row, place].astype(np.float32))
    return Scores(Sparse.from_cells(cells, len(candidates), True), catalogue.classes, False, measure=PROBABILITY)
