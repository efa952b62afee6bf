"""Why a new domain got its answer, or none."""

from collections.abc import Mapping

import numpy as np

from punt_gui.inspection.case import Case, ClassScore, Contender, Hit, as_sentence, class_score_lines
from punt_gui.plotting.figure import FAINT, PROPOSED
from punt_gui.plotting.table import percent
from punt_gui.predicting.predictions import Predictions
from punt_gui.study.study import Study

MOST_CANDIDATES = 3


def candidates(predictions: Predictions, row: int) -> list[str]:
    """The proposed class, and then the stages' others, each stage's best before any runner-up."""
    by_place = zip(*(top.classes[row].tolist() for top in predictions.tops), strict=True)
    codes = dict.fromkeys([int(predictions.proposed[row]), *(code for place in by_place for code in place)])
    return [predictions.names[code] for code in codes if code >= 0][:MOST_CANDIDATES]


def explain_new(
    predictions: Predictions, row: int, study: Study, sequences: Mapping[str, str], chosen: str = ""
) -> Case:
    """The proposed class is weighed against the one that the curator has `chosen`, or else against the runner-up."""
    answer, best = predictions.row(row), candidates(predictions, row)
    contenders = [Contender(name, "Answer" if answer.predicted else "Best candidate", PROPOSED) for name in best[:1]]
    if chosen and chosen not in best[:1]:
        contenders.append(Contender(chosen, "Your class", FAINT))
    else:
        contenders += [Contender(name, "Runner-up", FAINT) for name in best[1:2]]
    sentence = as_sentence(answer.reason)
    if not np.isnan(probability := predictions.probabilities[row]) and row not in predictions.copies:
        sentence += f" In this batch, {best[0]} is {percent(probability)} likely to be right."
    if answer.fold_only:
        chance = "" if np.isnan(answer.probability) else f", which is {percent(answer.probability)} likely to be right"
        sentence += f" Its {answer.level} is {predictions.tree.label(answer.fold_only)}{chance}."
    contributions, domain = predictions.contributions, predictions.domains.get(answer.id)
    by_class = contributions.of_row(row) if contributions else {}
    return Case(
        answer.id,
        study,
        predictions.tree,
        tuple(contenders),
        sentence,
        _class_scores(predictions, row),
        hits=_hits(predictions, row),
        hit_units=predictions.hits.units if predictions.hits else "score",
        sources=contributions.sources if contributions else (),
        contributions={predictions.names[code]: each for code, each in by_class.items()},
        description=domain.description if domain else "",
        sequence=domain.sequence if domain else "",
        trace=domain.trace if domain else None,
        sequences=sequences,
    )


def _class_scores(predictions: Predictions, row: int) -> list[ClassScore]:
    lines = []
    asked = predictions.rules if predictions.asked is None else predictions.rules[: predictions.asked[row]]
    for rule, top, stage in zip(asked, predictions.tops, predictions.stages, strict=False):
        found = zip(top.classes[row].tolist(), top.scores[row].tolist(), strict=True)
        ranked = [(predictions.names[code], score) for code, score in found if code >= 0]
        cutoffs = {name: rule.cutoffs.get(name, rule.other_classes) for name, _ in ranked}
        lines += class_score_lines(rule.scorer, rule.confidence, ranked, stage.confidence[row], cutoffs, ())
    return lines


def _hits(predictions: Predictions, row: int) -> list[Hit]:
    if not (hits := predictions.hits):
        return []
    found = zip(hits.targets[row].tolist(), hits.scores[row].tolist(), strict=True)
    return [Hit(hits.references[target], hits.classes[target], score) for target, score in found if target >= 0]
