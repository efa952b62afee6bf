"""`punt fuse`: a study with one ranking model over its scorers."""

import argparse
from pathlib import Path

from punt_gui.cli.terminal import terminal_progress
from punt_gui.study.bundled import load_study, locate_study
from punt_gui.study.file import save_study
from punt_gui.study.file_kinds import FileKind
from punt_gui.study.guard import check_output


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", help="a .punt file, or a bundled study's name")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.punt", help="the study to write")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the cross-validation")


def run(args: argparse.Namespace) -> None:
    from punt_gui.scorers.fusion.fused_study import fuse

    check_output(args.output, FileKind.STUDY, locate_study(args.study))
    with terminal_progress() as progress:
        study = fuse(load_study(args.study, progress), args.seed, progress)
        save_study(study, args.output, progress)
    print(f"Wrote {args.output}\nfused model: {study.scorers['fused'].source}")
