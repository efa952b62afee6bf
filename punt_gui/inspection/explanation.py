"""Why one of the study's own domains got its answer."""

from collections.abc import Mapping, Sequence

import numpy as np

from punt_gui.core.sweep import round_up
from punt_gui.inspection.case import Case, ClassScore, Contender, Hit, as_sentence, class_score_lines
from punt_gui.inspection.selection import Inspection
from punt_gui.inspection.suspects import Suspects
from punt_gui.plotting.figure import FAINT, PROPOSED, RIGHT, WRONG
from punt_gui.plotting.table import number
from punt_gui.predicting.predictions import verdict
from punt_gui.study.confidence import Confidence, measure_name
from punt_gui.study.methods import rho_name
from punt_gui.study.scorer_names import scorer_tag, scorer_title
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study
from punt_gui.study.thresholded import ThresholdedScorer

MOST_HITS = 50


def explain(view: Inspection, settings: Settings, index: int, sequences: Mapping[str, str]) -> Case:
    """The case of a test row. `index` counts among those."""
    study, truth, decisions = view.surface.study, view.outcome.truth, view.outcome.decisions
    asked = [view.surface.scorers[name] for name in settings.stages]
    answering, true_class = int(decisions.stage[index]), truth.names[truth.classes[index]]
    with_a_class = [each for each in asked if each.test.predicted[index] >= 0]
    deciding = asked[answering] if answering >= 0 else next(iter(with_a_class), asked[0])
    best_classes = [study.classes[code] for code in deciding.test_top.classes[index] if code >= 0]
    contenders = _contenders(best_classes, true_class, answering >= 0)

    row, wanted = int(study.labels.test_rows[index]), [each.name for each in contenders]
    lines = [line for each in asked for line in _stage_lines(each, settings.rhos[each.name], index, wanted)]
    for name in _inputs(study, settings.stages):
        lines += _plain_lines(study, name, row, wanted)
    sentence = _decision_in_words(view, settings, asked[: answering + 1] if answering >= 0 else asked, index)
    return _case(study, row, deciding.name, contenders, sentence, lines, view.descriptions, sequences)


def explain_suspect(
    suspects: Suspects, row: int, descriptions: Mapping[str, str], sequences: Mapping[str, str]
) -> Case:
    """The case of a reference. `row` counts among all of the study's."""
    study, scorer = suspects.study, suspects.scorer
    name, label = study.labels.ids[row], study.labels.classes[row]
    best_classes = [study.classes[code] for code in study.ranking(scorer).top.classes[row] if code >= 0]
    if best_classes and best_classes[0] != label:
        contenders = [Contender(best_classes[0], "Looks like", PROPOSED), Contender(label, "Label", FAINT)]
    else:
        contenders = [Contender(label, "Label", PROPOSED), *_runner_up(best_classes)]
    held_out = "its family" if study.labels.families_held_out else "it"
    taken = f"takes it for {best_classes[0]}" if best_classes else "has no hit"
    sentences = [f"With {held_out} held out, the {scorer_title(scorer)} {taken}."]
    if not np.isnan(agreement := suspects.agreement[row]):
        sentences.append(f"Where it is this sure, it agrees with {agreement:.0%} of the references' labels.")
    if name in study.original_classes:
        sentences.append(f"Its label was {study.original_classes[name]}.")
    scorers = [scorer, *(each for each in study.scorers if each != scorer and suspects.is_held_out(each)[row])]
    lines = [line for each in scorers for line in _plain_lines(study, each, row, [c.name for c in contenders])]
    return _case(study, row, scorer, contenders, " ".join(sentences), lines, descriptions, sequences)


def nearest_references(study: Study, row: int) -> list[Hit]:
    """A row's hits that count, best first; none if no scorer is pairwise."""
    if not (name := pairwise_scorer(study)):
        return []
    scores, labels = study.scorers[name], study.labels
    hits = scores.hits(row, row + 1, study.target_classes[name], study.groups)
    found = zip(labels.ids[hits.column], labels.classes[hits.column], hits.value.tolist(), strict=True)
    sign = 1 if scores.higher_is_better else -1
    return [Hit(*hit[:2], sign * hit[2]) for hit in sorted(found, key=lambda hit: (-hit[2], hit[1], hit[0]))]


def pairwise_scorer(study: Study) -> str:
    """The first one's name, or ""."""
    return next((name for name, scores in study.scorers.items() if scores.pairwise), "")


