"""How often an offered fold is right for test rows and for decoys, from which a batch's folds get their q-values."""

from dataclasses import replace

import numpy as np

from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.logistic import fit_logistic
from punt_gui.core.resampling import evenly_by
from punt_gui.study.calibration import Calibration, FoldCalibration
from punt_gui.study.fold_model import FoldIndex, FoldModel
from punt_gui.tuning.examples import Examples, Sample


def calibrate_folds(
    examples: Examples, calibration: Calibration, model: FoldModel, index: FoldIndex, cutoff: float
) -> FoldCalibration:
    def fitted(sample: Sample, weights: Floats, hidden: Ints | None = None) -> tuple[tuple[float, ...], float]:
        """The coefficients, and the share that is right, which is never quite 0 or 1."""
        offers = model.offers(sample.offers.tops, index, hidden)
        features, rows = np.column_stack([offers.log_odds, sample.log_odds(calibration)]), offers.folds >= 0
        right, weights = (offers.folds == index.of_class[sample.classes])[rows], weights[rows]
        coefficients = fit_logistic(features[rows], right, weights).round(7)
        return tuple(coefficients.tolist()), round(float((weights @ right + 0.5) / (weights.sum() + 1)), 7)

    known, decoys, junk = examples.known, examples.decoys, examples.junk
    if_known, _ = fitted(known, np.sqrt(evenly_by(known.families)))
    found = FoldCalibration(if_known, *fitted(decoys, evenly_by(decoys.classes), decoys.classes))
    if junk is None:
        return found
    offers = model.offers(junk.offers.tops, index)
    if not (passes := offers.passing(cutoff) >= 0).any():
        return found
    probe_limit = None if junk.likeness is None else float(junk.likeness[passes].max())
    return replace(found, junk_limit=float(offers.log_odds.max()), probe_limit=probe_limit)
