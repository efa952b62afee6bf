"""`punt compare`"""

import argparse
from collections import Counter
from pathlib import Path

from punt_gui.cli.options import Opened, add_study
from punt_gui.cli.terminal import terminal_progress
from punt_gui.exploring.summary import headline
from punt_gui.predicting.on_test_rows import compare_policies, evaluate_policy
from punt_gui.study.store.file_kinds import FileKind
from punt_gui.study.store.guard import check_output
from punt_gui.study.store.policy_file import load_policy
from punt_gui.study.store.tsv import write_tsv


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study(parser)
    parser.add_argument("policies", nargs=2, type=Path, metavar="POLICY.json")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="OUT.tsv", help="write each test row that they answer differently"
    )


def run(args: argparse.Namespace) -> None:
    check_output(args.output, FileKind.DIFFERENCES, args.study, *args.policies)
    with terminal_progress() as progress:
        opened = Opened.of(args, progress)
    first, second = policies = [load_policy(path) for path in args.policies]
    table = compare_policies(opened.study, first, second, opened.curation.corrections)
    if args.output:
        write_tsv(args.output, table.header, table.rows)
    for path, policy in zip(args.policies, policies, strict=True):
        print(f"{path}: {headline(evaluate_policy(opened.study, policy, opened.curation.corrections))}")
    print(f"They differ on {len(table.rows):,} test domains.")
    for change, count in Counter(row[table.header.index("change")] for row in table.rows).most_common():
        print(f"  {change}: {count:,}")
