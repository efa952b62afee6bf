"""Giving names to the classes of a study or a policy that has been made without them."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from punt_gui.core.progress import Progress, silent
from punt_gui.formats.labels.class_names import with_names
from punt_gui.formats.tables.cells import examples
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.policy import Policy
from punt_gui.study.store.bundled import locate_study
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.notes_file import NotesFile
from punt_gui.study.store.study_file import read_study, save_study
from punt_gui.study.study import Study


def name_classes(study: Study, names: str | Path, progress: Progress = silent) -> Study:
    """Give a study's classes their names.

    Parameters
    ----------
    study : Study
    names : path
        SCOPe's `dir.des`, SCOP2's `scop-des`, CATH's names file, ECOD's domain list, or a table of classes and
        their names. A list that gives lineages, such as SCOP2's `scop-cla`, adds those too, unless the study has a
        fused model that was fitted without them.
    progress : callable, optional
        Is given each step's name and its share done.

    Returns
    -------
    Study
        With the same scores, and the names in its `tree`.
    """
    tree = with_names(study.tree, list(study.classes), names, progress)
    regroups = any(tree.parent(code) != study.tree.parent(code) for code in study.classes)
    if regroups and "fused" in study.scorers:
        tree = replace(study.tree, names=tree.names)
    named = replace(study, labels=replace(study.labels, tree=tree))
    named.rankings.update(study.rankings)
    return named


def name_policy_classes(policy: Policy, names: str | Path, progress: Progress = silent) -> Policy:
    """The lineages stay as they are, since the policy's calibration was fitted with them."""
    return replace(
        policy, tree=replace(policy.tree, names=with_names(policy.tree, policy.classes, names, progress).names)
    )


def name_study_file(study: str | Path, names: str | Path, output: Path, progress: Progress = silent) -> Study:
    """`name_classes` from file to file. The output may be the study itself; another gets a copy of its notes."""
    check_output(output, FileKind.STUDY, names)
    path = locate_study(study)
    named = name_classes(read_study(path, progress), names, progress)
    notes = NotesFile(named, path).load()
    save_study(named, output, progress)
    if not output.samefile(path):
        NotesFile(named, output).take_in(notes)
    return named


def names_summary(tree: ClassTree, classes: Collection[str]) -> str:
    unnamed = [code for code in classes if not tree.name(code)]
    summary = f"{len(classes) - len(unnamed):,} of {len(classes):,} classes have a name"
    return f"{summary}; without one: {examples(unnamed)}" if unnamed else summary
