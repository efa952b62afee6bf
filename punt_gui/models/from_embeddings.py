"""A user's own embeddings as domains: to make a study of, and to put to its policy."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from punt_gui.compute.runner import Runner
from punt_gui.core.arguments import argument
from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Note, Progress
from punt_gui.formats.embeddings import EmbeddingsLike, EmbeddingSource, IdsLike, open_embeddings
from punt_gui.formats.ids import Names, join_ids
from punt_gui.formats.labels.reader import LabelSet, read_labels
from punt_gui.formats.tables.cells import examples
from punt_gui.importing.importer import (
    Imported,
    Plan,
    attachments,
    check_split,
    import_scores,
    label_facts,
    label_source,
)
from punt_gui.models import build_steps
from punt_gui.models.fusion.fitting import TooFewFamilies
from punt_gui.models.fusion.fused_study import fuse_with_embeddings
from punt_gui.models.labelling import label_domains
from punt_gui.models.recipe import PLAIN, Recipe
from punt_gui.scorers.domain import Domain, standard_letters
from punt_gui.scorers.embedding.given import GivenEmbeddings
from punt_gui.scorers.vectors import Standard
from punt_gui.study.model import EMBEDDINGS
from punt_gui.study.scorer_names import FUSED, NN, SVM, check_scorer_names, scorer_title
from punt_gui.study.scores import Source
from punt_gui.study.study import Study

_MADE = NN, SVM, FUSED
# New vectors may lie this many times further from the study's mean than all but a few of its own do, or nearer.
_ROOM = 2.0
_SAMPLED = 2_000


def import_embeddings(plan: Plan, progress: Progress) -> Imported:
    """A nearest neighbour and SVMs on the embeddings, the plan's score files if any, and a fused model of them all."""
    if taken := [name for name in plan.scores if name in _MADE]:
        raise PuntError(f"the embeddings make the {scorer_title(taken[0])}, so give those other scores another name")
    check_scorer_names([*_MADE, *plan.scores])
    given = read_labels(plan.labels, plan.label_options, progress)
    facts: dict[str, list[str]] = {f"Labels: {given.name}": []}
    warnings = [f"{given.name}: {note}" for note in given.notes]
    assert plan.embeddings is not None
    with open_embeddings(plan.embeddings, plan.embedding_ids, progress) as source:
        label_rows, own_rows = _joined(source, given, warnings.append)
        vectors = source.vectors(own_rows, progress)
    facts[f"Embeddings: {source.name}"] = [
        f"format: {source.format}",
        f"{len(vectors):,} of its {len(source):,} embeddings have a label; each has {vectors.shape[1]:,} numbers",
    ]
    sequences, descriptions = attachments(plan, given, Names(given.ids), facts, progress)
    embedded = replace(given.take(label_rows), notes=[])
    domains = [
        Domain(name, standard_letters(sequences.get(name, "")), description=descriptions.get(name, ""), embedding=each)
        for name, each in zip(embedded.ids, vectors, strict=True)
    ]
    recipe = Recipe(EMBEDDINGS, EMBEDDINGS, None, plan.seed, plan.open_set, plan.keep_automatic, recipe=PLAIN)
    scorer, note = GivenEmbeddings(), warnings.append
    with Runner(progress=progress) as runner:
        domains, labels, how_split = label_domains(domains, embedded, Path(source.name), recipe, scorer, runner, note)
        check_split(labels, given, how_split)
        facts[f"Labels: {given.name}"] = label_facts(labels, given, how_split)
        files = import_scores(plan, labels, given, progress)
        methods = build_steps.Methods(recipe, {NN: scorer, SVM: scorer}).possible_with(labels, note)
        scored = build_steps.score(domains, labels, methods, runner)
        study = build_steps.fit(scored, domains, labels, methods, runner, note)
        study = study.with_scorers({name: file.scores for name, file in files.items()})
        imported = Imported(study, facts, warnings, given.splits is None, {}).with_files(files, plan, progress)
        try:
            study = fuse_with_embeddings(study, domains, plan.seed, runner)
        except TooFewFamilies as refusal:
            imported.warnings.append(f"the study has no fused model: {refusal}")
    imported.facts["Made from the embeddings"] = [
        f"{scorer_title(name)}: {study.scorers[name].source}" for name in _MADE if name in study.scorers
    ]
    origin = Source(options=f"{Path(source.name).name}: {source.format}")
    sources = {"labels": label_source(given, how_split), "embeddings": origin}
    return imported._replace(study=replace(study, title=plan.title, sources=sources))


