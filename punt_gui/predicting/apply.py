"""Applying a policy to new domains: from their score files, or from their sequences or structures."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from punt_gui.core.arrays import Floats, lookup
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.formats.options import Expected, ScoreOptions
from punt_gui.formats.queries import read_query_ids
from punt_gui.importing.stream import stream_queries
from punt_gui.predicting.classify import classify
from punt_gui.predicting.predictions import Predictions
from punt_gui.predicting.score_checks import inspect_file
from punt_gui.predicting.support import SupportKeeper
from punt_gui.study.calibration import Calibration
from punt_gui.study.policy import Policy, cutoffs_only
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.scores import QueryBatch
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.tuning.calibrating import classes_in_fold, hit_lists_of

if TYPE_CHECKING:
    from punt_gui.compute.runner import Runner

_NO_CALIBRATION = (
    "this policy cannot estimate a batch's error, so its cutoffs stay fixed and hold only for domains like its "
    "test rows. It is from Punt 0.2.0 or earlier, and should be tuned again, or its study has too few right answers"
)


def apply_policy(
    policy: Policy,
    nn: Any = None,
    svm: Any = None,
    queries: str | Path | Iterable[str] | None = None,
    *,
    study: Study | None = None,
    sequences: str | Path | None = None,
    structures: str | Path | None = None,
    profile_db: str | Path | None = None,
    options: Mapping[str, ScoreOptions] | None = None,
    fixed_cutoffs: bool = False,
    hits_kept: int = 1,
    runner: "Runner | None" = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> Predictions:
    """`nn` and `svm` are anything that `read_scores` takes. New `sequences` or `structures` need the `study` that
    the policy was tuned on, for its model. `note` is told what was read.

    Answers are withheld as far as it takes to hold the policy's target on this batch, and from sequences that are
    no whole domain. With `fixed_cutoffs`, the policy's cutoffs alone decide. Each query's `hits_kept` best hits
    stay with the answers.
    """
    queries_origin = str(queries) if isinstance(queries, str | Path) else "the list of queries"
    if isinstance(queries, str | Path):
        queries = read_query_ids(Path(queries), progress)
    calibration = policy.calibration
    if sequences or structures:
        from punt_gui.compute.runner import Runner
        from punt_gui.models.new_domains import StudyScorer
        from punt_gui.predicting.apply_to_domains import classify_domains

        if nn is not None or svm is not None:
            raise PuntError("give either score files, or sequences or structures to score")
        study = _tuned_on(policy, study)
        labels = study.labels.corrected(policy.corrected_test_rows).all_as_references()
        scorer = StudyScorer(
            study, policy.settings.stages, runner or Runner(progress=progress), profile_db, note, labels
        )
        domains = scorer.read(sequences, structures, note)
        predictions = classify_domains(policy, scorer, domains, queries, not fixed_cutoffs, hits_kept, progress)
    else:
        given: dict[str, Any] = {"nn": nn, "svm": svm}
        keeper = SupportKeeper(policy.references, hits_kept)
        batches, origins = _read_scores(policy, study, given, options or {}, keeper, progress, note)
        inspect = None if "fused" in batches else partial(inspect_file, strict=not fixed_cutoffs)
        predictions, lists_are_cut = classify(policy, batches, queries, origins, progress, inspect, queries_origin)
        predictions = predictions.with_support(keeper)
        if lists_are_cut:
            calibration = policy.best_hit_calibration
    if calibration is None:
        note(_NO_CALIBRATION)
        return predictions
    return with_estimate(predictions, policy, calibration, fixed_cutoffs)


def with_estimate(predictions: Predictions, policy: Policy, calibration: Calibration, fixed: bool) -> Predictions:
    """The predictions with their q-values and, unless the cutoffs are `fixed`, held to the policy's target."""
    offers, target = predictions.offers, None if fixed else policy.target_error
    log_odds = log_odds_of(predictions, policy, calibration)
    counted = offers.offered >= 0
    counted[[*predictions.refusals, *predictions.copies]] = False
    estimate, refusals = calibration.estimate(log_odds, offers.accepted, counted), dict(predictions.refusals)
    if target is not None:
        like_junk = (estimate.q_values <= target) & calibration.like_junk(log_odds, predictions.likeness)
        like_junk[list(predictions.with_close_relative)] = False
        refusals |= dict.fromkeys(np.flatnonzero(like_junk).tolist(), "it cannot be told from shuffled sequences")
    return replace(predictions, estimate=estimate, q_limit=target, refusals=refusals, log_odds=log_odds)


def log_odds_of(predictions: Predictions, policy: Policy, calibration: Calibration) -> Floats:
    """Of each offered class being right."""
    offers, has_reference = predictions.offers, lookup(predictions.names, set(policy.references.values())) >= 0
    return calibration.log_odds(offers, classes_in_fold(policy.tree, predictions.names, has_reference, offers.offered))


def _read_scores(
    policy: Policy,
    study: Study | None,
    given: Mapping[str, Any],
    options: Mapping[str, ScoreOptions],
    keeper: SupportKeeper,
    progress: Progress,
    note: Note,
) -> tuple[dict[str, Iterable[QueryBatch]], dict[str, str]]:
    """Each stage's scores from the user's files, and what to call those."""
    fused, inputs = None, policy
    if "fused" in policy.settings.stages:
        from punt_gui.models.fusion.fused_study import Fused
        from punt_gui.predicting.fused_files import fused_batch

        fused = Fused.of(_tuned_on(policy, study))
        if fused.needs_sequences:
            raise PuntError("this study's fused model reads the domains themselves: give --sequences or --structures")
        inputs = cutoffs_only(fused.study, Settings("nn-first" if fused.study.svm else "nn-only"))
        rules = tuple(replace(rule, hit_lists=hit_lists_of(fused.study, rule)) for rule in inputs.rules)
        inputs = replace(inputs, rules=rules)
    batches: dict[str, Iterable[QueryBatch]] = {}
    origins: dict[str, str] = {}
    for rule in inputs.rules:
        if (scores := given[rule.scorer]) is None:
            raise PuntError(f"the policy asks the {scorer_title(rule.scorer)}, so give its scores (--{rule.scorer})")
        expected = Expected(rule.confidence.measure, rule.confidence.scale.higher_is_better, rule.pairwise)
        chosen = options.get(rule.scorer, ScoreOptions())
        domains = [*policy.references, *policy.ignored]
        stream = stream_queries(
            scores,
            domains,
            rule.cutoffs,
            chosen,
            expected,
            progress,
            note,
            every_class=True,
            ranges_among=policy.references,
        )
        batches[rule.scorer] = keeper.watching(rule.scorer, stream)
        origins[rule.scorer] = str(scores) if isinstance(scores, str | Path) else f"the {rule.scorer} scores"
    if fused:
        batches = {"fused": keeper.watching("fused", [fused_batch(fused, inputs, batches, origins, progress)])}
    return batches, origins


def _tuned_on(policy: Policy, study: Study | None) -> Study:
    """The study, with the references that were corrected when the policy was made."""
    if study is None:
        raise PuntError("scoring new domains needs the study that the policy was tuned on (--study)")
    policy.settings.check(study)
    corrected = policy.original_classes.keys() & policy.references.keys()
    study = study.corrected({domain: policy.references[domain] for domain in corrected})
    if study.labels.references() != policy.references:
        raise PuntError(f"the study {study.title!r} has other references than the policy was tuned on")
    for rule in policy.rules:
        if (source := study.scorers[rule.scorer].source) != rule.source:
            raise PuntError(f"the study's {scorer_title(rule.scorer)} ({source}) is not the policy's ({rule.source})")
    return study
