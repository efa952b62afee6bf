import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from punt_gui.compute.simd import WIDTH
from punt_gui.core.errors import PuntError
from punt_gui.scorers.structure.mammoth import Mammoth, significance
from punt_gui.scorers.structure.maxsub import max_sub
from punt_gui.scorers.structure.superpose import superpose
from punt_gui.scorers.structure.windows import align_windows, unit_vectors
from tests.scorers.structure.chains import domains, fold, moved

seeds = st.integers(0, 10**6)


def score(a, b):
    return Mammoth().score(domains(a), domains(b))[0, 0]


def similarities(a, b):
    """The description's first two steps, by singular values."""
    u, v = (np.lib.stride_tricks.sliding_window_view(unit_vectors(xyz).astype(float), 7, axis=0) for xyz in (a, b))
    covariance = np.einsum("ixk,jyk->ijxy", u, v)
    values = np.linalg.svd(covariance, compute_uv=False)
    values[..., 2] *= np.sign(np.linalg.det(covariance))
    urms, probability = np.sqrt(np.maximum(2 - 2 * values.sum(axis=-1) / 7, 0)), np.sqrt(2 - 2.84 / np.sqrt(7))
    return np.maximum(0, 10 * (probability - urms) / probability)


def best_global_score(similar):
    """Its third, trying every gap length."""
    best = np.zeros(np.add(similar.shape, 1))
    for i, j in np.ndindex(similar.shape):
        down = best[: i + 1, j + 1] - 7 - 0.45 * np.arange(i + 1, 0, -1)
        across = best[i + 1, : j + 1] - 7 - 0.45 * np.arange(j + 1, 0, -1)
        best[i + 1, j + 1] = max(best[i, j] + similar[i, j], down.max(), across.max())
    return max(best[-1].max(), best[:, -1].max())


@settings(max_examples=25)
@given(seeds, st.integers(8, 60), st.integers(8, 60))
def test_the_alignment_is_the_best_by_the_description(seed, n, m):
    a, b = fold(seed, n), fold(seed + 1, m)
    vectors = np.zeros((m + 5, 3, WIDTH), np.float32)
    vectors[: m - 1, :, 0] = unit_vectors(b)
    vectors[:, :, 1] = unit_vectors(fold(0, m + 6))
    scores, partners = align_windows(unit_vectors(a), vectors, np.array([m - 7, m - 1]))
    similar = similarities(a, b)
    assert scores[0] == pytest.approx(best_global_score(similar), abs=0.1)
    rows = np.flatnonzero(partners[0] >= 0)
    columns = partners[0, rows]
    gaps = np.concatenate((np.diff(rows) - 1, np.diff(columns) - 1))
    assert (gaps >= 0).all()
    assert similar[rows, columns].sum() - (7 + 0.45 * gaps[gaps > 0]).sum() >= scores[0] - 0.1


@given(seeds)
def test_max_sub_finds_the_rigid_part_and_stays_within_4_angstroms(seed):
    a = fold(seed, 90)
    b = moved(a, seed, noise=0.5)
    b[60:] += np.float32(40)
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    assert max_sub(a, b).tolist() == [True] * 60 + [False] * 30
    assert superpose(a, fold(seed + 1)).rmsd <= 4.01


@given(seeds)
def test_rotating_or_moving_a_structure_changes_nothing(seed):
    a, b = fold(seed), fold(seed + 1, 100)
    assert score(moved(a, seed), moved(b, seed + 1)) == score(a, b)
    assert score(a, moved(a, seed)) == score(a, a) == significance(np.array(80), np.array(80))


def test_a_mirror_image_scores_low():
    # Not zero: a flat part of a chain, such as a sheet, lies within 4 Å of its own mirror image.
    traces = [fold(seed, 150) for seed in range(10)]
    shares = [score(trace, trace * np.float32([1, 1, -1])) / score(trace, trace) for trace in traces]
    assert np.median(shares) < 0.35 and max(shares) < 0.5


def test_significance_follows_the_formula():
    # n = 100: Z = (50 − 19.0235) ÷ 5.2537 = 5.8961, so the exponent is 5.9417, and P = 1 − exp(−e^−5.9417).
    assert significance(np.array(50), np.array(100)) == pytest.approx(5.943, abs=0.002)
    extremes = significance(np.array([0, 0, 8, 5000]), np.array([8, 5000, 8, 5000]))
    assert np.isfinite(extremes).all() and (extremes >= 0).all()


def test_a_score_depends_on_its_pair_alone_and_not_on_their_order():
    many = domains(*(fold(seed, 20 + seed % 9 * 7) for seed in range(WIDTH + 8)))
    whole = Mammoth().score(many, many)
    assert np.array_equal(whole, whole.T)
    assert np.array_equal(Mammoth().score(many[30:33], many[::-3]), whole[30:33, ::-3])


def test_odd_chains_do_no_harm():
    line = np.outer(np.arange(30), [3.8, 0, 0]).astype(np.float32)
    odd = domains(fold(1), line, np.repeat(fold(2, 20), 2, axis=0), fold(3, 7), fold(4, 1))
    scores = Mammoth().score(odd, odd)
    assert np.isfinite(scores[:3, :3]).all() and np.isnan(scores[3:]).all()
    with pytest.raises(PuntError, match="too short"):
        superpose(fold(1), fold(3, 7))


def test_superposing_undoes_a_motion_across_an_insertion():
    query = fold(5, 100)
    kept = np.r_[10:50, 56:100]
    fit = superpose(query, Rotation.from_rotvec([1, 2, 0.5]).apply(query[kept]) + 30)
    assert len(fit.pairs) >= 78
    assert np.abs(fit.moved - query[kept]).max() < 1  # A few pairs beside the gap are out of step.
