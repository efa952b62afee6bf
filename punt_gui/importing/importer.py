"""A study from labels and scores, with an account of what was read."""

import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from warnings import warn

import numpy as np

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.formats.fasta import read_fasta
from punt_gui.formats.ids import Names
from punt_gui.formats.labels.reader import LabelSet, read_labels
from punt_gui.formats.options import SLOTS, LabelOptions, ScoreOptions, flag_words
from punt_gui.formats.scores.reading import Known
from punt_gui.formats.scores.side_files import side_files
from punt_gui.formats.tables.cells import examples
from punt_gui.importing import leaks
from punt_gui.importing.class_names import names_summary
from punt_gui.importing.scores import ScoreFile, join_scores
from punt_gui.study.groups import find_groups
from punt_gui.study.labels import SPLITS, TEST, THRESHOLD, Labels
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.scores import Source
from punt_gui.study.split import split_by_groups
from punt_gui.study.study import Study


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

    @property
    def paths(self) -> list[str | Path]:
        """Every file that the import reads."""
        inputs = self.labels, self.label_options.names, *self.scores.values(), self.sequences
        given = [each for each in inputs if isinstance(each, str | Path)]
        for slot, scores in self.scores.items():
            given += side_files(scores, self.options.get(slot, ScoreOptions()))
        return given

    def command(self, output: str | Path) -> str:
        """The `punt import` command that does the same."""
        words = ["punt", "import", *flag_words("--labels", self.labels), *self.label_options.words()]
        for slot, path in self.scores.items():
            words += [*flag_words(f"--{slot}", path), *self.options.get(slot, ScoreOptions()).words()]
        for name in ("sequences", "seed", "title"):
            words += flag_words(f"--{name}", getattr(self, name)) if getattr(self, name) else []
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


def import_study(plan: Plan, progress: Progress = silent) -> Imported:
    if not plan.scores:
        raise PuntError("a study needs scores: a nearest neighbour's, an SVM's, or both")
    given = read_labels(plan.labels, plan.label_options, progress)
    split = given.split(plan.seed, plan.open_set, plan.keep_automatic)
    labels = split.labels
    if len(labels.test_rows) in (0, len(labels)):
        raise PuntError(f"{given.name}: a study needs both test rows and others, but the split is {split.summary}")
    known = Known.labelled(labels.ids, labels.classes, labels.families, None if split.by_rows else labels.splits)
    known = replace(known, dropped=frozenset(np.delete(given.ids, split.kept)))
    label_facts = [f"format: {given.format}", f"{len(labels):,} rows in {len(known.classes):,} classes"]
    if labels.tree.has_names:
        label_facts.append(names_summary(labels.tree, sorted(set(labels.classes))))
    facts = {f"Labels: {given.name}": label_facts}
    warnings = [f"{given.name}: {note}" for note in given.notes]
    sequences, descriptions = _attachments(plan, given, known.ids, facts, progress)
    files = {}
    for slot, scores in plan.scores.items():
        options = plan.options.get(slot, ScoreOptions())
        files[slot] = join_scores(scores, f"the {scorer_title(slot)}'s scores", known, options, progress)
    if split.by_rows:
        hits = next((file.scores for file in files.values() if file.scores.pairwise), None)
        groups = find_groups(labels, sequences, hits, progress)
        split, doubts = split_by_groups(split, groups, plan.seed, plan.open_set)
        labels, warnings = split.labels, warnings + doubts
    label_facts.append(f"split {split.summary}")
    warnings += leaks.identical_sequences(labels, sequences)
    if given.splits is not None:
        warnings += leaks.shared_families(labels)
    for slot, file in files.items():
        heading = f"{scorer_title(slot)[0].upper()}{scorer_title(slot)[1:]}: {file.name}"
        facts[heading] = [*file.facts, _coverage(file, labels)]
        progress("Checking the split", None)
        found = [*file.warnings, *_gaps(file, labels, given.splits is None), *leaks.perfect_hits(labels, file.scores)]
        warnings += [f"{file.name}: {text}" for text in found]
    origin = Path(given.name).name
    study = Study(
        labels,
        {slot: file.scores for slot, file in files.items()},
        title=plan.title,
        sources={"labels": Source(options=f"{origin}: {given.format}; split {split.summary}")},
        sequences=sequences,
        descriptions=descriptions,
    )
    for slot, file in files.items():
        _refuse_strangers(study, slot, file, plan.options.get(slot, ScoreOptions()), progress)
    return Imported(study, facts, warnings, given.splits is None, {slot: file.guesses for slot, file in files.items()})


def _attachments(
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


def _refuse_strangers(study: Study, slot: str, file: ScoreFile, options: ScoreOptions, progress: Progress) -> None:
    """A column that is no class, such as a length or a row's best score, would be predicted for most rows."""
    if file.scores.pairwise or not file.is_matrix or options.unknown is not None:
        return
    predicted = study.ranking(slot, 1, progress).top.classes[:, 0]
    wins = np.bincount(predicted[predicted >= 0], minlength=len(study.classes))
    if 2 * wins.max() > wins.sum() and wins.argmax() not in study.truth:
        flags = f"{options.flag('unknown', 'drop')} or {options.flag('unknown', 'keep')}"
        cause = f"the column {study.classes[wins.argmax()]!r} is no class in the labels, yet most rows score best in it"
        raise options.question("unknown", f"{file.name}: {cause}. Use {flags}")


def make_study(labels: Any, nn: Any = None, svm: Any = None, **options: Any) -> Study:
    """A study from paths or data, as `punt import` makes one; its warnings become Python warnings.

    `labels` is a path, a data frame, a dict of columns or `Labels`. `nn` and `svm` are each a path, a data frame
    (long or wide), or `(matrix, rows, columns)` with an array or a SciPy sparse matrix. The options are the
    command's flags with underscores, such as `level="fold"`, `nn_better="lower"` or `seed=1`.
    """

    def taken(kind: Any, start: str) -> Any:
        names = [option.name for option in kind.offered() if start + option.name in options]
        return kind(prefix=start, **{name: options.pop(start + name) for name in names})

    scores = {slot: each for slot, each in zip(SLOTS, (nn, svm), strict=True) if each is not None}
    plan = Plan(labels, scores, taken(LabelOptions, ""), {slot: taken(ScoreOptions, f"{slot}_") for slot in SLOTS})
    imported = import_study(replace(plan, **options))
    for text in imported.warnings:
        warn(text, stacklevel=2)
    return imported.study
