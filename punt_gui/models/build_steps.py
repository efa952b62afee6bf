"""The steps of a build: read, split, score and fit. `build.py` takes each once, in that order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Ints, lookup
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note
from punt_gui.formats.labels.reader import LabelSet, LabelsLike
from punt_gui.formats.options import LabelOptions
from punt_gui.models.classifiers import Machines, Neighbours, prepared
from punt_gui.models.fusion.fitting import TooFewFamilies
from punt_gui.models.fusion.fused_study import fuse_with_esm
from punt_gui.models.labelling import LabelledDomains, find_labels, label_domains
from punt_gui.models.near_copy_error import near_copy_error
from punt_gui.models.recipe import BEST, Recipe
from punt_gui.models.scorer_costs import is_much_smaller, with_scorer_costs
from punt_gui.models.stored import Classifiers, to_model
from punt_gui.models.svm.folds import spread_over_families
from punt_gui.models.svm.training import Training
from punt_gui.scorers.base import Domains, Scorer
from punt_gui.scorers.blocks.inverted_file import is_large
from punt_gui.scorers.blocks.row_blocks import RowBlock
from punt_gui.scorers.embedding.cosine import Esm
from punt_gui.scorers.inputs import check_parts, read_domains
from punt_gui.scorers.registry import NONE
from punt_gui.study.labels import THRESHOLD, TRAIN, Labels
from punt_gui.study.scorer_names import FUSED, QUICK
from punt_gui.study.scores import Scores
from punt_gui.study.study import Study

MAX_TRAINING = 6_000  # An SVM's kernel takes the square of this in memory.


@dataclass(frozen=True)
class Methods:
    """A recipe with no choice left open, and its scorers by their names in the study, ready to run."""

    recipe: Recipe
    scorers: Mapping[str, Scorer]

    @classmethod
    def of(cls, recipe: Recipe, domains: Domains, path: Path, runner: Runner) -> "Methods":
        """Refuses at once if a program or a model is missing, or the domains in `path` lack what a scorer needs."""
        recipe = recipe.resolved(domains)
        if recipe.recipe == BEST:
            check_parts(domains, [Esm(recipe.esm_model)], path)
        recipe = recipe.pinned(runner.progress)
        scorers = recipe.scorers(runner)
        check_parts(domains, scorers.values(), path)
        return cls(recipe, scorers)

    def possible_with(self, labels: Labels, note: Note) -> "Methods":
        """Without the SVM, if the split leaves it nothing to learn."""
        if not labels.is_reference.any():
            raise PuntError("the labels have only test rows, so there is nothing to compare them with")
        if "svm" not in self.scorers or len(set(labels.classes[labels.splits == TRAIN])) > 1:
            return self
        cause = (
            "fewer than two classes have train rows (in a split that Punt makes, "
            "a class needs two families of three domains for that)"
        )
        if "nn" not in self.scorers:
            raise PuntError(f"no SVM can be fitted: {cause}")
        note(f"the study has no SVM: {cause}")
        return Methods(replace(self.recipe, svm=NONE, codes=False, cv_thresholds=False), {"nn": self.scorers["nn"]})


class BuildInput(NamedTuple):
    path: Path  # Where the domains are from.
    domains: Domains
    labels: LabelSet
    methods: Methods


class Scored(NamedTuple):
    """`queries` has all the domains as each scorer has prepared them. The SVMs' kernel waits for its parameters."""

    scorers: Mapping[str, Scorer]  # Fitted on the references.
    queries: Mapping[str, Domains]
    classifiers: Classifiers
    scores: Mapping[str, Scores]


def read(
    sequences: str | Path | None,
    structures: str | Path | None,
    labels: LabelsLike | None,
    label_options: LabelOptions,
    recipe: Recipe,
    runner: Runner,
    note: Note,
) -> BuildInput:
    path = Path(structures or sequences or "")
    domains = read_domains(sequences, structures, runner.progress, note)
    methods = Methods.of(recipe, domains, path, runner)
    return BuildInput(path, domains, find_labels(labels, domains, path, label_options, runner.progress), methods)


def split(given: BuildInput, runner: Runner, note: Note) -> LabelledDomains:
    first_scorer = next(iter(given.methods.scorers.values()))
    return label_domains(given.domains, given.labels, given.path, given.methods.recipe, first_scorer, runner, note)


