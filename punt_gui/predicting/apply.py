"""Applying a policy to new domains: from their score files, sequences, structures or embeddings."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.formats.embeddings import EmbeddingsLike, IdsLike
from punt_gui.formats.options import ScoreOptions
from punt_gui.formats.queries import read_query_ids
from punt_gui.formats.scores.registry import ScoresLike
from punt_gui.predicting.classify import classify
from punt_gui.predicting.estimating import with_estimate
from punt_gui.predicting.predictions import Predictions
from punt_gui.predicting.score_inputs import ScoreInputs
from punt_gui.predicting.support import SupportKeeper
from punt_gui.study.policy import Policy
from punt_gui.study.scorer_names import NN, SVM, named_inputs, scorer_title
from punt_gui.study.study import Study

if TYPE_CHECKING:
    from punt_gui.compute.runner import Runner

_NO_CALIBRATION = (
    "this policy cannot estimate a batch's error, so its cutoffs stay fixed and hold only for domains like its "
    "test rows. It is from Punt 0.2.0 or earlier, and should be tuned again, or its study has too few right answers"
)


def apply_policy(
    policy: Policy,
    nn: ScoresLike | None = None,
    svm: ScoresLike | None = None,
    queries: str | Path | Iterable[str] | None = None,
    *,
    scorers: Mapping[str, ScoresLike] | None = None,
    study: Study | None = None,
    sequences: str | Path | None = None,
    structures: str | Path | None = None,
    embeddings: EmbeddingsLike | None = None,
    embedding_ids: IdsLike | None = None,
    profile_db: str | Path | None = None,
    options: Mapping[str, ScoreOptions] | None = None,
    fixed_cutoffs: bool = False,
    hits_kept: int = 1,
    runner: "Runner | None" = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> Predictions:
    """Classify new domains with a policy, from their scores, sequences, structures or embeddings.

    Answers are withheld as far as it takes to hold the policy's target on this batch, and from sequences that are
    no whole domain.

    Parameters
    ----------
    policy : Policy
    nn, svm : path, data frame or tuple, optional
        The queries' scores from the scorers of these names, in any form that `read_scores` takes.
    queries : path or list of str, optional
        The ids to answer, so that those with no hit are listed too.
    scorers : mapping, optional
        Likewise, the scores of any scorer by its name.
    study : Study, optional
        The one that the policy was tuned on. All but plain score files need it, for its model.
    sequences, structures : path, optional
        New domains for a built study to score.
    embeddings : path, dict by id or array, optional
        The queries' vectors, for a study that was made from embeddings.
    embedding_ids : path or list of str, optional
        The ids of a bare matrix's rows, if they are not the `queries`.
    profile_db : path, optional
        Where the study's profile database now is, if it has moved.
    options : mapping of str to ScoreOptions, optional
        How to read a scorer's file, by its name.
    fixed_cutoffs : bool
        Let the policy's cutoffs alone decide.
    hits_kept : int
        How many of each query's best hits stay with the answers.
    runner : Runner, optional
        Where the scoring runs.
    progress, note : callable
        Are told each step, and what was read.

    Returns
    -------
    Predictions
    """
    queries_origin = str(queries) if isinstance(queries, str | Path) else "the list of queries"
    if isinstance(queries, str | Path):
        queries = read_query_ids(Path(queries), progress)
    ids = None if queries is None else list(queries)
    given = named_inputs([(NN, nn), (SVM, svm), *(scorers or {}).items()])
    if (sequences or structures) and (given or embeddings is not None):
        raise PuntError("give either score files and embeddings, or sequences or structures to score")
    has_domains = bool(sequences or structures) or embeddings is not None
    study = _tuned_on(policy, study) if has_domains or any(rule.is_fused for rule in policy.rules) else None
    calibration, new = policy.calibration, None
    if study and has_domains:
        from punt_gui.compute.runner import Runner
        from punt_gui.predicting.apply_to_domains import NewDomains

        runner = runner or Runner(progress=progress)
        if embeddings is None:
            new = NewDomains.read(policy, study, sequences, structures, profile_db, runner, note)
        else:
            new = NewDomains.embedded(policy, study, embeddings, embedding_ids, ids, runner, note)
    if new and new.serves(policy):
        _note_unused(given, note)
        beyond_cutoffs = embeddings is None and not fixed_cutoffs
        predictions = new.classify(policy, ids, beyond_cutoffs, hits_kept, progress)
    else:
        keeper = SupportKeeper(policy.references, hits_kept)
        inputs = ScoreInputs(policy, study, given, options or {}, new, keeper, progress, note)
        batches = inputs.stage_batches()
        _note_unused(given.keys() - inputs.origins.keys(), note)
        inspect = partial(inputs.inspect, strict=not fixed_cutoffs)
        predictions, lists_are_cut = classify(policy, batches, ids, inputs.origins, progress, inspect, queries_origin)
        predictions = predictions.with_support(keeper)
        if lists_are_cut:
            calibration = policy.best_hit_calibration
        else:
            predictions = predictions.with_folds(policy)
    if calibration is None:
        note(_NO_CALIBRATION)
        return predictions
    return with_estimate(predictions, policy, calibration, fixed_cutoffs)


def _note_unused(names: Iterable[str], note: Note) -> None:
    for name in sorted(names):
        note(f"the policy needs no scores from the {scorer_title(name)}, so those are not read")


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
