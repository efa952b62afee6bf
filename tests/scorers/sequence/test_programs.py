import subprocess
import sys
import threading
from contextvars import copy_context

import numpy as np
import pytest

import punt_gui
from punt_gui.compute.programs import STOP, Program
from punt_gui.core.errors import Cancelled, PuntError
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.sequence.psiblast import PsiBlast
from tests.scorers.proteins import dense, domains_of, needs_blast, needs_mmseqs, proteins, write_fasta

ODD_IDS = ["sp|P1|A_B", "gi|12|ref|x", "lcl|7", "12345", "é\"q'", "a,b;c$(d)", "x" * 80, "pdb|1abc|A"]
SEARCHES = [pytest.param(name, marks=needs_blast) for name in ("blast", "psiblast")]


@pytest.mark.parametrize("name", [*SEARCHES, pytest.param("mmseqs", marks=needs_mmseqs)])
def test_odd_ids_and_hopeless_sequences_come_back_unchanged(name, tmp_path):
    domains = [Domain(odd, each.sequence) for odd, each in zip(ODD_IDS, proteins()[::6], strict=False)]
    domains += domains_of(["XXXXXXXX", "A"])
    ids, scores = punt_gui.score_all(name, write_fasta(tmp_path / "in.fa", domains))
    assert ids.tolist() == scores.targets.tolist() == [domain.id for domain in domains]
    table = dense(scores) * (1 if scores.higher_is_better else -1)
    assert not np.isnan(table[:8, :8].diagonal()).any()
    assert set(np.nanargmax(table[:2], axis=1)) <= {0, 1}
    assert np.isnan(table[8:]).all()


@needs_blast
def test_psiblast_gives_each_query_what_a_run_of_its_own_gives(tmp_path):
    domains = proteins()
    found = PsiBlast().search([domains[0], Domain("x", "XXX"), domains[20], domains[0]], domains)
    write_fasta(tmp_path / "db.fa", domains_of(domain.sequence for domain in domains))
    write_fasta(tmp_path / "q.fa", [domains[20]])
    subprocess.run(["makeblastdb", "-in", "db.fa", "-dbtype", "prot"], cwd=tmp_path, check=True, capture_output=True)
    words = "psiblast -query q.fa -db db.fa -num_iterations 3 -inclusion_ethresh 0.005 -out_ascii_pssm pssm"
    words += " -save_pssm_after_last_round -outfmt 7"
    report = subprocess.run(words.split(), cwd=tmp_path, check=True, capture_output=True, text=True).stdout
    hits = [line.split("\t") for line in report.rpartition("# Iteration")[2].splitlines() if "\t" in line]
    mine = found["row"] == 2
    assert dict(zip(found["column"][mine], found["value"][mine], strict=True)) == {
        int(hit[1][1:]): float(hit[10]) for hit in reversed(hits)
    }
    lines = (tmp_path / "pssm").read_text().splitlines()[3 : 3 + len(domains[20])]
    profile = found["profiles"][len(domains[0]) + 3 :][: len(domains[20])]
    assert profile.tolist() == [list(map(int, line.split()[2:22])) for line in lines]


@pytest.mark.parametrize(
    ("name", "package"), [("blast", "ncbi-blast"), ("profile", "ncbi-blast"), ("mmseqs", "mmseqs2")]
)
def test_a_missing_program_names_its_package(name, package, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PuntError, match=f"Install the package {package}"):
        punt_gui.build_study(write_fasta(tmp_path / "in.fa", proteins()), svm=name)


def test_a_failing_program_is_quoted():
    with pytest.raises(PuntError, match="status 1: out of luck"):
        Program(sys.executable, "", "").run("-c", "raise SystemExit('out of luck')")


def test_a_running_program_is_ended_on_cancel():
    stop, context = threading.Event(), copy_context()
    context.run(STOP.set, stop)
    threading.Timer(0.1, stop.set).start()
    with pytest.raises(Cancelled):
        context.run(Program(sys.executable, "", "").run, "-c", "import time; time.sleep(600)")
