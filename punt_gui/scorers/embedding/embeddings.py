"""Each sequence's ESM-2 embeddings, computed once and then kept in the cache."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from punt_gui.compute.cache import key_of, pack
from punt_gui.compute.runner import Block, Runner
from punt_gui.core.arrays import Arrays, Floats
from punt_gui.scorers.base import Domains
from punt_gui.scorers.embedding.checkpoint import Checkpoint, find_checkpoint
from punt_gui.scorers.embedding.preload import preload_torch

REVISION = 2
POOLED_DEPTHS = (2 / 6, 3 / 6, 4 / 6, 5 / 6, 1.0)  # As shares of the model's layers.
RESIDUE_DEPTH = 11 / 12
STRIDE = 2  # Residues behind each of the vectors that are aligned.


def has_fast_bfloat16() -> bool:
    preload_torch()
    from punt_gui.scorers.embedding import network

    return network.has_fast_bfloat16()


def embed(model: str, version: str, precision: str, sequence: str) -> Arrays:
    """ "pooled": the means of some layers, joined. "residues": one layer along the sequence."""
    preload_torch()
    from punt_gui.scorers.embedding.network import load_network

    depth, means = find_checkpoint(model).config["num_hidden_layers"], {}
    for layer, states in enumerate(load_network(model, version, precision).states(sequence), start=1):
        means[layer] = states.mean(0).cpu().numpy()
        if layer == round(RESIDUE_DEPTH * depth):
            residues = states.cpu().numpy()
    pooled = np.concatenate([means[round(share * depth)] for share in POOLED_DEPTHS])
    return {"pooled": pooled, "residues": strided(residues)}


def strided(residues: Floats) -> Floats:
    starts = np.arange(0, len(residues), STRIDE)
    return (np.add.reduceat(residues, starts) / np.diff(starts, append=len(residues))[:, None]).astype(np.float16)


@dataclass(frozen=True)
class Embeddings:
    model: str
    runner: Runner

    @cached_property
    def _checkpoint(self) -> Checkpoint:
        return find_checkpoint(self.model)

    @cached_property
    def _precision(self) -> str:
        """bfloat16 is three times as fast on a processor that has it, and far slower on others."""
        return "bfloat16" if self.runner.holds_everywhere(has_fast_bfloat16) else "float32"

    def block(self, sequence: str) -> Block:
        """A worker is told all that the key holds, and refuses if it has other weights."""
        inputs = self._checkpoint.version, self._precision, sequence
        return Block(key_of("esm", REVISION, *inputs), len(sequence), embed, (self._checkpoint.pinned, *inputs))

    def _each(self, sequences: list[str]) -> Iterator[Arrays]:
        blocks = [self.block(sequence) for sequence in sorted(set(sequences), key=len)]
        self.runner.run(f"Embedding with {Path(self.model).name}", lambda: blocks)
        for done, sequence in enumerate(sequences):
            self.runner.progress("Reading the embeddings", done / len(sequences))
            yield self.runner.result(self.block(sequence))

    def pooled(self, domains: Domains) -> Floats:
        """Shape (domains, features). Each has a small entry of its own in the cache, which is quick to read."""
        keys = {domain.sequence: key_of(self.block(domain.sequence).key, "pooled") for domain in domains}
        held = {sequence: arrays["pooled"] for sequence, key in keys.items() if (arrays := self.runner.cache.load(key))}
        missing = [sequence for sequence in keys if sequence not in held]
        for sequence, arrays in zip(missing, self._each(missing), strict=True):
            held[sequence] = arrays["pooled"]
            self.runner.cache.store(keys[sequence], pack({"pooled": arrays["pooled"]}))
        return np.array([held[domain.sequence] for domain in domains])

    def residues(self, domains: Domains) -> Iterator[Floats]:
        return (arrays["residues"].astype(np.float32) for arrays in self._each([one.sequence for one in domains]))


def unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def standardiser(vectors: Floats) -> tuple[Floats, Floats]:
    """Each feature's mean and spread."""
    spread = vectors.std(axis=0, dtype=float)
    return vectors.mean(axis=0, dtype=float).astype(np.float32), np.where(spread > 0, spread, 1).astype(np.float32)
