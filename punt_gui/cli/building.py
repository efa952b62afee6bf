"""The options that the commands which compute scores share."""

import argparse
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from punt_gui.cli.options import add_original_labels
from punt_gui.cli.terminal import note, terminal_progress
from punt_gui.core.progress import Progress
from punt_gui.formats.options import LabelOptions

if TYPE_CHECKING:
    from punt_gui.compute.runner import Runner

LOG_SECONDS = 60


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sequences", type=Path, metavar="FASTA", help="amino acid sequences")
    parser.add_argument(
        "--structures",
        type=Path,
        metavar="PATH",
        help="a folder or archive of PDB or mmCIF files; or 3Di strings in FASTA, with any --sequences",
    )


def add_label_arguments(parser: argparse.ArgumentParser) -> "argparse._ArgumentGroup":
    group = parser.add_argument_group("labels")
    group.add_argument(
        "--labels", metavar="FILE", help="a table or list of classes, or a study (default: SCOP codes in the headers)"
    )
    for option in LabelOptions.offered():
        flag = f"--{option.name.replace('_', '-')}"
        group.add_argument(flag, choices=option.choices or None, metavar=option.kind or None, help=option.help)
    add_original_labels(group)
    return group


def label_options(args: argparse.Namespace) -> LabelOptions:
    return LabelOptions(prefix="--", **{option.name: getattr(args, option.name) for option in LabelOptions.offered()})


def add_run_arguments(parser: argparse.ArgumentParser, profiles: bool = True) -> None:
    group = parser.add_argument_group("computing")
    if profiles:
        group.add_argument(
            "--profile-db",
            type=Path,
            metavar="DB",
            help="a FASTA file or BLAST database for PSI-BLAST to build profiles on",
        )
    group.add_argument("--jobs", type=int, metavar="N", help="cores to use (default: all)")
    group.add_argument(
        "--cache", type=Path, metavar="FOLDER", help="where finished blocks are kept (default: your cache)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run the blocks on this Dask cluster")
    group.add_argument(
        "--device", metavar="NAME", help="where ESM-2 runs: cpu, cuda, cuda:1, mps… (default: a GPU if there is one)"
    )


@contextmanager
def open_runner(args: argparse.Namespace) -> Iterator["Runner"]:
    """A runner that shows its progress on the terminal or, in a batch job's log, once a minute."""
    from punt_gui.compute.runner import Runner

    with terminal_progress() as shown:
        progress = shown if sys.stderr.isatty() else _logged()
        with Runner(args.jobs, args.cache, args.scheduler, progress, args.device, note) as runner:
            yield runner


def _logged() -> Progress:
    due = time.monotonic() + LOG_SECONDS

    def log(step: str, done: float | None) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + LOG_SECONDS
            note(step if done is None else f"{step} {done:.0%}")

    return log
