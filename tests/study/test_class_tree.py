import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from punt_gui import load_policy, load_study
from punt_gui.study.class_tree import ClassTree
from punt_gui.study.json_value import JsonValue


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


@pytest.mark.parametrize("names", ["0 1 2", "0.0 1.0 2.0", "PF00069 PF00042", "PF00069.28 PF00042.5", "a.1.1 x y"])
def test_classes_with_no_tree_are_never_grouped(names):
    tree = ClassTree.of_codes(names.split())
    assert tree.levels == {"class": "class"}
    assert len(set(tree.sibling_groups(names.split()))) == len(names.split())


def test_a_class_typed_later_is_placed_by_its_code():
    assert ClassTree.of_codes(["a.1.1"]).lineage("b.2.7") == ("b", "b.2", "b.2.7")


@given(st.sets(st.from_regex(r"[ab1-4](\.[12]0?){0,4}", fullmatch=True), min_size=1))
def test_a_tree_is_read_as_it_was_written(codes):
    tree = ClassTree.of_codes(codes)
    assert ClassTree.from_json(JsonValue(json.loads(json.dumps(tree.to_json())))) == tree == tree.cut_to(codes)
    assert all(tree.ancestor(code, level) in tree.lineage(code) for code in codes for level in tree.levels)


def test_a_loop_in_an_edited_file_ends():
    assert ClassTree(parents={"x": "y", "y": "x"}).lineage("x")[-1] == "x"


def test_files_of_format_1_get_their_tree():
    fixtures = Path(__file__).parents[1] / "fixtures"
    for tree in load_study(fixtures / "study-1.punt").tree, load_policy(fixtures / "policy-1.json").tree:
        assert tree.level_names == ("SCOP class", "fold", "superfamily")
        assert tree.parents
