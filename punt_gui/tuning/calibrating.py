"""Making a policy: its cutoffs, and the calibration from test rows and decoys that estimates a batch's error."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from punt_gui.core.arrays import lookup
from punt_gui.core.progress import Progress, silent
from punt_gui.study.hit_lists import HitLists, list_lengths
from punt_gui.study.labels import Labels
from punt_gui.study.outcome import Truth
from punt_gui.study.policy import Policy, Rule, cutoffs_only
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.tuning.examples import Calibrator
from punt_gui.tuning.fold_calibrating import calibrate_folds


def make_policy(
    study: Study,
    settings: Settings,
    measured: Mapping[str, Any] | None = None,
    progress: Progress = silent,
    corrections: Mapping[str, str] | None = None,
) -> Policy:
    """Turn a setting into a policy: its cutoffs, and the calibration that estimates a batch's error.

    Parameters
    ----------
    study : Study
    settings : Settings
    measured : dict, optional
        `Tuning.to_json()`, which gives the policy its target error.
    progress : callable, optional
        Is given each step's name and its share done.
    corrections : mapping of id to class, optional
        Those that the setting was tuned with.

    Returns
    -------
    Policy
    """
    policy = cutoffs_only(study, settings, measured, progress, corrections)
    study = study.corrected(corrections)
    progress("Scoring the decoys", None)
    calibrator = Calibrator(study, Truth.of(study, corrections))
    examples = calibrator.examples(settings)
    expected = good_turing_share(study.labels.corrected(corrections or {}))
    novel_share = max(expected, (measured or {}).get("goal", {}).get("novel_share", 0))
    needs_one_hit = not any(rule.needs_runner_up for rule in policy.rules)
    calibration = examples.fit(novel_share)
    if calibration and policy.fold_model:
        folds = calibrate_folds(examples, calibration, policy.fold_model, calibrator.folds, settings.fold_cutoff)
        calibration = replace(calibration, folds=folds)
    return replace(
        policy,
        rules=tuple(replace(rule, hit_lists=hit_lists_of(study, rule)) for rule in policy.rules),
        calibration=calibration,
        best_hit_calibration=examples.fit(novel_share, uses_runner_up=False) if needs_one_hit else None,
    )


def hit_lists_of(study: Study, rule: Rule) -> HitLists:
    rows, scores = study.labels.test_rows, study.scorers[rule.scorer]
    top = study.ranking(rule.scorer, rule.confidence.neighbours).top
    return HitLists.of(list_lengths(scores.matrix)[rows], top.take(rows))


def good_turing_share(labels: Labels) -> float:
    """The probability that a new family founds a new class: the share of families that are alone in theirs.

    Test rows count too, since holding a family out of a class of two would make that one look alone.
    """
    classes = lookup(labels.classes, set(labels.classes))
    families_by_class = np.bincount(np.unique([classes, labels.family_codes], axis=1)[0])
    return float((families_by_class == 1).sum() / (families_by_class.sum() + 1))
