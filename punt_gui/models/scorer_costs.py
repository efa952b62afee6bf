"""Each built scorer's cost: the work that a query takes in this study, at the pace measured for that kind of work.

The paces are from `python -m benchmarks costs`, on one core. A build does not time itself, since its study would then
depend on the cache, the machine's load and its GPU.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.architecture import Architecture
from punt_gui.scorers.embedding.checkpoint import find_checkpoint
from punt_gui.scorers.embedding.embeddings import FAST, READOUTS
from punt_gui.study.model import Model, StoredClassifier, StoredFusion
from punt_gui.study.study import Study

QUERIES = 1000
# All paces are in seconds. These are for one residue of the query against one of a reference.
PACES = {
    "sw": 1.7e-10,
    "blast": 2.7e-10,
    "psiblast": 1.5e-10,
    "mmseqs": 4.5e-11,
    "la": 1.1e-9,
    "lzw": 2.4e-11,
    "ppm": 1.6e-9,
    "mammoth": 1.0e-8,
    "3di": 1.3e-10,
}
PER_WEIGHT, PER_ACTIVATION = 2.0e-12, 1.8e-8  # Of a language model, for each residue.
PER_FUSED_RESIDUE = 2e-5  # Of a fused model's projecting, aligning and ranking, for each of its language models.


def seconds_per_residue(architecture: Architecture) -> float:
    layers, width = round(max(READOUTS[FAST].depths) * architecture.layers), architecture.width
    weights = 4 * width**2 + 2 * width * architecture.inner_width
    return layers * (PER_WEIGHT * weights + PER_ACTIVATION * width)


def is_much_smaller(model: str, other: str) -> bool:
    small, large = (seconds_per_residue(find_checkpoint(each).architecture) for each in (model, other))
    return small < large / 2


def with_scorer_costs(study: Study, domains: Domains) -> Study:
    """For queries as long as the study's `domains`, against all of those."""
    model, lengths = study.model or Model(), np.array([len(domain) for domain in domains])
    costs = {name: _classifier_cost(stored, lengths) for name, stored in model.classifiers.items()}
    costs |= {name: _fusion_cost(name, stored, lengths) for name, stored in model.fusions.items()}
    return study.with_scorers({name: replace(study.scorers[name], cost=_rounded(cost)) for name, cost in costs.items()})


def _classifier_cost(stored: StoredClassifier, lengths: np.ndarray) -> dict[str, float]:
    """SVMs on the nearest neighbour's scorer find their scores among that one's."""
    if language_model := stored.options.get("esm_model"):
        return _embedding_cost(str(language_model), lengths)
    if stored.scorer not in PACES or stored.options.get("profile_db"):
        return {}
    return {stored.scorer: PACES[stored.scorer] * lengths.mean() * lengths.sum()}


def _fusion_cost(name: str, stored: StoredFusion, lengths: np.ndarray) -> dict[str, float]:
    models = stored.language_models
    cost = {f"{name}, its own": len(models) * PER_FUSED_RESIDUE * lengths.mean()}
    for model in models:
        cost |= _embedding_cost(model.name, lengths)
    return cost


def _embedding_cost(model: str, lengths: np.ndarray) -> dict[str, float]:
    checkpoint = find_checkpoint(model)
    return {f"ESM-2 {checkpoint.version}": seconds_per_residue(checkpoint.architecture) * lengths.mean()}


def _rounded(per_query: Mapping[str, float]) -> dict[str, float]:
    return {part: float(f"{QUERIES * seconds:.3g}") for part, seconds in per_query.items()}
