"""`punt report`"""

import argparse
from pathlib import Path

from punt_gui.analysis.report import check_report_outputs, write_report
from punt_gui.cli.options import Opened, add_policy_or_settings, add_study
from punt_gui.cli.terminal import terminal_progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study(parser)
    add_policy_or_settings(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.html")
    parser.add_argument(
        "--figures", type=Path, metavar="FOLDER", help="also save each figure there, as SVG, PDF and TSV"
    )
    parser.epilog = "With no policy and no setting, the report is of the setting that the window first opens on."


def run(args: argparse.Namespace) -> None:
    check_report_outputs(args.output, args.figures, args.study, args.policy)
    with terminal_progress() as progress:
        opened = Opened.of(args, progress)
        policy = opened.policy(progress) if args.policy or opened.names_a_setting else None
        write_report(
            opened.study, args.output, policy, opened.curation, args.study, args.policy, args.figures, progress
        )
