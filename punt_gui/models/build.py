"""From labelled domains to a study."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import lookup
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, ignore
from punt_gui.core.sparse import Sparse
from punt_gui.formats.options import GUESS_LABELS, LabelOptions
from punt_gui.models.classifiers import Machines, Neighbours, prepared
from punt_gui.models.fusion.fitting import TooFewFamilies
from punt_gui.models.fusion.fused_study import fuse_with_esm
from punt_gui.models.junk import with_junk
from punt_gui.models.labelling import find_labels, label_domains, names_a_study
from punt_gui.models.recipe import BEST, Recipe
from punt_gui.models.stored import Classifiers, to_model
from punt_gui.models.svm.folds import spread_over_families
from punt_gui.models.svm.training import Training
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.embedding.cosine import Esm
from punt_gui.scorers.inputs import check_parts, read_domains
from punt_gui.scorers.registry import NONE
from punt_gui.study.curation import Curation
from punt_gui.study.labels import THRESHOLD, TRAIN, Labels
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.scores import Scores, Source
from punt_gui.study.store.bundled import load_study, locate_study
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.notes_file import NotesFile, notes_at
from punt_gui.study.store.study_file import save_study
from punt_gui.study.study import Study

MAX_TRAINING = 6_000  # An SVM's kernel takes the square of this in memory.


def build_study(
    sequences: str | Path | None = None,
    labels: Any = None,
    *,
    structures: str | Path | None = None,
    label_options: LabelOptions = GUESS_LABELS,
    title: str = "",
    credit: str = "",
    scores_only: bool = False,
    digits: int | None = None,
    corrections: Mapping[str, str] | None = None,
    runner: Runner | None = None,
    note: Note = ignore,
    **recipe: Any,
) -> Study:
    """Score labelled sequences or structures, and fit the SVMs. The other keywords are the fields of `Recipe`.

    `labels` is a file, a data frame or a study's name. Without it, the classes come from the FASTA headers or the
    coordinate files' remarks. With `scores_only`, the study holds nothing from which a domain could be recovered,
    and `digits` may round the two scorers' scores to that many significant digits, for a smaller file.
    The models are fitted on the references as `corrections` has them, and the study keeps the labels as given.
    """
    if digits is not None and (digits < 1 or not scores_only):
        raise PuntError("--digits takes 1 or more, and only with --scores-only: new domains' scores are not rounded")
    chosen, path = Recipe(**recipe), Path(structures or sequences or "")
    with nullcontext(runner) if runner else Runner() as runner:
        domains = read_domains(sequences, structures, runner.progress, note)
        chosen = chosen.resolved(domains)
        check_parts(domains, chosen.scorers(runner).values(), path)
        check_parts(domains, [Esm(chosen.esm_model)] * (chosen.recipe == BEST), path)
        found = find_labels(labels, domains, path, label_options, runner.progress)
        domains, rows, how = label_domains(domains, found, path, chosen, note, runner)
        if changes := rows.changed_references(corrections or {}):
            note(f"the models are fitted with the corrected labels of {len(changes):,} references")
        study = build(domains, rows.corrected(changes), chosen, runner, note)
        if not scores_only:
            study = with_junk(study, runner, chosen.seed)
        study = replace(study, labels=replace(study.labels, classes=rows.classes))
    if scores_only:
        study = replace(study, sequences={}, descriptions={}, coordinates={}, model=None)
    if digits:
        # The fused chances stay whole: what one leaves of 1 is what a domain of a new class would share out.
        study = study.with_scorers({name: _rounded(study.scorers[name], digits) for name in study.unfused})
    source = Source(options=f"labels from {Path(found.name).name}; split {how}", credit=credit)
    used = Source(options=f"{chosen.recipe} (nn: {chosen.nn}, svm: {chosen.svm})")
    return replace(study, title=title or path.name, sources={"labels": source, "recipe": used})


def build_file(
    output: Path,
    sequences: Path | None,
    labels: Any,
    runner: Runner,
    note: Note = ignore,
    original_labels: bool = False,
    **options: Any,
) -> Study:
    """`build_study`, and save it. It is fitted with the corrections in the notes that it will have: those of the
    study that it replaces, and those of a study that gives the labels."""
    check_output(
        output,
        FileKind.STUDY,
        sequences,
        labels,
        options.get("structures"),
        options.get("profile_db"),
        options.get("label_options", GUESS_LABELS).names,
    )
    inherited = Curation()
    if names_a_study(labels):
        inherited = NotesFile(load_study(labels, runner.progress), locate_study(labels)).load().marks
    corrections = {} if original_labels else inherited.joined(notes_at(output) or Curation()).corrections
    study = build_study(sequences, labels, corrections=corrections, runner=runner, note=note, **options)
    save_study(study, output, runner.progress)
    notes = NotesFile(study, output)
    notes.take_in(inherited)
    for remark in notes.take_remarks():
        note(remark)
    return study


def build(domains: Domains, labels: Labels, recipe: Recipe, runner: Runner, note: Note = ignore) -> Study:
    """A study of `domains`, one for each row of `labels`. No test row's class is looked at."""
    recipe = _possible(recipe.resolved(domains), labels, note).pinned(runner.progress)
    scorers = recipe.scorers(runner)
    classifiers: Classifiers = {}
    nn = svm = None
    if "nn" in scorers:
        queries = prepared(scorers["nn"], domains, domains, labels, runner)
        references = [queries[row] for row in labels.reference_rows.tolist()]
        neighbours = classifiers["nn"] = Neighbours(scorers["nn"], references, recipe.keep)
        nn = neighbours.score(queries, domains, labels, runner, own_rows=True)
    if "svm" in scorers:
        classifiers["svm"], svm = _machines(scorers["svm"], domains, labels, recipe, runner, note)
        if recipe.cv_thresholds:
            labels = replace(labels, splits=np.where(labels.splits == TRAIN, THRESHOLD, labels.splits))
    study = Study(
        labels,
        {name: scores for name, scores in (("nn", nn), ("svm", svm)) if scores},
        sequences={domain.id: domain.sequence for domain in domains if domain.sequence},
        descriptions={domain.id: domain.description for domain in domains if domain.description},
        coordinates={domain.id: domain.trace for domain in domains if domain.trace is not None},
        model=to_model(recipe, classifiers, domains),
    )
    if recipe.recipe == BEST:
        try:
            return fuse_with_esm(study, domains, recipe.models, recipe.seed, runner)
        except TooFewFamilies as refusal:
            note(f"the study has no fused model: {refusal}")
    return study


