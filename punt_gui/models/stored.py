"""A study's classifiers as a `Model`, and back."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from punt_gui.core.arguments import command
from punt_gui.core.arrays import Arrays, lookup, offsets
from punt_gui.core.errors import PuntError
from punt_gui.core.sparse import Sparse
from punt_gui.models.classifiers import Machines, Neighbours
from punt_gui.models.recipe import Recipe
from punt_gui.models.svm.kernel_map import KernelMap
from punt_gui.models.svm.machines import Svms
from punt_gui.scorers.base import Domains
from punt_gui.scorers.domain import Domain, standard_letters
from punt_gui.scorers.registry import make_scorer
from punt_gui.scorers.vectors import CosineScorer, Standard, features_of
from punt_gui.study.model import EMBEDDINGS, DamagedModel, Model, ModelArrays, Option, StoredClassifier
from punt_gui.study.study import Study

Classifiers = dict[str, Neighbours | Machines]


def to_model(recipe: Recipe, classifiers: Classifiers, domains: Domains) -> Model:
    """The study itself holds the `domains`' sequences and coordinates."""
    if recipe.profile_db:
        recipe = replace(recipe, profile_db=str(Path(recipe.profile_db).absolute()))
    arrays = ModelArrays()
    if domains[0].states:
        arrays |= _joined("states", [np.frombuffer(domain.states.encode(), dtype=np.uint8) for domain in domains])
    if domains[0].embedding is not None:
        arrays[EMBEDDINGS] = np.array([domain.embedding for domain in domains])
    stored = {name: _stored(recipe.names[name], classifier, domains) for name, classifier in classifiers.items()}
    return Model(asdict(recipe), stored, arrays=arrays)


def _stored(scorer_name: str, classifier: Neighbours | Machines, domains: Domains) -> StoredClassifier:
    scorer, targets, kernel_power = classifier.scorer, classifier.targets, None
    arrays = ModelArrays(rows=lookup((target.id for target in targets), (domain.id for domain in domains)))
    if targets[0].features is not None:
        arrays |= _joined("features", [np.asarray(target.features) for target in targets])
    if isinstance(scorer, CosineScorer) and scorer.standard:
        arrays |= {"feature_mean": scorer.standard.mean, "feature_spread": scorer.standard.spread}
        if isinstance(classifier, Neighbours) and classifier.test_rows:
            arrays |= _joined("test_features", [np.asarray(each.features) for each in classifier.test_rows])
    if isinstance(classifier, Machines):
        arrays |= {"weights": classifier.svms.weights, "bias": classifier.svms.bias}
        if kernel_map := classifier.svms.kernel_map:
            kernel_power = kernel_map.power
            arrays |= {"mean": kernel_map.mean, "spread": kernel_map.spread}
    return StoredClassifier(
        scorer_name,
        {name: getattr(scorer, name) for name in _option_names(scorer)},
        scorer.revision,
        arrays,
        kernel_power,
    )


def from_model(study: Study) -> tuple[Recipe, Classifiers, Domains]:
    """How a study was built, its classifiers, and a domain for each of its rows."""
    if not study.model or not study.model.classifiers:
        raise PuntError(
            "this study holds only scores, so it cannot score new domains. Make one that can with "
            f"{command('build', 'build_study')}, or apply the policy to score files."
        )
    recipe, domains = Recipe(**_known_options(study.model.recipe, Recipe)), _domains(study, study.model.arrays)
    classifiers = {
        name: _classifier(study, name, stored, domains, recipe) for name, stored in study.model.classifiers.items()
    }
    return recipe, classifiers, domains


def _option_names(kind: Any) -> list[str]:
    """A field that takes no part in comparisons holds what was fitted."""
    return [field.name for field in fields(kind) if field.compare]


def _known_options(options: Mapping[str, Option], kind: Any) -> dict[str, Any]:
    if unknown := options.keys() - set(_option_names(kind)):
        raise PuntError(f"the study's model is from a newer Punt, which has the option {min(unknown)}. Upgrade Punt.")
    return dict(options)


