import numpy as np
import pytest

from punt_gui.core.arrays import strings
from punt_gui.predicting.annotating.candidates import DomainCandidates
from punt_gui.predicting.annotating.context import NO_CANDIDATE, Context, context_features
from punt_gui.predicting.annotating.cuts import Cuts
from punt_gui.predicting.annotating.library import Library, StoredVectors
from punt_gui.predicting.annotating.search import ChainHits, is_part_of_a_host
from punt_gui.predicting.annotating.tracing import Traces
from punt_gui.study.labels import Labels


def library_of(**classes):
    count = len(classes)
    labels = Labels(strings(classes), strings(classes.values()), strings(classes.values()), np.zeros(count, np.int8))
    stored = StoredVectors(np.eye(count, dtype=np.int8), np.zeros((count, 1), np.uint8), np.ones(count, int))
    return Library.of(None, labels, stored)


def test_classes_keep_company_as_often_as_their_visible_references_share_a_chain():
    library = library_of(d1aaaa1="x", d1aaaa2="y", d1bbba1="x", d1bbba2="z", d1ccca_="x", d1ddda_="x")
    np.testing.assert_array_equal(library.company(np.array([1, 0, 2])), [[0, 1, 0], [0.25, 0, 0.25], [0, 1, 0]])
    hidden = library.without(library.ids == "d1aaaa1")
    assert hidden.company(np.arange(3))[0].tolist() == pytest.approx([0, 0, 1 / 3])


def test_a_candidate_knows_its_rivals_its_company_and_its_room():
    cuts = Cuts.plain(np.array([0, 40, 45, 80]), np.array([40, 80, 75, 100]))
    candidates = DomainCandidates(np.array([0, 1, 2, 0]), np.arange(4), cuts, cuts, np.empty((4, 0)))
    company = np.zeros((4, 4))
    company[[0, 3], 1] = 0.25
    features = context_features(candidates, np.array([9.0, -1, -2, 1]), company, 100)
    first, expected, rival, repeat = map(Context._make, features)
    assert (expected.best_of_another_class, rival.best_of_another_class) == (-2, -1)
    assert first.best_of_another_class == first.best_other_cut == NO_CANDIDATE
    assert (expected.usual_company, rival.usual_company) == pytest.approx((0.5, 0), abs=1e-3)
    assert (expected.fills_room, rival.fills_room, first.fills_room) == (1, 0.75, 0.5)
    assert (repeat.repeat, expected.repeat) == pytest.approx((1, 0), abs=1e-3)


def test_a_part_of_a_split_host_is_not_extended_over_the_insertion():
    """The host, its second part, a copy that fills the gap with what it aligns to, and another class."""
    start, gap_start, gap_stop = np.array([0, 40, 20, 40]), np.array([20, 80, 80, 80]), np.array([40, 80, 80, 80])
    stop, unused = np.full(4, 80), np.zeros(4, int)
    traces = Traces(unused, unused, start, stop, gap_start, gap_stop, unused, unused, unused)
    hits = ChainHits(traces, Cuts(np.array([0, 20, 20, 20]), gap_start, gap_stop, stop), np.array([5.0, 4, 4, 4]))
    assert is_part_of_a_host(hits, np.array([0, 0, 0, 1])).tolist() == [False, True, False, False]
    assert not is_part_of_a_host(hits._replace(strength=np.array([3.0, 4, 4, 4])), np.array([0, 0, 0, 1])).any()
