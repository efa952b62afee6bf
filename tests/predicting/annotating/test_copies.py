import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from punt_gui.predicting.annotating.copies import parted
from tests.packs import LETTERS, mutated


def made_up(length, random):
    return "".join(random.choice(LETTERS, length))


def starts_of(sequence):
    return np.cumsum([len(piece) for piece in parted(sequence)])[:-1].tolist()


@given(st.integers(52, 200), st.integers(2, 6), st.integers(0, 90), st.integers(0, 1000))
def test_each_copy_starts_a_piece(period, copies, flank, seed):
    random = np.random.default_rng(seed)
    sequence = made_up(flank, random) + copies * made_up(period, random) + made_up(flank, random)
    assert starts_of(sequence) == pytest.approx(flank + period * np.arange(1, copies), abs=12)


def test_near_copies_are_parted_even_with_another_domain_between():
    random = np.random.default_rng(0)
    first = made_up(100, random)
    assert starts_of(first + made_up(150, random) + mutated(first, 0.2, random)) == pytest.approx([250], abs=8)


def test_remote_repeats_solenoids_and_tags_stay_whole():
    random = np.random.default_rng(0)
    unit, turn = made_up(100, random), made_up(33, random)
    solenoid = "".join(mutated(turn, 0.1, random) for _ in range(12))
    for sequence in (unit + mutated(unit, 0.65, random), solenoid, "GGS" * 100, "Q" * 500, "M"):
        assert parted(sequence) == [sequence]


@given(st.lists(st.text("ACG", min_size=1, max_size=70), min_size=1, max_size=3), st.integers(1, 5))
def test_the_pieces_make_up_the_sequence_in_whole_vectors(parts, times):
    pieces = parted(sequence := "".join(parts) * times)
    assert "".join(pieces) == sequence and all(pieces)
    assert not any(len(piece) % 4 for piece in pieces[:-1])