def score(domains: Domains, labels: Labels, methods: Methods, runner: Runner) -> Scored:
    """`labels` has a row for each domain. No test row's class is looked at, here or in `fit`."""
    references = [domains[row] for row in labels.reference_rows.tolist()]
    fitted = {scorer: scorer.fitted(references, runner) for scorer in dict.fromkeys(methods.scorers.values())}
    ready = {scorer: prepared(scorer, domains, domains, labels, runner) for scorer in fitted.values()}
    scorers = {name: fitted[scorer] for name, scorer in methods.scorers.items()}
    queries = {name: ready[scorer] for name, scorer in methods.scorers.items()}
    if "nn" not in queries:
        return Scored(scorers, queries, {}, {})
    targets, tests = ([queries["nn"][row] for row in rows] for rows in (labels.reference_rows, labels.test_rows))
    neighbours = Neighbours(scorers["nn"], targets, methods.recipe.keep, tests)
    hits = neighbours.score(queries["nn"], domains, labels, runner, own_rows=True)
    return Scored(scorers, queries, {"nn": neighbours}, {"nn": hits})


def fit(scored: Scored, domains: Domains, labels: Labels, methods: Methods, runner: Runner, note: Note) -> Study:
    """Fit the SVMs and, in the best recipe, the fused models."""
    methods = replace(methods, scorers=scored.scorers)
    recipe, classifiers, scores = methods.recipe, dict(scored.classifiers), dict(scored.scores)
    if "svm" in methods.scorers:
        rows = _training_rows(labels, recipe, note)
        classifiers["svm"], scores["svm"] = _fit_svms(scored.queries["svm"], rows, domains, labels, methods, runner)
        if recipe.cv_thresholds:
            labels = replace(labels, splits=np.where(labels.splits == TRAIN, THRESHOLD, labels.splits))
    model = to_model(recipe, classifiers, domains)
    if recipe.recipe == BEST:
        model = replace(model, near_copy_error=near_copy_error(domains, labels, recipe.seed))
    study = Study(
        labels,
        scores,
        sequences={domain.id: domain.sequence for domain in domains if domain.sequence},
        descriptions={domain.id: domain.description for domain in domains if domain.description},
        coordinates={domain.id: domain.trace for domain in domains if domain.trace is not None},
        model=model,
    )
    if recipe.recipe == BEST:
        try:
            study = _with_fused_models(study, domains, recipe, runner)
        except TooFewFamilies as refusal:
            note(f"the study has no fused model: {refusal}")
    return with_scorer_costs(study, domains)


def _with_fused_models(study: Study, domains: Domains, recipe: Recipe, runner: Runner) -> Study:
    """One over all the evidence. If the second language model is much the smaller, a quick one without the first."""
    study = fuse_with_esm(study, study.unfused, domains, recipe.models, recipe.seed, runner, FUSED)
    first, *second = recipe.models
    if not second or not is_much_smaller(second[0], first):
        return study
    inputs = [name for name in study.unfused if recipe.names[name] != "esm"]
    return fuse_with_esm(study, inputs, domains, second, recipe.seed, runner, QUICK)


def _training_rows(labels: Labels, recipe: Recipe, note: Note) -> Ints:
    trains = labels.splits == TRAIN
    if recipe.cv_thresholds:
        class_has_svm = lookup(labels.classes, set(labels.classes[trains])) >= 0
        trains = labels.is_reference & class_has_svm
    rows = np.flatnonzero(trains)
    if len(rows) <= MAX_TRAINING:
        return rows
    note(f"the SVMs are fitted on {MAX_TRAINING:,} of {len(rows):,} training rows, spread over their families")
    groups = labels.classes[rows] + "\t" + labels.families[rows]  # A class with no families counts as one.
    return rows[spread_over_families(lookup(groups, sorted(set(groups))), MAX_TRAINING, recipe.seed)]


def _fit_svms(
    queries: Domains, rows: Ints, domains: Domains, labels: Labels, methods: Methods, runner: Runner
) -> tuple[Machines, Scores]:
    """The SVMs fitted on `rows`, and their margins for every domain."""
    recipe, targets = methods.recipe, [queries[row] for row in rows.tolist()]
    classes, families = labels.classes[rows], labels.family_codes[rows]
    training = Training(targets, classes, families, domains, runner, recipe.seed, labels.tree)
    trained = training.train(methods.scorers["svm"], recipe.codes, recipe.cv_thresholds)
    source = trained.choice.source(recipe.codes, recipe.cv_thresholds)
    best_only = is_large(len(labels.reference_rows))
    machines = Machines(trained.choice.scorer, targets, trained.svms, trained.classes, source, best_only)
    margins = machines.margins(queries, domains, runner)
    if recipe.cv_thresholds:
        assert trained.held_out is not None
        margins = chain(margins, [RowBlock(rows, trained.held_out)])
    return machines, machines.table(margins, len(queries))
