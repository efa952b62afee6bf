"""`punt roc`: the LRA paper's tasks."""

import argparse
from pathlib import Path

from punt_gui.cli.building import add_run_arguments, open_runner
from punt_gui.cli.options import Opened, add_original_labels, print_json
from punt_gui.cli.score_inputs import add_options, given_options
from punt_gui.cli.terminal import note
from punt_gui.core.errors import PuntError
from punt_gui.experiments.lra.from_files import ALL, PAPER_SCORERS, roc
from punt_gui.experiments.lra.sources import BUNDLED
from punt_gui.formats.options import ScoreOptions
from punt_gui.formats.scores.side_files import side_files
from punt_gui.scorers.registry import SCORERS
from punt_gui.study.settings import CHOICES, Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = f"%(prog)s (--sequences FASTA | --scores FILE | STUDY | {BUNDLED}) [--tasks CAST] [options]"
    parser.add_argument("study", nargs="?", metavar="STUDY", help=f"a study, or {BUNDLED} for the bundled tasks")
    add_original_labels(parser)
    parser.add_argument("--sequences", type=Path, metavar="FASTA", help="amino acid sequences to score")
    parser.add_argument("--scores", type=Path, metavar="FILE", help="scores between domains, in any format of import")
    parser.add_argument(
        "--scorer",
        action="append",
        default=[],
        choices=[*(name for name, entry in SCORERS.items() if not entry.structural), ALL],
        help=f"may be repeated (default: sw); {ALL} is the paper's five: {', '.join(PAPER_SCORERS)}",
    )
    parser.add_argument("--json", action="store_true", help="print one object, with mean_auc and mean_auc_lra")
    parser.add_argument("--figures", type=Path, metavar="FOLDER", help="save each figure there, as SVG, PDF and TSV")
    tasks = parser.add_argument_group("tasks (default: each family in the FASTA headers, held out of its superfamily)")
    tasks.add_argument("--tasks", type=Path, metavar="CAST", help="a cast matrix")
    tasks.add_argument("--labels", type=Path, metavar="FILE", help="classes and families to make the tasks from")
    tasks.add_argument("--negatives", type=int, metavar="N", help="draw the negatives from a sample of N domains")
    tasks.add_argument("--mix-families", action="store_true", help="halve the negatives by domain, not by family")
    tasks.add_argument("--seed", type=int, default=0, help="of that sample and of the negatives' split (default: 0)")
    setting = parser.add_argument_group("setting")
    setting.add_argument("--neighbours", type=int, choices=CHOICES["neighbours"], default=1, help="default: 1")
    setting.add_argument("--beta", type=float, default=0.0, metavar="B", help="from 0 (the default) to 1")
    setting.add_argument("--beta-family", choices=CHOICES["beta_family"], default="power", help="default: power")
    add_run_arguments(parser)
    add_options(parser, ScoreOptions, "--scores-", "corrections to how the --scores file is read")


def run(args: argparse.Namespace) -> None:
    settings = Settings(neighbours=args.neighbours, beta=args.beta, beta_family=args.beta_family)
    if args.profile_db:
        raise PuntError("for profiles from a database, run `punt score --profile-db` and give its table as --scores")
    inputs = {
        name: getattr(args, name)
        for name in ("sequences", "scores", "tasks", "labels", "negatives", "seed", "mix_families")
    }
    options = ScoreOptions(prefix="--scores-", **given_options(args, ScoreOptions, "--scores-"))
    if args.figures:
        from punt_gui.experiments.lra.plots import check_roc_folder, save_roc_figures

        check_roc_folder(args.figures, args.study, *inputs.values(), *side_files(args.scores, options))
    with open_runner(args) as runner:
        study = args.study
        if study and (study != BUNDLED or Path(study).is_file()):
            opened = Opened.of(args, runner.progress)
            study, inputs["corrections"] = opened.original, opened.curation.corrections
        result = roc(study, scorers=args.scorer, score_options=options, runner=runner, note=note, **inputs)
        if args.figures:
            save_roc_figures(result, args.figures, settings, runner.progress)
    if args.json:
        print_json(result.to_json(settings))
        return
    tables = [result.table(settings.beta, settings.beta_family), result.gains(settings)]
    if len(result.scorers) == 1:
        tables.insert(0, result.task_table(None, settings))
    print(f"Tasks: {result.tasks.about}.", *tables, sep="\n\n")
