"""`punt import` and `make_study`, from files to a study."""

import numpy as np
import pandas as pd
import pytest

import punt_gui


@pytest.fixture
def run(world, punt):
    def run(*words, labels=None, **scores):
        files = [
            word for scorer, rows in scores.items() for word in (f"--{scorer}", world.table(f"{scorer}.tsv", rows))
        ]
        output = [] if "-o" in words else ["-o", world.folder / "out.punt"]
        return punt("import", "--labels", labels or world.labels, *files, *output, *words)

    return run


def test_an_import_says_what_it_read(world, run):
    status, output, error = run(nn=world.blast(), svm=world.wide(world.margins))
    assert (status, error) == (0, "")
    for fact in ("BLAST-style", "bitscore (column 12); higher is better", "12 rows in 3 classes", "12 of 12 query ids"):
        assert fact in output
    study = punt_gui.load_study(world.folder / "out.punt")
    assert (study.nn.pairwise, study.nn.measure, study.svm.targets.tolist()) == (True, "bits", list(world.classes))


def test_a_made_split_is_seeded_and_told(world, run):
    labels = world.table("plain.tsv", [row[:2] for row in world.label_rows])
    _, output, error = run("--seed", 7, labels=labels, svm=world.wide(world.margins))
    assert "split made with seed 7, rows divided within each class" in output
    assert "leaks if this classifier was fitted" in error


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_a_class_table_without_threshold_rows_is_refused(world, run, layout):
    scores = {pair: value for pair, value in world.margins.items() if world.split_of[pair[0]] != "threshold"}
    status, _, error = run(svm=world.wide(scores) if layout == "wide" else world.long(scores, ("id", "class", "score")))
    assert status == 1
    assert "no scores for the threshold rows" in error


def test_a_column_that_is_no_class_cannot_win_unseen(world, run):
    rows = [[*row, 250 if at else "residues"] for at, row in enumerate(world.wide(world.margins))]
    assert "--svm-unknown drop" in run(svm=rows)[2]
    assert run("--svm-unknown", "drop", svm=rows)[::2] == (0, "")


def test_leaks_are_told(world, run):
    fasta = "".join(f">{name}\n{'ACD' if at in (0, 3) else 'K' * (at + 1)}\n" for at, name in enumerate(world.ids))
    assert "d0x3a_ = d0x0a_" in run("--sequences", world.write("s.fa", fasta), nn=world.blast())[2]
    twins = world.bits | {("d0x3a_", "d0x0a_"): world.bits["d0x3a_", "d0x3a_"]}
    assert "d0x3a_ and d0x0a_" in run(nn=world.long(twins))[2]
    labels = world.table(
        "families.tsv", [[*row, f"{row[1]}.1" if at else "family"] for at, row in enumerate(world.label_rows)]
    )
    assert "leaks families: 3 have both" in run(labels=labels, nn=world.blast())[2]


def test_a_failed_or_interrupted_import_leaves_the_output(world, run, monkeypatch):
    earlier = world.write("out.punt", "earlier")
    assert run(nn=[*world.blast(), ["cut", "short"]])[0] == 1

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    assert run(nn=world.blast())[0] == 130
    assert earlier.read_text() == "earlier"
    assert not list(world.folder.glob(".*"))


def test_an_input_is_never_the_output(world, run):
    assert "one of the input files" in run("-o", world.labels, nn=world.blast())[2]


@pytest.mark.parametrize("side_file", ["ids.txt", "m.rows.txt"])
def test_nor_is_the_list_of_names_beside_a_matrix(world, run, side_file):
    np.save(matrix := world.folder / "m.npy", [row[1:] for row in world.wide(world.bits)[1:]])
    names = world.write(side_file, "\n".join(world.ids))
    assert "one of the input files" in run("--nn", matrix, "-o", names)[2]
    assert names.read_text().split() == list(world.ids)


def test_another_kind_of_file_is_refused_before_the_scores_are_read(world, run):
    other = world.table("other labels.tsv", world.label_rows)
    assert "not a study" in run("-o", other, nn=[["unreadable"]])[2]


def test_a_study_from_python(world):
    labels = pd.DataFrame(world.label_rows[1:], columns=world.label_rows[0])
    matrix = np.array([row[1:] for row in world.wide(world.bits)[1:]])
    margins = pd.DataFrame(world.long(world.margins)[1:], columns=["id", "class", "margin"])
    study = punt_gui.make_study(labels, nn=punt_gui.ScoreArray(matrix, world.ids), svm=margins, title="Mine")
    assert np.array_equal(study.nn.matrix, matrix)
    assert (study.title, study.svm.pairwise) == ("Mine", False)
    with pytest.warns(UserWarning, match="as you said, but"):
        assert not punt_gui.make_study(labels, (matrix, world.ids), nn_better="lower").nn.higher_is_better
    with pytest.raises(punt_gui.PuntError, match="with its names"):
        punt_gui.make_study(labels, matrix)
