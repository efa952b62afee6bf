"""ROC tasks with their scores, from the user's files or from any other source."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arguments import argument
from punt_gui.core.arrays import Strings, strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress, ignore, silent
from punt_gui.core.sparse import Cells
from punt_gui.experiments.lra.auc import Roc, Sides, Trials
from punt_gui.experiments.lra.cast_matrix import CastNames, read_cast
from punt_gui.experiments.lra.pair_scores import task_scores
from punt_gui.experiments.lra.sources import BUNDLED, bundled_roc, sides_of, study_roc
from punt_gui.experiments.lra.tasks import POSITIVE_TEST, POSITIVE_TRAINING, Tasks, family_tasks
from punt_gui.formats.labels.reader import LabelsLike, read_labels
from punt_gui.formats.options import GUESS, ScoreOptions
from punt_gui.formats.scores.reading import Known
from punt_gui.formats.scores.registry import ScoresLike
from punt_gui.formats.tables.cells import examples
from punt_gui.importing.scores import join_scores
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.inputs import check_parts, read_domains
from punt_gui.scorers.registry import make_scorer
from punt_gui.scorers.sequence.blast import LOWEST_BITS, Blast
from punt_gui.study.outcome import Truth
from punt_gui.study.scores import Scores
from punt_gui.study.store.bundled import load_study
from punt_gui.study.study import Study

PAPER_SCORERS = ("sw", "blast", "la", "lzw", "ppm")
ALL = "all"


class TaskDesign(NamedTuple):
    """How tasks are made from labels; see `family_tasks`."""

    negatives: int | None
    seed: int
    mixed: bool


def roc(
    study: Study | str | Path | None = None,
    *,
    sequences: str | Path | None = None,
    scores: ScoresLike | None = None,
    tasks: str | Path | None = None,
    labels: LabelsLike | None = None,
    scorers: str | Iterable[str] = (),
    negatives: int | None = None,
    seed: int = 0,
    mix_families: bool = False,
    corrections: Mapping[str, str] | None = None,
    score_options: ScoreOptions = GUESS,
    runner: Runner | None = None,
    progress: Progress = silent,
    note: Note = ignore,
) -> Roc:
    """Measure the LRA on its paper's ROC tasks, as `punt roc` does. Give one of `study`, `sequences` and `scores`.

    Parameters
    ----------
    study : Study, path or name, optional
        A study, whose test families make the tasks; or "3pgk", the paper's bundled tasks.
    sequences : path, optional
        A FASTA file, which is scored by `scorers`.
    scores : path, data frame or ScoreArray, optional
        Pairwise scores.
    tasks : path, optional
        A cast matrix. Without one, the tasks are made from `labels` or the FASTA headers.
    labels : path, data frame, dict of columns or Labels, optional
    scorers : str or iterable of str
        By default "sw"; "all" is the paper's five.
    negatives : int, optional
        Take a sample of this many negatives.
    seed : int
    mix_families : bool
        Let a negative's family lie on both sides of the split.
    corrections : mapping of id to class, optional
        Goes with a study.
    score_options : ScoreOptions
        How `scores` is read.
    runner : Runner, optional
    progress, note : callable, optional

    Returns
    -------
    Roc
        Its `table` has each scorer's mean AUC, plain and by the LRA.
    """
    asked = [scorers] if isinstance(scorers, str) else scorers
    names = list(dict.fromkeys(each for name in asked for each in (PAPER_SCORERS if name == ALL else [name])))
    sequences_given, scores_given = argument("sequences"), argument("scores")
    if sum(given is not None for given in (study, sequences, scores)) != 1:
        raise PuntError(f"give one of a study, {BUNDLED}, {sequences_given} and {scores_given}")
    from_labels = labels is not None or negatives is not None or mix_families
    if study is not None:
        if tasks or from_labels:
            raise PuntError(f"the options for tasks go with {sequences_given} or {scores_given}, not with a study")
        whole = _of_study(study, corrections, progress)
        return Roc(whole.trials, {name: whole.sides(name) for name in names or whole.scorers})
    if scores is not None and names:
        scorers_given = argument("scorers", flag="--scorer")
        raise PuntError(
            f"{scorers_given} goes with {sequences_given}; the scores in {scores_given} are already computed"
        )
    if tasks and from_labels:
        unwanted = f"{argument('labels')}, {argument('negatives')} or {argument('mix_families')}"
        raise PuntError(f"{tasks}: a cast matrix fixes its tasks, so it takes no {unwanted}")
    progress, design = runner.progress if runner else progress, TaskDesign(negatives, seed, mix_families)
    if scores is not None:
        if not tasks and labels is None:
            ways = f"a cast matrix with {argument('tasks')}, or families with {argument('labels')}"
            raise PuntError(f"scores need tasks: give {ways}")
        return _of_scores(_tasks(tasks, labels, design, progress), scores, score_options, progress, note)
    chosen = {name: make_scorer(name) for name in names or PAPER_SCORERS[:1]}
    domains: Domains = read_domains(sequences, None, progress, note)
    check_parts(domains, chosen.values(), sequences)
    for scorer in chosen.values():
        scorer.make_ready(progress)
    cast = _tasks(tasks, sequences if labels is None else labels, design, progress)
    cast, domains = with_domains(cast, domains, str(sequences), note)
    trials = Trials.of(cast)
    with nullcontext(runner) if runner else Runner(progress=progress) as runner:
        return Roc(trials, {name: _scored(trials, scorer, domains, runner) for name, scorer in chosen.items()})


def _of_study(study: Study | str | Path, corrections: Mapping[str, str] | None, progress: Progress) -> Roc:
    if study == BUNDLED and not Path(BUNDLED).is_file():
        return bundled_roc()
    study = study if isinstance(study, Study) else load_study(study, progress)
    return study_roc(study, Truth.of(study, corrections), progress)


def _tasks(cast: str | Path | None, labels: Any, design: TaskDesign, progress: Progress) -> Tasks:
    if cast:
        return read_cast(cast, progress)
    found = read_labels(labels, progress=progress)
    try:
        return family_tasks(found.ids, found.classes, found.families, *design, tree=found.tree)
    except PuntError as error:
        raise PuntError(f"{found.name}: {error}") from None


def with_domains(tasks: Tasks, domains: Domains, where: str, note: Note) -> tuple[Tasks, Domains]:
    """The tasks without the ids that have no domain, and a domain for each id that stays."""
    places = CastNames(tasks.ids).join([domain.id for domain in domains])
    owners: dict[int, Any] = {}
    for place, domain in zip(places.tolist(), domains, strict=True):
        if place >= 0 and owners.setdefault(place, domain) is not domain:
            raise PuntError(f"{where}: both {owners[place].id} and {domain.id} stand for {tasks.ids[place]}")
    kept = sorted(owners)
    tasks = _without_absent(tasks, np.isin(np.arange(len(tasks.ids)), kept), where, note)
    return replace(tasks, ids=tasks.ids[kept], roles=tasks.roles[:, kept]), [owners[place] for place in kept]


def _without_absent(tasks: Tasks, present: np.ndarray, where: str, note: Note) -> Tasks:
    absent = tasks.ids[~present & tasks.roles.any(axis=0)]
    tasks = replace(tasks, roles=tasks.roles * present)
    missing = f"{len(absent):,} of the tasks' ids are not in it ({examples(absent)})"
    for name, role in zip(tasks.names, tasks.lacking(), strict=True):
        if role:
            raise PuntError(f"{where}: {missing}, which leaves the task {name} with no {role} row")
    if len(absent):
        note(f"{where}: {missing}, and are left out")
    return tasks


def worst_reported(scorer: Scorer) -> float | None:
    return LOWEST_BITS if isinstance(scorer, Blast) else None


def _scored(trials: Trials, scorer: Scorer, domains: Domains, runner: Runner) -> Sides:
    def hits() -> Iterator[Cells]:
        for rows, columns, block in task_scores(scorer, domains, trials.tasks, runner):
            cells = Scores(block, trials.tasks.ids[columns], True, scorer.higher_is_better).hits(0, len(rows), columns)
            yield Cells(rows[cells.row], columns[cells.column], cells.value)

    return Sides.of(trials, hits(), scorer.higher_is_better, scorer.measure, worst_reported(scorer))


def _of_scores(tasks: Tasks, scores: Any, options: ScoreOptions, progress: Progress, note: Note) -> Roc:
    known = Known.labelled(tasks.ids, _groups(tasks), strings([""] * len(tasks.ids)), None)
    file = join_scores(scores, "the scores", replace(known, ids=CastNames(tasks.ids)), options, progress)
    if not file.scores.pairwise:
        raise PuntError(f"{file.name}: it has scores for classes, but the tasks need scores between domains")
    for warning in file.warnings:
        note(f"{file.name}: {warning}")
    if file.is_matrix and (~file.listed & tasks.tested.any(axis=0)).any():
        # A matrix names every row that was scored. In a hit list, an absent row may just have had no hit.
        tasks = _without_absent(tasks, file.listed | ~tasks.tested.any(axis=0), file.name, note)
    elif len(unscored := tasks.ids[~file.scored & tasks.tested.any(axis=0)]):
        note(f"{file.name}: {len(unscored):,} test rows have no hit, and take the worst score: {examples(unscored)}")
    trials = Trials.of(tasks)
    try:
        return Roc(trials, {Path(file.name).name: sides_of(trials, file.scores, progress)})
    except PuntError as error:
        raise PuntError(f"{file.name}: {error}") from None


def _groups(tasks: Tasks) -> Strings:
    """Stands in for classes, from which a reader tells whether higher scores are better: a row's first task as a
    positive."""
    positive = np.isin(tasks.roles, (POSITIVE_TRAINING, POSITIVE_TEST))
    first = np.where(positive.any(axis=0), positive.argmax(axis=0), len(tasks) + np.arange(len(tasks.ids)))
    return strings(f"(group {number})" for number in first)
