import json
import shlex
import subprocess
import sys
from html import unescape

import numpy as np
import pytest

import punt_gui
from punt_gui.session.session import Session
from tests.samples import read_rows, small_study, write_plain_files, write_rows


@pytest.fixture
def job(small, small_file, punt, tmp_path, monkeypatch):
    """A folder with small.punt, policy.json, and the test rows' scores as new queries."""
    monkeypatch.chdir(tmp_path)
    write_plain_files(small, tmp_path, only_test=True)
    assert punt("evaluate", "small.punt", "--rho1", 0.02, "--rho2", 0.1, "--save-policy", "policy.json")[0] == 0
    return tmp_path


APPLY = "apply", "policy.json", "--nn", "nn.tsv", "--svm", "svm.tsv", "-o", "out.tsv"


@pytest.mark.parametrize(
    "setting",
    [
        "--rho1 0.02 --rho2 0.1",
        "--direction svm-first --thresholds single --rho1 0.3 --rho2 0.6 --lra both --beta 0.3 --neighbours 3",
        "--thresholds shrunk --rho1 0.005 --rho2 0.02 --lra nn --beta-family log --beta 0.5",
        "--rho1 0.5 --override nn:a.1.1=1e-6 --override svm:b.1.2=punt",
    ],
)
def test_apply_gives_exactly_the_studys_own_decisions(job, punt, setting):
    punt("evaluate", "small.punt", *setting.split(), "--save-policy", "policy.json", "--predictions", "own.tsv")
    assert punt(*APPLY)[0] == 0
    own = {row["id"]: row for row in read_rows(job / "own.tsv") if row.pop("class")}
    decided = "predicted", "answered_by", "confidence", "units", "fold_only", "reason"
    applied = {row["id"]: [row[column] for column in decided] for row in read_rows(job / "out.tsv")}
    assert applied == {name: [row[column] for column in decided] for name, row in own.items()}
    assert {"nn", "svm"} <= {row["answered_by"] for row in own.values()}
    assert "'=1+1" in own


def test_queries_without_a_hit_are_listed(job, punt):
    punt("evaluate", "small.punt", "--direction", "nn-only", "--rho1", 1, "--save-policy", "policy.json")
    (job / "ids.txt").write_text("d1005a_\nd1006a_\nstranger\n")
    assert punt("apply", "policy.json", "--nn", "nn.tsv", "--queries", "ids.txt", "-o", "out.tsv")[0] == 0
    rows = read_rows(job / "out.tsv")
    assert [(row["id"], row["answered_by"]) for row in rows] == [("d1005a_", ""), ("d1006a_", "nn"), ("stranger", "")]
    assert rows[0]["reason"] == "the nearest neighbour has no hit"


def test_two_files_spellings_of_a_query_are_joined(job, punt):
    write_rows(
        job / "nn.tsv",
        [("query", "target", "evalue"), ("d1006a_.pdb", "d1400a_", 1e-9), ("d1007a_.pdb", "d1401a_", 0.01)],
    )
    assert punt(*APPLY)[0] == 0
    assert len(read_rows(job / "out.tsv")) == 300


@pytest.mark.parametrize(
    ("hits", "cause"),
    [
        ([("query", "target", "bits"), ("q", "d1400a_", 50), ("q", "d1401a_", 40)], "E-value"),
        ([("query", "target", "score"), ("q", "d1400a_", 50), ("q", "d1401a_", 40)], "nn.tsv"),
        ([("query", "target", "evalue"), ("q", "d1400a_", 1e-9), ("q", "other", 1e-20)], "'other'"),
    ],
)
def test_other_scores_or_references_are_refused(job, punt, hits, cause):
    write_rows(job / "nn.tsv", [hits[0], *(("d1006a_", *hit[1:]) for hit in hits[1:])])
    earlier = "id\tpredicted\tanswered_by\tconfidence\n"
    (job / "out.tsv").write_text(earlier)
    status, _, said = punt(*APPLY)
    assert (status, (job / "out.tsv").read_text()) == (1, earlier)
    assert cause in said.splitlines()[-1]


