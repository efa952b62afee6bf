"""A study from labels and scores, with an account of what was read."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.formats.embeddings import EmbeddingsLike, IdsLike, embedding_files
from punt_gui.formats.fasta import read_fasta
from punt_gui.formats.ids import Names
from punt_gui.formats.labels.reader import LabelSet, read_labels
from punt_gui.formats.options import LabelOptions, ScoreOptions, flag_words, scorer_words
from punt_gui.formats.scores.reading import Known
from punt_gui.formats.scores.side_files import side_files
from punt_gui.formats.tables.cells import examples
from punt_gui.importing import leaks
from punt_gui.importing.class_names import names_summary
from punt_gui.importing.scores import ScoreFile, join_scores
from punt_gui.study.groups import find_groups
from punt_gui.study.labels import SPLITS, TEST, THRESHOLD, Labels
from punt_gui.study.scorer_names import NN, SVM, check_scorer_names, scorer_title
from punt_gui.study.scores import Source
from punt_gui.study.split import split_by_groups
from punt_gui.study.study import Study

_HEADINGS = {NN: "Nearest neighbour", SVM: "SVM"}


@dataclass(frozen=True)
class Plan:
    """All that an import is told. `labels` and `scores` are paths or, from Python, data."""

    labels: Any
    scores: dict[str, Any]
    label_options: LabelOptions = field(default_factory=LabelOptions)
    options: dict[str, ScoreOptions] = field(default_factory=dict)
    sequences: str | Path | None = None
    seed: int = 0
    open_set: bool = False
    keep_automatic: bool = False
    title: str = ""
    embeddings: EmbeddingsLike | None = None
    embedding_ids: IdsLike | None = None
    costs: dict[str, float] = field(default_factory=dict)  # By scorer, in seconds for 1,000 domains.

    def options_of(self, scorer: str) -> ScoreOptions:
        return self.options.get(scorer, ScoreOptions())

    @property
    def paths(self) -> list[str | Path]:
        """Every file that the import reads."""
        inputs = self.labels, self.label_options.names, *self.scores.values(), self.sequences
        given = [each for each in inputs if isinstance(each, str | Path)]
        for scorer, scores in self.scores.items():
            given += side_files(scores, self.options_of(scorer))
        return [*given, *embedding_files(self.embeddings, self.embedding_ids)]

    def command(self, output: str | Path) -> str:
        """The `punt import` command that does the same."""
        words = ["punt", "import", *flag_words("--labels", self.labels), *self.label_options.words()]
        for scorer, path in self.scores.items():
            words += [*scorer_words(scorer, path), *self.options_of(scorer).words()]
        for name in ("embeddings", "embedding_ids", "sequences", "seed", "title"):
            words += flag_words(f"--{name.replace('_', '-')}", getattr(self, name)) if getattr(self, name) else []
        words += ["--open-set"] * self.open_set + ["--keep-automatic"] * self.keep_automatic
        return shlex.join([*words, *flag_words("-o", output)])


class Imported(NamedTuple):
    """`facts` holds lines of text under a heading for each file."""

    study: Study
    facts: dict[str, list[str]]
    warnings: list[str]
    made_split: bool
    guesses: dict[str, dict[str, str]]

    @property
    def report(self) -> str:
        return "\n".join(line for part, lines in self.facts.items() for line in (part, *(f"  {x}" for x in lines)))

    def with_files(self, files: Mapping[str, ScoreFile], plan: Plan, progress: Progress) -> "Imported":
        """With an account of the score files, whose scores its study holds. Refuses those that do not fit the split."""
        facts, warnings, labels = dict(self.facts), list(self.warnings), self.study.labels
        for name, file in files.items():
            facts[f"{_HEADINGS.get(name, f'Scorer {name}')}: {file.name}"] = [*file.facts, _coverage(file, labels)]
            progress("Checking the split", None)
            found = [*file.warnings, *_gaps(file, labels, self.made_split), *leaks.perfect_hits(labels, file.scores)]
            warnings += [f"{file.name}: {text}" for text in found]
        for name, file in files.items():
            _refuse_strangers(self.study, name, file, plan.options_of(name), progress)
        guesses = {name: file.guesses for name, file in files.items()}
        return self._replace(facts=facts, warnings=warnings, guesses=guesses)


def import_study(plan: Plan, progress: Progress = silent) -> Imported:
    """Of a plan with no embeddings."""
    if not plan.scores:
        raise PuntError("a study needs the scores of at least one scorer, or embeddings")
    check_scorer_names(plan.scores)
    given = read_labels(plan.labels, plan.label_options, progress)
    split = given.split(plan.seed, plan.open_set, plan.keep_automatic)
    labels = split.labels
    check_split(labels, given, split.summary)
    facts: dict[str, list[str]] = {f"Labels: {given.name}": []}
    warnings = [f"{given.name}: {note}" for note in given.notes]
    sequences, descriptions = attachments(plan, given, Names(labels.ids), facts, progress)
    files = import_scores(plan, labels, given, progress, split_is_final=not split.by_rows)
    if split.by_rows:
        hits = next((file.scores for file in files.values() if file.scores.pairwise), None)
        groups = find_groups(labels, sequences, hits, progress)
        split, doubts = split_by_groups(split, groups, plan.seed, plan.open_set)
        labels, warnings = split.labels, warnings + doubts
    facts[f"Labels: {given.name}"] = label_facts(labels, given, split.summary)
    warnings += leaks.identical_sequences(labels, sequences)
    if given.splits is not None:
        warnings += leaks.shared_families(labels)
    study = Study(
        labels,
        {name: file.scores for name, file in files.items()},
        title=plan.title,
        sources={"labels": label_source(given, split.summary)},
        sequences=sequences,
        descriptions=descriptions,
    )
    return Imported(study, facts, warnings, given.splits is None, {}).with_files(files, plan, progress)


def check_split(labels: Labels, given: LabelSet, how_split: str) -> None:
    if len(labels.test_rows) in (0, len(labels)):
        raise PuntError(f"{given.name}: a study needs both test rows and others, but the split is {how_split}")


def label_facts(labels: Labels, given: LabelSet, how_split: str) -> list[str]:
    classes = sorted(set(labels.classes))
    names = [names_summary(labels.tree, classes)] if labels.tree.has_names else []
    sizes = f"{len(labels):,} rows in {len(classes):,} classes"
    return [f"format: {given.format}", sizes, *names, f"split {how_split}"]


def label_source(given: LabelSet, how_split: str) -> Source:
    return Source(options=f"{Path(given.name).name}: {given.format}; split {how_split}")


def import_scores(
    plan: Plan, labels: Labels, given: LabelSet, progress: Progress, split_is_final: bool = True
) -> dict[str, ScoreFile]:
    """Each of the plan's score files, joined to the `labels`, which are those of `given` that were kept."""
    if not plan.scores:
        return {}
    known = Known.labelled(labels.ids, labels.classes, labels.families, labels.splits if split_is_final else None)
    if len(labels) < len(given.ids):
        known = replace(known, dropped=frozenset(given.ids).difference(labels.ids))
    return {
        name: join_scores(scores, f"the {scorer_title(name)}'s scores", known, plan.options_of(name), progress)
        for name, scores in plan.scores.items()
    }


