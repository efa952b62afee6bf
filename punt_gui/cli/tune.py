"""`punt tune`"""

import argparse
from dataclasses import replace
from pathlib import Path

from punt_gui.cli.options import Opened, add_goal, add_settings, add_study, goal_of, print_json
from punt_gui.cli.terminal import note, terminal_progress
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.exploring.summary import describe_settings
from punt_gui.study.policy import Policy
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import Output, check_outputs
from punt_gui.study.store.policy_file import export_cutoffs, save_policy
from punt_gui.tuning.calibrating import make_policy
from punt_gui.tuning.goal import Goal
from punt_gui.tuning.result import Unreachable
from punt_gui.tuning.search import NOT_SEARCHED, tune

_HELD_BY_BATCH = (
    "{path} has the cutoffs for that one, and `punt apply` withholds their answers until each batch meets {target:g}. "
    "So it will answer few domains that are as remote as the test rows."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study(parser)
    add_goal(parser, required=True)
    parser.add_argument("--json", action="store_true", help="print the figures as one JSON object")
    parser.add_argument("-o", "--output", type=Path, metavar="POLICY.json", help="write the policy")
    parser.add_argument("--cutoffs", type=Path, metavar="FILE.tsv", help="write a line for each stage and class")
    add_settings(parser, NOT_SEARCHED)


def run(args: argparse.Namespace) -> None:
    goal = goal_of(args)
    check_outputs([Output(args.output, FileKind.POLICY), Output(args.cutoffs, FileKind.CUTOFFS)], [args.study])
    with terminal_progress() as progress:
        opened = Opened.of(args, progress)
        base, saved = opened.settings(), opened.curation.settings
        if saved and saved.overrides and not args.saved:
            note(f"the {len(saved.overrides):,} class overrides made in the window are left out; --saved keeps them")
        try:
            tuning = tune(opened.study, goal, base, opened.curation.corrections, progress)
        except Unreachable as refusal:
            if args.json:
                print_json({"qualifies": False, "coverage": None, "error": None, "nearest_target": refusal.nearest})
            if args.output and not args.output.exists() and (policy := _held_by_batch(opened, goal, refusal, progress)):
                save_policy(policy, args.output)
                raise PuntError(f"{refusal} {_HELD_BY_BATCH.format(path=args.output, target=goal.error)}") from refusal
            raise
        policy = make_policy(opened.original, tuning.settings, tuning.to_json(), progress, opened.curation.corrections)
    if args.output:
        save_policy(policy, args.output)
    if args.cutoffs:
        export_cutoffs(policy, args.cutoffs)
    if args.json:
        print_json({"qualifies": True, **tuning.to_json()})
    else:
        print(tuning, f"Setting: {describe_settings(tuning.settings)}", sep="\n")


def _held_by_batch(opened: Opened, goal: Goal, refusal: Unreachable, progress: Progress) -> Policy | None:
    """The cutoffs of the nearest target that qualifies, with the goal's own target for every batch.

    A real batch often has closer relatives of the references than the test families are. None if the goal is one that
    a batch's estimate cannot keep.
    """
    if not goal.error or goal.confidence or refusal.nearest is None:
        return None
    corrections = opened.curation.corrections
    tuning = tune(opened.study, replace(goal, error=refusal.nearest), opened.settings(), corrections, progress)
    policy = make_policy(opened.original, tuning.settings, tuning.to_json(), progress, corrections)
    return replace(policy, target_error=goal.error) if policy.calibration else None
