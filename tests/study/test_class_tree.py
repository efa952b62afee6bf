import pytest

from punt_gui.study.class_tree import ClassTree


@pytest.mark.parametrize(
    ("names", "folds"),
    [
        ("a.1.1 a.1.2 b.40.4", "a.1 a.1 b.40"),
        ("1.10.8.10 1.10.8.20 3.40.50.300", "1.10.8 1.10.8 3.40.50"),
        ("1.1.1.3 1.1.7.2 2.1.1.1", "1 1 2"),
        ("4.12.1.1 4.1.1.3 2004.1.1.5", "4 4 2004"),
        ("107.1 107.2 kinase", "107 107 kinase"),
    ],
)
def test_the_fold_in_scop_s_cath_s_and_ecod_s_codes(names, folds):
    groups, group_of = ClassTree.of_codes(names.split()).groups(names.split(), "fold")
    assert groups[group_of[:-1]].tolist() == folds.split()
