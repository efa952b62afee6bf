"""Files as real programs write them, each against its right answer."""

import csv
import json
from pathlib import Path

import pytest

from punt_gui.core.errors import PuntError
from punt_gui.core.sparse import cells_of
from punt_gui.formats.labels.reader import read_labels
from punt_gui.formats.options import Expected
from punt_gui.importing.scores import read_scores
from punt_gui.importing.stream import stream_queries

CASES = sorted(path.name for path in (Path(__file__).resolve().parents[3] / "shared/formats").glob("*/"))
SCORES = [name for name in CASES if not name.startswith(("labels_", "refuse_"))]
REFUSALS = {
    "duplicate_row": ["d1ycc__", "lines 3 and 7"],
    "empty": ["empty", "no hit at all"],
    "labels_conflict": ["d1ycc__", "lines 3 and 32", "a.3.1 and c.47.1"],
    "npy_no_ids": ["15 by 15", "row and column names"],
    "one_vs_one": ["10 columns (0 to 9)", "5 classes", "one score per class"],
    "truncated": ["line 101", "7 fields where 12", "cut short"],
    "truncated_xml": ["ends early", "after line 400"],
    "unknown_ids": ["none of its 30 targets", "70001"],
    "unnamed_columns": ["12 columns", "standard BLAST", "--nn-score 3"],
    "zero_bits": ["every bit score", "column 12", "E-value (column 11)"],
}
LOWER = {"blast7_evalue_zero", "phylip_square", "phylip_lower", "phylip_upper"}


def rows(path):
    return list(csv.reader(path.read_text().splitlines(), delimiter="\t"))[1:]


def case(shared, name):
    folder = shared / "formats" / name
    own = folder / "labels.tsv"
    return next(folder.glob("input*")), own if own.exists() else folder.parent / "labels.tsv"


def expected(path):
    return {(query, target): float(score) for query, target, score in rows(path.with_name("expected.tsv"))}


@pytest.mark.parametrize("name", SCORES)
def test_scores(shared, name):
    path, labels = case(shared, name)
    read = read_scores(path, labels=labels)
    assert {(query, target): score for query, target, score in read.pairs()} == pytest.approx(expected(path), 1e-6, 0)
    assert read.scores.higher_is_better == (name not in LOWER)
    assert not read.warnings
    if (listed := path.with_name("no_hit.txt")).exists():
        assert set(listed.read_text().split()) <= set(read.no_hit)


@pytest.mark.parametrize("name", SCORES)
def test_streaming_gives_the_same_scores(shared, name):
    path, labels = case(shared, name)
    known = read_labels(labels)
    found = []
    for _, scores in stream_queries(path, known.ids, set(known.classes), expect=Expected("", name not in LOWER)):
        cells = cells_of(scores.matrix, 0, len(scores.matrix))
        found += zip(scores.targets[cells.column], cells.value, strict=True)
    right = sorted((target, score) for (_, target), score in expected(path).items())
    assert sorted(found) == [(target, pytest.approx(score, 1e-6, 0)) for target, score in right]


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("labels_")])
def test_labels(shared, name):
    folder = shared / "formats" / name
    read = read_labels(next(path for path in folder.iterdir() if path.name != "expected.tsv"))
    assert sorted(map(list, zip(read.ids, read.classes, read.families, strict=True))) == sorted(
        rows(folder / "expected.tsv")
    )


@pytest.mark.parametrize("name", REFUSALS)
def test_refusals(shared, punt, tmp_path, name):
    path, labels = case(shared, f"refuse_{name}")
    status, _, error = punt(
        "import", "--labels", path if "labels" in name else labels, "--nn", path, "-o", tmp_path / "x"
    )
    assert status == 1
    assert [word for word in [str(path), *REFUSALS[name]] if word not in error] == []
    assert not list(tmp_path.iterdir())


def test_unnamed_columns_once_told(shared):
    path, labels = case(shared, "refuse_unnamed_columns")
    with pytest.raises(PuntError, match="score='3'"):
        read_scores(path, labels)
    found = {(query, target): score for query, target, score in read_scores(path, labels, score=3).pairs()}
    assert found == expected(case(shared, "blast6")[0])


@pytest.mark.parametrize("name", ["sequence", "structure"])
def test_the_reference_studies_give_their_answers(shared, punt, tmp_path, name):
    folder, output = shared / "reference" / name, tmp_path / "study.punt"
    files = "--labels", folder / "labels.tsv", "--nn", folder / "nn.tsv.gz", "--svm", folder / "svm.tsv.gz"
    assert punt("import", *files, "-o", output)[0] == 0
    answers = csv.DictReader((shared / "reference/answers.tsv").read_text().splitlines(), delimiter="\t")
    exact = [row for row in answers if (row["study"], row["lra"], row["neighbours"]) == (name, "off", "1")]
    for row in exact[-2:]:
        flags = [f"--{key}={row[key]}" for key in ("direction", "thresholds", "rho1", "rho2")]
        found = json.loads(punt("evaluate", output, *flags, "--json")[1])
        counts = ("n_test", "answered", "wrong", "answered_by_svm")
        assert [found[key] for key in counts] == [int(row[key]) for key in counts]
