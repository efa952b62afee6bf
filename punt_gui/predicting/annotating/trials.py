"""Searching the joined chains with some references hidden, and fitting the rankers and the error estimate on that."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from punt_gui.compute.in_threads import each_in_threads
from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Bools, Floats, Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.mixture import Population, share_above
from punt_gui.core.resampling import evenly_by
from punt_gui.models.fusion.ranker import Ranker, fit_ranker
from punt_gui.predicting.annotating.candidates import DomainCandidates, find_candidates
from punt_gui.predicting.annotating.choosing import DomainJudge, chosen_among
from punt_gui.predicting.annotating.context import context_features
from punt_gui.predicting.annotating.joined_chains import JoinedChain
from punt_gui.predicting.annotating.library import Library
from punt_gui.predicting.annotating.search import ChainSearch
from punt_gui.study.calibration import Calibration
from punt_gui.study.offers import count_features
from punt_gui.tuning.examples import CLOSE_RELATIVES, FEWEST_ROWS, as_novel

KNOWN, NOVEL, NO_DOMAIN = range(3)  # What a candidate lies on: a domain of a class that the library has, or lacks.
# In a chain's harder trial, the share of its classes that lose only the chain's domains, their families, or all.
HIDDEN_SHARES = {"domains": 0.2, "families": 0.25, "class": 0.55}
WEIGHTS = {"plain": 1.0, "harder": 0.4, "junk": 4.0}  # Of each kind of trial, as the rankers are fitted.
RIGHT_LIKENESS = 0.5  # A right cut shares this much of their union with the true one.
LEAST_PROBABILITY = 0.15  # Of a domain that is reported, at any target.
FOLDS, UNITS, PENALTY, STEPS = 3, 12, 15.0, 200


class Trial(NamedTuple):
    """One search of a chain. The arrays have an entry for each candidate."""

    chain: int
    kind: str  # A key of `WEIGHTS`.
    candidates: DomainCandidates
    company: Floats  # As the library gave it, with the references hidden.
    length: int
    right: Bools
    lies_on: Ints  # KNOWN, NOVEL or NO_DOMAIN.
    true_classes: Ints


def trials_of(library: Library, probe: Floats, number: int, chain: JoinedChain, vectors: Floats) -> list[Trial]:
    """`chain.rows` are places in the library. A chain's own references are always hidden; junk has none."""
    classes, trials = library.classes[chain.rows], []
    for kind, hidden in _hidings(library, chain.rows, number):
        left = library.without(hidden)
        candidates = find_candidates(ChainSearch(left, vectors), probe)
        if candidates is None:
            continue
        likeness, shared = candidates.cuts.likeness_to(chain.cuts), candidates.cuts.shared_with(chain.cuts)
        right = ((likeness >= RIGHT_LIKENESS) & (candidates.classes[:, None] == classes)).any(axis=1)
        states = np.append(np.where(np.isin(classes, library.classes[~hidden]), KNOWN, NOVEL), NO_DOMAIN)
        under = np.column_stack([shared, candidates.cuts.sizes / 3]).argmax(axis=1)
        company, true_classes = left.company(candidates.classes).astype(np.float16), np.append(classes, -1)[under]
        trials.append(Trial(number, kind, candidates, company, len(vectors), right, states[under], true_classes))
    return trials


def _hidings(library: Library, rows: Ints, seed: int) -> Iterator[tuple[str, Bools]]:
    own = np.isin(np.arange(len(library.ids)), rows)
    yield "plain" if len(rows) else "junk", own
    harder, random = own.copy(), np.random.default_rng(seed)
    for each in np.unique(library.classes[rows]):
        of_class, lost = library.classes == each, random.choice(list(HIDDEN_SHARES), p=list(HIDDEN_SHARES.values()))
        if lost != "domains":
            harder |= of_class if lost == "class" else np.isin(library.families, library.families[own & of_class])
    if (harder != own).any():
        yield "harder", harder