def summary(study: Study) -> list[str]:
    """What was built, a line for each part."""
    lines = [
        f"{len(study.labels):,} domains in {len(set(study.labels.classes)):,} classes",
        str(study.sources["labels"]),
        f"recipe: {study.sources['recipe']}",
    ]
    for slot, scores in study.scorers.items():
        classes = "" if scores.pairwise else f", for {len(scores.targets):,} classes"
        lines.append(f"{scorer_title(slot)}{classes}: {scores.source}")
    return lines


def _rounded(scores: Scores, digits: int) -> Scores:
    matrix = scores.matrix
    levels, places = np.unique(matrix.values if isinstance(matrix, Sparse) else matrix, return_inverse=True)
    values = np.array([float(f"{level:.{digits}g}") for level in levels.tolist()])[places]
    return replace(scores, matrix=replace(matrix, values=values) if isinstance(matrix, Sparse) else values)


def _possible(recipe: Recipe, labels: Labels, note: Note) -> Recipe:
    if not labels.is_reference.any():
        raise PuntError("the labels have only test rows, so there is nothing to compare them with")
    if "svm" not in recipe.names or len(set(labels.classes[labels.splits == TRAIN])) > 1:
        return recipe
    cause = (
        "fewer than two classes have train rows (in a split that Punt makes, "
        "a class needs two families of three domains for that)"
    )
    if "nn" not in recipe.names:
        raise PuntError(f"no SVM can be fitted: {cause}")
    note(f"the study has no SVM: {cause}")
    return replace(recipe, svm=NONE, codes=False, cv_thresholds=False)


def _machines(
    scorer: Scorer, domains: Domains, labels: Labels, recipe: Recipe, runner: Runner, note: Note
) -> tuple[Machines, Scores]:
    fitted = labels.splits == TRAIN
    if recipe.cv_thresholds:
        fitted = labels.is_reference & (lookup(labels.classes, set(labels.classes[fitted])) >= 0)
    rows = np.flatnonzero(fitted)
    if len(rows) > MAX_TRAINING:
        note(f"the SVMs are fitted on {MAX_TRAINING:,} of {len(rows):,} training rows, spread over their families")
        groups = labels.classes[rows] + "\t" + labels.families[rows]  # A class with no families counts as one.
        rows = rows[spread_over_families(lookup(groups, sorted(set(groups))), MAX_TRAINING, recipe.seed)]
    queries = prepared(scorer, domains, domains, labels, runner)
    targets = [queries[row] for row in rows.tolist()]
    training = Training(
        targets, labels.classes[rows], labels.family_codes[rows], domains, runner, recipe.seed, labels.tree
    )
    choice, svms, classes, held_out = training.train(scorer, recipe.codes, recipe.cv_thresholds)
    machines = Machines(choice.scorer, targets, svms, classes, choice.source(recipe.codes, recipe.cv_thresholds))
    scores = machines.score(queries, domains, labels, runner)
    if recipe.cv_thresholds:
        assert isinstance(scores.matrix, np.ndarray)
        scores.matrix[rows] = held_out
    return machines, scores
