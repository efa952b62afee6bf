"""From labelled domains to a study: read, split, score, fit and save."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arguments import argument
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, ignore
from punt_gui.core.sparse import Sparse
from punt_gui.formats.labels.reader import LabelsLike
from punt_gui.formats.options import GUESS_LABELS, LabelOptions
from punt_gui.models import build_steps as steps
from punt_gui.models.junk import with_junk
from punt_gui.models.labelling import names_a_study
from punt_gui.models.recipe import Recipe
from punt_gui.study.curation import Curation
from punt_gui.study.labels import Labels
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.scores import Scores, Source
from punt_gui.study.store.bundled import load_study, locate_study
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.notes_file import NotesFile, notes_at
from punt_gui.study.store.study_file import save_study
from punt_gui.study.study import Study


def build_study(
    sequences: str | Path | None = None,
    labels: LabelsLike | None = None,
    *,
    structures: str | Path | None = None,
    recipe: Literal["best", "plain"] | None = None,
    nn: str | None = None,
    svm: str | None = None,
    esm_model: str = Recipe.esm_model,
    second_model: str | None = None,
    profile_db: str | Path | None = None,
    codes: bool = False,
    cv_thresholds: bool = False,
    keep: int = Recipe.keep,
    seed: int = 0,
    open_set: bool = False,
    keep_automatic: bool = False,
    names: str | Path | None = None,
    label_options: LabelOptions = GUESS_LABELS,
    corrections: Mapping[str, str] | None = None,
    title: str = "",
    credit: str = "",
    scores_only: bool = False,
    digits: int | None = None,
    runner: Runner | None = None,
    note: Note = ignore,
) -> Study:
    """Make a study from labelled sequences or structures, as `punt build` does.

    Parameters
    ----------
    sequences : path, optional
        A FASTA file of amino acid sequences.
    labels : path, data frame, dict of columns or Labels, optional
        A study's name or file gives its labels. By default, the classes are the SCOP codes in the FASTA headers or in
        the coordinate files' remarks.
    structures : path, optional
        A folder or archive of PDB or mmCIF files, or 3Di strings in FASTA.
    recipe : {"best", "plain"}, optional
        "best" adds ESM-2 and the fused model. It is the default if the `esm` extra is installed and neither `nn` nor
        `svm` is given.
    nn, svm : str, optional
        A scorer's name, or "none". `svm` may also be "pairwise", for the scorer of `nn`.
    esm_model, second_model : str, optional
        NAME or NAME@REVISION on the Hugging Face hub, or a folder. `second_model` may be "none".
    profile_db : path, optional
        A FASTA file or BLAST database for PSI-BLAST to build profiles on.
    codes : bool
        Code learning in place of one-versus-all.
    cv_thresholds : bool
        Set the SVMs' thresholds by cross-validation, and train on more rows.
    keep : int
        Hits to keep for each query.
    seed : int
        Of the split and the cross-validation.
    open_set : bool
        Let a small class go to test whole.
    keep_automatic : bool
        Keep SCOPe's .0 families.
    names : path, optional
        A file of class names, as for `name_classes`.
    label_options : LabelOptions
        The level that is the class, and the columns of a table of labels.
    corrections : mapping of id to class, optional
        The models are fitted on the references as corrected. The study keeps the labels as given.
    title, credit : str
        The study's title, and whom its domains and classes are owed to.
    scores_only : bool
        Keep nothing from which a domain could be recovered. The study then cannot score new domains.
    digits : int, optional
        With `scores_only`, round the scores to this many significant digits, for a smaller file.
    runner : Runner, optional
        The CPU cores, the cache and the progress callback to use.
    note : callable, optional
        Is given each remark, such as on domains that are left out.

    Returns
    -------
    Study
    """
    if digits is not None and (digits < 1 or not scores_only):
        raise PuntError(
            f"{argument('digits')} takes 1 or more, and only with {argument('scores_only', True)}: "
            "new domains' scores are not rounded"
        )
    asked = Recipe(
        recipe=recipe,
        nn=nn,
        svm=svm,
        esm_model=esm_model,
        second_model=second_model,
        profile_db=profile_db,
        codes=codes,
        cv_thresholds=cv_thresholds,
        keep=keep,
        seed=seed,
        open_set=open_set,
        keep_automatic=keep_automatic,
    )
    label_options = replace(label_options, names=names or label_options.names)
    with nullcontext(runner) if runner else Runner() as runner:
        given = steps.read(sequences, structures, labels, label_options, asked, runner, note)
        domains, as_given, how_split = steps.split(given, runner, note)
        corrected = _corrected_references(as_given, corrections or {}, note)
        methods = given.methods.possible_with(corrected, note)
        scored = steps.score(domains, corrected, methods, runner)
        study = steps.fit(scored, domains, corrected, methods, runner, note)
        study = _only_scores(study, digits) if scores_only else with_junk(study, runner, seed)
    used = methods.recipe
    return replace(
        study,
        labels=replace(study.labels, classes=as_given.classes),
        title=title or given.path.name,
        sources={
            "labels": Source(options=f"labels from {Path(given.labels.name).name}; split {how_split}", credit=credit),
            "recipe": Source(options=f"{used.recipe} (nn: {used.nn}, svm: {used.svm})"),
        },
    )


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


def summary(study: Study) -> list[str]:
    """What was built, a line for each part."""
    lines = [
        f"{len(study.labels):,} domains in {len(set(study.labels.classes)):,} classes",
        str(study.sources["labels"]),
        f"recipe: {study.sources['recipe']}",
    ]
    for scorer, scores in study.scorers.items():
        classes = "" if scores.pairwise else f", for {len(scores.targets):,} classes"
        lines.append(f"{scorer_title(scorer)}{classes}: {scores.source}")
    return lines


def _corrected_references(labels: Labels, corrections: Mapping[str, str], note: Note) -> Labels:
    if changes := labels.changed_references(corrections):
        note(f"the models are fitted with the corrected labels of {len(changes):,} references")
    return labels.corrected(changes)


def _only_scores(study: Study, digits: int | None) -> Study:
    study = replace(study, sequences={}, descriptions={}, coordinates={}, model=None)
    if not digits:
        return study
    # The fused probabilities stay whole: what one leaves of 1 is what a domain of a new class would share out.
    return study.with_scorers({name: _rounded(study.scorers[name], digits) for name in study.unfused})


def _rounded(scores: Scores, digits: int) -> Scores:
    matrix = scores.matrix
    levels, places = np.unique(matrix.values if isinstance(matrix, Sparse) else matrix, return_inverse=True)
    values = np.array([float(f"{level:.{digits}g}") for level in levels.tolist()])[places]
    return replace(scores, matrix=replace(matrix, values=values) if isinstance(matrix, Sparse) else values)
