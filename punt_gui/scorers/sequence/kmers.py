"""Counting the k-mers near a profile's windows, and the dot products of such counts. All of it is exact."""

from typing import NamedTuple

import numpy as np

from punt_gui.compute.compiled import compiled
from punt_gui.core.arrays import Floats, Ints

COMMON = 12  # A k-mer is common if more than one row in this many has it.


class Counts(NamedTuple):
    """Compressed rows, one per profile, and each row's dot product with itself."""

    starts: Ints
    kmers: Ints
    counts: Ints
    squares: Ints


@compiled()
def count_kmers(costs: Floats, starts: Ints, k: int, sigma: float) -> Counts:
    """Profile i is `costs[starts[i]:starts[i + 1]]`, shape (positions, letters). A k-mer is a number in that base."""
    letters = costs.shape[1]
    tally = np.zeros(letters**k, dtype=np.uint16)
    seen = np.empty(letters**k + 1, dtype=np.int32)
    codes, sums = np.zeros((2, letters**k), dtype=np.int32), np.zeros((2, letters**k))
    row_starts, squares = np.zeros(len(starts), dtype=np.int64), np.zeros(len(starts) - 1, dtype=np.int64)
    kmers, counts = np.empty(1 << 16, dtype=np.int32), np.empty(1 << 16, dtype=np.uint16)
    for row in range(len(squares)):
        profile = costs[starts[row] : starts[row + 1]]
        order, ranked = _cheapest_first(profile)
        distinct = 0
        for at in range(len(profile) - k + 1):
            for kmer in _near(order[at : at + k], ranked[at : at + k], sigma, codes, sums):
                seen[distinct] = kmer
                distinct += tally[kmer] == 0
                tally[kmer] += 1
        start = row_starts[row]
        row_starts[row + 1] = start + distinct
        while start + distinct > len(kmers):
            kmers, counts = np.concatenate((kmers, kmers)), np.concatenate((counts, counts))
        for place in range(distinct):
            kmer = seen[place]
            kmers[start + place], counts[start + place] = kmer, tally[kmer]
            squares[row] += np.int64(tally[kmer]) ** 2
            tally[kmer] = 0
    return Counts(row_starts, kmers[: row_starts[-1]], counts[: row_starts[-1]], squares)


@compiled()
def _cheapest_first(profile: Floats) -> tuple[Ints, Floats]:
    order, ranked = np.empty(profile.shape, dtype=np.int32), np.empty(profile.shape)
    for at in range(len(profile)):
        for letter in range(profile.shape[1]):
            place = letter
            while place and ranked[at, place - 1] > profile[at, letter]:
                order[at, place], ranked[at, place] = order[at, place - 1], ranked[at, place - 1]
                place -= 1
            order[at, place], ranked[at, place] = letter, profile[at, letter]
    return order, ranked


@compiled()
def _near(order: Ints, ranked: Floats, sigma: float, codes: Ints, sums: Floats) -> Ints:
    """One window's k-mers. Prefixes grow a letter at a time while their cheapest ending stays within `sigma`."""
    k, letters = ranked.shape
    codes[0, 0], sums[0, 0], size = 0, 0.0, 1
    for depth in range(k):
        old, new, grown = depth % 2, 1 - depth % 2, 0
        limit = sigma - ranked[depth + 1 :, 0].sum()
        for prefix in range(size):
            for place in range(letters):
                cost = sums[old, prefix] + ranked[depth, place]
                if cost > limit:
                    break
                codes[new, grown], sums[new, grown] = codes[old, prefix] * letters + order[depth, place], cost
                grown += 1
        size = grown
    return codes[k % 2, :size]


@compiled()
def _by_kmer(rows: Counts, n_kmers: int) -> tuple[Ints, Ints]:
    """Where each k-mer's entries start, and the entries: a row number above 16 bits of count."""
    starts = np.zeros(n_kmers + 2, dtype=np.uint32)
    for kmer in rows.kmers:
        starts[kmer + 2] += 1
    for kmer in range(n_kmers):
        starts[kmer + 2] += starts[kmer + 1]
    entries = np.empty(len(rows.kmers), dtype=np.uint32)
    for row in range(len(rows.squares)):
        for at in range(rows.starts[row], rows.starts[row + 1]):
            entries[starts[rows.kmers[at] + 1]] = row << 16 | rows.counts[at]
            starts[rows.kmers[at] + 1] += 1
    return starts, entries


def dot_products(down: Counts, across: Counts, n_kmers: int) -> Ints:
    """Shape (down's rows, across's rows), each under 65,536. Only k-mers that two rows share cost time."""
    largest = max(down.squares.max(), across.squares.max())  # No product is larger.
    products = np.zeros((len(down.squares), len(across.squares)), dtype=np.int32 if largest < 2**31 else np.int64)
    _add_products(*_by_kmer(down, n_kmers), *_by_kmer(across, n_kmers), products)
    return products


@compiled()
def _add_products(down_starts: Ints, down_entries: Ints, starts: Ints, entries: Ints, products: Ints) -> None:
    """A k-mer that many rows have is spread into a whole row, which the processor adds many cells at a time."""
    spread = np.zeros(products.shape[1], dtype=products.dtype)
    for kmer in range(len(starts) - 2):
        holders = entries[starts[kmer] : starts[kmer + 1]]
        common = COMMON * len(holders) > len(spread)
        if common:
            spread[:] = 0
            for entry in holders:
                spread[entry >> 16] = entry & 0xFFFF
        for at in range(down_starts[kmer], down_starts[kmer + 1]):
            row, count = np.uint32(down_entries[at] >> 16), np.int32(down_entries[at] & 0xFFFF)
            if common:
                for column in range(len(spread)):
                    products[row, column] += count * spread[column]
            else:
                for entry in holders:
                    products[row, np.uint32(entry >> 16)] += count * (entry & 0xFFFF)
