"""`punt pack`"""

import argparse
from pathlib import Path
from typing import Any

from punt_gui.cli.building import add_label_arguments, add_run_arguments, label_options, open_runner
from punt_gui.cli.terminal import note
from punt_gui.core.errors import PuntError
from punt_gui.models.labelling import names_a_study
from punt_gui.predicting.annotating.pack_steps import CODE_BYTES
from punt_gui.predicting.annotating.packing import PACK_MODEL, add_to_pack, make_pack
from punt_gui.study.store.bundled import load_study, locate_study
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.notes_file import NotesFile
from punt_gui.study.store.pack_file import save_pack


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        metavar="STUDY",
        help="a study with sequences, or labelled domains in FASTA; with --add, a pack (default: the bundled one)",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="X.pack", help="the pack to write")
    parser.add_argument("--add", metavar="NEW", help="more labelled domains for the pack, in FASTA or as a study")
    parser.add_argument("--esm-model", metavar="NAME", help=f"default: the study's own, or else {PACK_MODEL}")
    parser.add_argument(
        "--code-bytes", type=int, metavar="N", help=f"stored for every four residues (default: {CODE_BYTES})"
    )
    parser.add_argument("--title", default="", metavar="TEXT")
    add_label_arguments(parser)
    add_run_arguments(parser, profiles=False)


def run(args: argparse.Namespace) -> None:
    references = args.add or args.source
    if references is None:
        raise PuntError("give a study or a FASTA file to pack, or --add to extend a pack")
    if args.add and (args.esm_model or args.code_bytes is not None):
        raise PuntError("added domains are stored as the pack's own are, so --esm-model and --code-bytes do not apply")
    check_output(args.output, FileKind.PACK, references, args.labels, args.names)
    with open_runner(args) as runner:
        options: dict[str, Any] = {"title": args.title, "label_options": label_options(args), "runner": runner}
        if not args.original_labels:
            options["corrections"] = _corrections(args.labels or references)
        if args.add:
            pack = add_to_pack(args.source, references, args.labels, note=note, **options)
        else:
            code_bytes = CODE_BYTES if args.code_bytes is None else args.code_bytes
            pack = make_pack(
                references, args.labels, esm_model=args.esm_model, code_bytes=code_bytes, note=note, **options
            )
    save_pack(pack, args.output)
    print(f"Wrote {args.output}\n{pack}")


def _corrections(labels: str) -> dict[str, str]:
    """Those in the notes, if the labels are a study's."""
    if not names_a_study(labels):
        return {}
    return dict(NotesFile(load_study(labels), locate_study(labels)).load().corrections)
