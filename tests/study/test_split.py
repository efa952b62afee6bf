import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from punt_gui.core.arrays import strings
from punt_gui.core.errors import PuntError
from punt_gui.formats.labels.reader import read_labels
from punt_gui.study.labels import GROUP_PREFIX, TEST, THRESHOLD, TRAIN, Labels
from punt_gui.study.split import make_split


def columns(sizes):
    """`sizes[c][f]` rows in family f + 1 of class c."""
    families = [f"a.1.{c}.{f + 1}" for c, row in enumerate(sizes) for f, size in enumerate(row) for _ in range(size)]
    return strings(f"d{at}" for at in range(len(families))), strings(f[:-2] for f in families), strings(families)


@given(st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=4), max_size=6), st.integers(0, 9))
def test_families_are_held_out_whatever_the_row_order(sizes, seed):
    sizes = [[1, 2], *sizes]
    given_columns = columns(sizes)
    labels = make_split(*given_columns, seed).labels
    assert labels.families_held_out
    assert len(labels.test_rows)
    assert set(labels.classes) == set(labels.classes[labels.is_reference])
    set_a = {f"a.1.{c}" for c, row in enumerate(sizes) if sum(size >= 3 for size in row) >= 2}
    assert set(labels.classes[labels.splits == TRAIN]) == set_a
    for name in set_a:
        assert len(set(labels.families[(labels.classes == name) & (labels.splits == TEST)])) == 1
        assert (labels.splits[labels.classes == name] == THRESHOLD).any()
    backwards = make_split(*(column[::-1] for column in given_columns), seed).labels
    assert np.array_equal(backwards.splits[::-1], labels.splits)


def test_an_open_set_holds_out_whole_classes():
    labels = make_split(*columns([[3, 3], *[[1]] * 10]), open_set=True).labels
    assert len(set(labels.classes) - set(labels.classes[labels.is_reference])) == 5


def test_automatic_families_are_dropped():
    ids, classes, families = columns([[3, 3, 2]])
    families[-2:] = "a.1.0.0"
    assert make_split(ids, classes, families).kept.tolist() == list(range(6))
    assert len(make_split(ids, classes, families, keep_automatic=True).labels) == 8


def test_without_families_each_class_is_divided():
    ids, classes, _ = columns([[10], [2], [1]])
    for families in (classes, strings([""] * 13)):
        splits = make_split(ids, classes, families).labels.splits
        assert [sorted(splits[classes == f"a.1.{c}"]) for c in range(3)] == [[0] * 6 + [1, 1, 2, 2], [1, 2], [1]]
    with pytest.raises(PuntError, match="no class has two rows"):
        make_split(*columns([[1], [1]]))


@pytest.mark.parametrize(
    ("families", "unit"),
    [
        ([""] * 20, "rows"),
        ([f"f{row}" for row in range(20)], "rows"),
        ([f"f{max(row, 1)}" for row in range(20)], "rows"),
        ([f"f{row // 2}" for row in range(20)], "families"),
        ([f"{GROUP_PREFIX}d{row}" for row in range(20)], "groups of relatives"),
    ],
)
def test_rows_and_groups_are_not_called_families(families, unit):
    assert Labels.of((f"d{row}" for row in range(20)), "a" * 20, ["test"] * 20, families).unit == unit


def test_scop_gives_the_paper_s_proportions(shared):
    labels = read_labels(shared / "data/astral95-1.59.fa.gz").split().labels
    set_a = set(labels.classes[labels.splits == TRAIN])
    assert len(set_a) == 105
    assert np.mean([name in set_a for name in labels.classes[labels.test_rows]]) == pytest.approx(0.59, abs=0.05)
