"""A checkpoint's weights, read a layer at a time, and the tables that both networks need."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import torch
from safetensors import SafetensorError, safe_open

from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.errors import PuntError
from punt_gui.scorers.embedding.architecture import ROTARY_BASE, Architecture
from punt_gui.scorers.embedding.checkpoint import Checkpoint

UNMASKED = 1 - 0.15 * 0.8  # The share of tokens that training left in place, by which `token_dropout` scales them.
Kind = TypeVar("Kind")


class Affine(NamedTuple):
    weight: torch.Tensor
    bias: torch.Tensor


class Layer(NamedTuple, Generic[Kind]):
    """`attend` gives the queries, keys and values, in that order."""

    first_norm: Affine
    attend: Kind
    merge: Kind
    second_norm: Affine
    widen: Kind
    narrow: Kind


def read_layers(checkpoint: Checkpoint, count: int) -> Iterator[Layer[Affine]]:
    """In float32. The files are opened anew for each layer, so that their pages do not pile up in memory."""
    width, inner = checkpoint.architecture.width, checkpoint.architecture.inner_width

    def affine(layer: int, shape: tuple[int, ...], *names: str) -> Affine:
        names = tuple(f"encoder.layer.{layer}.{name}" for name in names)
        weight = _read(checkpoint, shape, [f"{name}.weight" for name in names])
        return Affine(weight, _read(checkpoint, shape[:1], [f"{name}.bias" for name in names]))

    for at in range(count):
        yield Layer(
            first_norm=affine(at, (width,), "attention.LayerNorm"),
            attend=affine(at, (width, width), "attention.self.query", "attention.self.key", "attention.self.value"),
            merge=affine(at, (width, width), "attention.output.dense"),
            second_norm=affine(at, (width,), "LayerNorm"),
            widen=affine(at, (inner, width), "intermediate.dense"),
            narrow=affine(at, (width, inner), "output.dense"),
        )


def _read(checkpoint: Checkpoint, shape: tuple[int, ...], names: list[str]) -> torch.Tensor:
    """Tensors of one shape, end to end."""
    try:
        with ExitStack() as stack:
            files = [stack.enter_context(safe_open(path, "pt")) for path in checkpoint.weights]
            places = {key.removeprefix("esm."): (file, key) for file in files for key in file.keys()}  # noqa: SIM118
            tensors = [file.get_tensor(key).float() for file, key in map(places.__getitem__, names)]
    except (SafetensorError, KeyError, OSError) as error:
        raise PuntError(f"{checkpoint.pinned}: its weights are damaged, or not those of ESM-2 ({error})") from error
    for name, tensor in zip(names, tensors, strict=True):
        if tensor.shape != shape:
            raise PuntError(f"{checkpoint.pinned}: {name} has shape {tuple(tensor.shape)}, but the config says {shape}")
    return tensors[0] if len(tensors) == 1 else torch.cat(tensors)


class Vocabulary:
    """Each token's number and vector."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        architecture, numbers = checkpoint.architecture, {token: at for at, token in enumerate(checkpoint.tokens)}
        if not {"<cls>", "<eos>", "X"} <= numbers.keys() or len(checkpoint.tokens) > architecture.vocabulary_size:
            raise PuntError(f"{checkpoint.pinned}: its vocabulary is not that of ESM-2")
        shape = architecture.vocabulary_size, architecture.width
        vectors = _read(checkpoint, shape, ["embeddings.word_embeddings.weight"])
        self.vectors = vectors * (UNMASKED if architecture.token_dropout else 1)
        self._by_byte = np.array([numbers.get(chr(byte), numbers["X"]) for byte in range(256)])
        self._by_byte[[ord("<"), ord(">")]] = numbers["<cls>"], numbers["<eos>"]

    def numbers(self, letters: str) -> Ints:
        """With the tokens for the start and the end."""
        return self._by_byte[np.frombuffer(f"<{letters}>".encode("ascii", "replace"), np.uint8)]


def rotary_angles(architecture: Architecture, positions: int) -> Floats:
    """Shape (positions, head size ÷ 2). Each angle turns a feature of a head's first half with one of its second."""
    size = architecture.head_size
    return np.outer(np.arange(positions), ROTARY_BASE ** (-np.arange(0, size, 2) / size))
