"""`punt build`: a study from labelled sequences or structures."""

import argparse
from dataclasses import fields
from pathlib import Path

from punt_gui.cli.building import (
    add_input_arguments,
    add_label_arguments,
    add_run_arguments,
    label_options,
    open_runner,
)
from punt_gui.cli.terminal import note
from punt_gui.models.recipe import RECIPES, Recipe
from punt_gui.scorers.embedding.checkpoint import MEDIUM
from punt_gui.scorers.registry import NONE, PAIRWISE, SCORERS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Scorers: " + "; ".join(f"{name}, {entry.summary}" for name, entry in SCORERS.items()) + "."
    add_input_arguments(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="X.punt", help="the study to write")

    group = add_label_arguments(parser)
    group.add_argument("--seed", type=int, default=0, metavar="N", help="of the split and the cross-validation")
    group.add_argument("--open-set", action="store_true", help="let a small class go to test whole")
    group.add_argument("--keep-automatic", action="store_true", help="keep SCOPe's .0 families")

    group = parser.add_argument_group("methods")
    group.add_argument(
        "--recipe",
        choices=RECIPES,
        help="best: ESM-2 and the fused model (the default with the esm extra, unless --nn or --svm is given)",
    )
    group.add_argument(
        "--esm-model",
        default=Recipe.esm_model,
        metavar="NAME",
        help=f"or NAME@REVISION, or a folder (default: %(default)s; {MEDIUM} is three times as fast, and errs more)",
    )
    group.add_argument(
        "--second-model",
        metavar="NAME",
        help=f"a second opinion for the fused model, or {NONE} (default: 150M beside 650M, 35M beside 150M)",
    )
    group.add_argument("--nn", metavar="SCORER", help=f"a scorer, or {NONE} (default: by recipe and input)")
    group.add_argument(
        "--svm", metavar="KERNEL", help=f"a scorer, {NONE}, or {PAIRWISE} for the scorer of --nn (default: by recipe)"
    )
    group.add_argument("--codes", action="store_true", help="code learning in place of one-versus-all")
    group.add_argument(
        "--cv-thresholds", action="store_true", help="set the SVMs' thresholds by cross-validation, and train on more"
    )

    group = parser.add_argument_group("the study")
    group.add_argument(
        "--keep", type=int, default=Recipe.keep, metavar="N", help="hits per query (default: %(default)s)"
    )
    group.add_argument("--title", default="", metavar="TEXT", help="default: the input's name")
    group.add_argument("--credit", default="", metavar="TEXT", help="whom the domains and classes are owed to")
    group.add_argument(
        "--scores-only", action="store_true", help="leave out sequences, descriptions, coordinates and the model"
    )
    group.add_argument("--digits", type=int, metavar="N", help="with --scores-only, round to N significant digits")
    add_run_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from punt_gui.models.build import build_file, summary

    with open_runner(args) as runner:
        study = build_file(
            args.output,
            args.sequences,
            args.labels,
            structures=args.structures,
            label_options=label_options(args),
            original_labels=args.original_labels,
            title=args.title,
            credit=args.credit,
            scores_only=args.scores_only,
            digits=args.digits,
            runner=runner,
            note=note,
            **{field.name: getattr(args, field.name) for field in fields(Recipe)},
        )
    print(f"Wrote {args.output}", *summary(study), sep="\n")
