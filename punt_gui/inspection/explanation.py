"""Why one test domain got its answer."""

from typing import NamedTuple

import numpy as np

from punt_gui.core.sweep import round_up
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.plotting.table import Table, number
from punt_gui.predicting.predictions import verdict
from punt_gui.study.methods import rho_name
from punt_gui.study.outcome import Outcome
from punt_gui.study.scorer_names import scorer_tag
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer

_PLACES = 3


class Explanation(NamedTuple):
    sentence: str
    flips: str  # The values of ρ at which the decision changes.
    evidence: Table


def explain(surface: RiskCoverageSurface, settings: Settings, outcome: Outcome, index: int) -> Explanation:
    """`index` counts among the test rows."""
    truth, decisions = outcome.truth, outcome.decisions
    answering, true_class = int(decisions.stage[index]), int(truth.classes[index])
    clauses, flips, evidence = [], [], []
    for place, (slot, rho) in enumerate(settings.rhos.items()):
        thresholded = surface.scorers[slot]
        predicted, confidence, critical = (each[index].item() for each in thresholded.test)
        cutoffs = thresholded.cutoffs(rho)
        evidence += _evidence(thresholded, cutoffs, index, true_class, truth.names[true_class])
        if place <= answering or answering < 0:
            name = truth.names[predicted] if predicted >= 0 else None
            clauses.append(verdict(slot, thresholded.confidence, name, confidence, cutoffs[predicted]))
            flips.append(_flip(scorer_tag(slot), rho_name(place), critical))
    end = ("so it stays unanswered", "which is right", "which is wrong")[decisions.state[index]]
    sentence = f"{'; '.join(clauses)}, {end}."
    header = ("Scorer", "Rank", "Class", "Score", "Cutoff")
    return Explanation(sentence[0].upper() + sentence[1:], f"{'; '.join(flips)}.", Table("Evidence", header, evidence))


def _flip(scorer: str, rho: str, critical: float) -> str:
    if critical in (0, np.inf):
        return f"{scorer} answers at {'no' if critical else 'every'} {rho}"
    return f"{scorer} answers from {rho} = {number(round_up(np.array([critical]))[0])} up"


def _evidence(
    thresholded: ThresholdedScorer, cutoffs: np.ndarray, index: int, true_class: int, true_name: str
) -> list[tuple[str, ...]]:
    """A scorer's best classes, and the true class wherever it ranks."""
    study, rule, tag = thresholded.study, thresholded.confidence, scorer_tag(thresholded.name)
    scores = thresholded.ranked_classes(index)
    found = np.flatnonzero(scores.column == true_class).tolist()
    lines: list[tuple[str, ...]] = []
    for rank in sorted({*range(min(_PLACES, len(scores.value))), *found}):
        code, score = scores.column[rank], number(rule.scale.sign * scores.value[rank])
        cutoff = {np.inf: "punts", -np.inf: "any"}.get(cutoffs[code])
        cutoff = cutoff or f"{'LRA ' * rule.lra}{rule.passes} {number(rule.sign * cutoffs[code])}"
        if rule.lra:  # Only the best class has an LRA.
            score += f" (LRA {number(thresholded.test.confidence[index])})" * (rank == 0)
            cutoff *= rank == 0
        lines.append((tag, str(rank + 1), study.classes[code] + " (true)" * (rank in found), score, cutoff))
    return lines if found else [*lines, (tag, "–", f"{true_name} (true)", "no score", "")]


class Hit(NamedTuple):
    id: str
    name: str  # Its class.
    score: float


def nearest_references(study: Study, index: int) -> list[Hit]:
    """A test row's hits that count, best first; none if no scorer is pairwise."""
    row = int(study.labels.test_rows[index])
    for slot, scores in study.scorers.items():
        if scores.pairwise:
            hits = scores.hits(row, row + 1, study.target_classes[slot], study.groups)
            found = zip(
                study.labels.ids[hits.column], study.labels.classes[hits.column], hits.value.tolist(), strict=True
            )
            sign = 1 if scores.higher_is_better else -1
            return [Hit(*hit[:2], sign * hit[2]) for hit in sorted(found, key=lambda hit: (-hit[2], hit[1], hit[0]))]
    return []


def best_hits(hits: list[Hit], true_class: str) -> dict[str, Hit]:
    """The best "wrong" hit and the best "right" one, where there is such a hit; the better comes first."""
    best: dict[str, Hit] = {}
    for hit in hits:
        best.setdefault("right" if hit.name == true_class else "wrong", hit)
    return best
