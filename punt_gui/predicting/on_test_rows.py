"""Putting a study's test rows to policies: their answers, their measures, and where two policies differ."""

from collections.abc import Mapping

import numpy as np

from punt_gui.core.progress import Progress, silent
from punt_gui.core.punting import STATE_NAMES
from punt_gui.plotting.table import Table
from punt_gui.predicting.predictions import Predictions
from punt_gui.study.fold_model import FoldIndex
from punt_gui.study.outcome import Outcome, Truth
from punt_gui.study.policy import Policy
from punt_gui.study.study import Study


def predict_test_rows(study: Study, policy: Policy, progress: Progress = silent) -> Predictions:
    """A policy's cutoffs on any study's test rows, against that study's own references."""
    policy.settings.check(study)
    rows, tops = study.labels.test_rows, []
    for rule in policy.rules:
        scores, where = study.scorers[rule.scorer], f"the study {study.title!r}"
        rule.check(scores, where)
        ranking = study.ranking(rule.scorer, rule.confidence.neighbours, progress)
        tops.append(ranking.top.take(rows))
        if ranking.scale != rule.confidence.scale:
            rule.check_range(tops[-1].scores[:, 0], where, bool(scores.measure and rule.confidence.measure))
    predictions = Predictions(study.labels.ids[rows], study.classes, policy.rules, tuple(tops), study.tree)
    return predictions.with_folds(policy, FoldIndex.of_study(study)) if study.tree.has_folds else predictions


def evaluate_policy(study: Study, policy: Policy, corrections: Mapping[str, str] | None = None) -> Outcome:
    """Put any study's test rows to a policy's cutoffs, as `punt evaluate --policy` does.

    Parameters
    ----------
    study : Study
    policy : Policy
    corrections : mapping of id to class, optional
        Corrected labels, of test rows and references alike.

    Returns
    -------
    Outcome
    """
    return predict_test_rows(study.corrected(corrections), policy).outcome(Truth.of(study, corrections), study)


def compare_policies(
    study: Study, first: Policy, second: Policy, corrections: Mapping[str, str] | None = None
) -> Table:
    """List the test rows that two policies answer differently, as `punt compare` does.

    Parameters
    ----------
    study : Study
    first, second : Policy
    corrections : mapping of id to class, optional
        Corrected labels, of test rows and references alike.

    Returns
    -------
    Table
        Its `rows` have the id, the class, each policy's answer, the change in the result, and the class's name.
    """
    study, truth = study.corrected(corrections), Truth.of(study, corrections)
    a, b = (predict_test_rows(study, policy).outcome(truth).decisions for policy in (first, second))
    names = np.append(truth.names, "")
    rows = np.flatnonzero(a.predicted != b.predicted)
    before, after = (STATE_NAMES[each.state[rows]] for each in (a, b))
    classes = [names[codes[rows]] for codes in (truth.classes, a.predicted, b.predicted)]
    class_names = [truth.tree.name(code) for code in truth.names[truth.classes[rows]]]
    columns = truth.ids[rows], *classes, before + " → " + after, class_names
    return Table(
        "Differences", ("id", "class", "first", "second", "change", "class_name"), list(zip(*columns, strict=True))
    )
