"""Each sequence's ESM-2 embeddings, computed once and then kept in the cache's shards."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from punt_gui.compute.cache import key_of
from punt_gui.compute.runner import Block, Place, Runner
from punt_gui.compute.shards import ShardStore
from punt_gui.core.arrays import Floats
from punt_gui.core.errors import PuntError
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.checkpoint import Checkpoint, find_checkpoint
from punt_gui.scorers.embedding.windows import Embedding, batches

if TYPE_CHECKING:
    from punt_gui.scorers.embedding.engines import Engine, Job

REVISION = 3
RESIDUE_DEPTH = 11 / 12  # As a share of the model's layers.
CPU_BLOCK, DEVICE_BLOCK = 1 << 11, 1 << 16  # Tokens, which take some seconds at most.


class Readout(NamedTuple):
    """How a model is read. A study records the name of the one that it was fitted on."""

    depths: tuple[float, ...]  # The layers that are pooled, as shares of the model's. No later one is computed.
    integers: bool  # Whether a processor may round to 8 bits.


FAST = "fast"
READOUTS = {
    FAST: Readout((2 / 6, 3 / 6, 4 / 6, 5 / 6, RESIDUE_DEPTH), integers=True),
    "full": Readout((2 / 6, 3 / 6, 4 / 6, 5 / 6, 1.0), integers=False),
}


@dataclass(frozen=True)
class Embeddings:
    """`readout` is a name in `READOUTS`."""

    model: str
    runner: Runner
    readout: str = FAST

    def pooled(self, domains: Domains) -> Floats:
        """Shape (domains, features): the means of some layers over the residues, joined."""
        layers = [self._layer_at(depth) - 1 for depth in READOUTS[self.readout].depths]
        pooled = np.empty((len(domains), len(layers) * self._checkpoint.architecture.width), np.float32)
        for row, means in enumerate(self._each("means", domains)):
            pooled[row] = means[layers].ravel()
        return pooled

    def residues(self, domains: Domains, quietly: bool = False) -> Iterator[Floats]:
        """Each domain's vectors of one layer along the sequence. `quietly` leaves the reading's progress unsaid."""
        return (residues.astype(np.float32) for residues in self._each("residues", domains, quietly))

    def _layer_at(self, depth: float) -> int:
        return max(1, round(depth * self._checkpoint.architecture.layers))

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return find_checkpoint(self.model)

    @cached_property
    def _job(self) -> "Job":
        from punt_gui.scorers.embedding.engines import Job

        checkpoint, (depths, integers) = self._checkpoint, READOUTS[self.readout]
        depth, residue_layer = self._layer_at(max(depths)), self._layer_at(RESIDUE_DEPTH)
        return Job(checkpoint.pinned, checkpoint.version, depth, residue_layer, integers, self.runner.device)

    @cached_property
    def _engine(self) -> "Engine":
        """The fastest that every machine has."""
        from punt_gui.scorers.embedding.engines import FLOAT32, abilities

        machines = self.runner.ask_everywhere(abilities, self._job)
        for machine in machines:
            if machine.remark:
                self.runner.note_once(machine.remark)
        offered = machines[0].engines if machines else [FLOAT32]
        return next(engine for engine in offered if all(engine in machine.engines for machine in machines))

    def _open_stores(self) -> dict[str, ShardStore]:
        """One for each part of an `Embedding`, so that the small means lie together."""
        job, architecture = self._job, tuple(self._checkpoint.architecture)
        made_by = REVISION, job.version, architecture, job.depth, job.residue_layer, self._engine.name
        return {part: ShardStore(self.runner.cache, key_of("esm", *made_by, part)) for part in Embedding._fields}

    def _each(self, part: str, domains: Domains, quietly: bool = False) -> Iterator[Floats]:
        stores, sequences = self._open_stores(), [domain.sequence for domain in domains]
        self._compute(stores, sequences, [each for each in dict.fromkeys(sequences) if each not in stores[part]])
        for done, sequence in enumerate(sequences):
            if not quietly:
                self.runner.progress("Reading the embeddings", done / len(sequences))
            if (record := stores[part].read(sequence)) is None:  # It is damaged, or another run has pruned it.
                self._compute(stores, sequences, [each for each in {*sequences[done:]} if not stores[part].read(each)])
                if (record := stores[part].read(sequence)) is None:
                    raise PuntError(f"{self.runner.cache.folder}: the cache loses what is written. Choose another one.")
            yield np.frombuffer(record, np.float16).reshape(-1, self._checkpoint.architecture.width)

    def _compute(self, stores: dict[str, ShardStore], wanted: list[str], missing: list[str]) -> None:
        from punt_gui.scorers.embedding.engines import embed

        def keep(block: Block, found: list[Embedding]) -> None:
            for part, store in stores.items():
                store.add(zip(block.arguments[-1], (getattr(each, part) for each in found), strict=True))

        def blocks() -> Iterator[Block]:
            for batch in batches(
                [len(each) + 2 for each in missing], DEVICE_BLOCK if self._engine.on_device else CPU_BLOCK
            ):
                some = [missing[at] for at in batch]
                yield Block("", sum(map(len, some)), embed, (self._job, self._engine, some))

        if missing:
            step, cost = f"Embedding with {Path(self.model).name}", sum(map(len, missing))
            place: Place = "device" if self._engine.on_device else "threads"
            self.runner.progress(step, None)
            self.runner.compute(step, blocks(), keep, cost, sum(map(len, set(wanted))) - cost, place)
