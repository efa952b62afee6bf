"""What the scorer `best` takes from a built study or from a pack: the spaces that they have fitted."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from punt_gui.compute.cache import key_of
from punt_gui.compute.runner import Runner
from punt_gui.core.arguments import argument, command
from punt_gui.core.arrays import Floats, Strings
from punt_gui.core.errors import PuntError
from punt_gui.models.fusion.fused_study import Fused
from punt_gui.models.stored import from_model
from punt_gui.predicting.annotating.annotator import Annotator, check_language_model
from punt_gui.predicting.annotating.pack_steps import mean_vectors
from punt_gui.predicting.annotating.spaces import residue_vectors
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.alignment import quantised
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.pack import Pack
from punt_gui.study.scorer_names import FUSED
from punt_gui.study.store.bundled import load_study
from punt_gui.study.store.file_kinds import FileKind, head_of, kind_of
from punt_gui.study.store.pack_file import load_pack
from punt_gui.study.study import Study

SECOND_MODEL_WEIGHT = 0.6


class RankingEvidence(NamedTuple):
    """`points` and `classes` are those of the labelled domains."""

    title: str
    points: Floats
    classes: Strings
    tree: ClassTree
    points_of: Callable[[Domains], Floats]
    residues_of: Callable[[Domains], list[np.ndarray]]  # As `quantised` gives them.

    @property
    def digest(self) -> str:
        return key_of(self.points, self.classes.tolist())[:8]


def ranking_evidence(fitted: Study | Pack | str | Path | None, runner: Runner) -> RankingEvidence:
    """None is the bundled pack."""
    if isinstance(fitted, str | Path) and not _is_pack(Path(fitted)):
        fitted = load_study(fitted, runner.progress)
    if isinstance(fitted, Study):
        return _of_study(fitted, runner)
    return _of_pack(fitted if isinstance(fitted, Pack) else load_pack(fitted), runner)


def _is_pack(path: Path) -> bool:
    try:
        return kind_of(head_of(path)) is FileKind.PACK
    except OSError:  # It may name a bundled study, whose reader otherwise gives the cause.
        return False


def _of_study(study: Study, runner: Runner) -> RankingEvidence:
    stored = study.model.fusions.get(FUSED) if study.model else None
    if not stored or not stored.language_models:
        option = argument("fitted", flag="--with")
        raise PuntError(
            f"the study {study.title!r} holds no model of the best recipe. Give {option} "
            f"a pack, or a study that {command('build', 'build_study')} has made with the esm extra."
        )
    esm = Fused.of(study).embedding_evidence(from_model(study)[2], runner)

    def joined(by_model: list[Floats]) -> Floats:
        weights = [1.0] + [SECOND_MODEL_WEIGHT] * (len(by_model) - 1)
        return np.hstack([weight * each.astype(np.float32) for weight, each in zip(weights, by_model, strict=True)])

    def points_of(domains: Domains) -> Floats:
        pairs = zip(esm.models, esm.projectors, strict=True)
        return joined([projector.projected(model.pooled(domains)) for model, projector in pairs])

    points = joined([projector.rows for projector in esm.projectors])
    return RankingEvidence(study.title, points, study.labels.classes, study.tree, points_of, esm.aligner.vectors)


def _of_pack(pack: Pack, runner: Runner) -> RankingEvidence:
    check_language_model(pack, runner.progress)
    library = Annotator(pack).library
    embeddings = Embeddings(pack.language_model.name, runner, pack.language_model.readout)

    def points_of(domains: Domains) -> Floats:
        return library.encoder.pooled.exactly(mean_vectors(domains, embeddings))

    def residues_of(domains: Domains) -> list[np.ndarray]:
        return [quantised(library.encoder.residues(vectors)) for vectors in residue_vectors(embeddings, domains)]

    classes = library.class_codes[library.classes]
    return RankingEvidence(pack.title, library.points, classes, pack.tree, points_of, residues_of)
