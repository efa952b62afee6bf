"""Scores for new sequences or structures, as a built study scored its own test rows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from punt_gui.core.arrays import strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.classifiers import prepared
from punt_gui.scorers.esm.cosine import Esm, check_weights
from punt_gui.scorers.fusion.fused_study import Fused
from punt_gui.scorers.inputs import check_parts, read_domains
from punt_gui.scorers.model import from_model
from punt_gui.scorers.recipe import with_profile_db
from punt_gui.scorers.runner import Runner
from punt_gui.study.scores import QueryBatch, Scores
from punt_gui.study.study import Slot, Study

BATCH = 8192


def score_new(
    study: Study,
    sequences: str | Path | None = None,
    structures: str | Path | None = None,
    *,
    slots: Iterable[Slot] | None = None,
    profile_db: str | Path | None = None,
    runner: Runner | None = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> dict[Slot, Iterator[QueryBatch]]:
    """Each slot yields the same queries, in the input's order and in the same batches.

    `profile_db` says where the study's profile database now is, if it has moved. A `runner` has its own progress.
    """
    runner = runner or Runner(progress=progress)
    recipe, classifiers, database = from_model(study)
    slots = list(study.scorers if slots is None else slots)
    fused = Fused.of(study) if "fused" in slots else None
    wanted = {slot: classifiers[slot] for slot in (fused.slots if fused else slots)}
    scorers = {slot: classifier.scorer for slot, classifier in wanted.items()}
    if any(map(_stamp, scorers.values())):
        place = profile_db or recipe.profile_db
        scorers = with_profile_db(scorers, place, runner)
        if any(_stamp(scorers[slot]) != _stamp(wanted[slot].scorer) for slot in wanted):
            raise PuntError(
                f"{place}: this is not the profile database that the study was built with, or it has changed"
            )
    sources = {slot: scorer.make_ready(runner.progress) for slot, scorer in scorers.items()}
    for slot, scorer in scorers.items():
        check_weights(scorer, study.scorers[slot].source)
    if (now := sources.get("nn")) and (built := study.scorers["nn"].source).version != now.version:
        note(f"the study was built with {built.program} {built.version}; scores from {now.version} may differ a little")
    queries = read_domains(sequences, structures, runner.progress, note)
    check_parts(queries, scorers.values(), structures or sequences)
    if fused and fused.needs_sequences:
        check_parts(queries, [Esm(recipe.esm_model)], structures or sequences)

    def scores(slot: Slot, some: Domains) -> Scores:
        if fused and slot == "fused":
            return fused.score({each: scores(each, some) for each in wanted}, some, database, runner)
        some = prepared(scorers[slot], some, database, study.labels, runner)
        return replace(wanted[slot], scorer=scorers[slot]).score(some, database, study.labels, runner)

    def batches(slot: Slot) -> Iterator[QueryBatch]:
        for start in range(0, len(queries), BATCH):
            some = queries[start : start + BATCH]
            yield QueryBatch(strings(query.id for query in some), scores(slot, some))

    return {slot: batches(slot) for slot in slots}


def _stamp(scorer: Scorer) -> str:
    return getattr(scorer, "profile_db_stamp", "")
