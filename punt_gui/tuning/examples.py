"""The labelled queries that a calibration is fitted on: test rows, decoys and junk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints
from punt_gui.core.logistic import fit_logistic
from punt_gui.core.mixture import GRID, Population, share_above
from punt_gui.core.punting import Stage
from punt_gui.core.ranking import Top
from punt_gui.core.resampling import evenly_by
from punt_gui.study.calibration import LOWEST_FLOOR, Calibration, Rung
from punt_gui.study.costs import Rounds
from punt_gui.study.decoys import Decoys, has_decoys
from punt_gui.study.fold_model import FoldIndex
from punt_gui.study.labels import TRAIN
from punt_gui.study.offers import Offers, StageFeatures, offer_features
from punt_gui.study.outcome import Truth
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer

FEWEST_ROWS = 5
# A model that was fitted with a class in view rejects its decoys a little more easily than a really new class.
DECOY_ALLOWANCE = 1.25
# A new family may outscore every decoy, so one such family is counted in. Families of one class are much alike, so
# at most this many to a class count as evidence against that.
FAMILIES_PER_CLASS = 3
CLOSE_RELATIVES = 0.8  # The quantile of right answers' log-odds from which a query counts as one.
JUNK_SHARE = 0.004  # Of the study's junk sequences, the most that may pass.
FLOORS = (LOWEST_FLOOR, 0.0, 1.0, 2.0, 3.0, 4.0, 6.0)  # The log-odds that an early answer may be asked to have.


@dataclass(frozen=True, eq=False)
class Sample:
    """Labelled queries: what the stages offer for each, and its class and family."""

    offers: Offers
    classes_in_fold: Floats
    classes: Ints
    families: Ints
    likeness: Floats | None  # To a domain, by the junk probe.
    early: tuple["Sample", ...] = ()  # The same queries at the end of each round but the last.

    def take(self, rows: Bools) -> "Sample":
        likeness = None if self.likeness is None else self.likeness[rows]
        by_row = self.classes_in_fold[rows], self.classes[rows], self.families[rows]
        return Sample(self.offers.take(rows), *by_row, likeness, tuple(each.take(rows) for each in self.early))

    def stopping(self, calibration: Calibration, floor: float) -> "Sample":
        """As `punt apply` would see them: each up to the first of the calibration's exits that suffices for it."""
        asked, samples = np.full(len(self.classes), len(self.offers.tops)), {len(s.offers.tops): s for s in self.early}
        for early in reversed(calibration.exits):
            so_far = samples[len(early.stages)]
            asked[early.suffices(so_far.offers, so_far.log_odds(early), so_far.likeness, floor)] = len(early.stages)
        return replace(self, offers=replace(self.offers, asked=asked))

    @property
    def right(self) -> Bools:
        return self.offers.offered == self.classes

    def features(self, stages: Sequence[StageFeatures]) -> Floats:
        return offer_features(self.offers, stages, self.classes_in_fold)

    def log_odds(self, calibration: Calibration) -> Floats:
        return calibration.log_odds(self.offers, self.classes_in_fold)


