import signal
import subprocess
import sys

import pytest

import punt_gui
from tests.scorers.proteins import proteins, write_fasta

KILLED_BUILD = """
import os, signal, sys, punt_gui
def progress(step, done):
    if runner.computed >= 5:
        os.kill(os.getpid(), signal.SIGKILL)
runner = punt_gui.Runner(jobs=1, progress=progress)
punt_gui.build_study(sys.argv[1], runner=runner)
"""


@pytest.fixture
def fasta(tmp_path):
    return write_fasta(tmp_path / "in.fa", proteins())


def test_a_killed_build_resumes_and_gives_the_same_file(punt, fasta, tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED_BUILD, fasta]).returncode == -signal.SIGKILL
    resumed, fresh = punt_gui.Runner(), punt_gui.Runner(cache=tmp_path / "fresh")
    for runner in (resumed, fresh):
        punt_gui.build_study(fasta, runner=runner)
    assert resumed.computed <= fresh.computed - 5
    status, out, _ = punt("build", "--sequences", fasta, "-o", tmp_path / "a.punt")
    assert status == 0 and "Smith-Waterman" in out
    punt("build", "--sequences", fasta, "-o", tmp_path / "b.punt", "--cache", tmp_path / "third", "--jobs", 1)
    assert (tmp_path / "a.punt").read_bytes() == (tmp_path / "b.punt").read_bytes()


def test_another_study_gives_its_split(punt, fasta, tmp_path):
    punt("build", "--sequences", fasta, "--seed", 7, "--svm", "none", "-o", tmp_path / "a.punt")
    punt("build", "--sequences", fasta, "--labels", tmp_path / "a.punt", "--nn", "lzw", "-o", tmp_path / "b.punt")
    first, second = (punt_gui.load_study(tmp_path / name).labels for name in ("a.punt", "b.punt"))
    assert first.splits.tolist() == second.splits.tolist()


def test_score_writes_every_pair_in_the_queries_order(punt, tmp_path):
    (tmp_path / "q.fa").write_text(">sp|P1|Z\nwwcc-\nhh*\n>a\nWWUUHO\n>=1\nBZX\n")
    (tmp_path / "t.fa").write_text(">short\nWW\n>long\nWWCCHH\n")
    status, *_ = punt("score", "sw", tmp_path / "q.fa", "--against", tmp_path / "t.fa", "-o", tmp_path / "s.tsv")
    assert status == 0
    assert [line.split("\t") for line in (tmp_path / "s.tsv").read_text().splitlines()] == [
        ["query", "target", "raw-score"],
        *(["sp|P1|Z", "long", "56.0"], ["sp|P1|Z", "short", "22.0"]),
        *(["a", "long", "48.0"], ["a", "short", "22.0"]),
        *(["'=1", "short", "0.0"], ["'=1", "long", "0.0"]),
    ]
    punt("score", "lzw", tmp_path / "q.fa", "--keep", 1, "-o", tmp_path / "s.tsv")
    assert len((tmp_path / "s.tsv").read_text().splitlines()) == 4


@pytest.mark.parametrize(
    ("extra", "words", "message"),
    [
        (">p0_000 a.1.1.1\nWWW\n", [], "p0_000"),
        (">hollow a.1.1.1\n", [], "hollow has no sequence"),
        (">gene a.1.1.1\nacgtacgtnnacgtagctagc\n", [], "gene holds nucleotides"),
        (">giant a.1.1.1\n" + "W" * 50_001, [], "giant has 50,001 residues"),
        (">plain\nWWW\n", [], "plain has no SCOP code"),
        ("", ["--nn", "fasta"], "no scorer 'fasta'"),
        ("", ["--nn", "mammoth"], "needs Cα coordinates"),
        ("", ["--labels", "sequence"], "none of its ids"),
        ("", ["--profile-db", "nr"], "only the scorers psiblast and profile"),
        ("", ["--jobs", 0], "at least 1"),
        ("", ["-o", "in.fa"], "one of the input files"),
        ("", ["-o", "nowhere/x.punt"], "cannot be written"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_by_name(punt, fasta, monkeypatch, extra, words, message):
    monkeypatch.chdir(fasta.parent)
    fasta.write_text(fasta.read_text() + extra)
    output = [] if "-o" in words else ["-o", "x.punt"]
    status, _, error = punt("build", "--sequences", "in.fa", *output, *words)
    assert status == 1 and message in error
    assert [path.name for path in fasta.parent.iterdir()] == ["in.fa"]