def test_a_class_table_that_lacks_a_class_is_refused(job, punt):
    write_rows(job / "svm.tsv", [line.split("\t")[:-1] for line in (job / "svm.tsv").read_text().splitlines()])
    status, _, said = punt(*APPLY)
    assert (status, (job / "out.tsv").exists()) == (1, False)
    assert "svm.tsv: the table has no column for 1 of the policy's classes (b.1.6)" in said


def test_tune_writes_a_policy_that_evaluate_measures(job, punt):
    status, out, _ = punt(
        "tune", "small.punt", "--target-error", "10%", "--json", "-o", "tuned.json", "--cutoffs", "cut.tsv"
    )
    tuned = json.loads(out)
    assert status == 0
    assert tuned["error_interval"][0] <= tuned["error"] <= tuned["error_interval"][1]
    measured = json.loads(punt("evaluate", "small.punt", "--policy", "tuned.json", "--json")[1])
    assert measured["error"] <= 0.1
    assert measured["settings"] == tuned["settings"]
    assert {row["answer_if"] for row in read_rows(job / "cut.tsv")} <= {"<", ">"}
    punt_gui.save_study(small_study(seed=1), "other.punt")
    assert json.loads(punt("evaluate", "other.punt", "--policy", "tuned.json", "--json")[1])["answered"] > 0


def test_areas_rank_the_methods(job, punt):
    areas = json.loads(punt("evaluate", "small.punt", "--areas", "--json")[1])["areas"]
    assert 0 < areas["nn-first"] < areas["svm-only"] < 1


def test_no_policy_is_written_when_nothing_qualifies(job, punt):
    status, _, said = punt("tune", "small.punt", "--target-error", 0.01, "--confidence", 0.9, "-o", "none.json")
    assert (status, (job / "none.json").exists()) == (1, False)
    assert "lowest target that qualifies" in said


