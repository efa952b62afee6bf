"""A policy as JSON, and its cutoffs as a table. Both give cutoffs in the units that users see."""

import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from punt_gui.core.lra import Scale
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.confidence import Confidence
from punt_gui.study.json_value import BadValue, JsonValue
from punt_gui.study.methods import PAPER_DIRECTIONS
from punt_gui.study.policy import Policy, Rule, target_error_of
from punt_gui.study.scorer_names import FUSED
from punt_gui.study.scores import Source, current_measure
from punt_gui.study.settings import CHOICES, Settings, read_scorer_name
from punt_gui.study.store.calibration_file import read_calibration, read_fold_model, read_hit_lists
from punt_gui.study.store.documents import read_document, write_document
from punt_gui.study.store.tsv import write_tsv

VERSION = 2
_WORDS = {"always answer": -math.inf, "always punt": math.inf}


def shown_cutoff(cutoff: float, confidence: Confidence) -> float | str:
    """An oriented cutoff in the scorer's own units, or in words if it is infinite."""
    return next((word for word, value in _WORDS.items() if value == cutoff), confidence.sign * cutoff + 0.0)


def _oriented(shown: JsonValue, confidence: Confidence) -> float:
    if isinstance(shown.raw, str):
        return _WORDS[shown.raw] if shown.raw in _WORDS else shown.refuse('a number, "always answer" or "always punt"')
    return confidence.sign * shown.number()


def rule_to_json(rule: Rule) -> dict[str, Any]:
    return {
        "scorer": rule.scorer,
        "pairwise": rule.pairwise,
        "fused": rule.is_fused,
        "source": asdict(rule.source),
        "answers_when": f"{rule.confidence.units} {rule.confidence.passes} the predicted class's cutoff",
        "confidence": asdict(rule.confidence),
        "other_classes": shown_cutoff(rule.other_classes, rule.confidence),
        "cutoffs": {name: shown_cutoff(cutoff, rule.confidence) for name, cutoff in rule.cutoffs.items()},
        "hit_lists": asdict(rule.hit_lists),
    }


def save_policy(policy: Policy, path: str | Path) -> None:
    """Write a policy as JSON.

    Parameters
    ----------
    policy : Policy
    path : path
        It may replace another policy, and no other kind of file.
    """
    body = {
        "study": policy.study,
        "target_error": policy.target_error,
        "measured": dict(policy.measured),
        "settings": policy.settings.to_json(),
        "stages": [rule_to_json(rule) for rule in policy.rules],
        "fold_model": policy.fold_model and asdict(policy.fold_model),
        "references": dict(policy.references),
        "class_tree": policy.tree.to_json(),
        "original_classes": dict(policy.original_classes),
        "ignored": policy.ignored,
        "corrected_test_rows": dict(policy.corrected_test_rows),
        "calibration": policy.calibration and asdict(policy.calibration),
        "best_hit_calibration": policy.best_hit_calibration and asdict(policy.best_hit_calibration),
    }
    write_document(path, "policy", VERSION, body)


def load_policy(path: str | Path) -> Policy:
    """Read a policy.

    Parameters
    ----------
    path : path

    Returns
    -------
    Policy
    """
    return read_document(path, "policy", VERSION, _policy)


def _policy(data: JsonValue) -> Policy:
    settings, rules = Settings.from_json(data["settings"]), tuple(map(read_rule, data["stages"].items()))
    if tuple(rule.scorer for rule in rules) != settings.stages:
        scorers = " and then ".join(settings.stages)
        key = "direction" if settings.direction in PAPER_DIRECTIONS else "stages"
        raise BadValue(f"stages must have the scorer {scorers}, since settings.{key} is {settings.direction}")
    measured = data["measured"].opaque_object()
    target_error = target_error_of(measured)
    if data["version"].number() > 1:
        target_error = data["target_error"].share() if data.optional("target_error") else None
    policy = Policy(
        data["study"].text(),
        settings,
        rules,
        data["references"].texts_by_key(),
        tuple(data["ignored"].texts()),
        measured,
        data.get("original_classes", {}).texts_by_key(),
        data.get("corrected_test_rows", {}).texts_by_key(),
        target_error,
        read_calibration(data.optional("calibration"), len(rules)),
        read_calibration(data.optional("best_hit_calibration"), len(rules)),
        fold_model=read_fold_model(data.optional("fold_model"), len(rules)),
    )
    tree = data.optional("class_tree")
    return replace(policy, tree=ClassTree.from_json(tree) if tree else ClassTree.of_codes(policy.classes))


def read_rule(stage: JsonValue) -> Rule:
    confidence = _confidence(stage["confidence"])
    stage["source"].allow_only(asdict(Source()))
    return Rule(
        read_scorer_name(stage["scorer"]),
        stage["pairwise"].boolean(),
        Source(**stage["source"].texts_by_key()),
        confidence,
        {name: _oriented(cutoff, confidence) for name, cutoff in stage["cutoffs"].entries().items()},
        _oriented(stage["other_classes"], confidence),
        read_hit_lists(stage.optional("hit_lists")),
        stage.get("fused", stage["scorer"].raw == FUSED).boolean(),  # Format 1 tells it by the name.
    )


def _confidence(data: JsonValue) -> Confidence:
    scale = data["scale"]
    return Confidence(
        Scale(
            scale["higher_is_better"].boolean(),
            scale["signed"].boolean(),
            scale["worst"].number(),
            scale["largest"].number(),
        ),
        current_measure(data["measure"].text()),
        data["neighbours"].one_of(CHOICES["neighbours"]),
        data["lra"].boolean(),
        data["beta"].share(),
        data["beta_family"].one_of(CHOICES["beta_family"]),
    )


def export_cutoffs(policy: Policy, path: str | Path) -> None:
    """Write a policy's cutoffs as a table with tabs, with a line for each stage and class.

    Parameters
    ----------
    policy : Policy
    path : path
    """
    overridden = {(each.scorer, each.name) for each in policy.settings.overrides}
    rows = (
        (
            *(name, place, rule.scorer, rule.confidence.units, rule.confidence.passes),
            shown_cutoff(cutoff, rule.confidence),
            "yes" if (rule.scorer, name) in overridden else "",
            policy.tree.name(name),
        )
        for place, rule in enumerate(policy.rules, 1)
        for name, cutoff in rule.cutoffs.items()
    )
    write_tsv(path, ("class", "stage", "scorer", "units", "answer_if", "cutoff", "has_override", "class_name"), rows)
