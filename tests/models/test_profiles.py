import numpy as np
import pytest

from punt_gui.compute.runner import Runner
from punt_gui.models.fusion.profiles import Profiles
from punt_gui.scorers.embedding.alignment import quantised
from punt_gui.scorers.vectors import unit

CLASSES = np.array([0] * 8 + [1, -1])
FAMILIES = np.array([0, 1, 1, 1, 1, 2, 3, 4, 5, -1])


@pytest.fixture(scope="module")
def shared_part():
    return unit(np.random.default_rng(0).normal(size=(40, 128)))


def members(shared_part, seed=1):
    """Each lacks as many of the first vectors as its row's number."""
    noise = unit(np.random.default_rng(seed).normal(size=(len(CLASSES), *shared_part.shape)))
    return [quantised(unit(shared_part + own)[row:]) for row, own in enumerate(noise)]


def fitted(vectors, lends=CLASSES >= 0):
    return Profiles.fit(vectors, np.ones((len(vectors), 2)), CLASSES, FAMILIES, lends, Runner(jobs=1))


def test_a_profile_lies_nearer_to_what_its_class_shares(shared_part):
    profiles = fitted(vectors := members(shared_part))
    own, profile = ((each * shared_part[5:]).sum(axis=1).mean() for each in (unit(vectors[5] / 1), profiles.of(5)))
    assert own < 0.75 and profile > 0.9
    assert np.bincount(FAMILIES[[each.row for each in profiles.relatives[5]]]).tolist() == [1, 3, 0, 1, 1]


def test_a_row_alone_in_its_class_and_a_test_row_keep_their_own_vectors(shared_part):
    profiles = fitted(vectors := members(shared_part))
    for row in (8, 9):
        np.testing.assert_allclose(profiles.of(row), unit(vectors[row].astype("f4")))


def test_a_hidden_family_and_a_row_that_does_not_lend_leave_no_trace(shared_part):
    vectors, others = members(shared_part), members(shared_part, seed=2)
    changed = [others[row] if FAMILIES[row] in (1, 3) else own for row, own in enumerate(vectors)]
    first, second = (fitted(each, lends=(CLASSES >= 0) & (FAMILIES != 3)) for each in (vectors, changed))
    assert first.draws_on(0, 1) and not first.draws_on(0, 3)
    np.testing.assert_array_equal(first.of(0, hidden_family=1), second.of(0, hidden_family=1))
    assert not np.array_equal(first.of(0), second.of(0))
