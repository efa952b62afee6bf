"""A classifier's tables: which column is the prediction and which the score, and the single column of two classes."""

import numpy as np
import pytest

import punt_gui
from punt_gui.core.errors import PuntError
from punt_gui.experiments.release.other_tools import read_predictions
from punt_gui.formats.options import Question

WRONG = "d0x3a_"


def predictions(world):
    return {
        (name, "b.2.1" if name == WRONG else world.class_of[name]): 0.5 + at / 32 for at, name in enumerate(world.ids)
    }


def with_truth(world, header):
    """The columns are the id, the true class, the predicted one and the score."""
    rows = [[name, world.class_of[name], found, score] for (name, found), score in predictions(world).items()]
    return [header.split(), *rows] if header else rows


@pytest.mark.parametrize(
    "header",
    [
        "id y_true y_pred probability",
        "id label prediction probability",
        "query target predicted probability",
        "id class svm_prediction probability",
        "id Actual class probability",
        "id ground_truth top probability",
        "query query_sf hit_sf probability",
    ],
)
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 1, 3, 0)])
def test_the_true_class_is_not_the_prediction(world, header, order):
    assert world.pairs([[row[at] for at in order] for row in with_truth(world, header)]) == predictions(world)


def test_nor_where_classes_are_numbers(world):
    number = {name: at for at, name in enumerate(world.classes)}
    rows = [
        [at - 1 if at else "", *(number.get(c, c) for c in row)]
        for at, row in enumerate(with_truth(world, "id y y_pred prob"))
    ]
    world.labels = world.table("numbers", [[number.get(cell, cell) for cell in row] for row in world.label_rows])
    assert world.pairs(rows) == {(name, str(number[found])): v for (name, found), v in predictions(world).items()}


@pytest.mark.parametrize("header", ["id class label probability", "id svm_pred knn_pred probability", ""])
def test_two_columns_that_could_be_the_prediction_are_named(world, header):
    with pytest.raises(Question, match=r"column 2\)? with a.1.1, .*column 3\)? with a.1.1. Say which with target="):
        world.read(with_truth(world, header))
    assert world.pairs(with_truth(world, header), target=3, better="higher") == predictions(world)


@pytest.mark.parametrize("header", ["query superfamily other score", ""])
def test_the_query_s_own_label_beside_its_hits(world, header):
    rows = [[query, world.class_of[query], target, bits] for (query, target), bits in world.bits.items()]
    assert world.pairs([header.split(), *rows] if header else rows) == world.bits


@pytest.mark.parametrize("title", ["y_true", "class", "label", "target"])
def test_true_classes_alone_are_no_predictions(world, title):
    rows = [[row[0], row[1], row[3]] for row in with_truth(world, f"id {title} - probability")]
    with pytest.raises(Question, match=r"column 2\) .*true classes.*target="):
        world.read(rows)
    assert len(world.pairs(rows, target=2)) == 12


def test_a_perfect_classifier_is_believed_if_its_column_says_so(world):
    assert len(world.pairs([[row[0], row[1], row[3]] for row in with_truth(world, "id predicted - prob")])) == 12


def test_a_wide_table_with_the_truth_beside_it(world):
    header, *rows = world.wide(world.margins)
    marks = [[int(world.class_of[row[0]] == name) for name in world.classes] for row in rows]
    extras = ["y_true", "confidence", *(f"true_{name}" for name in world.classes)]
    table = [header + extras, *([*row, 1, 9, *mark] for row, mark in zip(rows, marks, strict=True))]
    assert world.pairs(table) == world.margins
    table[0] = ["id", *(f"score_{name}" for name in world.classes), "y", "length", *world.classes]
    with pytest.raises(PuntError, match="score_a.1.1 and a.1.1 both stand for the class a.1.1"):  # noqa: RUF043
        world.read(table)
    assert "table of true classes" in world.read([[row[0], *row[-3:]] for row in table], better="higher").warnings[0]


def test_another_tool_s_answers_are_never_the_true_classes(world):
    found = read_predictions(world.table("answers", with_truth(world, "id class y_pred score")))
    assert list(zip(found.ids, found.classes, strict=True)) == list(predictions(world))
    with pytest.raises(PuntError, match="only true classes"):
        read_predictions(world.table("answers", [row[:2] for row in with_truth(world, "id true_class - -")]))


