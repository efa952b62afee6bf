"""`punt evaluate`"""

import argparse
from pathlib import Path

from punt_gui.cli.options import Opened, add_policy_or_settings, add_study, print_json
from punt_gui.cli.terminal import terminal_progress
from punt_gui.exploring.summary import describe_settings, details, headline
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.exploring.uncertainty import area_table, uncertainty
from punt_gui.plotting.table import percent
from punt_gui.predicting.on_test_rows import predict_test_rows
from punt_gui.study.outcome import Truth
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import Output, check_outputs
from punt_gui.study.store.policy_file import export_cutoffs, save_policy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study(parser)
    add_policy_or_settings(parser)
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    parser.add_argument("--areas", action="store_true", help="add each method's area under the risk-coverage curve")
    parser.add_argument("--predictions", type=Path, metavar="FILE.tsv", help="write a line for each test row")
    parser.add_argument("--cutoffs", type=Path, metavar="FILE.tsv", help="write a line for each stage and class")
    parser.add_argument("--save-policy", type=Path, metavar="POLICY.json", help="write this setting as a policy")


def run(args: argparse.Namespace) -> None:
    outputs = [
        Output(args.predictions, FileKind.PREDICTIONS),
        Output(args.cutoffs, FileKind.CUTOFFS),
        Output(args.save_policy, FileKind.POLICY),
    ]
    check_outputs(outputs, [args.study, args.policy])
    with terminal_progress() as progress:
        opened = Opened.of(args, progress)
        policy, truth = (
            opened.policy(progress, bool(args.save_policy)),
            Truth.of(opened.study, opened.curation.corrections),
        )
        predictions = predict_test_rows(opened.study, policy, progress)
        spread = (
            uncertainty(RiskCoverageSurface(opened.study, policy.settings, truth), progress) if args.areas else None
        )
    outcome = predictions.outcome(truth, opened.study)
    if args.predictions:
        predictions.save(args.predictions, truth)
    if args.cutoffs:
        export_cutoffs(policy, args.cutoffs)
    if args.save_policy:
        save_policy(policy, args.save_policy)
    if args.json:
        print_json(
            outcome.to_json() | {"settings": policy.settings.to_json()} | ({"areas": spread.areas} if spread else {})
        )
        return
    print(describe_settings(policy.settings), headline(outcome), details(outcome, policy.settings), sep="\n")
    print(f"Balanced error: {percent(outcome.balanced_error)}")
    print(f"Full-coverage error: {percent(outcome.full_coverage_error)}")
    if spread:
        print(area_table(spread))
