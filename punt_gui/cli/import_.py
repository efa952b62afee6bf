"""`punt import`: a study from files of labels, scores and embeddings."""

import argparse
from pathlib import Path

from punt_gui.cli.score_inputs import (
    add_options,
    add_score_inputs,
    add_score_options,
    given_options,
    score_files,
    score_options,
)
from punt_gui.cli.terminal import note, terminal_progress
from punt_gui.core.errors import PuntError
from punt_gui.formats.options import LabelOptions
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s --labels FILE [--scorer NAME=FILE ...] [--embeddings FILE] -o STUDY.punt [options]"
    parser.add_argument("--labels", required=True, metavar="FILE", help="a table, ASTRAL FASTA, or a database's list")
    add_score_inputs(parser, "vectors from which to make the nearest neighbour, the SVMs and a fused model")
    parser.add_argument(
        "--cost",
        action="append",
        default=[],
        type=_named_seconds,
        metavar="NAME=SECONDS",
        help="the time that a scorer takes for 1,000 domains, so that tuning can weigh it; may be repeated",
    )
    parser.add_argument("--sequences", metavar="FASTA", help="sequences to keep in the study, and to check for leaks")
    parser.add_argument("-o", "--output", required=True, metavar="STUDY.punt", help="the study to write")
    parser.add_argument("--title", default="", help="the study's title")
    split = parser.add_argument_group("the split, if the labels have none")
    split.add_argument("--seed", type=int, default=0, help="the seed of its random choices (default: 0)")
    split.add_argument("--open-set", action="store_true", help="let whole classes be held out as test")
    split.add_argument("--keep-automatic", action="store_true", help="keep SCOPe's .0 families, although they leak")
    add_options(parser, LabelOptions, "--", "how the labels are read")
    add_score_options(parser)


def _named_seconds(text: str) -> tuple[str, float]:
    name, _, seconds = text.partition("=")
    try:
        return name.strip(), float(seconds)
    except ValueError:
        raise argparse.ArgumentTypeError(f"write NAME=SECONDS, as in forest=30, not {text!r}") from None


def run(args: argparse.Namespace) -> None:
    from punt_gui.importing.importer import Plan
    from punt_gui.models.make_study import run_import
    from punt_gui.study.store.study_file import save_study

    scores = score_files(args)
    if not scores and not args.embeddings:
        raise PuntError("give scores with --nn, --svm or --scorer NAME=FILE, or vectors with --embeddings")
    plan = Plan(
        args.labels,
        scores,
        LabelOptions(prefix="--", **given_options(args, LabelOptions, "--")),
        score_options(args),
        args.sequences,
        args.seed,
        args.open_set,
        args.keep_automatic,
        args.title or Path(args.output).stem,
        args.embeddings,
        args.embedding_ids,
        dict(args.cost),
    )
    check_output(args.output, FileKind.STUDY, *plan.paths)
    with terminal_progress() as progress:
        imported = run_import(plan, progress)
        save_study(imported.study, args.output, progress)
    print(f"{imported.report}\nWrote {args.output}")
    for warning in imported.warnings:
        note(f"warning: {warning}")
