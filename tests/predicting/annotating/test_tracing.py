import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from punt_gui.predicting.annotating.codebook import Codebook
from punt_gui.predicting.annotating.cuts import Cuts
from punt_gui.predicting.annotating.tracing import trace_all
from punt_gui.scorers.embedding.pairing import EXTEND, JUMP, OPEN, SHIFT, aligned_pairs
from punt_gui.scorers.vectors import unit


def vectors(count, seed):
    return unit(np.random.default_rng(seed).normal(size=(count, 256))).astype(np.float32)


def traced(reference, *parts):
    return trace_all(reference @ np.vstack(parts).T, np.array([0, len(reference)]))


@given(st.integers(1, 9), st.integers(1, 45), st.integers(0, 999))
def test_the_path_has_the_best_score_of_any(rows, columns, seed):
    cosines = np.random.default_rng(seed).uniform(-1, 1, (rows, columns)).astype(np.float32)

    def gaps(down, across):
        return (down > 0) * (OPEN + EXTEND * (down - 1)) + (across > 0) * min(JUMP, OPEN + EXTEND * (across - 1))

    best = {}
    for i, j in np.ndindex(rows, columns):
        before = [score - gaps(i - a - 1, j - b - 1) for (a, b), score in best.items() if a < i and b < j]
        best[i, j] = cosines[i, j] - SHIFT + max([0, *before])
    score, own, chain = aligned_pairs(cosines, 0, columns)
    along_path = (cosines[own, chain] - SHIFT).sum() - sum(map(gaps, np.diff(own) - 1, np.diff(chain) - 1))
    assert score == pytest.approx(max(0, *best.values()), abs=1e-3) and along_path == pytest.approx(score, abs=1e-3)


def test_each_repeat_is_an_alignment():
    reference = vectors(30, 0)
    traces = traced(reference, vectors(12, 1), reference, reference, vectors(5, 2), reference)
    assert sorted(zip(traces.start, traces.stop, strict=True)) == [(12, 42), (42, 72), (77, 107)]


def test_an_alignment_jumps_over_an_insertion():
    reference = vectors(30, 0)
    traces = traced(reference, reference[:12], vectors(200, 1), reference[12:])
    assert np.transpose(traces[2:])[0].tolist() == [0, 230, 12, 212, 0, 30, 30]


@given(st.lists(st.lists(st.integers(0, 30), min_size=4, max_size=4, unique=True).map(sorted), min_size=1, max_size=5))
def test_cuts_share_what_their_sets_of_places_share(corners):
    cuts, places = Cuts(*np.transpose(corners)), [{*range(a, b), *range(c, d)} for a, b, c, d in corners]
    assert cuts.likeness_to(cuts).tolist() == [[len(a & b) / len(a | b) for b in places] for a in places]


@pytest.mark.parametrize(("n_parts", "noise"), [(20, 0.1), (64, 0.03)])
def test_compressed_vectors_keep_their_cosines(n_parts, noise):
    some = vectors(600, 0)
    codebook = Codebook.fit(some, n_parts)
    cosines = codebook.arranged(some) @ codebook.decoded(codebook.codes_of(some)).T
    assert cosines.diagonal().mean() == pytest.approx(1, abs=0.01) and (cosines - some @ some.T).std() < noise
