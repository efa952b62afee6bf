"""`punt release`: test a built study on the new domains of a later release."""

import argparse
from pathlib import Path

from punt_gui.cli.building import add_input_arguments, add_run_arguments, open_runner
from punt_gui.cli.options import Opened, add_original_labels, print_json
from punt_gui.cli.terminal import note
from punt_gui.core.errors import PuntError
from punt_gui.formats.options import LEVELS, LabelOptions
from punt_gui.study.store.bundled import locate_study
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.study_file import save_study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="OLD.punt", help="a study of the old release, from `punt build`")
    add_original_labels(parser)
    add_input_arguments(parser)
    parser.add_argument("--labels", metavar="FILE", help="the new release's classes (default: from the FASTA headers)")
    parser.add_argument("--level", choices=LEVELS, help="the level that is the class (default: superfamily)")
    parser.add_argument(
        "--other",
        action="append",
        default=[],
        metavar="TABLE",
        help="another tool's predictions: ids, and classes as the old release names them; may be repeated",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="NEW.punt", help="save the test as a study")
    parser.add_argument(
        "--identity",
        type=float,
        default=40,
        metavar="PERCENT",
        help="test only domains under this identity to every old one (default: 40); 100 tests all that are new",
    )
    parser.add_argument("--sample", type=int, metavar="N", help="test only N of the new domains, drawn at random")
    parser.add_argument("--seed", type=int, default=0, help="of that sample (default: 0)")
    parser.add_argument("--keep-automatic", action="store_true", help="test SCOPe's automatic .0 families too")
    parser.add_argument("--json", action="store_true", help="print one object, which lists every unmapped class")
    add_run_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from punt_gui.experiments.release.new_study import release_study
    from punt_gui.experiments.release.results import release_results

    inputs = {name: getattr(args, name) for name in ("sequences", "structures", "labels", "profile_db")}
    output = args.output
    check_output(output, FileKind.STUDY, locate_study(args.study), *inputs.values(), *args.other)
    options = {name: getattr(args, name) for name in ("identity", "sample", "seed", "keep_automatic")}
    options |= {"others": args.other, "label_options": LabelOptions(prefix="--", level=args.level)}
    with open_runner(args) as runner:
        old = Opened.of(args, runner.progress).study
        if not old.scores_new_domains:
            raise PuntError(f"{args.study}: it holds only scores, and no model for new domains; `punt build` makes one")
        study = release_study(old, runner=runner, note=note, **inputs, **options)
        if output:
            save_study(study, output, runner.progress)
        results = release_results(study, progress=runner.progress)
    if args.json:
        print_json(results.to_json())
    else:
        tables = results.fates(), results.chosen(), *results.error_tables(), results.changes()
        print(*(table for table in tables if table.rows), sep="\n\n")
    if output:
        note(f"wrote {output}")
