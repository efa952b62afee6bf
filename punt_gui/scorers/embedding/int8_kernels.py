"""All that ESM-2 does between its matrix products, each step fused with the rounding to 8 bits that follows it.

A row is one token's features, or one output's weights. Before a row is rounded, a Hadamard transform spreads each of
its outliers over `WIDTH` features. Weights get the same transform, so the products are unchanged but for a factor.
Every row's width is a multiple of `WIDTH`, and no row depends on another token of the batch.
"""

from typing import Any, NamedTuple

import numpy as np

from punt_gui.compute.simd import (
    WIDTH,
    hadamard,
    horizontal_maximum,
    horizontal_sum,
    if_above,
    inlined,
    kernel,
    larger,
    load_floats,
    power_of_two,
    rounded,
    store_floats,
    swapped_pairs,
    zeros,
)

ZERO_POINT = 128
LOG2_E = float(np.log2(np.e))


class Quantised(NamedTuple):
    """Row i, once transformed, is about `centre + scales[i] * (levels[i] - ZERO_POINT)`."""

    levels: np.ndarray  # uint8, shape (rows, width).
    scales: np.ndarray
    centre: np.ndarray
    reach: float  # The furthest that a level lies from the zero point.


class Products(NamedTuple):
    """Row i of a linear layer's output is `scales[i] * sums[i] + bias`."""

    sums: np.ndarray
    scales: np.ndarray
    bias: np.ndarray


@inlined
def _output(products: Products, row: int, start: int) -> Any:
    sums = load_floats(products.sums, row * products.sums.shape[1] + start)
    return sums * products.scales[row] + load_floats(products.bias, start)


@inlined
def _quantise_row(values: np.ndarray, into: Quantised, row: int) -> None:
    """Overwrites `values`."""
    width, largest = into.levels.shape[1], zeros(values)
    for start in range(0, width, WIDTH):
        spread = hadamard(load_floats(values, start)) - load_floats(into.centre, start)
        store_floats(values, start, spread)
        largest = larger(larger(spread, 0 - spread), largest)
    scale = max(horizontal_maximum(largest), 1e-20) / into.reach
    into.scales[row] = scale
    for start in range(0, width, WIDTH):
        store_floats(into.levels, row * width + start, rounded(load_floats(values, start) * (1 / scale) + ZERO_POINT))


@inlined
def _exp2(exponent: Any) -> Any:
    """2 to a power of at most 127, within 0.01%."""
    exponent = larger(exponent, -60)  # Nothing that is made of the result is then so small that it slows the processor.
    whole = rounded(exponent)
    rest = exponent - whole
    return power_of_two(whole) * (((0.05517167 * rest + 0.24261113) * rest + 0.69326099) * rest + 0.99992807)


@inlined
def _gelu(x: Any) -> Any:
    """Within 0.0002: the normal distribution function is close to a logistic function of an odd polynomial."""
    held = larger(if_above(x, 7, 7, x), -7)
    square = held * held
    logit = held * ((-0.000703034 * square + 0.0740113) * square + 1.595016)
    return x / (1 + _exp2(logit * -LOG2_E))


@kernel
def quantise(matrix: np.ndarray, into: Quantised) -> None:
    width = matrix.shape[1]
    values = np.empty(width, np.float32)
    for row in range(len(matrix)):
        for start in range(0, width, WIDTH):
            store_floats(values, start, load_floats(matrix, row * width + start))
        _quantise_row(values, into, row)


