"""`punt info`"""

import argparse

from punt_gui.cli.options import print_json
from punt_gui.cli.terminal import terminal_progress
from punt_gui.exploring.summary import study_facts
from punt_gui.study.store.bundled import bundled_studies, load_study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", nargs="?", metavar="STUDY", help="a .punt file, or the name of a bundled study")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    with terminal_progress() as progress:
        if args.study:
            facts = study_facts(load_study(args.study, progress))
        else:
            facts = {name: load_study(path).title for name, path in bundled_studies().items()}
    if args.json:
        print_json(facts)
    else:
        print("\n".join(f"{name}: {fact}" for name, fact in facts.items()))
