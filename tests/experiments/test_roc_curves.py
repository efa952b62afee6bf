import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from punt_gui.experiments.lra.curves import auc, cumulative_curve, roc_curve

tied_scores = st.lists(st.integers(-4, 4), min_size=1, max_size=20).map(lambda values: np.array(values, dtype=float))


@given(tied_scores, tied_scores)
def test_the_auc_is_scikit_learns_and_the_area_under_the_curve(positives, negatives):
    expected = roc_auc_score([1] * len(positives) + [0] * len(negatives), [*positives, *negatives])
    x, y = roc_curve(positives, negatives)
    assert auc(positives, negatives) == pytest.approx(expected)
    assert np.trapezoid(y, x) == pytest.approx(expected)
    assert (x[0], y[0], x[-1], y[-1]) == (0, 0, 1, 1)
    assert min(np.diff(x).min(), np.diff(y).min()) >= 0


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_the_cumulative_curves_normalised_area_is_the_mean_auc(aucs):
    x, y = cumulative_curve(np.array(aucs))
    assert np.trapezoid(y, x) / len(aucs) == pytest.approx(np.mean(aucs))
    assert (y[0], y[-1]) == (len(aucs), 0)