@kernel
def times_centre(matrix: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The product with the row whose transform is `centre`. BLAS's last digit would depend on the matrix's address."""
    rows, width = matrix.shape
    plain, product = np.empty(width, np.float32), np.empty(rows, np.float32)
    for start in range(0, width, WIDTH):
        store_floats(plain, start, hadamard(load_floats(centre, start)) / WIDTH)
    for row in range(rows):
        sums = zeros(plain)
        for start in range(0, width, WIDTH):
            sums += load_floats(matrix, row * width + start) * load_floats(plain, start)
        product[row] = horizontal_sum(sums)
    return product


@kernel
def normalise(states: np.ndarray, gain: np.ndarray, shift: np.ndarray, epsilon: float, into: Quantised) -> None:
    """Layer normalisation."""
    width = states.shape[1]
    values = np.empty(width, np.float32)
    for row in range(len(states)):
        sums = squares = zeros(values)
        for start in range(0, width, WIDTH):
            sums += load_floats(states, row * width + start)
        mean = horizontal_sum(sums) / width
        for start in range(0, width, WIDTH):
            centred = load_floats(states, row * width + start) - mean
            squares += centred * centred
        factor = 1 / np.sqrt(horizontal_sum(squares) / width + epsilon)
        for start in range(0, width, WIDTH):
            standard = (load_floats(states, row * width + start) - mean) * factor
            store_floats(values, start, standard * load_floats(gain, start) + load_floats(shift, start))
        _quantise_row(values, into, row)


@kernel
def activate(products: Products, rows: int, into: Quantised) -> None:
    values = np.empty(len(products.bias), np.float32)
    for row in range(rows):
        for start in range(0, len(values), WIDTH):
            store_floats(values, start, _gelu(_output(products, row, start)))
        _quantise_row(values, into, row)


@kernel
def add_to(states: np.ndarray, products: Products) -> None:
    rows, width = states.shape
    for row in range(rows):
        for start in range(0, width, WIDTH):
            at = row * width + start
            store_floats(states, at, load_floats(states, at) + _output(products, row, start))


@kernel
def split_heads(
    products: Products, first: int, tokens: int, cos: np.ndarray, sin: np.ndarray, heads: np.ndarray
) -> None:
    """One window's queries, keys and values, into `heads` of shape (3, heads, padded tokens, padded head size).

    The rotary embedding turns neighbouring features together. Its tables hold 0 in a head's padding.
    """
    _, count, padded, padded_size = heads.shape
    width = len(products.bias)
    size = width // (3 * count)
    values = np.zeros(width + WIDTH, np.float32)
    for token in range(padded):
        for start in range(0, width, WIDTH):
            store_floats(values, start, _output(products, first + token, start) if token < tokens else zeros(values))
        for head in range(3 * count):
            position = token if head < 2 * count else 0  # The values are not turned.
            for start in range(0, padded_size, WIDTH):
                plain, at = load_floats(values, head * size + start), position * padded_size + start
                turned = plain * load_floats(cos, at) + swapped_pairs(plain) * load_floats(sin, at)
                store_floats(heads, (head * padded + token) * padded_size + start, turned)


@kernel
def exponentiate(scores: np.ndarray, tokens: int, factor: float, totals: np.ndarray) -> None:
    """Softmax of `factor` × `scores` in place, but for the division by the `totals`. Padding gets no weight."""
    count, padded, _ = scores.shape
    last = padded - WIDTH
    padding = load_floats(np.where(np.arange(last, padded) < tokens, np.float32(0), np.float32(-1e30)), 0)
    factor *= LOG2_E
    for head in range(count):
        for token in range(tokens):
            row = (head * padded + token) * padded
            highest = tail = load_floats(scores, row + last) + padding
            for start in range(row, row + last, WIDTH):
                highest = larger(load_floats(scores, start), highest)
            top = horizontal_maximum(highest)
            total = _exp2((tail - top) * factor)
            store_floats(scores, row + last, total)
            for start in range(row, row + last, WIDTH):
                weights = _exp2((load_floats(scores, start) - top) * factor)
                store_floats(scores, start, weights)
                total += weights
            totals[head, token] = horizontal_sum(total)


@kernel
def join_heads(mixed: np.ndarray, totals: np.ndarray, first: int, tokens: int, into: Quantised) -> None:
    """One window's attention, of shape (heads, padded tokens, padded head size), as rows."""
    count, padded, padded_size = mixed.shape
    size = into.levels.shape[1] // count
    values = np.empty(count * size + WIDTH, np.float32)
    for token in range(tokens):
        for head in range(count):  # Each head overwrites the last one's padding.
            share = np.float32(1) / totals[head, token]
            for start in range(0, padded_size, WIDTH):
                mean = load_floats(mixed, (head * padded + token) * padded_size + start) * share
                store_floats(values, head * size + start, mean)
        _quantise_row(values, into, first + token)
