"""The fused model: rankers fitted by cross-validation over the references' families."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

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
from punt_gui.study.row_details import Contributions
from punt_gui.study.scores import Scores

FOLDS = 5
UNITS = 8
PENALTY = 10.0
SVM_PENALTY = 1.0
# The first features are class sizes, less the row's own family. Among classes of like size, a ranker that could
# favour the smaller would learn that the one which lacks a family is the row's own.
SIZES = 2
FEWEST_GROUPS = 2 * FOLDS
SMOOTHING = 0.01


class TooFewFamilies(PuntError):
    """The references hold too few examples to fit a ranker on."""


@dataclass(frozen=True, eq=False)
class Fusion:
    """Each fold has a ranker on all evidence but the SVM's, and one that adds the SVM's to it.

    They are apart because few references are as new to the SVMs as a test row is: too few to fit more than a line.
    """

    catalogue: Catalogue
    scales: dict[str, FeatureScale]
    rankers: list[tuple[Ranker, Ranker]]

    def score(self, evidence_sources: Mapping[str, Scores], lengths: Ints | None) -> Scores:
        """The chances of new queries' candidates."""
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
        main, svm = _inputs(evidence)
        return np.array([_empty(evidence) + first(main) + second(svm) for first, second in self.rankers])

    def arrays(self) -> Arrays:
        arrays = {"scales": np.array(list(self.scales.values()))}
        for stage, rankers in enumerate(zip(*self.rankers, strict=True)):
            arrays |= {f"{name}{stage}": np.array([getattr(one, name) for one in rankers]) for name in Ranker._fields}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], names: list[str], catalogue: Catalogue) -> "Fusion":
        scales = {name: FeatureScale(*values) for name, values in zip(names, arrays["scales"], strict=True)}
        first, second = (map(Ranker, *(arrays[f"{name}{stage}"] for name in Ranker._fields)) for stage in range(2))
        return cls(catalogue, scales, list(zip(first, second, strict=True)))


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
    groups = catalogue.sizes[catalogue.truth, 1]
    counts = (catalogue.truth >= 0) & (groups > 1)
    if len(set(catalogue.groups[counts])) < FEWEST_GROUPS or len(catalogue.classes) < 2:
        what = "families" if catalogue.labels.families_held_out else "rows"
        raise TooFewFamilies(
            f"the fused model needs two classes, and {FEWEST_GROUPS} reference {what} that share a class with another"
        )
    return counts / np.sqrt(np.maximum(catalogue.group_sizes, 1) * np.maximum(groups / 4, 1))


def fit_fusion(
    evidence_sources: Mapping[str, Scores],
    catalogue: Catalogue,
    lengths: Ints | None,
    seed: int,
    progress: Progress = silent,
) -> tuple[Fusion, Scores]:
    """The model, and the chances of the study's own rows: a reference's come from the fold that left its family out.

    A test row's class serves for its decoy alone, after the fit.
    """
    weights, folds = example_weights(catalogue), folds_of(catalogue, seed)
    svm_weights: Floats = np.zeros(len(weights))
    if svm := evidence_sources.get("svm"):
        fresh = _new_to_the_svm(svm, catalogue)
        svm_weights = _rebalanced(weights, fresh, np.isin(catalogue.truth, catalogue.target_classes(svm)))
        evidence_sources = {**evidence_sources, "svm": _only(svm, fresh)}
    scales = {name: FeatureScale.of(scores, catalogue) for name, scores in evidence_sources.items()}
    evidence = _all_evidence(gather(evidence_sources, scales, catalogue, lengths, True), len(folds), progress)
    (main, extra), given = _inputs(evidence), _empty(evidence) + _sampling_bias(evidence, catalogue, weights)
    right, rankers = evidence.candidates == catalogue.truth[:, None], []
    for fold in range(FOLDS):
        progress("Fitting the fused model", fold / FOLDS)
        rows = (weights > 0) & (folds != fold)
        first = fit_ranker(main[rows], given[rows], right[rows], weights[rows], UNITS, PENALTY, SIZES)
        rows &= svm_weights > 0
        start = given[rows] + first(main[rows])
        rankers.append((first, fit_ranker(extra[rows], start, right[rows], svm_weights[rows], 0, SVM_PENALTY)))
    fusion = Fusion(catalogue, scales, rankers)

    def held_out_logits(evidence: Evidence) -> Floats:
        logits = fusion.logits(evidence)
        return np.where(folds[:, None] < 0, logits.mean(axis=0), logits[folds, np.arange(len(folds))])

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


def _inputs(evidence: Evidence) -> tuple[Floats, Floats]:
    others = [features for name, features in evidence.features.items() if name != "svm"]
    svm = evidence.features.get("svm", np.zeros((*evidence.candidates.shape, 5)))
    return np.dstack([evidence.prior, *others]), svm * svm[..., 4:5]


def _empty(evidence: Evidence) -> Floats:
    return np.where(evidence.candidates < 0, -np.inf, 0)


def _sampling_bias(evidence: Evidence, catalogue: Catalogue, weights: Floats) -> Floats:
    """Logits that the fit is given and new queries are not, so that it need not learn how its examples came about.

    A class of one group is the right answer only for a reference in a class of two, and a split leaves few of those.
    A new family, though, is taken to join a class in proportion to the groups that it has.
    """
    groups = catalogue.sizes[:, 1]
    due = np.average(groups == 1, weights=groups)
    seen = min(due, np.average(groups[catalogue.truth] == 2, weights=weights))
    lone, other = np.log((np.array([seen, 1 - seen]) + SMOOTHING) / (np.array([due, 1 - due]) + SMOOTHING))
    return np.where(evidence.of_one_group, lone, other)


def _new_to_the_svm(svm: Scores, catalogue: Catalogue) -> Bools:
    """A class table flatters its training rows, and their kin."""
    seen = catalogue.groups[catalogue.labels.splits == TRAIN]
    return ~np.isin(catalogue.groups, [] if svm.pairwise else seen)


def _rebalanced(weights: Floats, kept: Bools, has_svm: Bools) -> Floats:
    """The `kept` rows' weights, with the classes that have an SVM at their share among all rows."""
    shares = np.ones(len(weights))
    for side in (has_svm, ~has_svm):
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
    return Scores(Sparse.from_cells(cells, len(candidates), True), catalogue.classes, False, measure="probability")
