"""A study, a setting and its outcome, in words."""

import shlex
from collections.abc import Sequence

import numpy as np

from punt_gui.core.sparse import Sparse
from punt_gui.plotting.table import percent
from punt_gui.study.confidence import measure_name
from punt_gui.study.costs import cost_of, time_phrase
from punt_gui.study.labels import SPLITS, Labels
from punt_gui.study.methods import PAPER_DIRECTIONS, direction_of, method_name, rho_name
from punt_gui.study.outcome import Outcome
from punt_gui.study.scorer_names import SVM, scorer_tag, scorer_title
from punt_gui.study.settings import Settings
from punt_gui.study.study import Study

KIND_NAMES = {"class": "class-specific", "single": "single", "shrunk": "shrunk"}


def headline(outcome: Outcome) -> str:
    if not outcome.answered:
        return "No domain is answered" if outcome.n_test else "This study has no test domains"
    text = f"{percent(outcome.coverage)} answered · {percent(outcome.error)} of those wrong"
    if direction_of(outcome.stages) in PAPER_DIRECTIONS:
        credited = [name for name in outcome.stages if name == SVM]
    else:
        credited = list(outcome.stages) if len(outcome.stages) > 1 else []
    shares = [f"{percent(outcome.share_of(name))} by the {scorer_title(name)}" for name in credited]
    seconds = outcome.seconds_per_1000
    return " · ".join([text, *([] if seconds is None else [time_phrase(seconds)]), *shares])


def _by_level(outcome: Outcome) -> str:
    levels = " + ".join(f"{percent(share)} {level}" for level, share in outcome.coverage_by_level.items())
    return f"By level: {levels}, with {percent(outcome.overall_error)} of all answers wrong."


def details(outcome: Outcome, settings: Settings) -> str:
    parts = [
        f"{outcome.answered:,} of {outcome.n_test:,} test domains get a class, {outcome.wrong:,} of them a wrong one."
    ]
    if outcome.fold_answers()[0]:
        parts.append(_by_level(outcome))
    if settings.overrides:
        parts.append(f"Class overrides: {len(settings.overrides):,}.")
    if outcome.truth.n_corrected:
        parts.append(f"Corrected labels: {outcome.truth.n_corrected:,}.")
    return " ".join(parts)


def describe_method(settings: Settings) -> str:
    """All of a setting but its ρ."""
    parts = [method_name(settings.direction), KIND_NAMES[settings.thresholds]]
    if with_lra := [scorer_tag(scorer) for scorer in settings.stages if settings.uses_lra(scorer)]:
        parts.append(
            f"LRA on {' and '.join(with_lra)}, {'log ' * (settings.beta_family == 'log')}β = {settings.beta:g}"
        )
    return ", ".join(parts + ["3NN"] * (settings.neighbours == 3))


def describe_settings(settings: Settings) -> str:
    rhos = [f"{rho_name(place)} = {rho:g}" for place, rho in enumerate(settings.rhos.values())]
    return ", ".join([describe_method(settings), *rhos])


def command_line(command: str, study: str, settings: Settings, *more: str, fields: Sequence[str] = ()) -> str:
    """The `punt` command that works at this setting, or at some `fields` of it, quoted for a shell."""
    values, words = settings.to_json(), []
    for name in fields or [name for name in values if name != "overrides"]:
        text = ",".join(map(str, values[name])) if isinstance(values[name], list) else str(values[name])
        words += [f"--{name.replace('_', '-')}", text]
    for each in settings.overrides:
        cutoff = ["punt", ""] if each.cutoff is None else [repr(each.cutoff), each.units]
        words.append(f"--override={each.scorer}:{each.name}={':'.join(filter(None, cutoff))}")
    return shlex.join(["punt", command, f"./{study}" if study.startswith("-") else study, *words, *more])


def _families(labels: Labels) -> str:
    count = len(set(labels.families) - {""})
    if labels.unit == "rows":
        return f"{'about one for each row' if count else 'none given'}; single rows are held out"
    if labels.unit == "families":
        held = "test families are held out" if labels.families_held_out else "test rows share families with references"
        return f"{count:,}; {held}"
    held = "test groups are held out" if labels.families_held_out else "test rows share groups with references"
    return f"none to hold out; {count:,} groups of relatives stand in for them, and {held}"


def _class_tree(study: Study) -> str:
    tree = study.tree
    named = sum(bool(tree.name(code)) for code in set(study.labels.classes))
    return f"{' > '.join(tree.level_names)}; {f'{named:,} classes have a name' if named else 'no class names'}"


def study_facts(study: Study) -> dict[str, str]:
    labels = study.labels
    sizes = ", ".join(f"{n:,} {name}" for name, n in zip(SPLITS, np.bincount(labels.splits, minlength=3), strict=True))
    facts = {
        "title": study.title,
        "domains": f"{len(labels):,} ({sizes})",
        "classes": f"{len(set(labels.classes)):,}",
        **({"class tree": _class_tree(study)} if study.tree.parents or study.tree.has_names else {}),
        "families": _families(labels),
    }
    for scorer, scores in study.scorers.items():
        values = scores.matrix.values if isinstance(scores.matrix, Sparse) else scores.matrix
        size = f"{values.size:,} pairwise scores" if scores.pairwise else f"a table of {len(scores.targets):,} classes"
        kind = f"{measure_name(scores.measure)}, {'higher' if scores.higher_is_better else 'lower'} is better"
        heading = scorer_title(scorer)
        heading = f"the scorer {heading}" if heading in (*facts, "also holds") else heading
        cost = "" if (seconds := cost_of(study, scorer)) is None else f"; {time_phrase(seconds)}"
        facts[heading] = f"{size} ({kind}{cost}). {scores.source}".strip()
    extras = [
        f"{name} for {len(held):,} domains"
        for name in ("sequences", "descriptions", "coordinates")
        if (held := getattr(study, name))
    ]
    facts["also holds"] = ", ".join(extras + ["a model for new domains"] * bool(study.model)) or "nothing more"
    return facts | {f"source of the {part}": str(source) for part, source in study.sources.items()}
