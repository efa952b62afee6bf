"""The misreadings that would go unseen: direction, gaps, orientation and ids."""

import re

import numpy as np
import pytest

from punt_gui.core.errors import PuntError
from punt_gui.formats.ids import join_ids
from punt_gui.formats.options import Question


def distances(world):
    return {pair: 300 - bits for pair, bits in world.bits.items()}


def test_the_labels_show_which_way_is_better(world):
    assert world.read(world.wide(world.bits)).scores.higher_is_better
    assert not world.read(world.wide(distances(world))).scores.higher_is_better
    assert not world.read(world.long(distances(world), ("query", "target", "score"))).scores.higher_is_better


def test_a_diagonal_of_zeros_does_not_make_a_distance(world):
    ids = [name for name in world.ids if world.split_of[name] != "train"]
    scores = {(a, b): 0 if a == b else world.bits[a, b] for a in ids for b in ids}
    assert world.read(world.wide(scores)).scores.higher_is_better


def test_an_open_direction_is_asked_for(world):
    noise = dict(zip(world.bits, np.random.default_rng(0).random(144), strict=True))
    with pytest.raises(PuntError, match="better='higher' or better='lower'"):
        world.read(world.wide(noise))
    assert not world.read(world.wide(noise), better="lower").scores.higher_is_better


def test_a_name_that_the_labels_contradict(world):
    rows = world.long(world.bits, ("query", "target", "evalue"))
    with pytest.raises(PuntError, match="lower should be better"):
        world.read(rows)
    assert world.read(rows, better="higher").scores.measure == ""
    assert "as you said, but" in world.read(rows, better="lower").warnings[0]


def test_stand_ins_for_a_missing_distance(world):
    near = {pair: value for at, (pair, value) in enumerate(distances(world).items()) if value < 250 or at % 3 == 0}
    full = dict.fromkeys(world.bits)
    for filler in (-1, "inf"):
        assert world.pairs(world.wide(dict.fromkeys(full, filler) | near)) == near
    padded = world.wide(dict.fromkeys(full, 0) | near)
    with pytest.raises(PuntError, match="exactly 0, which would beat real scores"):
        world.read(padded)
    assert world.pairs(padded, zeros="missing") == near


@pytest.mark.parametrize("filler", ["-999", "9999", "-2147483648", "3.4028235e+38", "-1.7976931348623157e+308"])
def test_a_stand_in_is_asked_about(world, filler):
    pair = world.ids[0], world.ids[7]
    rows = world.wide(distances(world) | {pair: filler})
    with pytest.raises(Question, match=f"line 2: d0x0a_ has the score {re.escape(filler)}, .*missing=") as asked:
        world.read(rows)
    drop, keep = asked.value.answers
    assert world.pairs(rows, missing=drop) == {other: v for other, v in distances(world).items() if other != pair}
    assert world.pairs(rows, missing=keep)[pair] == float(filler)


def test_nines_among_other_scores_are_scores(world):
    for scores, name in (({0: 999}, "bits"), ({0: 999, 1: 1500}, "score")):
        changed = world.bits | {(world.ids[at], world.ids[at]): value for at, value in scores.items()}
        assert world.pairs(world.long(changed, ("query", "target", name))) == changed


def test_an_infinite_similarity_is_the_best(world):
    pair = world.ids[0], world.ids[1]
    found = world.pairs(world.long(world.bits | {pair: "inf"}))
    assert max(found, key=found.get) == pair


@pytest.mark.parametrize("filler", ["", 0])
@pytest.mark.parametrize("upper", [True, False])
def test_a_triangle_is_mirrored(world, filler, upper):
    whole = {(a, b): 300 - max(world.bits[a, b], world.bits[b, a]) for a, b in world.bits}
    half = {(a, b): value if a == b or (a < b) == upper else filler for (a, b), value in whole.items()}
    assert world.pairs(world.wide(half)) == whole
    listed = {(a, b): value for (a, b), value in whole.items() if a != b and (a < b) == upper}
    assert world.pairs(world.long(listed, ("id1", "id2", "distance"))) == {
        (a, b): v for (a, b), v in whole.items() if a != b
    }


def test_a_transposed_matrix_is_turned_back(world):
    searched = {(a, b): v for (a, b), v in world.bits.items() if world.split_of[a] != "train" == world.split_of[b]}
    for scores in (world.margins, searched):
        assert world.pairs(world.wide({(b, a): v for (a, b), v in scores.items()})) == scores
    assert world.pairs(world.wide(world.bits), transpose="yes") == {(b, a): v for (a, b), v in world.bits.items()}


def test_a_search_that_ran_the_other_way_round_is_asked_about(world):
    with pytest.raises(PuntError, match="test rows are among its targets but not among its queries"):
        world.read([row for row in world.blast() if world.split_of[row[0]] == "train"])


