"""One-versus-all SVMs on a square matrix of scores among the training rows."""

from dataclasses import dataclass, replace

import numpy as np

from punt_gui.compute.cache import key_of
from punt_gui.compute.runner import Block, Runner
from punt_gui.core.arrays import Arrays, Bools, Floats
from punt_gui.models.svm.kernel_map import KernelMap

CLASSES_PER_BLOCK = 8


@dataclass(frozen=True, eq=False)
class Svms:
    """Margins are linear in the scores against the training rows, after `kernel_map` if there is one."""

    weights: Floats  # Shape (training rows, classes).
    bias: Floats
    kernel_map: KernelMap | None = None

    def margins(self, scores: Floats) -> Floats:
        return (self.kernel_map(scores) if self.kernel_map else scores) @ self.weights + self.bias

    def combined(self, code: Floats) -> "Svms":
        """SVMs whose margins are these ones' times `code`, shape (these SVMs, classes)."""
        return replace(self, weights=self.weights @ code, bias=self.bias @ code)


def fit(scores: Floats, members: Bools, c: float, power: float | None, runner: Runner, step: str) -> Svms:
    """One SVM per column of `members`. With no `power`, `scores` is a kernel; else it goes through a `KernelMap`."""
    import sklearn  # It takes a second to load, and classifying does not need it.

    kernel_map = None if power is None else KernelMap.fit(scores, members.argmax(axis=1), power)
    features = kernel_map(scores) if kernel_map else None
    kernel = np.ascontiguousarray(scores) if features is None else features @ features.T
    key = key_of(kernel, c, sklearn.__version__)
    parts = [members[:, at : at + CLASSES_PER_BLOCK] for at in range(0, members.shape[1], CLASSES_PER_BLOCK)]
    blocks = [Block(key_of(key, part), part.shape[1], _solve, (kernel, part, c)) for part in parts]
    runner.run(step, lambda: blocks, "here")
    solved = [runner.result(block) for block in blocks]
    duals, bias = (np.concatenate([part[name] for part in solved], axis=-1) for name in ("duals", "bias"))
    return Svms(duals if features is None else features.T @ duals, bias, kernel_map)


def held_out_margins(
    scores: Floats, members: Bools, folds: list[Bools], c: float, power: float | None, runner: Runner, step: str
) -> Floats:
    """Each row's margins from SVMs that were fitted without its fold."""
    margins = np.empty(members.shape)
    for held in folds:
        svms = fit(scores[np.ix_(~held, ~held)], members[~held], c, power, runner, step)
        margins[held] = svms.margins(scores[np.ix_(held, ~held)])
    return margins


def _solve(kernel: Floats, members: Bools, c: float) -> Arrays:
    import sklearn
    from sklearn.svm import SVC

    duals, bias = np.zeros(members.shape), np.where(members.any(axis=0), 1.0, -1.0)
    for column, inside in enumerate(members.T):
        if inside.any() and not inside.all():
            with sklearn.config_context(assume_finite=True):
                svm = SVC(C=c, kernel="precomputed", class_weight="balanced").fit(kernel, inside)
            duals[svm.support_, column], bias[column] = svm.dual_coef_[0], svm.intercept_[0]
    return {"duals": duals, "bias": bias}