def _domains(study: Study, arrays: ModelArrays) -> list[Domain]:
    ids = study.labels.ids
    if EMBEDDINGS in arrays:
        _require(arrays[EMBEDDINGS].ndim == 2 and len(arrays[EMBEDDINGS]) == len(ids), "its embeddings miss some rows")
        return [Domain(name, embedding=vector) for name, vector in zip(ids, arrays[EMBEDDINGS], strict=True)]
    states = [part.tobytes().decode(errors="replace") for part in _parts("states", arrays, len(ids))] or [""] * len(ids)
    return [
        Domain(name, standard_letters(study.sequences.get(name, "")), letters, study.coordinates.get(name))
        for name, letters in zip(ids, states, strict=True)
    ]


def _classifier(
    study: Study, name: str, stored: StoredClassifier, domains: Domains, recipe: Recipe
) -> Neighbours | Machines:
    scorer = make_scorer(stored.scorer, _known_options(stored.options, make_scorer(stored.scorer)))
    if stored.revision != scorer.revision:
        raise PuntError(f"the scorer {stored.scorer} has changed since this study was built. Build it again.")
    _require(name in study.scorers, f"the study has no scores for its classifier {name}")
    rows, scores = stored.arrays["rows"], study.scorers[name]
    _require(rows.ndim == 1 and rows.dtype.kind == "i" and np.isin(rows, range(len(domains))).all(), "a row is unknown")
    targets = [domains[row] for row in rows]
    targets = _with_features(targets, "features", stored.arrays) or targets
    if isinstance(scorer, CosineScorer) and "feature_mean" in stored.arrays:
        mean, spread = stored.arrays["feature_mean"], stored.arrays["feature_spread"]
        _require(
            mean.shape == spread.shape == features_of(targets[:1]).shape[1:], "its features do not fit their means"
        )
        scorer = replace(scorer, standard=Standard(mean, spread))
    _require(all(target.has(part) for target in targets for part in scorer.needs), "a reference is missing")
    if scores.pairwise:
        _require(np.array_equal(rows, study.labels.reference_rows), "its references are not the labels'")
        tests = _with_features([domains[row] for row in study.labels.test_rows], "test_features", stored.arrays)
        return Neighbours(scorer, targets, recipe.keep, tests)
    svms = _svms(stored, len(targets), len(scores.targets))
    return Machines(scorer, targets, svms, scores.targets, scores.source, best_only=isinstance(scores.matrix, Sparse))


def _with_features(domains: Domains, name: str, arrays: ModelArrays) -> list[Domain]:
    """No domain, if the study keeps no features under that name."""
    features = _parts(name, arrays, len(domains))
    return [replace(domain, features=each) for domain, each in zip(domains, features, strict=False)]


def _svms(stored: StoredClassifier, n_rows: int, n_classes: int) -> Svms:
    weights, bias, kernel_map = stored.arrays["weights"], stored.arrays["bias"], None
    _require(weights.shape == (n_rows, n_classes) and bias.shape == (n_classes,), "its weights do not fit the classes")
    if stored.kernel_power is not None:
        mean, spread = stored.arrays["mean"], stored.arrays["spread"]
        _require(mean.shape == spread.shape == (n_rows,), "its kernel map does not fit the training rows")
        kernel_map = KernelMap(stored.kernel_power, mean, spread)
    return Svms(weights, bias, kernel_map)


def _require(holds: bool | np.bool_, otherwise: str) -> None:
    if not holds:
        raise DamagedModel(otherwise)


def _joined(name: str, parts: list[np.ndarray]) -> Arrays:
    return {name: np.concatenate(parts), f"{name}_starts": offsets(np.array([len(part) for part in parts]))}


def _parts(name: str, arrays: ModelArrays, count: int) -> list[np.ndarray]:
    if name not in arrays:
        return []
    joined, starts = arrays[name], arrays[f"{name}_starts"]
    _require(starts.shape == (count + 1,) and starts[-1] == len(joined), f"its {name} do not fit its rows")
    return [joined[start:stop] for start, stop in pairwise(starts.tolist())]
