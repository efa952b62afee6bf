import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from punt_gui.models.near_copy_error import near_copy_error
from punt_gui.predicting.screening import Screen
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.sequence.near_copies import WordIndex
from punt_gui.study.labels import Labels
from tests.scorers.proteins import domains_of, mutated, random_sequence, sequences

RANDOM = np.random.default_rng(0)
FOUNDERS = domains_of(random_sequence(RANDOM, 120) for _ in range(60))
PAIRS = domains_of(text for each in FOUNDERS for text in (each.sequence, mutated(RANDOM, each.sequence, 0.2)))


def labelled(classes):
    return Labels.of([each.id for each in PAIRS], [f"c{number}" for number in classes], ["threshold"] * len(PAIRS))


@given(st.integers(0, 1000))
def test_a_changed_sequence_finds_its_origin_and_a_shuffled_one_nothing(seed):
    random, index, row = np.random.default_rng(seed), WordIndex(FOUNDERS), seed % len(FOUNDERS)
    ((identity, found),) = index.closest(mutated(random, FOUNDERS[row].sequence, 0.3))
    assert (identity, found) == (pytest.approx(0.7, abs=0.17), row)
    assert index.closest("".join(random.permutation(list(FOUNDERS[row].sequence)))) == []


@given(st.lists(sequences, min_size=1, max_size=3), sequences)
def test_any_short_sequences_can_be_searched(texts, query):
    assert all(0 <= identity <= 1 for identity, _ in WordIndex(domains_of(texts)).closest(query))


def test_near_copies_are_trusted_only_where_the_references_bear_it_out():
    rows = np.arange(len(PAIRS))
    assert near_copy_error(PAIRS, labelled(rows // 2), 0) < 0.01
    assert near_copy_error(PAIRS, labelled(rows), 0) > 0.99


def test_a_fragment_or_a_query_between_two_classes_is_no_near_copy():
    rows, whole = np.arange(len(PAIRS)), PAIRS[0].sequence
    screen, query = Screen(PAIRS, labelled(rows // 2), 0.004), Domain("q", whole[3:])
    assert screen.near_copy_of(query) == ("d0", "c0", 117 / 120, 0.996)
    assert screen.near_copy_of(Domain("q", whole[:65])) is None
    assert Screen(PAIRS, labelled(rows), 0.004).near_copy_of(query) is None
