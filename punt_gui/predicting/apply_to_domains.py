"""Putting new sequences, structures or embeddings to a policy, against every labelled domain of its study."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Bools, Ints, Strings, strings
from punt_gui.core.progress import Note, Progress
from punt_gui.formats.embeddings import EmbeddingsLike, IdsLike
from punt_gui.models.from_embeddings import read_new_embeddings
from punt_gui.models.new_domains import StudyScorer
from punt_gui.predicting.batch_screening import BatchScreening
from punt_gui.predicting.classify import rows_of
from punt_gui.predicting.estimating import with_estimate
from punt_gui.predicting.lazy_cascade import LazyCascade
from punt_gui.predicting.predictions import Predictions
from punt_gui.predicting.screening import Screen
from punt_gui.predicting.support import SupportKeeper
from punt_gui.scorers.base import Domains
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.sequence.alignment import align
from punt_gui.study.calibration import LOWEST_FLOOR
from punt_gui.study.labels import Labels
from punt_gui.study.policy import Policy
from punt_gui.study.study import Study

NEAR_COPY_ALLOWANCE = 0.2  # Near copies take their relative's class if that errs by at most this part of the target.


@dataclass(frozen=True)
class NewDomains:
    """Queries, and those of the study's scorers that can score them."""

    scorer: StudyScorer
    domains: Domains
    runner: Runner

    @classmethod
    def read(
        cls,
        policy: Policy,
        study: Study,
        sequences: str | Path | None,
        structures: str | Path | None,
        profile_db: str | Path | None,
        runner: Runner,
        note: Note,
    ) -> "NewDomains":
        scorer = StudyScorer(study, policy.settings.stages, runner, profile_db, note, _every_row(policy, study))
        return cls(scorer, scorer.read(sequences, structures, note), runner)

    @classmethod
    def embedded(
        cls,
        policy: Policy,
        study: Study,
        embeddings: EmbeddingsLike,
        ids: IdsLike | None,
        queries: Sequence[str] | None,
        runner: Runner,
        note: Note,
    ) -> "NewDomains":
        domains = read_new_embeddings(study, embeddings, ids, queries, runner.progress, note)
        needed = study.inputs_of(policy.settings.stages)
        modelled = [name for name in needed if study.model and name in study.model.classifiers]
        if modelled != needed:
            # Score files hold hits to the study's references alone, so its test rows cannot join those.
            return cls(StudyScorer(study, modelled, runner), domains, runner)
        return cls(
            StudyScorer(study, policy.settings.stages, runner, labels=_every_row(policy, study)), domains, runner
        )

    def serves(self, policy: Policy) -> bool:
        """Whether no stage needs a score file."""
        return set(policy.settings.stages) <= set(self.scorer.names)

    def classify(
        self,
        policy: Policy,
        queries: Iterable[str] | None,
        beyond_cutoffs: bool,
        hits_kept: int,
        progress: Progress,
    ) -> Predictions:
        return classify_domains(policy, self.scorer, self.domains, queries, beyond_cutoffs, hits_kept, progress)


def _every_row(policy: Policy, study: Study) -> Labels:
    return study.labels.corrected(policy.corrected_test_rows).all_as_references()


def classify_domains(
    policy: Policy,
    scorer: StudyScorer,
    domains: Domains,
    queries: Iterable[str] | None,
    beyond_cutoffs: bool,
    hits_kept: int,
    progress: Progress,
) -> Predictions:
    """Yet to be given their estimate. Unless `beyond_cutoffs`, no query is refused, and no answer will be withheld."""
    policy = replace(policy, references=scorer.labels.references(), ignored=())
    ids, by_row = _place(domains, queries)
    keeper = SupportKeeper(policy.references, hits_kept)
    cascade = LazyCascade(policy, scorer, ids, by_row, keeper, progress)
    screen = Screen(scorer.database, scorer.labels, _near_copy_error(policy, scorer) if beyond_cutoffs else None)
    screening = BatchScreening(screen, by_row, beyond_cutoffs, progress)
    cascade.advance(LOWEST_FLOOR, screening.is_open(len(ids)))
    predictions = cascade.predictions()
    if beyond_cutoffs:
        screening.check_lengths(predictions.with_folds(policy))
        predictions = send_on_withheld(cascade, policy, screening.applied_to, screening.is_open(len(ids)))
    predictions = screening.applied_to(predictions).with_support(keeper).with_folds(policy)
    _align_best_hits(predictions, by_row, scorer, progress)
    return replace(predictions, domains={ids[row]: domain for row, domain in by_row.items()})


def _place(domains: Domains, queries: Iterable[str] | None) -> tuple[Strings, dict[int, Domain]]:
    """The ids to answer, and the domain of each row that has one."""
    ids = strings(domain.id for domain in domains)
    rows: Ints = np.arange(len(ids))
    if queries is not None:
        named, ids = ids, strings(dict.fromkeys(queries))
        rows = rows_of(named, ids, "the new domains", "the list of queries")
    return ids, {row: domain for row, domain in zip(rows.tolist(), domains, strict=True) if row >= 0}


def _near_copy_error(policy: Policy, scorer: StudyScorer) -> float | None:
    error = scorer.near_copy_error
    return error if error is not None and error <= NEAR_COPY_ALLOWANCE * (policy.target_error or 0) else None


def send_on_withheld(
    cascade: LazyCascade, policy: Policy, screened: Callable[[Predictions], Predictions], is_open: Bools
) -> Predictions:
    """Asks later stages about the early answers that the batch's target would withhold, until there are none."""
    predictions = cascade.predictions()
    while (floor := _higher_floor(screened(predictions), policy)) is not None:
        cascade.advance(floor, is_open)
        predictions = cascade.predictions()
    return predictions


def _higher_floor(predictions: Predictions, policy: Policy) -> float | None:
    """If the batch's target would withhold answers that not every stage has seen, the floor that sends them on."""
    if not policy.calibration or not policy.calibration.exits:
        return None
    estimated = with_estimate(predictions, policy, policy.calibration, fixed=False)
    assert estimated.log_odds is not None
    return policy.calibration.floor_above(estimated.log_odds[estimated.withheld & estimated.offers.stopped_early])


def _align_best_hits(
    predictions: Predictions, queries: Mapping[int, Domain], scorer: StudyScorer, progress: Progress
) -> None:
    hits, reference_rows = predictions.hits, scorer.labels.reference_rows
    for done, (row, domain) in enumerate(queries.items()):
        progress("Aligning the best hits", done / len(queries))
        if hits and (target := hits.targets[row, 0]) >= 0:
            aligned = align(domain.sequence, scorer.database[reference_rows[target]].sequence)
            hits.ranges[row] = aligned.query_start, aligned.query_end
