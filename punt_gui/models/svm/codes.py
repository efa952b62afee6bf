"""Code learning (Melvin et al. 2007): a class's score weighs its own SVM's margin and its fold's."""

import numpy as np

from punt_gui.core.arrays import Bools, Floats, Ints, Strings
from punt_gui.study.class_tree import ClassTree

EPOCHS = 20
RATE = 0.02
MARGIN = 0.2


def code_words(classes: Strings, tree: ClassTree) -> Bools:
    """Which SVMs speak for which class, shape (SVMs, classes): first its own, then that of its parent in the tree.

    A parent, such as a superfamily's fold, gets an SVM if it has some of the classes, but not all.
    """
    parents = tree.sibling_groups(classes)
    shared = [parents == parent for parent, size in enumerate(np.bincount(parents)) if 1 < size < len(classes)]
    return np.vstack([np.eye(len(classes), dtype=bool), *shared])


def learn_code(margins: Floats, words: Bools, classes: Ints, weights: Floats, seed: int) -> Floats:
    """Weighted code words, by an averaged ranking perceptron on held-out `margins`, shape (rows, SVMs).

    It starts from plain one-versus-all. Rows are drawn in proportion to their `weights`.
    """
    code = words.astype(float)
    current = (np.arange(len(words)) < words.shape[1]).astype(float)
    total = np.zeros(len(words))
    draws = np.random.default_rng(seed).choice(len(classes), EPOCHS * round(weights.sum()), p=weights / weights.sum())
    for row in draws:
        scores = (current * margins[row]) @ code
        scores[classes[row]] -= MARGIN
        rival = scores.argmax()
        current += RATE * margins[row] * (code[:, classes[row]] - code[:, rival])
        total += current
    return code * total[:, None] / len(draws)
