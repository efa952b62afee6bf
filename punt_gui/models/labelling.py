"""Gives domains their classes, families and splits."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arguments import argument
from punt_gui.core.arrays import strings
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress
from punt_gui.formats.ids import join_ids
from punt_gui.formats.labels.hierarchies import SCOP_CODE, scop_levels
from punt_gui.formats.labels.reader import LabelSet, read_labels
from punt_gui.formats.options import LabelOptions
from punt_gui.formats.tables.cells import examples
from punt_gui.importing.leaks import identical_sequences, shared_families
from punt_gui.models.recipe import Recipe
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.blocks.hits import best_hits
from punt_gui.scorers.blocks.inverted_file import is_shortlisted, shortlisted_hits
from punt_gui.scorers.blocks.row_blocks import row_blocks
from punt_gui.scorers.domain import Domain
from punt_gui.study.groups import find_groups
from punt_gui.study.labels import Labels
from punt_gui.study.scores import Scores
from punt_gui.study.split import split_by_groups
from punt_gui.study.store.bundled import bundled_studies, load_study


def names_a_study(labels: Any) -> bool:
    if not isinstance(labels, str | Path):
        return False
    return Path(labels).suffix == ".punt" or (str(labels) in bundled_studies() and not Path(labels).is_file())


def find_labels(labels: Any, domains: Domains, path: Path, options: LabelOptions, progress: Progress) -> LabelSet:
    """From what `read_labels` takes, from a study or, if `labels` is None, from the domains' own file at `path`."""
    if names_a_study(labels):
        return replace(read_labels(load_study(labels, progress).labels, options), name=str(labels))
    if labels is None and domains[0].has("trace"):
        coded = [domain for domain in domains if SCOP_CODE.fullmatch(domain.description)]
        if not coded:
            raise PuntError(
                f"{path}: no file has a SCOP family in its remarks; give the classes with {argument('labels')}"
            )
        codes = [scop_levels(domain.description) for domain in coded]
        columns = {
            "id": [domain.id for domain in coded],
            "class": [each.at(options.level) for each in codes],
            "family": [each.family for each in codes],
        }
        return replace(read_labels(columns, LabelOptions(names=options.names)), name=str(path))
    return read_labels(path if labels is None else labels, options, progress)


class LabelledDomains(NamedTuple):
    domains: list[Domain]  # In order of id, and named as in the labels.
    labels: Labels
    how_split: str


def label_domains(
    domains: Domains, found: LabelSet, path: Path, recipe: Recipe, scorer: Scorer, runner: Runner, note: Note
) -> LabelledDomains:
    """Join the domains to their labels, and split them. Where there are neither families nor sequences to find
    close relatives by, the hits of `scorer` serve."""
    for remark in found.notes:
        note(remark)
    owners = domains_by_row(domains, found, path, note)
    if found.splits is not None and recipe.open_set:
        raise PuntError(f"{found.name}: these labels have their own split, so there is no open-set split to make")
    order = np.array(sorted(owners, key=found.ids.__getitem__))
    split = found.take(order).split(recipe.seed, recipe.open_set, recipe.keep_automatic)
    named = [replace(owners[row], id=found.ids[row]) for row in order[split.kept].tolist()]
    sequences = {domain.id: domain.sequence for domain in named if domain.sequence}
    doubts: list[str] = []
    if split.by_rows:
        hits = None if len(sequences) == len(named) else _hits_among(named, scorer, runner)
        groups = find_groups(split.labels, sequences, hits, runner.progress)
        split, doubts = split_by_groups(split, groups, recipe.seed, recipe.open_set)
    for warning in (doubts or shared_families(split.labels)) + identical_sequences(split.labels, sequences):
        note(warning)
    return LabelledDomains(named, split.labels, split.summary)


def domains_by_row(domains: Domains, found: LabelSet, path: Path, note: Note) -> dict[int, Domain]:
    """The domain of each row of the labels that has one."""
    rows = join_ids((domain.id for domain in domains), found.ids)
    owners: dict[int, Domain] = {}
    for row, domain in zip(rows.tolist(), domains, strict=True):
        if row >= 0 and owners.setdefault(row, domain) is not domain:
            raise PuntError(f"{path}: both {owners[row].id} and {domain.id} stand for the label {found.ids[row]}")
    if not owners:
        raise PuntError(
            f"{path}: none of its ids ({examples(domain.id for domain in domains)}) "
            f"is in {found.name} ({examples(found.ids)})"
        )
    if unlabelled := [domain.id for row, domain in zip(rows, domains, strict=True) if row < 0]:
        note(f"{len(unlabelled):,} domains of {path.name} have no label and are left out: {examples(unlabelled)}")
    if absent := [name for row, name in enumerate(found.ids) if row not in owners]:
        note(f"{len(absent):,} labelled ids are not in {path.name} and are left out: {examples(absent)}")
    return owners


def _hits_among(domains: Domains, scorer: Scorer, runner: Runner) -> Scores:
    """All against all, or against a shortlist. The build then finds any cached scores."""
    ready, higher = scorer.prepare(domains, domains, runner), scorer.higher_is_better
    rows = np.arange(len(domains))
    if is_shortlisted(scorer, ready):
        hits = shortlisted_hits(ready, ready, rows, Recipe.keep, runner.progress)
    else:
        hits = best_hits(row_blocks(scorer, ready, ready, domains, runner), rows, higher, Recipe.keep)
    return Scores(hits, strings(domain.id for domain in domains), True, higher)