def _joined(source: EmbeddingSource, labels: LabelSet, note: Note) -> tuple[Ints, Ints]:
    """The rows of the labels that have an embedding, and the row of each one's."""
    if source.ids is None:
        _check_bare_matrix(source, labels.ids.tolist(), labels.name, note)
        return np.arange(len(source)), np.arange(len(source))
    label_of = join_ids(source.ids, labels.ids)
    if (label_of < 0).any():
        # ProtT5's and EAT's scripts write / and . as _, since HDF5 gives those a meaning.
        respelt = _join_respelt(source.ids, labels.ids.tolist())
        label_of = np.where((label_of < 0) & ~np.isin(respelt, label_of), respelt, label_of)
    own_rows = np.flatnonzero(label_of >= 0)
    if not len(own_rows):
        raise PuntError(
            f"{source.name}: none of its ids ({examples(source.ids)}) is in {labels.name} ({examples(labels.ids)})"
        )
    times = np.bincount(label_of[own_rows], minlength=len(labels.ids))
    if times.max() > 1:
        first, second = (source.ids[row] for row in np.flatnonzero(label_of == times.argmax())[:2])
        raise PuntError(f"{source.name}: both {first} and {second} stand for the label {labels.ids[times.argmax()]}")
    if len(absent := labels.ids[times == 0]):
        note(f"{len(absent):,} labelled ids are not in {source.name} and are left out: {examples(absent)}")
    return label_of[own_rows], own_rows


def _join_respelt(names: Sequence[str], known: Sequence[str]) -> Ints:
    """A name that fits two known ones joins neither."""
    places: dict[str, int] = {}
    for place, name in enumerate(known):
        respelt = re.sub(r"[./]", "_", name)
        places[respelt] = -1 if respelt in places else place
    return np.array([places.get(name, -1) for name in names])


def _check_bare_matrix(source: EmbeddingSource, ids: Sequence[str], origin: str, note: Note) -> None:
    advice = f"list its rows' ids with {argument('embedding_ids')}"
    if len(ids) != len(source):
        listed = f", but there are {len(ids):,} in {origin}" if len(ids) else ""
        raise PuntError(f"{source.name}: it has {len(source):,} rows and no ids{listed}; {advice}")
    note(f"{source.name} has no ids, so its rows are taken to be in the order of {origin}; if they are not, {advice}")


def read_new_embeddings(
    study: Study,
    embeddings: EmbeddingsLike,
    ids: IdsLike | None,
    queries: Sequence[str] | None,
    progress: Progress,
    note: Note,
) -> list[Domain]:
    """Domains to put to a policy: all in the file, or else the `queries`, which also name a bare matrix's rows."""
    if not study.model or not study.scores_new_embeddings:
        raise PuntError(f"the study {study.title!r} was not made from embeddings, so it cannot score any")
    with open_embeddings(embeddings, ids, progress) as source:
        if source.ids is None:
            _check_bare_matrix(source, queries or [], "the list of queries", note)
        names = source.ids or list(queries or [])
        rows = np.arange(len(names)) if queries is None else np.flatnonzero(join_ids(names, queries) >= 0)
        if not len(rows):
            raise PuntError(f"{source.name}: none of its ids ({examples(names)}) is in the list of queries")
        vectors = source.vectors(rows, progress)
    _check_same_model(vectors, study.model.arrays[EMBEDDINGS], source.name)
    return [Domain(names[row], embedding=vector) for row, vector in zip(rows.tolist(), vectors, strict=True)]


def _check_same_model(new: Floats, known: Floats, name: str) -> None:
    """Another model's vectors may have the same length, but not the same mean and spread in each place."""
    advice = "Embed the new domains with the model, layer and pooling that the study's embeddings had."
    if new.shape[1] != known.shape[1]:
        raise PuntError(
            f"{name}: its embeddings have {new.shape[1]:,} numbers each, and the study's {known.shape[1]:,}. {advice}"
        )
    standard = Standard.of(known)

    def distances(vectors: Floats) -> Floats:
        sample = vectors[:: -(-len(vectors) // _SAMPLED)].astype(float)
        return np.sqrt((standard(sample) ** 2).mean(axis=1))

    low, high = np.quantile(distances(known), [0.01, 0.99])
    if not low / _ROOM <= (usual := np.median(distances(new))) <= high * _ROOM:
        raise PuntError(
            f"{name}: its embeddings lie about {usual:.2g} standard deviations from the study's mean, and the study's "
            f"own {low:.2g} to {high:.2g}, so they seem to be of another kind. {advice}"
        )
