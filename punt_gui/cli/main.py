"""Finds the subcommand, runs it, and turns refusals into messages."""

import argparse
import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from punt_gui.core.arguments import naming_flags
from punt_gui.core.console import spell_out_unprintable
from punt_gui.core.errors import PuntError
from punt_gui.core.version import __version__

# Name: (module with `add_arguments(parser)` and `run(args)`, summary). Only the chosen module is imported.
COMMANDS = {
    "annotate": ("annotate", "find and classify the domains of whole proteins"),
    "pack": ("pack", "make a ready reference for annotating, or add domains to one"),
    "import": ("import_", "make a study from score and label files"),
    "info": ("info", "describe a study, or list the bundled ones"),
    "names": ("names", "give the classes of a study or a policy their names, or list them"),
    "fetch": ("fetch", "download a release of SCOPe, CATH or ECOD, ready to build from"),
    "build": ("build", "make a study from labelled sequences or structures"),
    "fuse": ("fuse", "add one ranking model over a study's scorers"),
    "score": ("score", "score sequences or structures all against all"),
    "correct": ("correct", "correct the labels of test rows or references, or list the corrections"),
    "evaluate": ("evaluate", "measure one setting or policy on a study's test rows"),
    "tune": ("tune", "find the setting that meets a target error or coverage, and save it as a policy"),
    "apply": ("apply", "classify new domains with a policy"),
    "compare": ("compare", "compare two policies on a study's test rows, domain by domain"),
    "report": ("report", "write a self-contained web page about a setting or policy"),
    "roc": ("roc", "measure the LRA on ROC tasks, as its paper did"),
    "release": ("release", "test a built study on the new domains of a later release"),
}


class _StoreOnce(argparse.Action):
    """argparse's own action would drop the first of two values in silence."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        given = vars(namespace).setdefault("options_given", set())
        if self.dest in given:
            raise argparse.ArgumentError(self, "is given twice, and takes only one value")
        given.add(self.dest)
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    """Each command's parser is of this class too."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for action in (None, "store"):
            self.register("action", action, _StoreOnce)


def _spare_the_collector() -> None:
    """Searching PyTorch's and Numba's objects for cycles, as they load and at the exit, is a fifth of a short run."""
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, 20 * old)
    atexit.register(gc.freeze)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # The process is this command's own.
        _spare_the_collector()
    spell_out_unprintable()
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="punt", description="Trade coverage for accuracy in protein classification.")
    parser.add_argument("--version", action="version", version=f"Punt {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if words[:1] == [name]:
            module = import_module(f"punt_gui.cli.{module_name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words or ["--help"])
    try:
        with naming_flags():
            args.run(args)
        sys.stdout.flush()
    except PuntError as error:
        print(f"punt: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("punt: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