def test_a_target_that_no_cutoffs_meet_is_still_held_on_each_batch(punt, tmp_path, monkeypatch):
    """The test families overlap other classes too much for 2%. Near copies of references do not."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    centres = np.repeat(random.normal(size=(60, 12)), 8, axis=0) + random.normal(size=(480, 12)) * 0.9
    family = np.repeat(np.arange(480), 4)
    points, classes, is_known = centres[family] + random.normal(size=(1920, 12)) * 0.3, family // 8, family % 8 < 4
    known = np.flatnonzero(is_known)

    def write_hits(name, prefix, rows, noise=0.0):
        lines = ["query\ttarget\tbits"]
        for row in rows:
            bits = 200 / (1 + np.linalg.norm(points[known] - points[row] + noise * random.normal(size=12), axis=1))
            lines += [f"{prefix}{row}\td{known[at]}\t{bits[at]:.3f}" for at in np.argsort(-bits)[:30]]
        (tmp_path / name).write_text("\n".join(lines))

    write_hits("hits.tsv", "d", known)
    write_hits("remote.tsv", "q", np.flatnonzero(~is_known))
    write_hits("close.tsv", "q", known, noise=0.3)
    labels = (f"d{row}\tc{classes[row]}\tf{family[row]}\n" for row in known)
    (tmp_path / "labels.tsv").write_text("id\tclass\tfamily\n" + "".join(labels))
    punt("import", "--labels", "labels.tsv", "--nn", "hits.tsv", "-o", "s.punt")
    status, _, said = punt("tune", "s.punt", "--target-error", 0.02, "-o", "p.json")
    assert (status, punt_gui.load_policy("p.json").target_error) == (1, 0.02)
    assert "No setting qualifies" in said
    for name, fewest in (("remote.tsv", 0), ("close.tsv", 500)):
        punt("apply", "p.json", "--nn", name, "-o", "answers.tsv")
        given = [row for row in read_rows(tmp_path / "answers.tsv") if row["predicted"]]
        assert len(given) >= fewest
        assert sum(row["predicted"] != f"c{classes[int(row['id'][1:])]}" for row in given) <= 0.02 * len(given) + 1
    before = (tmp_path / "p.json").read_bytes()
    assert punt("tune", "s.punt", "--target-error", 0.01, "-o", "p.json")[0] == 1
    assert (tmp_path / "p.json").read_bytes() == before


def test_compare_lists_each_difference(job, punt):
    punt("evaluate", "small.punt", "--rho1", 0.02, "--save-policy", "once.json")
    assert punt("compare", "small.punt", "policy.json", "once.json", "-o", "diff.tsv")[0] == 0
    twice = json.loads(punt("evaluate", "small.punt", "--policy", "policy.json", "--json")[1])
    rows = read_rows(job / "diff.tsv")
    assert len(rows) == 300 - twice["answered"]
    assert {row["change"] for row in rows} <= {"unanswered → right", "unanswered → wrong"}


def test_report_is_self_contained_escaped_and_reproducible(job, punt):
    session = Session.open("small.punt")
    session.annotate("notes", "<b>x</b>", "<script>alert(1)</script>")
    session.save()
    assert punt("report", "small.punt", "--rho1", 0.02, "--override", "nn:a.1.1=1e-6", "-o", "r.html")[0] == 0
    page = (job / "r.html").read_text()
    assert not any(markup in page for markup in ("<script", "<b>x", "<i>study", 'src="http', "href="))
    assert "&lt;script&gt;" in page
    assert page.count("<img") >= 10
    assert punt(*shlex.split(unescape(page.split("<pre>")[1].split("</pre>")[0]))[1:])[0] == 0
    assert (job / "r.html").read_text() == page


def test_the_windows_corrections_and_setting_reach_the_command_line(job, punt):
    session = Session.open("small.punt")
    session.correct("d1010a_", "z.1.1")
    session.save()
    _, out, said = punt("evaluate", "small.punt", "--saved", "--json")
    assert json.loads(out) | {"settings": 0} == session.snapshot().outcome.to_json() | {"settings": 0}
    assert "corrected" in said
    assert punt("evaluate", "small.punt", "--original-labels")[2] == ""


def test_a_study_of_one_scorer(job, punt, small):
    punt_gui.save_study(small.with_scorers({"nn": None}), "svm.punt")
    assert json.loads(punt("evaluate", "svm.punt", "--rho1", 1, "--json")[1])["svm_share"] == 1
    assert punt("tune", "svm.punt", "--target-error", 0.2)[0] == 0
    assert "no nearest neighbour" in punt("evaluate", "svm.punt", "--direction", "nn-first")[2]
    assert "a table of 6 classes" in punt("info", "svm.punt")[1]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("evaluate missing.punt", "no such file"),
        ("evaluate small.punt --rho1 2", "from 0 to 1"),
        ("evaluate small.punt --rho1 nan", "from 0 to 1"),
        ("evaluate small.punt --policy nn.tsv", "nn.tsv: this is not a usable policy"),
        ("evaluate small.punt --policy policy.json --rho1 0", "either"),
        ("evaluate small.punt --override nn:nope=1", "no class 'nope'"),
        ("evaluate small.punt --predictions small.punt", "one of the input files"),
        ("evaluate small.punt --predictions no/folder.tsv", "cannot be written"),
        ("tune small.punt --target-error 5", "0.05 is 5%"),
        ("apply policy.json --nn nn.tsv -o out.tsv", "--svm"),
        ("apply policy.json --nn nn.tsv --svm svm.tsv -o nn.tsv", "one of the input files"),
        ("apply policy.json --sequences nn.tsv -o out.tsv", "--study"),
    ],
)
def test_refusals(job, punt, command, cause):
    status, out, said = punt(*command.split())
    assert (status, out) == (1, "")
    assert cause in said


def test_evaluate_loads_no_heavy_library(small_file):
    script = "import sys; from punt_gui.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script, "evaluate", small_file], capture_output=True, text=True
    ).stdout.split()
    assert "numpy" in loaded
    assert not {"PySide6", "polars", "scipy", "sklearn", "numba", "matplotlib"} & set(loaded)
