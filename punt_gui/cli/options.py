"""The arguments that the commands which work on a study share."""

import argparse
import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from punt_gui.cli.terminal import note
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.inspection.corrections import unused_corrections
from punt_gui.study.curation import Curation
from punt_gui.study.methods import PAPER_DIRECTIONS, directions
from punt_gui.study.policy import Policy, cutoffs_only
from punt_gui.study.scorer_names import NN, SVM
from punt_gui.study.scores import current_measure
from punt_gui.study.settings import CHOICES, Override, Settings
from punt_gui.study.store.bundled import load_study, locate_study
from punt_gui.study.store.notes_file import NotesFile
from punt_gui.study.store.policy_file import load_policy
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer
from punt_gui.tuning.calibrating import make_policy
from punt_gui.tuning.goal import Goal


def names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


def shares(text: str) -> tuple[float, ...]:
    return tuple(map(float, text.split(",")))


_CHOICES = CHOICES | {"direction": tuple(PAPER_DIRECTIONS)}
_FIELDS: dict[str, tuple[Callable[[str], Any], str]] = {
    "direction": (str, "the papers' word for the stages (default: nn-first, or the study's only scorer)"),
    "stages": (
        names,
        "the scorers to ask, in order, such as a,b,c (default: all but fused ones, in the study's order)",
    ),
    "rho": (shares, "each stage's ρ, such as 0.01,0.1,1 (default: 0 for each, and 1 for the last of several)"),
    "thresholds": (str, "a cutoff per class (the default), one for all, or per class but shrunk towards all"),
    "rho1": (float, "the first scorer's ρ, from 0 (the default) to 1"),
    "rho2": (float, "the second scorer's ρ; 1, the default, punts once"),
    "lra": (str, "the scorers whose confidence is the LRA, such as nn or a,c; or both, all or off (the default)"),
    "beta": (float, "the LRA's β, from 0 (the default) to 1"),
    "beta_family": (str, "default: power"),
    "neighbours": (int, "how many of a class's best hits make its score (default: 1)"),
    "fold_cutoff": (
        float,
        "with no class, answer the fold if it is likelier than this (default: 0.9; 1 is never)",
    ),
}