def fit_judge(trials: Sequence[Trial], probe: Floats, runner: Runner) -> tuple[DomainJudge, list[Floats]]:
    """The judge, and each trial's log-odds from rankers that never saw its chain."""
    if sum(trial.right.any() for trial in trials) < FOLDS * FEWEST_ROWS:
        raise PuntError(
            "too few references can be recognised from the others of their class; a pack needs more of each"
        )
    sizes = [len(trial.right) for trial in trials]
    folds = np.repeat([trial.chain % FOLDS for trial in trials], sizes)
    weights = np.repeat([WEIGHTS[trial.kind] for trial in trials], sizes)
    right = np.concatenate([trial.right for trial in trials])

    def cross_validated(features: Floats) -> tuple[list[Ranker], list[Floats]]:
        """Each candidate stands alone against "wrong"."""

        def without(fold: int) -> Ranker:
            used = folds != fold
            start = np.zeros((used.sum(), 1))
            return fit_ranker(
                features[used, None], start, right[used, None], weights[used], UNITS, PENALTY, steps=STEPS
            )

        rankers = each_in_threads(runner, "Fitting the rankers", without, range(FOLDS), FOLDS)
        log_odds = np.empty(len(right))
        for fold, ranker in enumerate(rankers):
            log_odds[folds == fold] = ranker(features[folds == fold])
        return rankers, np.split(log_odds, np.cumsum(sizes)[:-1])

    alone, first = cross_validated(np.vstack([trial.candidates.features for trial in trials]))
    contexts = (
        context_features(trial.candidates, log_odds, trial.company, trial.length)
        for trial, log_odds in zip(trials, first, strict=True)
    )
    in_context, second = cross_validated(np.vstack(list(contexts)))
    return DomainJudge(probe, alone, in_context), second


def calibrate(trials: Sequence[Trial], all_log_odds: Sequence[Floats], novel_share: float) -> Calibration:
    """How the log-odds of chosen domains fall, by what they lie on."""
    parts = []
    for trial, each in zip(trials, all_log_odds, strict=True):
        chosen = chosen_among(trial.candidates, each)
        is_plain = np.full(len(chosen), trial.kind == "plain")
        parts.append((each[chosen], trial.right[chosen], trial.lies_on[chosen], trial.true_classes[chosen], is_plain))
    log_odds, right, lies_on, classes, is_plain = map(np.concatenate, zip(*parts, strict=True))
    limit = float(np.log(LEAST_PROBABILITY / (1 - LEAST_PROBABILITY)))
    if min((is_plain & (lies_on == KNOWN)).sum(), (lies_on == NOVEL).sum()) < FEWEST_ROWS:
        raise PuntError("the references are too few to show how domains of known classes and of new ones score")
    ceiling = float(np.quantile(log_odds[right], CLOSE_RELATIVES))

    def population(name: str, rows: Bools, by_class: bool = False) -> list[Population]:
        """A list of one, or of none if there are too few rows."""
        if rows.sum() < FEWEST_ROWS:
            return []
        weights = evenly_by(classes[rows]) if by_class else np.ones(rows.sum())
        odds, accepted = log_odds[rows], log_odds[rows] > limit
        kinds = ~accepted, accepted, accepted & ~right[rows]
        curves = (tuple(share_above(odds, kind * weights / weights.sum()).round(7).tolist()) for kind in kinds)
        found = Population(name, False, 1.0, *curves)
        if (lies_on[rows] == KNOWN).all():
            return [found]
        return [as_novel(found, odds.max(), int(rows.sum()))]

    populations = (
        *population("domains of known classes", is_plain & (lies_on == KNOWN)),
        *population("close relatives", right & (log_odds >= ceiling)),
        *population("no domains", lies_on == NO_DOMAIN),
        *population("novel domains", lies_on == NOVEL),
        *population("novel domains, one to a class", lies_on == NOVEL, by_class=True),
    )
    unused = (0.0,) * (1 + count_features(()))  # The judge gives the log-odds, so there are no stages.
    return Calibration((), unused, populations, ceiling, novel_share, limit)
