import math

import numpy as np
import pyppmd
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.sequence_scorers import plain_log_kernel
from punt_gui.scorers.domain import AMINO_ACIDS
from punt_gui.scorers.registry import make_scorer
from punt_gui.scorers.sequence.alignment import align
from punt_gui.scorers.sequence.substitution import BLOSUM62, encode
from tests.scorers.proteins import domains_of, mutated, random_sequence, sequences

MATRIX = substitution_matrices.load("BLOSUM62")
BIOPYTHON = PairwiseAligner(mode="local", substitution_matrix=MATRIX, open_gap_score=-12, extend_gap_score=-1)
sets = st.lists(sequences, min_size=1, max_size=5)


def scores(name, queries, targets, **options):
    return make_scorer(name, options).score(domains_of(queries), domains_of(targets))


def plain_la(query, target, beta=0.5):
    return plain_log_kernel(encode(query), encode(target), BLOSUM62, beta, 11.0, 1.0) / beta


@given(sets, sets)
def test_sw_agrees_with_biopython(queries, targets):
    assert scores("sw", queries, targets).tolist() == [[BIOPYTHON.score(q, t) for t in targets] for q in queries]


def test_sw_agrees_with_biopython_past_8_and_16_bits():
    random = np.random.default_rng(0)
    root = random_sequence(random, 400)
    texts = [root, mutated(random, root, 0.3), root[:150] + root[170:], "W" * 3100]
    assert scores("sw", texts, texts).tolist() == [[BIOPYTHON.score(q, t) for t in texts] for q in texts]


@given(st.text("WCHA", min_size=1, max_size=40), st.text("WCHA", min_size=1, max_size=40))
def test_a_shown_alignment_earns_its_score(query, target):
    shown = align(query, target)
    assert shown.score == BIOPYTHON.score(query, target)
    if shown.score:
        assert shown.query.replace("-", "") == query[shown.query_start - 1 : shown.query_end]
        assert shown.target.replace("-", "") == target[shown.target_start - 1 : shown.target_end]
        earned = sum(-1 if "-" in pair else MATRIX[pair] for pair in zip(shown.query, shown.target, strict=True))
        gaps = sum(len([part for part in row.split("-") if part]) - 1 for row in (shown.query, shown.target))
        assert earned - 11 * gaps == shown.score


def test_a_shown_alignment_takes_rare_letters_and_nothing():
    assert align("WWUWW", "WWCWW")[:3] == ("WWUWW", "WWCWW", 53)
    assert align("", "WW").score == align("AAA", "WW").score == 0


@pytest.mark.parametrize("copies", [1, 5])
@pytest.mark.parametrize(
    ("x", "y", "kernel"), [("HEAGAWGH", "PAWHEAE", 13202.4437586), ("WCAAW", "WCW", 41924.5800805)]
)
def test_la_gives_the_known_values(x, y, kernel, copies):
    assert math.exp(0.5 * scores("la", [x], [y] * copies)[0, 0]) == pytest.approx(kernel, abs=1e-6)


@given(sets, sets, st.sampled_from([0.35, 0.5, 0.8]))
def test_la_equals_its_recurrence_in_log_space(queries, targets, beta):
    expected = [[plain_la(query, target, beta) for target in targets] for query in queries]
    np.testing.assert_allclose(scores("la", queries, targets, beta=beta), expected, rtol=1e-10)


def test_la_does_not_overflow_nor_lose_a_late_alignment():
    random = np.random.default_rng(1)
    first, second = random_sequence(random, 700), random_sequence(random, 1300)
    query, targets = first + second, [first + second, second + first, "WCW", first[:90]]
    expected = [plain_la(query, target) for target in targets]
    np.testing.assert_allclose(scores("la", [query], targets)[0], expected, rtol=1e-10)
    np.testing.assert_allclose(scores("la", targets, [query])[:, 0], expected, rtol=1e-10)


def lzw_phrases(text):
    known, phrase, count = set(text), "", 1
    for letter in text:
        if phrase + letter in known:
            phrase += letter
        else:
            known.add(phrase + letter)
            phrase, count = letter, count + 1
    return count


@pytest.mark.parametrize(("name", "size"), [("lzw", lzw_phrases), ("ppm", lambda text: len(pyppmd.compress(text)))])
@given(texts=st.lists(st.text(AMINO_ACIDS[:3], min_size=1, max_size=40), min_size=1, max_size=4))
def test_compression_distance_follows_its_formula(name, size, texts):
    expected = [[(size(x + y) - min(size(x), size(y))) / max(size(x), size(y)) for y in texts] for x in texts]
    assert scores(name, texts, texts).tolist() == expected
