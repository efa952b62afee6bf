"""ESM-2's forward pass (Lin et al. 2023) in floating point, for a GPU, or a processor without fast integers."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import gelu, layer_norm, linear, scaled_dot_product_attention

from punt_gui.core.arrays import offsets
from punt_gui.scorers.embedding.checkpoint import Checkpoint
from punt_gui.scorers.embedding.weights import Affine, Layer, Vocabulary, read_layers, rotary_angles
from punt_gui.scorers.embedding.windows import Embedding, SequenceWindow, stride_ends

PADDED_TO = 8  # Fused attention wants its mask's rows aligned.
# cuDNN's attention is left out, since it plans anew for each shape of batch.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class FloatNetwork:
    """The first `depth` layers. A batch's windows should be of about one length, since they are padded."""

    def __init__(self, checkpoint: Checkpoint, depth: int, device: torch.device, dtype: torch.dtype) -> None:
        self._architecture, self._device, self._dtype = checkpoint.architecture, device, dtype
        self._state_dtype = torch.float32 if dtype == torch.bfloat16 else dtype  # It has too few digits for long sums.
        self._vocabulary = Vocabulary(checkpoint)
        self._vectors = self._moved(self._vocabulary.vectors, self._state_dtype)
        self._layers = [self._moved_layer(layer) for layer in read_layers(checkpoint, depth)]
        angles = torch.from_numpy(rotary_angles(self._architecture, self._architecture.window + 2 + PADDED_TO))
        self._cos, self._sin = self._moved(angles.cos(), dtype), self._moved(angles.sin(), dtype)

    def _moved(self, tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
        return tensor.float().to(self._device).to(dtype, copy=True)

    def _moved_layer(self, layer: Layer[Affine]) -> Layer[Affine]:
        dtypes = (self._state_dtype if name.endswith("norm") else self._dtype for name in layer._fields)
        parts = zip(layer, dtypes, strict=True)
        return Layer(*(Affine(self._moved(part.weight, dtype), self._moved(part.bias, dtype)) for part, dtype in parts))

    @torch.inference_mode()
    def read(self, windows: Sequence[SequenceWindow], residue_layer: int) -> list[Embedding]:
        """Pools on the device, and copies the results to the host once."""
        length = -(-max(window.tokens for window in windows) // PADDED_TO) * PADDED_TO
        tokens = np.zeros((len(windows), length), np.int64)
        mask = np.full((len(windows), 1, 1, length), -np.inf, np.float32)
        shares = np.zeros((len(windows), 1, length), np.float32)
        for at, window in enumerate(windows):
            tokens[at, : window.tokens] = self._vocabulary.numbers(window.letters)
            mask[at, ..., : window.tokens] = 0
            shares[at, :, 1 + window.start : 1 + window.stop] = 1 / (window.stop - window.start)
        ends = [at * length + stride_ends(window) for at, window in enumerate(windows)]
        firsts, seconds = torch.from_numpy(np.concatenate(ends, axis=1)).to(self._device)
        padding = self._moved(torch.from_numpy(mask), self._dtype)
        pooling = self._moved(torch.from_numpy(shares), self._state_dtype)

        states, layer_means = self._vectors[torch.from_numpy(tokens).to(self._device)], []
        with sdpa_kernel(_ATTENTION):
            for number, layer in enumerate(self._layers, start=1):
                states += self._attention(layer, states, padding)
                states += linear(gelu(linear(self._normalised(states, layer.second_norm), *layer.widen)), *layer.narrow)
                layer_means.append(pooling @ states)
                if number == residue_layer:
                    rows = states.flatten(0, 1)
                    strided = torch.lerp(rows[firsts], rows[seconds], 0.5)
        means, residues = to_host(torch.cat(layer_means, 1)), to_host(strided)
        parts = np.split(residues, offsets(np.array([each.shape[1] for each in ends]))[1:-1])
        return [Embedding(*each) for each in zip(means, parts, strict=True)]

    def _normalised(self, states: torch.Tensor, norm: Affine) -> torch.Tensor:
        return layer_norm(states, states.shape[-1:], *norm, self._architecture.norm_epsilon).to(self._dtype)

    def _attention(self, layer: Layer[Affine], states: torch.Tensor, padding: torch.Tensor) -> torch.Tensor:
        count, length, width = states.shape
        heads = linear(self._normalised(states, layer.first_norm), *layer.attend)
        heads = heads.view(count, length, 3, self._architecture.heads, self._architecture.head_size)
        queries, keys = self._turned(heads[:, :, :2]).permute(2, 0, 3, 1, 4)
        mixed = scaled_dot_product_attention(queries, keys, heads[:, :, 2].transpose(1, 2), padding)
        return linear(mixed.transpose(1, 2).reshape(count, length, width), *layer.merge)

    def _turned(self, heads: torch.Tensor) -> torch.Tensor:
        """The rotary position embedding, of shape (windows, tokens, 2, heads, head size)."""
        cos, sin = (table[: heads.shape[1], None, None] for table in (self._cos, self._sin))
        turned = heads * torch.cat([cos, cos], -1)
        (first, second), (turned_first, turned_second) = heads.chunk(2, -1), turned.chunk(2, -1)
        turned_first.addcmul_(second, sin, value=-1)
        turned_second.addcmul_(first, sin)
        return turned


def to_host(tensor: torch.Tensor) -> np.ndarray:
    """In float16. A copy from CUDA to pinned memory is several times as fast."""
    half = tensor.half()
    if not half.isfinite().all():
        raise OverflowError("the model's values do not fit in half precision")
    return torch.empty(half.shape, dtype=half.dtype, pin_memory=half.is_cuda).copy_(half).numpy()
