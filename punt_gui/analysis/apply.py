"""Applying a policy to new domains: from their score files, or from their sequences or structures."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from punt_gui.analysis.classify import classify
from punt_gui.analysis.predictions import Predictions
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.formats.options import Expected, ScoreOptions
from punt_gui.formats.queries import read_query_ids
from punt_gui.formats.stream import stream_queries
from punt_gui.study.policy import Policy, make_policy
from punt_gui.study.scores import QueryBatch
from punt_gui.study.settings import Settings
from punt_gui.study.study import SCORER_NAMES, Slot, Study

if TYPE_CHECKING:
    from punt_gui.scorers.runner import Runner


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
    options: Mapping[Slot, ScoreOptions] | None = None,
    runner: "Runner | None" = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> Predictions:
    """`nn` and `svm` are anything that `read_scores` takes. New `sequences` or `structures` need the `study` that
    the policy was tuned on, for its model. `note` is told what was read."""
    if isinstance(queries, str | Path):
        queries = read_query_ids(Path(queries), progress)
    if sequences or structures:
        from punt_gui.scorers.new_domains import score_new

        if nn is not None or svm is not None:
            raise PuntError("give either score files, or sequences or structures to score")
        scored = score_new(
            _tuned_on(policy, study),
            sequences,
            structures,
            slots=policy.settings.stages,
            profile_db=profile_db,
            runner=runner,
            progress=progress,
            note=note,
        )
        return classify(policy, scored, queries, progress=progress)
    fused, inputs = None, policy
    if "fused" in policy.settings.stages:
        from punt_gui.analysis.fused_files import fused_batch
        from punt_gui.scorers.fusion.fused_study import Fused

        fused = Fused.of(_tuned_on(policy, study))
        if fused.needs_sequences:
            raise PuntError("this study's fused model reads the domains themselves: give --sequences or --structures")
        inputs = make_policy(fused.study, Settings("nn-first" if fused.study.svm else "nn-only"))
    batches: dict[Slot, Iterable[QueryBatch]] = {}
    origins: dict[Slot, str] = {}
    for rule in inputs.rules:
        if (given := nn if rule.scorer == "nn" else svm) is None:
            raise PuntError(f"the policy asks the {SCORER_NAMES[rule.scorer]}, so give its scores (--{rule.scorer})")
        expected = Expected(rule.confidence.measure, rule.confidence.scale.higher_is_better, rule.pairwise)
        chosen = (options or {}).get(rule.scorer, ScoreOptions())
        domains = [*policy.references, *policy.ignored]
        batches[rule.scorer] = stream_queries(
            given, domains, rule.cutoffs, chosen, expected, progress, note, every_class=True
        )
        origins[rule.scorer] = str(given) if isinstance(given, str | Path) else f"the {rule.scorer} scores"
    if fused:
        batches = {"fused": [fused_batch(fused, inputs, batches, origins, progress)]}
    return classify(policy, batches, queries, origins, progress)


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
            raise PuntError(f"the study's {SCORER_NAMES[rule.scorer]} ({source}) is not the policy's ({rule.source})")
    return study
