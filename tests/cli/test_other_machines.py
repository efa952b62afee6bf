"""Code pages, terminals, options given twice, and machines with nowhere to write."""

import os
import subprocess
import sys

import pytest

from punt_gui.compute.programs import Program
from tests.scorers.proteins import proteins, write_fasta

PUNT = "import sys; from punt_gui.cli.main import main; sys.exit(main())"


def run(*words, before="", stderr=subprocess.PIPE, **environment):
    command = [sys.executable, "-c", before + PUNT, *words]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=stderr, env=os.environ | environment, check=True)


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_output_in_a_code_page_spells_out_what_it_lacks(small_file, encoding):
    assert "NN -> SVM, class-specific, rho1 = 0" in run(
        "evaluate", small_file, PYTHONIOENCODING=encoding
    ).stdout.decode(encoding)
    assert b"scorer's rho" in run("evaluate", "--help", PYTHONIOENCODING=encoding).stdout


def test_other_letters_are_escaped_and_utf_8_is_left_alone(small_file):
    assert rb"\u86cb" in run("correct", small_file, "d1010a_=蛋", PYTHONIOENCODING="cp1252").stdout
    assert "NN → SVM" in run("evaluate", small_file, PYTHONIOENCODING="utf-8").stdout.decode()


@pytest.mark.parametrize(
    "command",
    [
        "import --labels l.tsv --svm a.csv --svm b.csv -o s.punt",
        "import --labels l.tsv --svm a.csv -o s.punt --output=t.punt",
        "import --labels l.tsv --svm a.csv -o s.punt --seed 0 --see 1",
        "apply p.json --nn a.m8 --nn b.m8 -o out.tsv",
        "tune sequence --target-error 0.05 --target-error 0.1",
        "evaluate sequence --rho1 0 --rho1 0",
    ],
)
def test_an_option_given_twice_is_refused(punt, command):
    status, _, said = punt(*command.split())
    assert status == 2 and "is given twice" in said


def test_overrides_may_be_repeated_but_not_for_one_class(small_file, punt):
    assert punt("evaluate", small_file, "--override", "nn:a.1.1=1", "--override", "svm:a.1.1=1")[0] == 0
    assert "twice" in punt("evaluate", small_file, "--override", "nn:a.1.1=1", "--override", "nn:a.1.1=punt")[2]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_bar_and_notes_on_lines_of_their_own(small_file, punt):
    import termios

    punt("correct", small_file, "d1010a_=z")
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    run("evaluate", small_file, stderr=theirs)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours), os.close(theirs)
    assert "Reading the study   0% |" in shown and "\rpunt: 1 labels are corrected" in shown
    assert shown.split("\r")[-2].isspace()


@pytest.mark.skipif(sys.platform != "linux", reason="moves the folders by Linux's variables")
def test_a_build_with_a_read_only_install_and_no_home(tmp_path, monkeypatch):
    """Nothing can be made inside a plain file, even by an administrator."""
    monkeypatch.delenv("PUNT_HOME")
    fasta = write_fasta(tmp_path / "in.fa", proteins())
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "NUMBA_CACHE_DIR"), str(fasta / "home"))
    in_tree = "getattr(c, 'InTreeCacheLocator', None) or c._InTreeCacheLocator"  # Numba 0.61 has the second name.
    read_only = f"import numba.core.caching as c; ({in_tree}).from_function = lambda *_: None; "
    words = "build", "--sequences", fasta, "--nn", "lzw", "--svm", "none", "-o", tmp_path / "s.punt"
    assert b"Wrote" in run(*words, before=read_only, TMPDIR=str(tmp_path), **homes).stdout
    assert b"answered" in run("evaluate", tmp_path / "s.punt", **homes).stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.fa", "s.punt"]


def test_blast_is_told_not_to_report_its_use(monkeypatch):
    monkeypatch.delenv("BLAST_USAGE_REPORT", raising=False)
    said = Program(sys.executable, "", "").run("-c", "import os; print(os.environ['BLAST_USAGE_REPORT'])")
    assert (said, os.environ.get("BLAST_USAGE_REPORT")) == ("false\n", None)
