"""The manual's examples run, on small files of the names that they use, and its links lead somewhere."""

import argparse
import re
import runpy
import shlex
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import punt_gui
from tests.samples import write_plain_files

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def folder(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for prefix in ("new-", ""):
        write_plain_files(small, tmp_path, only_test=bool(prefix))
        Path("nn.tsv").rename(f"{prefix}hits.m8")
        Path(f"{prefix}margins.csv").write_text(Path("svm.tsv").read_text().replace("\t", ","))
    Path("new-ids.txt").write_text("\n".join(small.labels.ids[:300]))
    random, letters = np.random.default_rng(0), np.array(list("ACDEFGHIKLMNPQRSTVWY"))
    records = []
    for code in range(4):
        ancestor = random.choice(letters, 50)
        for member in range(20):
            sequence = np.where(random.random(50) < 0.3, random.choice(letters, 50), ancestor)
            records.append(f">d{code}x{member} a.{code + 1}.1.{member // 4 + 1}\n{''.join(sequence)}\n")
    Path("domains.fa").write_text("".join(records))
    Path("new.fa").write_text("".join(records[::9]).replace(">d", ">n"))


def commands(text):
    lines = re.findall(r"^ *punt (?!COMMAND)(.+)$", re.sub(r"\\\n", " ", text), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def has_inputs(words):
    outputs = {word for flag, word in pairwise(words) if flag in ("-o", "--cutoffs", "--predictions")}
    files = [word for word in words if re.fullmatch(r"\S*\w\.[a-z][\w.]*|\w+/", word) and word not in outputs]
    return all(Path(name).exists() for name in files) and "--scheduler" not in words and words[0] != "fetch"


class Parsed(Exception):
    pass


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, folder, punt, monkeypatch):
    """A command on data that the reader must fetch is only parsed, and so is one on the bundled pack."""
    text, parse = page.read_text(), argparse.ArgumentParser.parse_args

    def parse_only(parser, words):
        raise Parsed(parse(parser, words))

    for words in commands(text):
        must_run = page.name in ("README.md", "walkthrough.md", "commands.md")
        if (must_run or has_inputs(words)) and words[0] != "annotate" and words[:2] != ["score", "best"]:
            status, _, said = punt(*words)
            assert status == 0, (words, said)
        else:
            with monkeypatch.context() as patch, pytest.raises(Parsed):
                patch.setattr(argparse.ArgumentParser, "parse_args", parse_only)
                punt(*words)
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(compile(code, page.name, "exec"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, section in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if section:
            assert section in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
                for title in re.findall(r"^#+ (.+)", path.read_text(), re.M)
            ]


def test_the_api_reference_is_current():
    reference = runpy.run_path(str(ROOT / "packaging" / "api_reference.py"))["reference"]
    assert (ROOT / "docs" / "api.md").read_text("utf-8") == reference(), "run `make api`"


@pytest.mark.parametrize(("name", "domains"), [("sequence-best", "sequences"), ("structure-best", "structures")])
def test_the_readme_s_headline_figures(name, domains):
    readme = " ".join((ROOT / "README.md").read_text("utf-8").split())
    target = int(re.search(r"tuned for (\d+)% error", readme)[1]) / 100
    tuning = punt_gui.tune(punt_gui.load_study(name), punt_gui.Goal(error=target))
    assert f"{tuning.coverage.value:.0%} of {domains} ({tuning.error.value:.1%} wrong)" in readme
