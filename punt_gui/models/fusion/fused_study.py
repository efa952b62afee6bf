"""Adding a fused model to a study, and scoring new queries with one that a study holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from punt_gui.compute.cache import key_of
from punt_gui.compute.runner import Runner
from punt_gui.core.arguments import command
from punt_gui.core.arrays import Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.models.fusion.embedding_evidence import EvidenceSources
from punt_gui.models.fusion.evidence import Catalogue
from punt_gui.models.fusion.fitting import FOLDS, Fusion, example_weights, fit_fusion, folds_of
from punt_gui.models.fusion.projector import Projector
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.checkpoint import find_checkpoint
from punt_gui.scorers.embedding.embeddings import FAST, Embeddings
from punt_gui.scorers.embedding.given import embeddings_of
from punt_gui.scorers.vectors import CosineScorer
from punt_gui.study.labels import Labels
from punt_gui.study.model import DamagedModel, LanguageModel, Model, ModelArrays, StoredFusion
from punt_gui.study.scorer_names import FUSED, check_scorer_names, scorer_title
from punt_gui.study.scores import Scores, Source
from punt_gui.study.study import Study

REVISION = 2  # Raise it when the evidence changes, so that no stored ranker is fed what it was not fitted on.
GIVEN_SOURCES = "embeddings, projected", "embeddings, centroids"  # No scorer's name has a comma.


class OwnEvidence(NamedTuple):
    """What a fused model adds to the evidence of the study's scorers, and what it must keep to add it again."""

    sources: Mapping[str, Scores] = {}
    arrays: Mapping[str, np.ndarray] = {}
    descriptions: Sequence[str] = ()
    lengths: Ints | None = None
    language_models: tuple[LanguageModel, ...] = ()
    projects_embeddings: bool = False


def fuse(
    study: Study,
    seed: int = 0,
    progress: Progress = silent,
    corrections: Mapping[str, str] | None = None,
    *,
    scorers: Sequence[str] | None = None,
    name: str = FUSED,
) -> Study:
    """Add one ranking model over a study's scorers. A policy that asks it applies to score files too.

    Parameters
    ----------
    study : Study
        It keeps its own labels.
    seed : int
        Of the cross-validation.
    progress : callable
        Is told each step, and the share of it that is done.
    corrections : mapping of str to str, optional
        Another class for some references, by id. The model is fitted on those.
    scorers : sequence of str, optional
        The names of the scorers to fuse. The default is all that are not fused themselves.
    name : str
        What to call the new scorer.

    Returns
    -------
    Study
        The study with one more scorer, whose score is the probability that a class is right.
    """
    inputs = list(study.unfused if scorers is None else scorers)
    if name in study.scorers:
        raise PuntError(f"the study {study.title!r} has a scorer named {name} already; give the new one another name")
    check_scorer_names([*study.scorers, name])
    check_scorer_names(inputs)
    if unknown := [each for each in inputs if each not in study.unfused]:
        raise PuntError(f"{unknown[0]} cannot be fused; choose among the scorers {', '.join(study.unfused)}")
    if len(inputs) < 2 and not any(study.scorers[each].pairwise for each in inputs):
        raise PuntError("a fused model needs a nearest neighbour's scores or two class tables, not one table alone")
    if seed < 0:
        raise PuntError("the seed must not be negative")
    return _fitted(study, name, inputs, Catalogue(study.corrected(corrections).labels), OwnEvidence(), seed, progress)


def fuse_with_esm(
    study: Study, inputs: Sequence[str], domains: Domains, models: Sequence[str], seed: int, runner: Runner, name: str
) -> Study:
    """Likewise, with the queries' lengths and ESM-2's evidence. `domains` has one for each of the study's rows."""
    catalogue = Catalogue(study.labels)
    example_weights(catalogue)
    embeddings = [Embeddings(model, runner) for model in models]
    hits = _first_hits({each: study.scorers[each] for each in inputs})
    esm, sources = EvidenceSources.fit(embeddings, catalogue, domains, hits, folds_of(catalogue, seed), seed)
    first, *others = (Path(model).name for model in models)
    own = OwnEvidence(
        sources,
        esm.arrays(),
        [f"projected and aligned embeddings of {first}", *(f"projected ones of {other}" for other in others)],
        _lengths(domains),
        tuple(LanguageModel(model, find_checkpoint(model).version, FAST) for model in models),
    )
    return _fitted(study, name, inputs, catalogue, own, seed, runner.progress)


def fuse_with_embeddings(study: Study, domains: Domains, seed: int, runner: Runner) -> Study:
    """Likewise, with a projection of the embeddings that the `domains` bring."""
    catalogue = Catalogue(study.labels)
    example_weights(catalogue)
    projector, found = Projector.fit(embeddings_of(domains), catalogue, folds_of(catalogue, seed), runner.progress)
    sources = dict(zip(GIVEN_SOURCES, found, strict=True))
    own = OwnEvidence(sources, projector.arrays(), ["the projected embeddings"], projects_embeddings=True)
    return _fitted(study, FUSED, study.unfused, catalogue, own, seed, runner.progress)


