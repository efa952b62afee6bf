"""`punt report`"""

import argparse
from pathlib import Path

from punt_gui.cli.options import Opened, add_goal, add_policy_or_settings, add_study, goal_of
from punt_gui.cli.terminal import terminal_progress
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.experiments.report import check_report_outputs, write_report
from punt_gui.study.policy import Policy, cutoffs_only
from punt_gui.tuning.search import NOT_SEARCHED, tune


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study(parser)
    add_policy_or_settings(parser)
    add_goal(parser, required=False)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.html")
    parser.add_argument(
        "--figures", type=Path, metavar="FOLDER", help="also save each figure there, as SVG, PDF and TSV"
    )
    parser.epilog = (
        "With a target, the report is of the setting that `punt tune` finds. With no policy, setting or target, "
    )
    parser.epilog += "it is of the setting that the window first opens on."


def _tuned(opened: Opened, progress: Progress) -> Policy:
    if opened.args.policy or set(opened.given) - set(NOT_SEARCHED):
        raise PuntError("a target chooses the setting; give either a target, or a policy or a setting")
    tuning = tune(opened.study, goal_of(opened.args), opened.settings(), opened.curation.corrections, progress)
    return cutoffs_only(opened.study, tuning.settings, tuning.to_json(), progress)


def run(args: argparse.Namespace) -> None:
    check_report_outputs(args.output, args.figures, args.study, args.policy)
    with terminal_progress() as progress:
        opened = Opened.of(args, progress)
        policy = None
        if args.target_error or args.target_coverage or args.confidence or args.novel_share:
            policy = _tuned(opened, progress)
        elif args.policy or opened.names_a_setting:
            policy = opened.policy(progress)
        write_report(
            opened.study, args.output, policy, opened.curation, args.study, args.policy, args.figures, progress
        )
