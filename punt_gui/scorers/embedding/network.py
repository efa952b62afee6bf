"""ESM-2's forward pass (Lin et al. 2023), for one sequence at a time so that no result depends on a batch."""

from collections.abc import Iterator
from functools import lru_cache
from threading import Lock

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch.nn.functional import gelu, layer_norm, linear

from punt_gui.core.errors import PuntError
from punt_gui.scorers.embedding.checkpoint import Checkpoint, find_checkpoint

WINDOW = 1022  # The most residues that the model was trained on.
UNMASKED = 1 - 0.15 * 0.8  # The share of tokens that training left in place, by which their vectors are scaled.
_LOADING = Lock()

Weights = tuple[torch.Tensor, torch.Tensor]


def _device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_fast_bfloat16() -> bool:
    return _device().type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Network:
    """The matrix products are in `precision`, the name of a PyTorch type; sums are always in float32."""

    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        self.device, self.dtype = _device(), getattr(torch, precision)
        self._tokens = {token: number for number, token in enumerate(checkpoint.tokens)}
        self._heads = checkpoint.config["num_attention_heads"]
        held = {name.removeprefix("esm."): value for name, value in load_file(checkpoint.weights).items()}

        def part(layer: int, dtype: torch.dtype, *names: str) -> Weights:
            weight, bias = (
                torch.cat([held[f"encoder.layer.{layer}.{name}.{kind}"] for name in names]).to(self.device, dtype)
                for kind in ("weight", "bias")
            )
            return weight, bias

        self._vectors = UNMASKED * held["embeddings.word_embeddings.weight"].to(self.device, torch.float32)
        self._layers = [
            (
                part(layer, torch.float32, "attention.LayerNorm"),
                part(layer, self.dtype, *(f"attention.self.{name}" for name in ("query", "key", "value"))),
                part(layer, self.dtype, "attention.output.dense"),
                part(layer, torch.float32, "LayerNorm"),
                part(layer, self.dtype, "intermediate.dense"),
                part(layer, self.dtype, "output.dense"),
            )
            for layer in range(checkpoint.config["num_hidden_layers"])
        ]

    @torch.inference_mode()
    def states(self, sequence: str) -> Iterator[torch.Tensor]:
        """After each layer, shape (residues, width). A long sequence is read in windows of equal length."""
        count = -(-len(sequence) // WINDOW)
        windows = [sequence[len(sequence) * at // count : len(sequence) * (at + 1) // count] for at in range(count)]
        for parts in zip(*map(self._window, windows), strict=True):
            yield torch.cat(parts)

    def _window(self, letters: str) -> Iterator[torch.Tensor]:
        x = self._vectors[[self._tokens[token] for token in ("<cls>", *letters, "<eos>")]]
        length, width = x.shape
        size = width // self._heads
        angles = torch.outer(torch.arange(length), 10000 ** (-torch.arange(0, size, 2) / size)).to(self.device)
        cos, sin = torch.cat([angles, angles], 1).cos(), torch.cat([-angles, angles], 1).sin()
        for first_norm, attend, merge, second_norm, widen, narrow in self._layers:
            heads = linear(layer_norm(x, (width,), *first_norm).to(self.dtype), *attend)
            heads = heads.view(length, 3, self._heads, size).permute(1, 2, 0, 3)
            plain = heads[:2].to(torch.float32, memory_format=torch.contiguous_format)
            query, key = torch.addcmul(plain * cos, plain.roll(size // 2, -1), sin)
            attention = ((query * size**-0.5).to(self.dtype) @ key.to(self.dtype).mT).float().softmax(-1)
            x = x + linear((attention.to(self.dtype) @ heads[2]).transpose(0, 1).reshape(length, width), *merge)
            x = x + linear(gelu(linear(layer_norm(x, (width,), *second_norm).to(self.dtype), *widen)), *narrow)
            yield x[1:-1]


@lru_cache(maxsize=1)
def _load(model: str, version: str, precision: str) -> Network:
    if (checkpoint := find_checkpoint(model)).version != version:
        raise PuntError(f"{model}: a worker has the weights {checkpoint.version}, but the job began with {version}")
    try:
        return Network(checkpoint, precision)
    except (SafetensorError, KeyError) as error:
        raise PuntError(f"{model}: its weights are damaged, or not those of ESM-2 ({error})") from error


def load_network(model: str, version: str, precision: str) -> Network:
    """Shared by all threads, each of which then computes on one core."""
    torch.set_num_threads(1)
    with _LOADING:
        return _load(model, version, precision)