@dataclass(frozen=True, eq=False)
class Examples:
    """One setting's offers for test rows of known classes, for decoys, and for junk if the study has any."""

    scorers: Sequence[ThresholdedScorer]
    known: Sample
    decoys: Sample
    junk: Sample | None
    class_sizes: Ints

    def without(self, families: Ints) -> "Examples":
        known, decoys = (each.take(~np.isin(each.families, families)) for each in (self.known, self.decoys))
        return replace(self, known=known, decoys=decoys)

    def fit(self, novel_share: float, uses_runner_up: bool = True) -> Calibration | None:
        """None if there is too little to go on."""
        if not (model := self._model(novel_share, uses_runner_up)):
            return None
        every_stage = self._rung(model, np.inf)
        early = (self._first(at)._model(novel_share, uses_runner_up) for at in range(len(self.known.early)))
        model = replace(model, exits=tuple(filter(None, early)))
        rungs = tuple(self._rung(model, floor) for floor in FLOORS if model.exits)
        return replace(model, populations=every_stage.populations, ceiling=every_stage.ceiling, rungs=rungs)

    def _first(self, at: int) -> "Examples":
        """Up to the end of one of the early rounds."""
        known, decoys, junk = self.known.early[at], self.decoys.early[at], self.junk and self.junk.early[at]
        return Examples(self.scorers[: len(known.offers.tops)], known, decoys, junk, self.class_sizes)

    def _model(self, novel_share: float, uses_runner_up: bool) -> Calibration | None:
        """As yet without populations."""
        known, decoys = self.known, self.decoys
        if known.right.sum() < FEWEST_ROWS or not all(has_decoys(each.study, each.name) for each in self.scorers):
            return None
        stages = tuple(
            StageFeatures.fit(top, thresholded.ranking.scale, thresholded.scores.is_fused, uses_runner_up)
            for thresholded, top in zip(self.scorers, decoys.offers.tops, strict=True)
        )
        known_weights, decoy_weights = np.sqrt(evenly_by(known.families)), np.sqrt(evenly_by(decoys.classes))
        coefficients = fit_logistic(
            np.vstack([known.features(stages), decoys.features(stages)]),
            np.append(known.right, np.zeros(len(decoy_weights), dtype=bool)),
            np.append(known_weights, decoy_weights * known_weights.sum() / decoy_weights.sum()),
        )
        model = Calibration(stages, tuple(coefficients.tolist()), (), 0.0, novel_share)
        return self._with_junk_limits(model, known.log_odds(model))

    def _rung(self, model: Calibration, floor: float) -> Rung:
        known, decoys = self.known.stopping(model, floor), self.decoys.stopping(model, floor)
        known_odds, decoy_odds = known.log_odds(model), decoys.log_odds(model)
        ceiling = float(np.quantile(known_odds[known.right], CLOSE_RELATIVES))
        close = known.right & (known_odds >= ceiling)
        by_class = evenly_by(decoys.classes)
        populations = (
            _population("test rows", known, known_odds, np.ones(len(known_odds))),
            _population("test rows, one to a class", known, known_odds, evenly_by(known.classes)),
            _population("close relatives", known, known_odds, close.astype(float)),
            _novel_population("novel domains", decoys, decoy_odds, by_class * self.class_sizes[decoys.classes]),
            _novel_population("novel domains, one to a class", decoys, decoy_odds, by_class),
        )
        return Rung(floor, populations, ceiling)

    def _with_junk_limits(self, model: Calibration, known_odds: Floats) -> Calibration:
        """Only junk that the cutoffs accept needs to be stopped."""
        if self.junk is None or not (accepted := self.junk.offers.accepted).any():
            return model
        passing = np.sort(self.junk.log_odds(model)[accepted])[::-1]
        allowed = max(0, int(JUNK_SHARE * len(accepted)) - 1)
        by_log_odds = replace(model, junk_limit=float(passing[allowed]) if len(passing) > allowed else None)
        if self.junk.likeness is None:
            return by_log_odds
        by_probe = replace(by_log_odds, probe_limit=float(self.junk.likeness[accepted].max()))
        wanted = self.known.offers.accepted & self.known.right
        return min(
            by_log_odds, by_probe, key=lambda each: each.like_junk(known_odds, self.known.likeness)[wanted].sum()
        )


def _population(name: str, sample: Sample, log_odds: Floats, weights: Floats) -> Population:
    accepted, has_hit = sample.offers.accepted, sample.offers.offered >= 0
    hit_rate = float(np.average(has_hit, weights=weights))
    weights = weights * has_hit / max((weights * has_hit).sum(), 1e-12)
    curves = (share_above(log_odds, weights * rows) for rows in (~accepted, accepted, accepted & ~sample.right))
    return Population(name, False, hit_rate, *map(_rounded, curves))


def _novel_population(name: str, decoys: Sample, log_odds: Floats, weights: Floats) -> Population:
    n_families = min(len(np.unique(decoys.families)), FAMILIES_PER_CLASS * len(np.unique(decoys.classes)))
    return as_novel(_population(name, decoys, log_odds, weights), log_odds.max(), n_families)


