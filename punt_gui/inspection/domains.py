"""The list of test domains, each with its fate."""

import numpy as np

from punt_gui.core.arrays import Floats, Ints, Strings, strings
from punt_gui.core.punting import STATE_NAMES
from punt_gui.inspection.selection import Inspection, Selection
from punt_gui.plotting.listing import Column, Listing
from punt_gui.plotting.table import number
from punt_gui.study.scorer_names import scorer_tag

_CHANGES = strings([", broken", "", ", fixed"])


def domain_listing(view: Inspection, selection: Selection) -> Listing:
    """An unanswered row shows the first scorer's confidence and critical ρ."""
    outcome, curation = view.outcome, view.curation
    truth, decisions = outcome.truth, outcome.decisions
    signs = np.array([view.surface.scorers[slot].confidence.sign for slot in outcome.stages])

    def of_stage(rows: Ints, name: str) -> Floats:
        return np.choose(np.maximum(decisions.stage[rows], 0), [getattr(s, name)[rows] for s in decisions.stages])

    def predicted(rows: Ints) -> Ints:
        return np.where(decisions.stage[rows] < 0, -1, of_stage(rows, "predicted"))

    def prediction(rows: Ints) -> Strings:
        folds, fold = truth.groups["fold"][0], outcome.sure_fold[rows]
        pairs = zip(predicted(rows).tolist(), fold.tolist(), strict=True)
        return strings(truth.names[c] if c >= 0 else f"({folds[f]})" if f >= 0 else "" for c, f in pairs)

    def result(rows: Ints) -> Strings:
        return STATE_NAMES[decisions.state[rows]] + _CHANGES[np.sign(view.change[rows]) + 1]

    def remark(rows: Ints) -> Strings:
        marks = (("flagged", curation.flags), ("relabelled", curation.corrections))
        return strings(
            "; ".join(filter(None, [*(word for word, ids in marks if name in ids), curation.notes.get(name)]))
            for name in truth.ids[rows]
        )

    def confidence(rows: Ints) -> Floats:
        return signs[np.maximum(decisions.stage[rows], 0)] * of_stage(rows, "confidence")

    def critical(rows: Ints) -> Floats:
        return np.nan_to_num(of_stage(rows, "critical"), posinf=np.nan)

    scorers = strings([*(scorer_tag(slot) for slot in outcome.stages), ""])
    columns = [
        Column("Domain", truth.ids.take, key=lambda rows: truth.id_ranks[rows]),
        Column(
            "Class",
            lambda rows: truth.names[truth.classes[rows]],
            key=truth.classes.take,
            tip="The true class",
            widest="d.58.100",
        ),
        Column(
            "Answer",
            prediction,
            key=predicted,
            tip="The predicted class; in brackets, a fold if only that is sure",
            widest="d.58.100",
        ),
        Column(
            "By",
            lambda rows: scorers[decisions.stage[rows]],
            key=decisions.stage.take,
            tip="Who answered",
            widest="SVM",
        ),
        Column(
            "Result",
            result,
            key=decisions.state.take,
            tip="And whether the last change fixed or broke the row",
            widest="wrong, broken",
        ),
        Column("Confidence", confidence, number, numeric=True, tip="Of the scorer that answered, or else of the first"),
        Column("Critical ρ", critical, number, numeric=True, tip="The lowest ρ at which that scorer answers"),
        Column("Note", remark, key=lambda rows: ~view.marked()[rows], tip="Sorting brings those with one to the top"),
    ]
    return Listing(columns, truth.everyone if selection == Selection() else np.flatnonzero(view.rows(selection)))