def attachments(
    plan: Plan, given: LabelSet, ids: Names, facts: dict[str, list[str]], progress: Progress
) -> tuple[dict[str, str], dict[str, str]]:
    """The sequences and descriptions of the study's rows."""
    sequences, descriptions = (
        {name: texts[name] for name in ids.known if name in texts} if texts else {}
        for texts in (given.sequences, given.descriptions)
    )
    if plan.sequences:
        records = read_fasta(plan.sequences, progress)
        places = ids.join([record.id for record in records])
        strangers = [record.id for record, at in zip(records, places, strict=True) if at < 0]
        if len(strangers) == len(records):
            raise PuntError(
                f"{plan.sequences}: none of its {len(records):,} ids ({examples(strangers)}) is in the labels"
            )
        for record, at in zip(records, places, strict=True):
            if at >= 0:
                sequences[ids.known[at]] = record.sequence
                if record.description:
                    descriptions[ids.known[at]] = record.description
        fact = f"{len(records) - len(strangers):,} of {len(records):,} ids matched"
        facts[f"Sequences: {plan.sequences}"] = [fact + (f"; not matched: {examples(strangers)}" if strangers else "")]
    return sequences, descriptions


def _coverage(file: ScoreFile, labels: Labels) -> str:
    have, sizes = (np.bincount(splits, minlength=len(SPLITS)) for splits in (labels.splits[file.scored], labels.splits))
    return "rows with a score: " + ", ".join(f"{have[i]:,} of {sizes[i]:,} {name}" for i, name in enumerate(SPLITS))