def add_study(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", help="a .punt file, or the name of a bundled study")
    add_original_labels(parser)


def add_original_labels(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument("--original-labels", action="store_true", help="ignore the labels corrected in the notes")


def add_settings(parser: argparse.ArgumentParser, fields: tuple[str, ...] = tuple(_FIELDS)) -> None:
    group = parser.add_argument_group("setting")
    for field in fields:
        kind, help_text = _FIELDS[field]
        group.add_argument(f"--{field.replace('_', '-')}", type=kind, choices=_CHOICES.get(field), help=help_text)
    group.add_argument(
        "--override",
        action="append",
        default=[],
        metavar="SCORER:CLASS=CUTOFF",
        help="fix one class's cutoff, as in nn:a.1.1=1e-5; the cutoff `punt` makes it always punt",
    )
    group.add_argument(
        "--saved", action="store_true", help="start from the setting and overrides last used in the window"
    )


def add_policy_or_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--policy", type=Path, metavar="POLICY.json", help="use this policy's cutoffs in place of a setting"
    )
    add_settings(parser)


def share(text: str) -> float:
    """0.05 or 5%."""
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def add_goal(parser: argparse.ArgumentParser, required: bool) -> None:
    target = parser.add_mutually_exclusive_group(required=required)
    target.add_argument("--target-error", type=share, metavar="E", help="answer most, with at most this share wrong")
    target.add_argument("--target-coverage", type=share, metavar="C", help="err least, answering at least this share")
    parser.add_argument(
        "--confidence",
        type=share,
        metavar="C",
        help="meet the target error in this share of repeats, not just on average",
    )
    parser.add_argument(
        "--novel-share",
        type=share,
        default=0.0,
        metavar="S",
        help="share of queries from classes that no reference has",
    )
    parser.add_argument(
        "--any-cost", action="store_true", help="take the best setting, not the cheapest within a point of its coverage"
    )


def goal_of(args: argparse.Namespace) -> Goal:
    return Goal(args.target_error, args.target_coverage, args.confidence, args.novel_share, args.any_cost)


class Opened(NamedTuple):
    """The study that the arguments name, with the curator's work on it."""

    args: argparse.Namespace
    original: Study
    notes: Curation  # As they are saved.

    @classmethod
    def of(cls, args: argparse.Namespace, progress: Progress) -> "Opened":
        study = load_study(args.study, progress)
        file = NotesFile(study, locate_study(args.study))
        opened = cls(args, study, file.load())
        remarks, corrections = file.take_remarks(), opened.curation.corrections
        if changes := study.labels.changed_by(corrections):
            references = len(opened.study.original_classes)
            among = f" (references: {references:,})" if references else ""
            remarks.append(
                f"{len(changes):,} labels are corrected by {file.path}{among}; --original-labels ignores them"
            )
        for remark in filter(None, [*remarks, unused_corrections(study, corrections)]):
            note(remark)
        return opened

    @property
    def curation(self) -> Curation:
        return replace(self.notes, corrections={}) if self.args.original_labels else self.notes

    @property
    def study(self) -> Study:
        """With its references corrected."""
        return self.original.corrected(self.curation.corrections)

    @property
    def given(self) -> dict[str, Any]:
        return {field: value for field in _FIELDS if (value := getattr(self.args, field, None)) is not None}

    @property
    def names_a_setting(self) -> bool:
        return bool(self.given or self.args.override or self.args.saved)

    def settings(self) -> Settings:
        start = self.curation.settings if self.args.saved else Settings(directions(self.study)[0])
        if start is None:
            raise PuntError(f"{self.args.study}: no setting has been saved from the window yet")
        settings = replace(start, **self.given)
        self._check_given(settings)
        settings.check(self.study)
        overrides = [self._override(text, settings) for text in self.args.override]
        for (scorer, name), times in Counter((each.scorer, each.name) for each in overrides).items():
            if times > 1:
                raise PuntError(f"--override {scorer}:{name} is given twice")
        return settings.with_overrides(*overrides)

    def _check_given(self, settings: Settings) -> None:
        given = self.given
        for ours, papers in (("stages", "direction"), ("rho", "rho1"), ("rho", "rho2")):
            if ours in given and papers in given:
                raise PuntError(f"give either --{ours} or --{papers}")
        if "rho" in given and len(given["rho"]) != len(settings.stages):
            raise PuntError(
                f"--rho takes one value for each stage ({', '.join(settings.stages)}), and has {len(given['rho'])}"
            )
        if given.get("lra", "off") in ("off", "both", "all"):
            return
        for name in settings.lra:
            if name not in self.study.unfused and not (name in (NN, SVM) and settings.direction in PAPER_DIRECTIONS):
                raise PuntError(f"--lra {name}: choose off, all, or some of {', '.join(self.study.unfused)}")

    def _override(self, text: str, settings: Settings) -> Override:
        parts = re.fullmatch(r"([^:]+):(.+?)=(punt|[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?::(.+))?", text)
        scorer = next((scorer for scorer in self.study.scorers if parts and scorer == parts[1]), None)
        if not parts or not scorer:
            raise PuntError(
                f"--override {text}: write SCORER:CLASS=CUTOFF, with a scorer of {', '.join(self.study.scorers)}"
            )
        if parts[2] not in self.study.classes:
            raise PuntError(f"--override {text}: the study has no class {parts[2]!r}")
        if parts[3] == "punt":
            return Override(scorer, parts[2])
        return Override(
            scorer,
            parts[2],
            float(parts[3]),
            current_measure(parts[4] or "") or ThresholdedScorer.of(self.study, scorer, settings).confidence.units,
        )

    def policy(self, progress: Progress, calibrated: bool = False) -> Policy:
        """The one in `--policy`, or else that of the setting. Only one that is saved need be `calibrated`."""
        if not self.args.policy:
            settings = self.settings()
            measured = self.curation.tuned_figures(self.study, settings, progress)
            make = make_policy if calibrated else cutoffs_only
            return make(self.original, settings, measured, progress, self.curation.corrections)
        if self.names_a_setting:
            raise PuntError("a policy fixes the whole setting; give either --policy or the setting's options")
        return load_policy(self.args.policy)


def print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, allow_nan=False))
