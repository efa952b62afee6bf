"""`punt fuse`: a study with one ranking model over its scorers."""

import argparse
from pathlib import Path

from punt_gui.cli.options import Opened, add_study, names
from punt_gui.cli.terminal import note, terminal_progress
from punt_gui.study.scorer_names import FUSED
from punt_gui.study.store.bundled import locate_study
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.notes_file import NotesFile
from punt_gui.study.store.study_file import save_study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.punt", help="the study to write")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the cross-validation")
    parser.add_argument("--scorers", type=names, metavar="A,B", help="those to fuse (default: all but fused ones)")
    parser.add_argument("--name", default=FUSED, help="what to call the new scorer (default: fused)")


def run(args: argparse.Namespace) -> None:
    from punt_gui.models.fusion.fused_study import fuse

    check_output(args.output, FileKind.STUDY, locate_study(args.study))
    with terminal_progress() as progress:
        opened = Opened.of(args, progress)
        study = fuse(
            opened.original, args.seed, progress, opened.curation.corrections, scorers=args.scorers, name=args.name
        )
        save_study(study, args.output, progress)
    notes = NotesFile(study, args.output)
    notes.take_in(opened.notes)
    for remark in notes.take_remarks():
        note(remark)
    print(f"Wrote {args.output}\nfused model: {study.scorers[args.name].source}")
