"""What a study keeps in order to score new domains as its own were scored: plain values and numeric arrays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from punt_gui.core.errors import PuntError

Option = str | int | float | bool | None
EMBEDDINGS = "embeddings"  # The array of a user's own vectors, and the scorer that compares them.
OF_EMBEDDINGS = "of the user's embeddings"  # In the source of each scorer that is made from those.


class DamagedModel(PuntError):
    """The parts of a stored model do not fit each other."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"the study's model is corrupt ({cause}). Make the study again.")


class ModelArrays(dict[str, np.ndarray]):
    """Arrays by name, of which none that is asked for may be missing."""

    def __missing__(self, name: str) -> np.ndarray:
        raise DamagedModel(f"it lacks the array {name}")


@dataclass(frozen=True, eq=False)
class StoredClassifier:
    """A nearest neighbour, or a set of SVMs, on one of the registry's scorers."""

    scorer: str
    options: Mapping[str, Option]
    revision: int  # The scorer's, when the study was built.
    arrays: ModelArrays
    kernel_power: float | None = None  # Of SVMs on an empirical kernel map.


class LanguageModel(NamedTuple):
    name: str
    version: str  # A digest of its weights.
    readout: str  # Names the layers that are pooled, and the arithmetic.


@dataclass(frozen=True, eq=False)
class StoredFusion:
    """A fused model. Its `evidence_sources` are some of the study's scorers, and any evidence of its own making."""

    revision: int
    evidence_sources: tuple[str, ...]
    class_tables: tuple[str, ...]  # The sources that were fitted on the train rows, and have a ranker of their own.
    arrays: ModelArrays
    language_models: tuple[LanguageModel, ...] = ()
    projects_embeddings: bool = False  # The user's own.


@dataclass(frozen=True, eq=False)
class JunkProbe:
    """Gives a pooled embedding its likeness to a domain: the log-odds against a shuffled or random sequence."""

    language_model: str
    weights: np.ndarray
    bias: float
    rows: np.ndarray  # The likeness of each of the study's rows.
    junk: np.ndarray  # That of each of its junk sequences, from a fit that left it out.


@dataclass(frozen=True, eq=False)
class Model:
    """`classifiers` and `fusions` are by the name of the study's scorer. `recipe` has the choices of the build.

    `arrays` has what the domains consist of beyond sequences and coordinates: 3Di states, or the user's embeddings.
    """

    recipe: Mapping[str, Option] = field(default_factory=dict)
    classifiers: Mapping[str, StoredClassifier] = field(default_factory=dict)
    fusions: Mapping[str, StoredFusion] = field(default_factory=dict)
    arrays: ModelArrays = field(default_factory=ModelArrays)
    junk_probes: tuple[JunkProbe, ...] = ()  # That of the recipe's first language model comes first.
    near_copy_error: float | None = None  # How often a reference's near copy has another class.

    def language_model_of(self, name: str) -> str | None:
        """The first one with which a scorer embeds its queries."""
        if name in self.fusions:
            return next((each.name for each in self.fusions[name].language_models), None)
        model = self.classifiers[name].options.get("esm_model") if name in self.classifiers else None
        return None if model is None else str(model)

    def probe_for(self, names: Iterable[str]) -> JunkProbe | None:
        """The first junk probe on embeddings that these scorers compute in any case."""
        models = set(map(self.language_model_of, names))
        return next((probe for probe in self.junk_probes if probe.language_model in models), None)

    @property
    def takes_embeddings(self) -> bool:
        return EMBEDDINGS in self.arrays
