"""The list of test domains, each with its fate."""

import numpy as np

from punt_gui.core.arrays import Floats, Ints, Strings, strings
from punt_gui.core.punting import STATE_NAMES
from punt_gui.inspection.columns import class_column, id_column, remarks_column
from punt_gui.inspection.selection import Inspection, Selection
from punt_gui.plotting.listing import Column, Listing
from punt_gui.plotting.table import number
from punt_gui.study.scorer_names import scorer_tag

_CHANGES = strings([", broken", "", ", fixed"])


def domain_listing(view: Inspection, selection: Selection) -> Listing:
    """The mistakes come first, and of those the worst: the ones that the strictest ρ would still let through.

    An unanswered row shows the first scorer's confidence and critical ρ.
    """
    outcome = view.outcome
    truth, decisions = outcome.truth, outcome.decisions
    signs = np.array([view.surface.scorers[name].confidence.sign for name in outcome.stages])

    def of_stage(rows: Ints, name: str) -> Floats:
        return np.choose(np.maximum(decisions.stage[rows], 0), [getattr(s, name)[rows] for s in decisions.stages])

    def predicted(rows: Ints) -> Ints:
        return np.where(decisions.stage[rows] < 0, -1, of_stage(rows, "predicted"))

    def answers(rows: Ints) -> Strings:
        folds, fold = truth.groups["fold"][0], outcome.fold_only[rows]
        pairs = zip(predicted(rows).tolist(), fold.tolist(), strict=True)
        return strings(truth.names[c] if c >= 0 else f"({folds[f]})" if f >= 0 else "" for c, f in pairs)

    def result(rows: Ints) -> Strings:
        return STATE_NAMES[decisions.state[rows]] + _CHANGES[np.sign(view.change[rows]) + 1]

    def confidence(rows: Ints) -> Floats:
        return signs[np.maximum(decisions.stage[rows], 0)] * of_stage(rows, "confidence")

    def critical(rows: Ints) -> Floats:
        return np.nan_to_num(of_stage(rows, "critical"), posinf=np.nan)

    def answered_by(rows: Ints) -> Strings:
        return strings([*map(scorer_tag, outcome.stages), ""])[decisions.stage[rows]]

    tips = {
        "answer": "The predicted class; in brackets, a fold if only that is sure",
        "result": "And whether the last change fixed or broke the row",
        "confidence": "Of the scorer that answered, or else of the first",
        "critical": "The lowest ρ at which that scorer answers",
    }
    true_class = class_column("Class", truth.tree, lambda rows: truth.names[truth.classes[rows]], "The true class")
    columns = [
        id_column("Domain", truth.ids)._replace(key=lambda rows: truth.id_ranks[rows]),
        true_class._replace(key=truth.classes.take),
        class_column("Answer", truth.tree, answers, tips["answer"])._replace(key=predicted),
        Column("By", answered_by, key=decisions.stage.take, tip="Who answered", widest="SVM", drop_order=4),
        Column("Result", result, key=decisions.state.take, tip=tips["result"], drop_order=3),
        Column("Confidence", confidence, number, numeric=True, tip=tips["confidence"], drop_order=1),
        Column("Critical ρ", critical, number, numeric=True, tip=tips["critical"], drop_order=5),
        remarks_column(truth.ids, view.curation),
    ]
    chosen = view.rows(selection)
    wrong = np.flatnonzero(chosen & decisions.wrong)
    worst_first = np.lexsort((-of_stage(wrong, "confidence"), decisions.stage[wrong], of_stage(wrong, "critical")))
    return Listing(columns, np.append(wrong[worst_first], np.flatnonzero(chosen & ~decisions.wrong)))