def _lengths(domains: Domains) -> Ints:
    return np.array([len(domain) for domain in domains])


def _first_hits(scores: Mapping[str, Scores]) -> Scores | None:
    return next((each for each in scores.values() if each.pairwise), None)


def _fitted(
    study: Study,
    name: str,
    inputs: Sequence[str],
    catalogue: Catalogue,
    own: OwnEvidence,
    seed: int,
    progress: Progress,
) -> Study:
    sources = {each: study.scorers[each] for each in inputs} | dict(own.sources)
    class_tables = tuple(each for each in inputs if not study.scorers[each].pairwise)
    fusion, scores = fit_fusion(sources, catalogue, own.lengths, seed, progress, class_tables)
    arrays = ModelArrays({**own.arrays, **fusion.arrays()})
    parts = [*(f"the {scorer_title(each)}" for each in inputs), *own.descriptions]
    options = f"over {', '.join(parts)}; fitted on the references, in {FOLDS} folds of families"
    source = Source("Ranking model", key_of(*arrays.values())[:8], options)
    stored = StoredFusion(REVISION, tuple(sources), class_tables, arrays, own.language_models, own.projects_embeddings)
    model = study.model or Model()
    scores = replace(scores, source=source, fused_from=tuple(inputs), reads_domains=bool(own.language_models))
    return replace(
        study,
        scorers={**study.scorers, name: scores},
        model=replace(model, fusions={**model.fusions, name: stored}),
    )


@dataclass(frozen=True, eq=False)
class Fused:
    """One of a study's fused models."""

    study: Study
    name: str
    stored: StoredFusion

    @classmethod
    def of(cls, study: Study, name: str = FUSED) -> "Fused":
        if name not in study.scorers or not study.model or name not in study.model.fusions:
            raise PuntError(
                "this study holds no fused model, only its scores, so it cannot score new domains. "
                f"Make one that can with {command('build', 'build_study')}."
            )
        if study.model.fusions[name].revision != REVISION:
            raise PuntError("the fused model has changed since this study was made. Make it again.")
        return cls(study, name, study.model.fusions[name])

    @property
    def inputs(self) -> tuple[str, ...]:
        """The scorers whose evidence it takes."""
        return self.study.scorers[self.name].fused_from

    @property
    def needs_sequences(self) -> bool:
        return bool(self.stored.language_models)

    def score(
        self,
        scores: Mapping[str, Scores],
        queries: Domains = (),
        database: Domains = (),
        runner: Runner | None = None,
        labels: Labels | None = None,
        see_hits: Callable[[Scores], None] | None = None,
    ) -> Scores:
        """From each input's scores for the same queries. The domains are for a model with evidence of its own.

        `labels` may make more of the study's rows references than it was fitted with. If no input has hits,
        `see_hits` is shown those of the first projection.
        """
        stored, catalogue, lengths = self.stored, Catalogue(labels or self.study.labels), None
        sources = {name: scores[name] for name in self.inputs}
        fusion = Fusion.from_arrays(stored.arrays, stored.evidence_sources, stored.class_tables, catalogue)
        if self.needs_sequences:
            esm = self.embedding_evidence(database, runner or Runner(), catalogue)
            sources, lengths = sources | esm.score(queries, _first_hits(sources)), _lengths(queries)
        if stored.projects_embeddings:
            projector = Projector.from_arrays(stored.arrays, catalogue, lambda: embeddings_of(database))
            found = projector.score(embeddings_of(queries), runner.progress if runner else silent)
            sources |= zip(GIVEN_SOURCES, found, strict=True)
        if sources.keys() != set(stored.evidence_sources):
            raise DamagedModel("it was fitted on other evidence than it names")
        if see_hits and not any(scores[name].pairwise for name in self.inputs) and (hits := _first_hits(sources)):
            see_hits(replace(hits, measure=CosineScorer.measure))
        source, fused = self.study.scorers[self.name].source, fusion.score(sources, lengths)
        return replace(fused, source=source, fused_from=self.inputs, reads_domains=self.needs_sequences)

    def embedding_evidence(
        self, database: Domains, runner: Runner, catalogue: Catalogue | None = None
    ) -> EvidenceSources:
        for model in self.stored.language_models:
            if find_checkpoint(model.name, runner.progress).version != model.version:
                raise PuntError(f"{model.name}: its weights are not those that the study was built with")
        models = [Embeddings(model.name, runner, model.readout) for model in self.stored.language_models]
        return EvidenceSources.from_arrays(
            self.stored.arrays, models, catalogue or Catalogue(self.study.labels), database
        )
