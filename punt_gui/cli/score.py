"""`punt score`: every query against every target, as a long table."""

import argparse
from pathlib import Path

from punt_gui.cli.building import add_run_arguments, open_runner
from punt_gui.cli.terminal import note
from punt_gui.scorers.registry import SCORERS
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    summaries = "; ".join(f"{name}, {entry.summary}" for name, entry in SCORERS.items())
    summaries += "; best, the best recipe's projected and aligned embeddings, for a search"
    parser.add_argument("scorer", choices=[*SCORERS, "best"], metavar="SCORER", help=summaries)
    parser.add_argument("input", type=Path, metavar="INPUT", help="FASTA or, for a scorer of structures, structures")
    parser.add_argument("--against", type=Path, metavar="INPUT", help="the targets (default: the queries)")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="SCORES.tsv", help="the table to write")
    parser.add_argument("--keep", type=int, metavar="N", help="only each query's best N hits (default: all)")
    parser.add_argument("--sequences", type=Path, metavar="FASTA", help="the amino acids of INPUT's 3Di strings")
    parser.add_argument("--against-sequences", type=Path, metavar="FASTA", help="those of the targets' 3Di strings")
    parser.add_argument("--esm-model", metavar="NAME", help="for the scorer esm, as in `punt build`")
    parser.add_argument(
        "--with",
        dest="fitted",
        metavar="FILE",
        help="for the scorer best: a study of the best recipe, or a pack (default: the bundled pack)",
    )
    add_run_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from punt_gui.predicting.all_against_all import Comparison

    names = "profile_db", "sequences", "against_sequences", "esm_model", "fitted"
    others = {name: getattr(args, name) for name in names}
    check_output(args.output, FileKind.SCORES, args.input, args.against, *others.values())
    with open_runner(args) as runner:
        comparison = Comparison(args.scorer, args.input, args.against, runner, note, args.keep, **others)
        pairs = comparison.write(args.output)
    note(f"wrote {pairs:,} scores to {args.output}: {comparison.source}")
