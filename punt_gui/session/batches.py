"""The batches of new domains that a user has classified. Their answers lie among the user's own files."""

import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.formats.fasta import is_fasta, read_fasta
from punt_gui.formats.ids import join_ids
from punt_gui.formats.source import open_input
from punt_gui.predicting.apply import apply_policy
from punt_gui.predicting.batch import HITS_KEPT, Batch, content_key
from punt_gui.predicting.batch_file import read_batch, save_batch
from punt_gui.predicting.predictions import Predictions
from punt_gui.scorers.domain import Domain, standard_letters
from punt_gui.session.session import Session
from punt_gui.study.curation import SavedBatch
from punt_gui.study.policy import Policy
from punt_gui.study.store.folders import user_folder
from punt_gui.study.store.output import make_folder
from punt_gui.study.study import Study


class BatchInputs(NamedTuple):
    """The files of some new domains. `scores` are by scorer."""

    scores: Mapping[str, Path]
    sequences: Path | None = None
    structures: Path | None = None
    embeddings: Path | None = None
    queries: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return list(
            filter(None, [self.sequences, self.structures, self.embeddings, *self.scores.values(), self.queries])
        )


def classify_batch(
    study: Study, policy: Callable[[Progress], Policy], inputs: BatchInputs, progress: Progress
) -> tuple[Batch, SavedBatch]:
    """Apply a policy, and save what comes of it."""
    remarks: list[str] = []
    predictions = apply_policy(
        policy(progress),
        scorers=inputs.scores,
        embeddings=inputs.embeddings,
        queries=inputs.queries,
        study=study,
        sequences=inputs.sequences,
        structures=inputs.structures,
        hits_kept=HITS_KEPT,
        progress=progress,
        note=remarks.append,
    )
    if inputs.queries and inputs.queries.is_file() and not predictions.domains:
        predictions = _with_sequences(predictions, inputs.queries, progress)
    progress("Saving the answers", None)
    batch = Batch(content_key(inputs.paths), ", ".join(path.name for path in inputs.paths), predictions, remarks)
    saved = SavedBatch(batch.title, uuid.uuid4().hex)
    make_folder(_path_of(saved).parent)
    save_batch(batch, _path_of(saved))
    return batch, saved


def load_batch(saved: SavedBatch) -> Batch:
    try:
        return read_batch(_path_of(saved))
    except PuntError as error:
        raise PuntError(f"{error}. Classify {saved.title} again: your decisions are kept, and will apply.") from error


def take_batch(session: Session, batch: Batch, saved: SavedBatch) -> None:
    """Open a new batch, in place of any earlier one of the same input."""
    _drop(session, batch.key)
    session.keep_batches({**session.curation.batches, batch.key: saved})
    session.batch = batch


def forget_batch(session: Session) -> None:
    """Remove the open batch's answers. The verdicts on its domains stay."""
    if session.batch:
        _drop(session, session.batch.key)
        session.batch = None


def _drop(session: Session, key: str) -> None:
    batches = dict(session.curation.batches)
    if saved := batches.pop(key, None):
        session.keep_batches(batches)
        with suppress(OSError):
            _path_of(saved).unlink()


def _path_of(saved: SavedBatch) -> Path:
    return user_folder("data") / "batches" / f"{saved.file}.zip"


def _with_sequences(predictions: Predictions, queries: Path, progress: Progress) -> Predictions:
    """A list of queries that is a FASTA file also gives their alignments."""
    with open_input(queries, progress) as source:
        if not is_fasta(source):
            return predictions
    records = read_fasta(queries, progress)
    rows = join_ids([record.id for record in records], predictions.ids).tolist()
    found = ((predictions.ids[row], record) for row, record in zip(rows, records, strict=True) if row >= 0)
    domains = {
        name: Domain(name, standard_letters(each.sequence), description=each.description) for name, each in found
    }
    return replace(predictions, domains=domains)
