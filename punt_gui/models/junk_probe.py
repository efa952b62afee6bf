"""A linear probe that tells domains from junk by their pooled embeddings.

A shuffled sequence can land near a class's references by its composition alone. The language model still knows that
it is no protein, but the projection that ranks the classes has dropped that direction.
"""

import numpy as np

from punt_gui.core.arrays import Bools, Floats
from punt_gui.core.logistic import fit_logistic
from punt_gui.models.fusion.projection import Basis
from punt_gui.study.model import JunkProbe

DIMENSIONS = 256
MOST_REFERENCES = 2000
FOLDS = 5
PENALTY = 0.05


def fit_probe(language_model: str, rows: Floats, is_reference: Bools, junk: Floats, seed: int) -> JunkProbe:
    """From the pooled embeddings of the study's `rows` and of its `junk`."""
    references = np.random.default_rng(seed).permutation(np.flatnonzero(is_reference))[:MOST_REFERENCES]
    basis = Basis.fit(rows[references], DIMENSIONS)
    typical_score = np.sqrt(np.mean(((rows[references] - basis.mean) @ basis.axes) ** 2))
    axes = basis.axes / typical_score  # So that the penalty means the same for every model.
    real, fake = ((vectors - basis.mean) @ axes for vectors in (rows[references], junk))

    def fitted(fake: Floats) -> Floats:
        """Domains and junk weigh the same."""
        is_real = np.arange(len(real) + len(fake)) < len(real)
        weights = np.where(is_real, 1 / len(real), 1 / len(fake))
        return fit_logistic(np.vstack([real, fake]), is_real, weights, PENALTY)

    held_out, fold_of = np.empty(len(junk)), np.arange(len(junk)) % FOLDS
    for fold in range(FOLDS):
        intercept, *slopes = fitted(fake[fold_of != fold])
        held_out[fold_of == fold] = intercept + fake[fold_of == fold] @ slopes
    intercept, *slopes = fitted(fake)
    weights = axes @ slopes
    bias = float(intercept - basis.mean @ weights)
    return JunkProbe(language_model, weights, bias, rows @ weights + bias, held_out)
