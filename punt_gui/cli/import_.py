"""`punt import`: a study from score and label files."""

import argparse
from pathlib import Path
from typing import Any

from punt_gui.cli.terminal import note, terminal_progress
from punt_gui.core.errors import PuntError
from punt_gui.formats.options import SLOTS, LabelOptions, Options, ScoreOptions
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output


def _add_options(parser: argparse.ArgumentParser, kind: type[Options], prefix: str, title: str) -> None:
    group = parser.add_argument_group(title)
    for option in kind.offered():
        flag = kind(prefix=prefix).flag(option.name)
        group.add_argument(flag, choices=option.choices or None, metavar=option.kind or None, help=option.help)


def _given(args: argparse.Namespace, kind: type[Options], prefix: str) -> dict[str, Any]:
    start = prefix.removeprefix("--").replace("-", "_")
    return {option.name: getattr(args, start + option.name) for option in kind.offered()}


def add_score_options(parser: argparse.ArgumentParser, slot: str) -> None:
    _add_options(parser, ScoreOptions, f"--{slot}-", f"corrections to how the --{slot} file is read")


def score_options(args: argparse.Namespace, slot: str) -> ScoreOptions:
    return ScoreOptions(prefix=f"--{slot}-", **_given(args, ScoreOptions, f"--{slot}-"))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s --labels FILE [--nn FILE] [--svm FILE] -o STUDY.punt [options]"
    parser.add_argument("--labels", required=True, metavar="FILE", help="a table, ASTRAL FASTA, or a database's list")
    for slot in SLOTS:
        parser.add_argument(f"--{slot}", metavar="FILE", help=f"the {scorer_title(slot)}'s scores")
    parser.add_argument("--sequences", metavar="FASTA", help="sequences to keep in the study, and to check for leaks")
    parser.add_argument("-o", "--output", required=True, metavar="STUDY.punt", help="the study to write")
    parser.add_argument("--title", default="", help="the study's title")
    split = parser.add_argument_group("the split, if the labels have none")
    split.add_argument("--seed", type=int, default=0, help="the seed of its random choices (default: 0)")
    split.add_argument("--open-set", action="store_true", help="let whole classes be held out as test")
    split.add_argument("--keep-automatic", action="store_true", help="keep SCOPe's .0 families, although they leak")
    _add_options(parser, LabelOptions, "--", "how the labels are read")
    for slot in SLOTS:
        add_score_options(parser, slot)


def run(args: argparse.Namespace) -> None:
    from punt_gui.importing.importer import Plan, import_study
    from punt_gui.study.store.study_file import save_study

    scores = {slot: getattr(args, slot) for slot in SLOTS if getattr(args, slot)}
    if not scores:
        raise PuntError("give scores with --nn, --svm or both")
    plan = Plan(
        args.labels,
        scores,
        LabelOptions(prefix="--", **_given(args, LabelOptions, "--")),
        {slot: score_options(args, slot) for slot in scores},
        args.sequences,
        args.seed,
        args.open_set,
        args.keep_automatic,
        args.title or Path(args.output).stem,
    )
    check_output(args.output, FileKind.STUDY, *plan.paths)
    with terminal_progress() as progress:
        imported = import_study(plan, progress)
        save_study(imported.study, args.output, progress)
    print(f"{imported.report}\nWrote {args.output}")
    for warning in imported.warnings:
        note(f"warning: {warning}")
