"""The arguments that give score files and embeddings, which `punt import` and `punt apply` share."""

import argparse
from pathlib import Path
from typing import Any

from punt_gui.core.errors import PuntError
from punt_gui.formats.options import FLAGGED_SCORERS, SCORER_OPTION, Options, ScoreOptions, flag_prefix
from punt_gui.study.scorer_names import named_inputs, scorer_title

_OPTION_NAMES = [option.name for option in ScoreOptions.offered()]


def add_options(parser: argparse.ArgumentParser, kind: type[Options], prefix: str, title: str) -> None:
    group = parser.add_argument_group(title)
    for option in kind.offered():
        flag = kind(prefix=prefix).flag(option.name)
        group.add_argument(flag, choices=option.choices or None, metavar=option.kind or None, help=option.help)


def given_options(args: argparse.Namespace, kind: type[Options], prefix: str) -> dict[str, Any]:
    start = prefix.removeprefix("--").replace("-", "_")
    return {option.name: getattr(args, start + option.name) for option in kind.offered()}


def add_score_inputs(parser: argparse.ArgumentParser, embeddings_help: str) -> None:
    parser.add_argument(
        "--scorer",
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="a scorer's hits or class table, under a name of your choice; may be repeated",
    )
    for name in FLAGGED_SCORERS:
        parser.add_argument(f"--{name}", metavar="FILE", help=f"the {scorer_title(name)}'s scores, as {name}=FILE")
    parser.add_argument("--embeddings", type=Path, metavar="FILE", help=f".npy, .npz or HDF5: {embeddings_help}")
    parser.add_argument("--embedding-ids", type=Path, metavar="FILE", help="the ids of a bare matrix's rows")


def add_score_options(parser: argparse.ArgumentParser) -> None:
    for name in FLAGGED_SCORERS:
        add_options(parser, ScoreOptions, flag_prefix(name), f"corrections to how the --{name} file is read")
    parser.add_argument_group("corrections to how a --scorer file is read").add_argument(
        SCORER_OPTION,
        action="append",
        default=[],
        metavar="NAME:OPTION=VALUE",
        help="any of the options above, as in forest:better=lower; may be repeated",
    )


def score_files(args: argparse.Namespace) -> dict[str, str]:
    """By the scorer's name."""
    files = [(name, getattr(args, name)) for name in FLAGGED_SCORERS]
    for text in args.scorer:
        name, _, path = text.partition("=")
        if not path:
            raise PuntError(f"--scorer {text}: write NAME=FILE, as in forest=votes.csv")
        files.append((name.strip(), str(Path(path).expanduser())))  # A shell leaves the ~ after an = as it is.
    return named_inputs(files)


def score_options(args: argparse.Namespace) -> dict[str, ScoreOptions]:
    """For each of `score_files`."""
    given = {
        name: given_options(args, ScoreOptions, flag_prefix(name)) if name in FLAGGED_SCORERS else {}
        for name in score_files(args)
    }
    for text in args.scorer_option:
        name, _, setting = text.partition(":")
        option, _, value = setting.partition("=")
        if name not in given or option not in _OPTION_NAMES or not value:
            raise PuntError(
                f"{SCORER_OPTION} {text}: write NAME:OPTION=VALUE, with a scorer of {', '.join(given) or 'yours'} "
                f"and an option of {', '.join(_OPTION_NAMES)}"
            )
        if given[name].get(option) is not None:
            raise PuntError(f"the option {option} of {name} is given twice")
        given[name][option] = value
    return {name: ScoreOptions(prefix=flag_prefix(name), **options) for name, options in given.items()}