def as_novel(population: Population, best_log_odds: float, n_families: int) -> Population:
    """Every answer to a decoy is wrong. The unseen family's log-odds fall off beyond the best decoy's."""
    unseen = np.exp(-np.maximum(GRID - best_log_odds, 0)) / n_families
    wrong = np.minimum(DECOY_ALLOWANCE * np.array(population.accepted) + unseen, 1)
    return replace(population, novel=True, wrong=_rounded(wrong))


def _rounded(shares: Floats) -> tuple[float, ...]:
    """So that a policy file is short, and the same on every machine."""
    return tuple(np.round(shares, 7).tolist())


class Calibrator:
    """Gathers a study's examples for any setting. The references' decoys add to the test rows' few classes."""

    def __init__(self, study: Study, truth: Truth) -> None:
        self._study, self._truth, labels = study, truth, study.labels
        self._classes = study.truth.copy()
        self._classes[labels.test_rows] = truth.classes
        self._is_known = study.references_by_class(len(truth.names)) > 0
        self.folds = FoldIndex.of(truth.tree, truth.names, self._is_known)
        self._test_rows = labels.sample_of(labels.test_rows)
        rows = np.concatenate([self._test_rows, labels.sample_of(labels.reference_rows)])
        self._decoys = Decoys(study, rows, self._classes[rows])

    @cached_property
    def _unfitted(self) -> Bools:
        """A class table was taught to reject its training rows and their families, which makes them poor decoys."""
        groups = self._study.groups[0]
        return ~np.isin(groups, groups[self._study.labels.splits == TRAIN])

    def examples(self, settings: Settings) -> Examples:
        study, decoys, rhos = self._study, self._decoys, list(settings.rhos.values())
        scorers = [ThresholdedScorer.of(study, name, settings) for name in settings.stages]

        def offers(tops: list[Top], stages: Iterable[Stage] | None = None) -> Offers:
            stages = stages or map(ThresholdedScorer.stage, scorers, tops)
            accepted_by = [stage.critical <= rho for stage, rho in zip(stages, rhos, strict=True)]
            return Offers(tops, accepted_by, [thresholded.scores.is_fused for thresholded in scorers])

        rows = self._test_rows[self._is_known[self._classes[self._test_rows]]]
        known = self._sample(settings, offers([thresholded.ranking.top.take(rows) for thresholded in scorers]), rows)
        hidden = offers([decoys.top(thresholded) for thresholded in scorers], map(decoys.stage, scorers))
        novel = self._sample(settings, hidden, decoys.rows, decoys.hidden)
        if not all(study.scorers[name].pairwise for name in settings.stages):
            novel = novel.take(self._unfitted[decoys.rows])
        junk_tops = [
            study.top_classes(thresholded.name, matrix, thresholded.confidence.neighbours)
            for thresholded in scorers
            if (matrix := study.scorers[thresholded.name].junk) is not None
        ]
        junk = self._sample(settings, offers(junk_tops), None) if len(junk_tops) == len(scorers) else None
        return Examples(scorers, known, novel, junk, np.bincount(self._classes))

    def _sample(self, settings: Settings, offers: Offers, rows: Ints | None, hidden: Ints | None = None) -> Sample:
        """Of some of the study's `rows`, or else of its junk."""
        study, unlabelled = self._study, np.full(len(offers.accepted), -1)
        classes, families = (
            unlabelled if rows is None else each[rows] for each in (self._classes, study.labels.family_codes)
        )

        def after(n_stages: int) -> Sample:
            so_far, probe = offers.first(n_stages), study.model and study.model.probe_for(settings.stages[:n_stages])
            likeness = None if not probe else probe.junk if rows is None else probe.rows[rows]
            return Sample(so_far, self.folds.crowding(so_far.offered, hidden), classes, families, likeness)

        rounds = Rounds.of(study, settings.stages)
        return replace(after(len(settings.stages)), early=tuple(map(after, rounds.starts[1:])) if rounds else ())
