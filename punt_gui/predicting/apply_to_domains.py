"""Putting new sequences, structures or embeddings to a policy, against every labelled domain of its study."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Floats
from punt_gui.core.progress import Note, Progress
from punt_gui.formats.embeddings import EmbeddingsLike, IdsLike
from punt_gui.formats.ids import join_ids
from punt_gui.models.from_embeddings import read_new_embeddings
from punt_gui.models.new_domains import StudyScorer
from punt_gui.predicting.classify import classify
from punt_gui.predicting.predictions import Predictions
from punt_gui.predicting.screening import Screen
from punt_gui.predicting.support import SupportKeeper
from punt_gui.scorers.base import Domains
from punt_gui.scorers.sequence.alignment import align
from punt_gui.study.labels import Labels
from punt_gui.study.policy import Policy
from punt_gui.study.study import Study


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
        only_whole_domains: bool,
        hits_kept: int,
        progress: Progress,
    ) -> Predictions:
        return classify_domains(policy, self.scorer, self.domains, queries, only_whole_domains, hits_kept, progress)


def _every_row(policy: Policy, study: Study) -> Labels:
    return study.labels.corrected(policy.corrected_test_rows).all_as_references()


def classify_domains(
    policy: Policy,
    scorer: StudyScorer,
    domains: Domains,
    queries: Iterable[str] | None,
    only_whole_domains: bool,
    hits_kept: int,
    progress: Progress,
) -> Predictions:
    policy = replace(policy, references=scorer.labels.references(), ignored=())
    keeper = SupportKeeper(policy.references, hits_kept)
    predictions = classify(policy, scorer.batches(domains, keeper.see), queries, progress=progress).predictions
    predictions = predictions.with_support(keeper)
    screen, offers = Screen(scorer.database, scorer.labels), predictions.offers
    hits, refusals, copies, by_id = predictions.hits, {}, {}, {}
    with_close_relative = set()
    rows = join_ids((domain.id for domain in domains), predictions.ids).tolist()
    for done, (row, domain) in enumerate(zip(rows, domains, strict=True)):
        progress("Checking that each query is one domain", done / len(domains))
        if row < 0:
            continue
        by_id[predictions.ids[row]] = domain
        if hits and (target := hits.targets[row, 0]) >= 0:
            aligned = align(domain.sequence, scorer.database[scorer.labels.reference_rows[target]].sequence)
            hits.ranges[row] = aligned.query_start, aligned.query_end
        if copy := screen.copy_of(domain):
            copies[row] = copy
        elif only_whole_domains:
            reason = screen.why_no_domain(domain)
            if not reason and offers.offered[row] >= 0:
                name = predictions.names[offers.offered[row]]
                if relatives := screen.close_relatives(domain, name):
                    with_close_relative.add(row)
                reason = screen.why_not_whole(domain, name, relatives, offers.accepted[row])
            if reason:
                refusals[row] = reason
    return replace(
        predictions,
        refusals=refusals,
        copies=copies,
        domains=by_id,
        likeness=_likeness(scorer, domains, rows, len(predictions.ids)),
        with_close_relative=frozenset(with_close_relative),
    )


def _likeness(scorer: StudyScorer, domains: Domains, rows: list[int], n_rows: int) -> Floats | None:
    if (found := scorer.likeness(domains)) is None:
        return None
    by_row = np.full(n_rows + 1, np.inf)  # The last takes the domains that were not asked for.
    by_row[rows] = found
    return by_row[:-1]