def _case(
    study: Study,
    row: int,
    deciding: str,
    contenders: Sequence[Contender],
    sentence: str,
    lines: Sequence[ClassScore],
    descriptions: Mapping[str, str],
    sequences: Mapping[str, str],
) -> Case:
    name, scores, pairwise = study.labels.ids[row], study.scorers[deciding], pairwise_scorer(study)
    hits, contending = nearest_references(study, row), {each.name for each in contenders}
    contributions = scores.contributions.of_row(row) if scores.contributions else {}
    return Case(
        name,
        study,
        study.tree,
        tuple(contenders),
        sentence,
        lines,
        hits=hits[:MOST_HITS] + [hit for hit in hits[MOST_HITS:] if hit.name in contending][:MOST_HITS],
        hit_units=measure_name(study.scorers[pairwise].measure if pairwise else ""),
        sources=scores.contributions.sources if scores.contributions else (),
        contributions={scores.targets[code]: each for code, each in contributions.items()},
        description=descriptions.get(name, ""),
        sequence=sequences.get(name, ""),
        trace=study.coordinates.get(name),
        sequences=sequences,
    )


def _contenders(best_classes: list[str], true_class: str, is_answered: bool) -> list[Contender]:
    role, truth = "Answer" if is_answered else "Best candidate", Contender(true_class, "True class", RIGHT)
    if not best_classes:
        return [truth]
    if best_classes[0] == true_class:
        return [truth._replace(role=f"{role}, right"), *_runner_up(best_classes)]
    return [Contender(best_classes[0], f"{role}, wrong", WRONG), truth]


def _runner_up(best_classes: list[str]) -> list[Contender]:
    return [Contender(name, "Runner-up", FAINT) for name in best_classes[1:2]]


def _decision_in_words(view: Inspection, settings: Settings, asked: list[ThresholdedScorer], index: int) -> str:
    """What each stage that was asked made of the row, and the values of ρ at which that changes."""
    clauses, flips = [], []
    for place, thresholded in enumerate(asked):
        predicted, confidence, critical = (each[index].item() for each in thresholded.test)
        name = view.outcome.truth.names[predicted] if predicted >= 0 else None
        cutoff = thresholded.cutoffs(settings.rhos[thresholded.name])[predicted]
        clauses.append(verdict(thresholded.name, thresholded.confidence, name, confidence, cutoff))
        flips.append(_flip(scorer_tag(thresholded.name), rho_name(place), critical))
    end = "" if view.outcome.decisions.answered[index] else ", so it stays unanswered"
    if (fold := view.outcome.fold_only[index]) >= 0:
        truth = view.outcome.truth
        end = f", so it gets only the {truth.tree.fold_level} {truth.tree.label(truth.groups['fold'][0][fold])}"
    return f"{as_sentence('; '.join(clauses) + end)} {'; '.join(flips)}."


def _flip(scorer: str, rho: str, critical: float) -> str:
    if critical in (0, np.inf):
        return f"{scorer} answers at {'no' if critical else 'every'} {rho}"
    return f"{scorer} answers from {rho} = {number(round_up(np.array([critical]))[0])} up"


def _inputs(study: Study, stages: Sequence[str]) -> list[str]:
    """The scorers that are not asked themselves, but that a fused stage draws on."""
    drawn_on = {name for stage in stages for name in study.scorers[stage].fused_from}
    return [name for name in study.scorers if name in drawn_on and name not in stages]


def _stage_lines(thresholded: ThresholdedScorer, rho: float, index: int, wanted: list[str]) -> list[ClassScore]:
    scores = thresholded.ranked_classes(index)
    names = thresholded.study.classes[scores.column]
    cutoffs = dict(zip(names, thresholded.cutoffs(rho)[scores.column].tolist(), strict=True))
    ranked, confidence = list(zip(names, scores.value.tolist(), strict=True)), thresholded.test.confidence[index]
    return class_score_lines(thresholded.name, thresholded.confidence, ranked, confidence, cutoffs, wanted)


def _plain_lines(study: Study, name: str, row: int, wanted: list[str]) -> list[ClassScore]:
    scores, rule = study.class_scores(name, 1, row, row + 1), Confidence(study.ranking(name).scale, "")
    scores = scores.take(np.argsort(-scores.value, kind="stable"))
    ranked = list(zip(study.classes[scores.column], scores.value.tolist(), strict=True))
    return class_score_lines(name, rule, ranked, np.nan, {}, wanted)
