"""How much each source of evidence adds to a candidate's logit, over what an average candidate of its query has."""

import re
from collections.abc import Callable, Collection

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.models.fusion.evidence import Evidence
from punt_gui.study.row_details import Contributions
from punt_gui.study.scorer_names import scorer_title

EXPLAINED_PLACES = 4
PRIOR = "class size"


def source_title(name: str) -> str:
    """Sources with one title count as one."""
    if re.fullmatch(r"(projected|centroid)\d+|embeddings, \w+", name):
        return "embeddings"
    return "aligned embeddings" if name == "aligned" else scorer_title(name)


def contributions_of(evidence: Evidence, logits_of: Callable[[Evidence], Floats]) -> Contributions:
    """Of each query's likeliest candidates. Two candidates' sums differ by the log of their probabilities' ratio.

    The sources are let in one by one, in their order and in reverse, and each is credited with the mean of its two
    steps. That is its Shapley value, as far as sources interact only in pairs.
    """
    places = np.argsort(-logits_of(evidence), axis=1, kind="stable")[:, :EXPLAINED_PLACES]
    candidates, is_filled = np.take_along_axis(evidence.candidates, places, 1), evidence.candidates[..., None] >= 0

    def own(features: Floats) -> Floats:
        return np.take_along_axis(features, places[..., None], 1)

    def average(features: Floats) -> Floats:
        mean = (features * is_filled).sum(axis=1, keepdims=True) / np.maximum(is_filled.sum(axis=1, keepdims=True), 1)
        return np.repeat(mean.astype(features.dtype), places.shape[1], axis=1)

    def logits_with(titles: Collection[str]) -> Floats:
        features = {
            name: (own if source_title(name) in titles else average)(each) for name, each in evidence.features.items()
        }
        prior = (own if PRIOR in titles else average)(evidence.prior)
        logits = logits_of(evidence._replace(candidates=candidates, prior=prior, features=features))
        return np.where(candidates >= 0, logits, 0)

    sources = (*dict.fromkeys(map(source_title, evidence.features)), PRIOR)
    forwards = np.diff([logits_with(sources[:count]) for count in range(len(sources) + 1)], axis=0)
    backwards = -np.diff([logits_with(sources[count:]) for count in range(len(sources) + 1)], axis=0)
    return Contributions.of(sources, candidates, np.moveaxis(forwards + backwards, 0, -1) / 2)
