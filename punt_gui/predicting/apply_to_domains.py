"""Putting new sequences or structures to a policy, against every labelled domain of its study."""

from collections.abc import Iterable
from dataclasses import replace

from punt_gui.core.progress import Progress
from punt_gui.formats.ids import join_ids
from punt_gui.models.new_domains import StudyScorer
from punt_gui.predicting.classify import classify
from punt_gui.predicting.predictions import Predictions
from punt_gui.predicting.screening import Screen
from punt_gui.predicting.support import SupportKeeper
from punt_gui.scorers.base import Domains
from punt_gui.scorers.sequence.alignment import align
from punt_gui.study.policy import Policy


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
                reason = screen.why_not_whole(domain, predictions.names[offers.offered[row]], offers.accepted[row])
            if reason:
                refusals[row] = reason
    return replace(predictions, refusals=refusals, copies=copies, domains=by_id)