def two_scores(world, titles):
    return [["query", "target", *titles.split()], *([*pair, bits, 1 / bits] for pair, bits in world.bits.items())]


@pytest.mark.parametrize(
    "titles",
    [
        "score distance",
        "score evalue",
        "bits distance",
        "bits my_score",
        "qtmscore ttmscore",
        "score score",
        "score tm_align",
        "a b",
    ],
)
def test_of_several_scores_none_is_chosen(world, titles):
    with pytest.raises(Question, match=r"several columns could be the score: .*column 3.*column 4.* score='3'"):
        world.read(two_scores(world, titles))
    assert world.pairs(two_scores(world, titles), score=3) == world.bits


@pytest.mark.parametrize("titles", ["bits evalue", "bits alntmscore", "score qcov", "score fident", "value length"])
def test_unless_a_program_has_a_rule_or_the_others_are_no_scores(world, titles):
    assert world.pairs(two_scores(world, titles)) == world.bits


def test_one_versus_one_columns_of_three_classes(world):
    titles = ["id", "a.1.1/b.2.1", "a.1.1/c.3.1", "b.2.1/c.3.1"]
    with pytest.raises(PuntError, match="one-versus-one"):
        world.read([titles, *world.wide(world.margins)[1:]])


@pytest.fixture
def margins(world):
    """The world with two classes, and a margin for a.1.1."""
    world.labels = world.table("two", world.label_rows[:9])
    return {name: world.margins[name, "a.1.1"] for name in world.ids[:8]}


@pytest.mark.parametrize("layout", ["column", "with the truth", "row", "list", "array"])
def test_a_two_class_margin_scores_both_classes(world, margins, layout):
    scores = {
        "column": [["id", "a.1.1"], *margins.items()],
        "with the truth": [["id", "label", "margin_a.1.1"], *([n, world.class_of[n], v] for n, v in margins.items())],
        "row": [["", *margins], ["a.1.1", *margins.values()]],
        "list": [["id", "class", "score"], *([name, "a.1.1", value] for name, value in margins.items())],
        "array": (np.array([*margins.values()])[:, None], list(margins), ["a.1.1"]),
    }[layout]
    expected = {(name, c): sign * v for name, v in margins.items() for c, sign in (("a.1.1", 1), ("b.2.1", -1))}
    assert world.pairs(scores) == expected


@pytest.mark.parametrize(("shift", "new"), [(0, 0.25), (0.5, 0.75)])
def test_a_policy_remembers_whether_it_is_a_margin_or_a_probability(world, margins, shift, new):
    table = world.table("svm", [["id", "a.1.1"], *([name, shift + value / 4] for name, value in margins.items())])
    study = punt_gui.make_study(world.labels, svm=table)
    settings = punt_gui.Settings("svm-only", rho1=1)
    assert punt_gui.evaluate(study, settings).wrong == 0
    policy = punt_gui.make_policy(study, settings)
    answers = punt_gui.apply_policy(policy, svm={"id": ["n1", "n2"], "a.1.1": [new, 0.125]})
    assert [row[1] for row in answers.rows()] == ["a.1.1", "b.2.1" if shift else "a.1.1"]


def test_a_single_column_that_cannot_be_mirrored(world, margins):
    with pytest.raises(PuntError, match="could be margins, probabilities or neither"):
        world.read([["id", "a.1.1"], *([name, 50 + value] for name, value in margins.items())])
    with pytest.raises(PuntError, match="names no class. For two classes, call it after"):  # noqa: RUF043
        world.read([["id", "decision_function"], *margins.items()])
    with pytest.raises(PuntError, match="call it margin_a.1.1"):  # noqa: RUF043
        world.read([["id", "y_pred", "margin"], *([name, world.class_of[name], v] for name, v in margins.items())])
    world.labels = world.table("three", world.label_rows)
    assert "only the class a.1.1" in world.read([["id", "a.1.1"], *margins.items()]).warnings[0]
