"""Adding the fused model to a study, and scoring new queries with the one that a study holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from punt_gui.compute.cache import key_of
from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import Arrays, Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.models.fusion.embedding_evidence import EvidenceSources
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.fitting import FOLDS, Fusion, example_weights, fit_fusion, folds_of
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.checkpoint import find_checkpoint
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.study.labels import Labels
from punt_gui.study.scorer_names import scorer_title
from punt_gui.study.scores import Scores, Source
from punt_gui.study.study import Model, Study

REVISION = 2  # Raise it when the evidence changes, so that no stored ranker is fed what it was not fitted on.


def fuse(
    study: Study, seed: int = 0, progress: Progress = silent, corrections: Mapping[str, str] | None = None
) -> Study:
    """The study with a fused model of the scores that it holds, which applies to score files too.

    The model is fitted on the references as `corrections` has them. The study keeps its own labels.
    """
    if study.fused:
        raise PuntError(f"the study {study.title!r} has a fused model already")
    if not study.nn:
        raise PuntError("the fused model needs the nearest neighbour's scores, and the study has only an SVM's")
    if seed < 0:
        raise PuntError("the seed must not be negative")
    return _fitted(study, Catalogue(study.corrected(corrections).labels), {}, None, seed, progress, {}, {})


def fuse_with_esm(study: Study, domains: Domains, models: Sequence[str], seed: int, runner: Runner) -> Study:
    """Likewise, with the queries' lengths and ESM-2's evidence. `domains` has one for each of the study's rows."""
    catalogue = Catalogue(study.labels)
    example_weights(catalogue)
    evidence_sources = EvidenceSources.fit([Embeddings(model, runner) for model in models], catalogue, domains, seed)
    extra = evidence_sources.score(domains, study.nn, folds_of(catalogue, seed))
    entry = {"esm_models": [[name, find_checkpoint(name).version] for name in models]}
    return _fitted(study, catalogue, extra, _lengths(domains), seed, runner.progress, entry, evidence_sources.arrays())


def _lengths(domains: Domains) -> Ints:
    return np.array([len(domain) for domain in domains])


def _fitted(
    study: Study,
    catalogue: Catalogue,
    extra: dict[str, Scores],
    lengths: Ints | None,
    seed: int,
    progress: Progress,
    entry: dict[str, Any],
    arrays: Arrays,
) -> Study:
    evidence_sources = {str(slot): scores for slot, scores in study.scorers.items()} | extra
    fusion, scores = fit_fusion(evidence_sources, catalogue, lengths, seed, progress)
    arrays = arrays | fusion.arrays()
    parts = [f"the {scorer_title(slot)}" for slot in study.scorers]
    if extra:
        first, *others = (Path(name).name for name, _ in entry["esm_models"])
        parts += [f"projected and aligned embeddings of {first}", *(f"projected ones of {name}" for name in others)]
    options = f"over {', '.join(parts)}; fitted on the references, in {FOLDS} folds of families"
    source = Source("Ranking model", key_of(*arrays.values())[:8], options)
    model = study.model or Model({})
    entry = {**entry, "revision": REVISION, "witnesses": list(evidence_sources)}
    return replace(
        study.with_scorers({"fused": replace(scores, source=source, fused_from=tuple(study.scorers))}),
        model=Model(
            {**model.recipe, "fused": entry},
            {**model.arrays, **{f"fused/{name}": array for name, array in arrays.items()}},
        ),
    )


@dataclass(frozen=True, eq=False)
class Fused:
    """A study's fused model."""

    study: Study
    entry: Mapping[str, Any]
    arrays: Arrays

    @classmethod
    def of(cls, study: Study) -> "Fused":
        if not study.fused or not study.model or "fused" not in study.model.recipe:
            raise PuntError(
                "this study holds no fused model, only its scores, so it cannot score new domains. "
                "Make one that can with `punt build`."
            )
        entry = study.model.recipe["fused"]
        if not isinstance(entry, dict) or entry.get("revision") != REVISION:
            raise PuntError("the fused model has changed since this study was made. Make it again.")
        held = study.model.arrays.items()
        return cls(study, entry, {name[6:]: array for name, array in held if name.startswith("fused/")})

    @property
    def slots(self) -> list[str]:
        """The scorers whose evidence it takes."""
        return [slot for slot in self.study.scorers if slot != "fused"]

    @property
    def needs_sequences(self) -> bool:
        return "esm_models" in self.entry

    def score(
        self,
        scores: Mapping[str, Scores],
        queries: Domains = (),
        database: Domains = (),
        runner: Runner | None = None,
        labels: Labels | None = None,
    ) -> Scores:
        """From each slot's scores for the same queries. The domains are for a model that `needs_sequences`.

        `labels` may make more of the study's rows references than it was fitted with.
        """
        assert self.study.fused
        catalogue, lengths = Catalogue(labels or self.study.labels), None
        evidence_sources = {str(slot): each for slot, each in scores.items()}
        try:
            fusion = Fusion.from_arrays(self.arrays, self.entry["witnesses"], catalogue)
            if self.needs_sequences:
                esm = EvidenceSources.from_arrays(
                    self.arrays, self._embeddings(runner or Runner()), catalogue, database
                )
                evidence_sources, lengths = evidence_sources | esm.score(queries, scores.get("nn")), _lengths(queries)
            return replace(
                fusion.score(evidence_sources, lengths), source=self.study.fused.source, fused_from=tuple(self.slots)
            )
        except PuntError:
            raise
        except (LookupError, TypeError, ValueError) as error:
            raise PuntError(f"the study's fused model is corrupt ({error!r}). Make it again.") from error

    def _embeddings(self, runner: Runner) -> list[Embeddings]:
        for model, version in self.entry["esm_models"]:
            if find_checkpoint(model, runner.progress).version != version:
                raise PuntError(f"{model}: its weights are not those that the study was built with")
        return [Embeddings(model, runner) for model, _ in self.entry["esm_models"]]