def test_numbered_columns_are_not_classes(world):
    with pytest.raises(PuntError, match=r"3 columns \(0 to 2\) are not the 3 classes"):
        world.read([["id", 0, 1, 2], *world.wide(world.margins)[1:]])


def test_the_account_counts_the_ids_that_do_not_join(world):
    rows = [[f"lcl|{row[0]}", *row[1:]] for row in world.blast()] + [world.hit("stray", "other", 20)]
    facts = "\n".join(world.read(rows).facts)
    assert "12 of 13 query ids matched (12 respelt, such as lcl|d0x0a_ as d0x0a_); not matched: stray" in facts
    assert "12 of 13 target ids matched; not matched: other" in facts
    with pytest.raises(PuntError, match=r"none of its 12 targets \(7000"):
        world.read([[row[0], 70000 + world.ids.index(row[1]), *row[2:]] for row in world.blast()])


@pytest.mark.parametrize(
    ("outside", "known"),
    [
        ("sp|P12345|ABC_HUMAN", "P12345"), ("P12345", "sp|P12345|ABC_HUMAN"), ("lcl|d1ctj__", "d1ctj__"),
        ("d1ctj__.pdb", "d1ctj__"), ("d1ctj__.pdb_A", "d1ctj__"), ("d1ctj___A", "d1ctj__"), ("d2gsq_2_A", "d2gsq_2"),
        ("dir/d1ctj__.ent.gz:A", "d1ctj__"), ("g1pon.1", "d1pon.1"), ("PF00001.23", "PF00001"), ("D1CTJ__", "d1ctj__"),
        ("NP_000001", "NP_000001.2"), ("d1ctj__/a.3.1.1", "d1ctj__"), ("cath|4_3_0|1ctjA00/1-89", "1ctjA00"),
        ("X1ctjA00", "1ctjA00"), ("prob_a.1.1", "a.1.1"),
        ("1ctjA00/3-92", "1ctjA00"), ("1ctjA00", "1ctjA00/3-92_100-120"), ("1ctjA00_3-92.pdb", "1ctjA00"),
        ("cath|4_3_0|1ctjA00_3-92", "1ctjA00"), ("cath|current|1ctjA00/-2-92A", "1ctjA00"), ("P1_3-92", "P1/3-92"),
        ("sp|P12345|ABC_HUMAN/3-92", "P12345"), ("P12345.2/3-92", "P12345"), ("P12345:3-92", "P12345"),
        ("dompdb/d1ctj__:A", "d1ctj__"), ("/data/dompdb/1ctjA00", "1ctjA00"), ("C:\\pdb\\d1ctj__.pdb", "d1ctj__"),
        ("dompdb/1ctjA00_3-92:A", "1ctjA00"), ("1|e1ctjA1|107.1.1.1", "e1ctjA1"), ("e1ctjA1|107.1.1", "e1ctjA1"),
        ("000000267|e1pon.1|108.1.1.1|A:1-30,B:2-9", "e1pon.1"), ("ECOD_000151743_e4aybQ1", "e4aybQ1"),
        ("e1ctjA1", "1|e1ctjA1|107.1.1.1"), ("9|P12345_F1_nD1|1.1.1.3", "P12345_F1_nD1"),
        ("e\u0301a1", "éa1"), ("1abc.cif_A", "1abc_A"), ("1abc.pdb:A", "1abcA"),
    ],
)  # fmt: skip
def test_respelt_ids_join(outside, known):
    assert join_ids([outside], ["other", known]).tolist() == [1]


@pytest.mark.parametrize(
    ("outside", "known", "expected"),
    [
        (["1abc_B"], ["1abc_A"], [-1]),
        (["1abc"], ["1abc_A", "1abc_B"], [-1]),
        (["1abc.pdb_B"], ["1abc_A", "1abc_B"], [1]),
        (["prot", "prot_2"], ["prot"], [0, -1]),
        (["d2gsq_2"], ["d2gsq", "d2gsq_2"], [1]),
        (["c.47.1.10", "c.47.1.1"], ["c.47.1"], [-1, -1]),
        (["1abcA", "1abca"], ["1abcA"], [0, -1]),
        (["P1/3-92"], ["P1/100-200"], [-1]),
        (["P1"], ["P1/3-92", "P1/100-200"], [-1]),
        (["P1/3-92"], ["P1", "P1_3-92"], [1]),
        (["one/x1"], ["two/x1"], [-1]),
        (["11|Homo"], ["22|Homo"], [-1]),
        (["P12345-2"], ["P12345"], [-1]),
    ],
)
def test_ids_that_only_look_alike_do_not(outside, known, expected):
    assert join_ids(outside, known).tolist() == expected