def _gaps(file: ScoreFile, labels: Labels, split_is_new: bool) -> list[str]:
    """Warnings of rows that the scores should cover and do not. Without them, thresholds would mean nothing."""
    scored, warnings = file.scored, []
    if not scored[labels.test_rows].any():
        raise PuntError(
            f"{file.name}: it has no score for any test row, such as {examples(labels.ids[labels.test_rows])}"
        )
    for code, name in enumerate(SPLITS):
        rows = labels.splits == code
        absent = rows & ~(file.listed if file.is_matrix else scored)
        lacking = f"{absent.sum():,} of the {rows.sum():,} {name} rows ({examples(labels.ids[absent])})"
        if code == THRESHOLD and not file.scores.pairwise:
            if not rows.any():
                raise PuntError(
                    f"{file.name}: a class table needs threshold rows, which its classifier was not fitted on, "
                    "and the labels have none. Mark some rows as threshold in the labels' split"
                )
            if not scored[rows].any() or (file.is_matrix and 2 * absent.sum() > rows.sum()):
                raise PuntError(
                    f"{file.name}: the class table has no scores for the threshold rows, which set its thresholds: "
                    f"it lacks {(rows & ~scored).sum():,} of {rows.sum():,} ({examples(labels.ids[rows & ~scored])}). "
                    "Score those rows too"
                )
        needed = code in (THRESHOLD, TEST) or file.scores.pairwise
        if needed and absent.any() and (file.is_matrix or absent.sum() == rows.sum()):
            effect = "they can get no answer" if code == TEST else "thresholds will let more through than ρ says"
            warnings.append(f"it lacks {lacking}, so {effect}")
    if split_is_new and not file.scores.pairwise:
        warnings.append(
            "the split was made just now, so it leaks if this classifier was fitted on rows that are now threshold "
            "or test rows. Give the labels a split column with the rows that it was fitted on as train"
        )
    return warnings


def _refuse_strangers(study: Study, scorer: str, file: ScoreFile, options: ScoreOptions, progress: Progress) -> None:
    """A column that is no class, such as a length or a row's best score, would be predicted for most rows."""
    if file.scores.pairwise or not file.is_matrix or options.unknown is not None:
        return
    predicted = study.ranking(scorer, 1, progress).top.classes[:, 0]
    wins = np.bincount(predicted[predicted >= 0], minlength=len(study.classes))
    if 2 * wins.max() > wins.sum() and wins.argmax() not in study.truth:
        flags = f"{options.flag('unknown', 'drop')} or {options.flag('unknown', 'keep')}"
        cause = f"the column {study.classes[wins.argmax()]!r} is no class in the labels, yet most rows score best in it"
        raise options.question("unknown", f"{file.name}: {cause}. Use {flags}")
