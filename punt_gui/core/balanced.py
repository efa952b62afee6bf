"""Balanced error at every setting of a grid, without a whole table of classes by settings."""

import math
from collections.abc import Sequence

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, ratio, run_starts
from punt_gui.core.sweep import Axis, Grid

_BLOCK = 200_000


def balanced_errors(axes: Sequence[Axis], truth: Ints) -> Floats:
    """With an axis for each stage's levels of ρ."""
    if len(axes) == 1:
        return _of_two_stages(axes[0], Axis.absent(len(truth)), truth)[:, 0]
    return _of_two_stages(axes[0], axes[1], truth) if len(axes) == 2 else _by_blocks_of_classes(axes, truth)


def _by_blocks_of_classes(axes: Sequence[Axis], truth: Ints) -> Floats:
    shape = [len(axis.levels) for axis in axes]
    names, classes = np.unique(truth, return_inverse=True)
    step = max(1, _BLOCK // math.prod(shape))
    summed_errors, classes_answered = np.zeros(shape), np.zeros(shape)
    for start in range(0, len(names), step):
        rows = (classes >= start) & (classes < start + step)
        block = [Axis(axis.levels, axis.bins[rows], axis.wrong[rows]) for axis in axes]
        grid = Grid.tally(block, classes[rows] - start, min(step, len(names) - start))
        summed_errors += (grid.wrong / np.maximum(grid.answered, 1)).sum(axis=0)
        classes_answered += (grid.answered > 0).sum(axis=0)
    return ratio(summed_errors, classes_answered)


def _of_two_stages(first: Axis, second: Axis, truth: Ints) -> Floats:
    """Shape (ρ₁ levels, ρ₂ levels). The longer axis is swept in one pass for each level of the other."""
    if not len(truth):
        return np.full((len(first.levels), len(second.levels)), np.nan)
    along_first = len(first.levels) > len(second.levels)
    swept, held = (first, second) if along_first else (second, first)
    key = truth.astype(np.int64) * (len(swept.levels) + 1) + swept.bins
    order = np.argsort(key)
    held_bins, held_wrong, swept_wrong = held.bins[order], held.wrong[order], swept.wrong[order]
    classes, bins, parts = truth[order], swept.bins[order], []
    step = max(1, _BLOCK // len(truth))
    for start in range(0, len(held.levels), step):
        by_held = held_bins <= np.arange(start, min(start + step, len(held.levels)), dtype=np.int16)[:, None]
        before = by_held & held_wrong
        after = np.broadcast_to(swept_wrong, before.shape) if along_first else before | (~by_held & swept_wrong)
        parts.append(_sweep(classes, bins, len(swept.levels), by_held, before, after))
    return np.concatenate(parts).T if along_first else np.concatenate(parts)


def _sweep(classes: Ints, bins: Ints, n_levels: int, answered: Bools, wrong: Bools, wrong_after: Bools) -> Floats:
    """Rows, sorted by class and bin, start as `answered` and `wrong`, and are answered anew from their bin on.

    Each such event changes one class's error rate; summing the changes by bin gives the mean over classes.
    """
    starts = run_starts(classes)
    sizes = np.diff(starts, append=len(classes))

    def running(initial: Bools, change: np.ndarray) -> tuple[Ints, Ints]:
        """Its class's count before and after each event."""
        after = np.cumsum(change, axis=1, dtype=np.int32)
        base = np.add.reduceat(initial, starts, axis=1, dtype=np.int32) - after[:, starts] + change[:, starts]
        after += np.repeat(base, sizes, axis=1)
        return after - change, after

    def by_level(before: np.ndarray, after: np.ndarray) -> Floats:
        cell = (np.arange(len(before))[:, None] * (n_levels + 1) + bins).ravel()
        changes = np.bincount(cell, (after - before).ravel(), len(before) * (n_levels + 1))
        return before[:, starts].sum(axis=1)[:, None] + changes.reshape(len(before), -1)[:, :-1].cumsum(axis=1)

    n_before, n_after = running(answered, (~answered).view(np.int8))
    w_before, w_after = running(wrong, wrong_after.view(np.int8) - wrong.view(np.int8))
    rates = by_level(w_before / np.maximum(n_before, 1), w_after / n_after)
    return np.clip(ratio(rates, by_level(np.minimum(n_before, 1), np.minimum(n_after, 1))), 0, 1)
