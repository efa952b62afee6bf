"""`punt annotate`"""

import argparse
from pathlib import Path

from punt_gui.cli.building import add_run_arguments, open_runner
from punt_gui.cli.options import share
from punt_gui.cli.terminal import note
from punt_gui.predicting.annotating.annotations import DEFAULT_TARGET
from punt_gui.predicting.annotating.domain_files import FORMATS, format_of
from punt_gui.study.store.guard import Output, check_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "proteins", type=Path, metavar="PROTEINS", help="a FASTA file; or a PDB or mmCIF file, a folder or an archive"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        action="append",
        required=True,
        metavar="FILE",
        help="a table; or GFF3 if it ends in .gff3 or .gff, and chopping strings if in .chop. It may be given again.",
    )
    parser.add_argument("--format", choices=FORMATS, help="whatever the output's ending")
    parser.add_argument(
        "--with", dest="pack", type=Path, metavar="PACK", help="from `punt pack` (default: the bundled SCOPe 2.08)"
    )
    parser.add_argument(
        "--target-error",
        type=share,
        default=DEFAULT_TARGET,
        metavar="E",
        help="the share of domains that may have a wrong class or a wrong cut (default: %(default)s)",
    )
    parser.add_argument("--names", type=Path, metavar="FILE", help="the classes' names, such as SCOPe's dir.des")
    add_run_arguments(parser, profiles=False)


def run(args: argparse.Namespace) -> None:
    from punt_gui.predicting.annotating.annotate import annotate

    outputs = [Output(path, format_of(path, args.format).kind) for path in args.output]
    check_outputs(outputs, (args.proteins, args.pack, args.names))
    with open_runner(args) as runner:
        found = annotate(
            args.proteins, pack=args.pack, target_error=args.target_error, names=args.names, runner=runner, note=note
        )
    for path in args.output:
        found.save(path, args.format)
    note(str(found))
