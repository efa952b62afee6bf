"""ESM-2's forward pass with oneDNN's matrix products of 8-bit integers, for x86 processors.

A batch's windows are packed end to end. Each token has its own scale and the sums are exact, so that no window's
result depends on what else is in its batch.
"""

import platform
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch

from punt_gui.compute.simd import WIDTH
from punt_gui.core.arrays import Floats, offsets
from punt_gui.scorers.embedding import int8_kernels as kernels
from punt_gui.scorers.embedding.architecture import Architecture
from punt_gui.scorers.embedding.checkpoint import Checkpoint
from punt_gui.scorers.embedding.float_network import to_host
from punt_gui.scorers.embedding.int8_kernels import ZERO_POINT, Products, Quantised
from punt_gui.scorers.embedding.weights import Affine, Layer, Vocabulary, read_layers, rotary_angles
from punt_gui.scorers.embedding.windows import Embedding, SequenceWindow, stride_ends

FULL_REACH, SAFE_REACH = 127, 63  # Of a weight. Without VNNI, two products are added in 16 bits, and may overflow.
SCORES_AT_ONCE = 1 << 18  # Attention scores, so that they stay in a core's own cache.
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


def _padded(count: int) -> int:
    """oneDNN compiles a kernel for each shape, so there should be few."""
    return -(-count // WIDTH) * WIDTH


def _blank(rows: int, centre: Floats, reach: int) -> Quantised:
    levels = np.full((_padded(rows), len(centre)), ZERO_POINT, np.uint8)
    return Quantised(levels, np.zeros(len(levels), np.float32), centre, float(reach))


class PackedWeights:
    """A matrix of int8 in oneDNN's own layout, with a scale for each output."""

    def __init__(self, levels: np.ndarray, scales: Floats) -> None:
        self._packed = torch.ops.onednn.qlinear_prepack(torch.from_numpy(levels), None)
        self._scales, self._zero_points = torch.from_numpy(scales), torch.zeros(len(scales), dtype=torch.int64)

    def times(self, levels: np.ndarray) -> Floats:
        """Inputs of uint8 take oneDNN's fast path, and inputs of int8 do not."""
        inputs, weights = (torch.from_numpy(levels), 1.0, ZERO_POINT), (self._packed, self._scales, self._zero_points)
        return torch.ops.onednn.qlinear_pointwise(
            *inputs, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        ).numpy()


@cache
def multiplies_exactly(reach: int) -> bool:
    """Whether this processor and this PyTorch get the largest products right, with weights up to `reach`."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    size = 4 * WIDTH
    try:
        weights = PackedWeights(np.full((size, size), reach, np.int8), np.ones(size, np.float32))
        return bool((weights.times(np.full((size, size), 255, np.uint8)) == size * reach * (255 - ZERO_POINT)).all())
    except (RuntimeError, AttributeError):  # This PyTorch lacks the operators.
        return False


def fits(architecture: Architecture) -> bool:
    return architecture.width % WIDTH == architecture.inner_width % WIDTH == 0


class Int8Linear:
    """A linear layer, which takes its inputs' usual values out of them before they are rounded.

    Much of an input is the same for every token. That part is multiplied once, in float32, and goes into the bias.
    The first input that the layer meets sets it.
    """

    def __init__(self, affine: Affine, reach: int) -> None:
        self._centre = np.zeros(affine.weight.shape[1], np.float32)
        outputs = _blank(len(affine.weight), self._centre, reach)
        kernels.quantise(affine.weight.numpy(), outputs)
        self._weights = PackedWeights((outputs.levels ^ ZERO_POINT).view(np.int8), outputs.scales / WIDTH)
        self._bias = affine.bias.numpy().copy()
        self._uncentred: torch.Tensor | None = affine.weight

    def blank_inputs(self, rows: int) -> Quantised:
        return _blank(rows, self._centre, FULL_REACH)

    def __call__(self, inputs: Quantised) -> Products:
        products = Products(self._weights.times(inputs.levels), inputs.scales, self._bias)
        if self._uncentred is not None:
            rows = (inputs.levels.astype(float) - ZERO_POINT) * inputs.scales[:, None]
            self._centre = rows[inputs.scales > 0].mean(axis=0).astype(np.float32)
            self._bias = self._bias + kernels.times_centre(self._uncentred.numpy(), self._centre)
            self._uncentred = None
        return products


class Int8Network:
    """The first `depth` layers. `reach` bounds the weights' levels, and `attention` is that step's type."""

    def __init__(self, checkpoint: Checkpoint, depth: int, reach: int, attention: torch.dtype) -> None:
        self._architecture, self._dtype = checkpoint.architecture, attention
        self._vocabulary = Vocabulary(checkpoint)
        angles, size = (
            rotary_angles(self._architecture, _padded(self._architecture.window + 2)),
            self._architecture.head_size,
        )
        self._cos, self._sin = np.zeros((2, len(angles), _padded(size)), np.float32)
        self._cos[:, :size] = np.cos(angles).repeat(2, axis=1)
        self._sin[:, :size] = np.sin(angles).repeat(2, axis=1) * np.tile([-1, 1], size // 2)

        self._layers: list[Layer[Int8Linear]] = []
        sample = self._token_vectors([UBIQUITIN[: self._architecture.window]])
        for layer in read_layers(checkpoint, depth):
            self._layers.append(self._quantised(layer, reach))
            self._apply(self._layers[-1], sample, [(0, len(sample))])

    def _quantised(self, layer: Layer[Affine], reach: int) -> Layer[Int8Linear]:
        """The features of a query or a key that the rotary embedding turns together become neighbours."""
        width, size = self._architecture.width, self._architecture.head_size
        order = torch.arange(3 * width)
        order[: 2 * width] = torch.arange(2 * width).view(-1, 2, size // 2).mT.flatten()
        return Layer(
            first_norm=Affine(*map(torch.clone, layer.first_norm)),
            attend=Int8Linear(Affine(layer.attend.weight[order], layer.attend.bias[order]), reach),
            merge=Int8Linear(layer.merge, reach),
            second_norm=Affine(*map(torch.clone, layer.second_norm)),
            widen=Int8Linear(layer.widen, reach),
            narrow=Int8Linear(layer.narrow, reach),
        )

    def _token_vectors(self, sequences: Sequence[str]) -> Floats:
        return self._vocabulary.vectors.numpy()[np.concatenate([self._vocabulary.numbers(one) for one in sequences])]

    def read(self, windows: Sequence[SequenceWindow], residue_layer: int) -> list[Embedding]:
        states = self._token_vectors([window.letters for window in windows])
        firsts = offsets(np.array([window.tokens for window in windows]))[:-1].tolist()
        spans = [(first, window.tokens) for first, window in zip(firsts, windows, strict=True)]
        parts = np.split(states, firsts[1:])
        means = np.empty((len(windows), len(self._layers), states.shape[1]), np.float32)
        for at, layer in enumerate(self._layers):
            self._apply(layer, states, spans)
            for window, part, its_means in zip(windows, parts, means, strict=True):
                its_means[at] = part[1 + window.start : 1 + window.stop].mean(axis=0)
            if at + 1 == residue_layer:
                strided = [part[stride_ends(window)].mean(axis=0) for window, part in zip(windows, parts, strict=True)]
        return [
            Embedding(*(to_host(torch.from_numpy(each)) for each in pair)) for pair in zip(means, strided, strict=True)
        ]

    def _apply(self, layer: Layer[Int8Linear], states: Floats, spans: Sequence[tuple[int, int]]) -> None:
        """One layer, in place. A span is a window's first row and its number of rows."""
        heads = self._of_normalised(layer.attend, states, layer.first_norm)
        mixed = layer.merge.blank_inputs(len(states))
        for first, tokens in spans:
            self._attend(heads, first, tokens, mixed)
        kernels.add_to(states, layer.merge(mixed))
        active = layer.narrow.blank_inputs(len(states))
        kernels.activate(self._of_normalised(layer.widen, states, layer.second_norm), len(states), active)
        kernels.add_to(states, layer.narrow(active))

    def _of_normalised(self, linear: Int8Linear, states: Floats, norm: Affine) -> Products:
        inputs = linear.blank_inputs(len(states))
        kernels.normalise(states, norm.weight.numpy(), norm.bias.numpy(), self._architecture.norm_epsilon, inputs)
        return linear(inputs)

    def _attend(self, products: Products, first: int, tokens: int, into: Quantised) -> None:
        count, size, padded = self._architecture.heads, self._architecture.head_size, _padded(tokens)
        heads = torch.empty((3, count, padded, _padded(size)), dtype=self._dtype)
        kernels.split_heads(products, first, tokens, self._cos, self._sin, _bits(heads))
        queries, keys, values = heads
        mixed, totals = torch.empty_like(values), np.empty((count, tokens), np.float32)
        step = max(1, SCORES_AT_ONCE // padded**2)
        for some in (slice(start, start + step) for start in range(0, count, step)):
            scores = torch.bmm(queries[some], keys[some].mT)
            kernels.exponentiate(_bits(scores), tokens, size**-0.5, totals[some])
            torch.bmm(scores, values[some], out=mixed[some])
        kernels.join_heads(_bits(mixed), totals, first, tokens, into)


def _bits(tensor: torch.Tensor) -> np.ndarray:
    """The same memory for a kernel. NumPy has no bfloat16."""
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()
