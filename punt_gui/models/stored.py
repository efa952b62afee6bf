"""A study's classifiers as plain arrays and JSON, and back."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from punt_gui.core.arrays import Arrays, lookup, offsets
from punt_gui.core.errors import PuntError
from punt_gui.models.classifiers import Machines, Neighbours
from punt_gui.models.recipe import Recipe
from punt_gui.models.svm.kernel_map import KernelMap
from punt_gui.models.svm.machines import Svms
from punt_gui.scorers.base import Domains
from punt_gui.scorers.domain import Domain, standard_letters
from punt_gui.scorers.registry import make_scorer
from punt_gui.study.study import Model, Study

Classifiers = dict[str, Neighbours | Machines]


def to_model(recipe: Recipe, classifiers: Classifiers, domains: Domains) -> Model:
    """The study itself holds the `domains`' sequences and coordinates."""
    entries: dict[str, Any] = {"build": asdict(recipe)}
    if recipe.profile_db:
        entries["build"]["profile_db"] = str(Path(recipe.profile_db).absolute())
    arrays: Arrays = {}
    if domains[0].states:
        arrays |= _joined("states", [np.frombuffer(domain.states.encode(), dtype=np.uint8) for domain in domains])
    for slot, classifier in classifiers.items():
        scorer, targets = classifier.scorer, classifier.targets
        entry = entries[slot] = {"scorer": recipe.names[slot], "options": asdict(scorer), "revision": scorer.revision}
        arrays[f"{slot}/rows"] = lookup((target.id for target in targets), (domain.id for domain in domains))
        if targets[0].features is not None:
            arrays |= _joined(f"{slot}/features", [np.asarray(target.features) for target in targets])
        if isinstance(classifier, Machines):
            svms = classifier.svms
            arrays |= {f"{slot}/weights": svms.weights, f"{slot}/bias": svms.bias}
            if svms.kernel_map:
                entry["power"] = svms.kernel_map.power
                arrays |= {f"{slot}/mean": svms.kernel_map.mean, f"{slot}/spread": svms.kernel_map.spread}
    return Model(entries, arrays)


def from_model(study: Study) -> tuple[Recipe, Classifiers, Domains]:
    """How a study was built, its classifiers, and a domain for each of its rows."""
    if not study.model or not study.scores_new_domains:
        raise PuntError(
            "this study holds only scores, so it cannot score new domains. Make one that can with `punt build`, "
            "or apply the policy to score files."
        )
    entries, arrays = study.model.recipe, study.model.arrays
    try:
        recipe, ids = Recipe(**entries["build"]), study.labels.ids
        states = [part.tobytes().decode() for part in _parts("states", arrays)] or [""] * len(ids)
        domains = [
            Domain(name, standard_letters(study.sequences.get(name, "")), letters, study.coordinates.get(name))
            for name, letters in zip(ids, states, strict=True)
        ]
        classifiers = {slot: _classifier(study, slot, entries[slot], arrays, domains, recipe) for slot in recipe.names}
    except PuntError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise PuntError(f"the study's model is corrupt, or from a newer Punt ({error!r}). Build it again.") from error
    return recipe, classifiers, domains


def _classifier(
    study: Study, slot: str, entry: dict[str, Any], arrays: Mapping[str, np.ndarray], domains: Domains, recipe: Recipe
) -> Neighbours | Machines:
    scorer = make_scorer(entry["scorer"], entry["options"])
    if entry["revision"] != scorer.revision:
        raise PuntError(f"the scorer {entry['scorer']} has changed since this study was built. Build it again.")
    targets = [domains[row] for row in arrays[f"{slot}/rows"]]
    if features := _parts(f"{slot}/features", arrays):
        targets = [replace(target, features=each) for target, each in zip(targets, features, strict=True)]
    if not all(target.has(part) for target in targets for part in scorer.needs):
        raise ValueError("a reference is missing")
    if slot == "nn":
        if not np.array_equal(arrays["nn/rows"], study.labels.reference_rows):
            raise ValueError("its references are not the labels'")
        return Neighbours(scorer, targets, recipe.keep)
    kernel_map = None
    if "power" in entry:
        kernel_map = KernelMap(entry["power"], arrays[f"{slot}/mean"], arrays[f"{slot}/spread"])
    svms, table = Svms(arrays[f"{slot}/weights"], arrays[f"{slot}/bias"], kernel_map), study.scorers[slot]
    if svms.margins(np.zeros((1, len(targets)))).shape[1] != len(table.targets):
        raise ValueError("the weights do not fit the classes")
    return Machines(scorer, targets, svms, table.targets, table.source)


def _joined(name: str, parts: list[np.ndarray]) -> Arrays:
    return {name: np.concatenate(parts), f"{name}_starts": offsets(np.array([len(part) for part in parts]))}


def _parts(name: str, arrays: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    return np.split(arrays[name], arrays[f"{name}_starts"][1:-1]) if name in arrays else []
