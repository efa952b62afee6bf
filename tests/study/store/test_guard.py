"""No output replaces an input, another output, a write-protected file or a file of another kind."""

import os
import shutil
from pathlib import Path

import pytest

import punt_gui
from punt_gui.cli.main import main
from punt_gui.core.errors import PuntError
from punt_gui.experiments.registry import EXPERIMENTS
from punt_gui.scorers.registry import SCORERS, make_scorer
from punt_gui.study.store.file_kinds import FileKind, head_of, kind_of
from punt_gui.study.store.tsv import write_tsv
from tests.samples import FIXTURES, write_plain_files

# Each command, and a file that it wrote earlier.
COMMANDS = {
    "tune s.punt --target-error 0.2 -o": "p.json",
    "tune s.punt --target-error 0.2 --cutoffs": "cutoffs.tsv",
    "evaluate s.punt --save-policy": "p.json",
    "evaluate s.punt --cutoffs": "cutoffs.tsv",
    "evaluate s.punt --predictions": "rows.tsv",
    "apply used.json --nn nn.tsv --svm svm.tsv -o": "answers.tsv",
    "compare s.punt used.json used.json -o": "changes.tsv",
    "report s.punt -o": "report.html",
    "fuse s.punt -o": "other.punt",
    "score lzw seqs.fa -o": "scores.tsv",
    "build --sequences seqs.fa -o": "other.punt",
    "release s.punt --sequences seqs.fa -o": "other.punt",
}
PEOPLES_FILES = ["labels.tsv", "svm.tsv", "seqs.fa", "ids.txt", "page.html", "s.punt.notes.json", "exported.json"]


@pytest.fixture(scope="module")
def originals(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("PUNT_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setattr("punt_gui.experiments.report.picture", lambda *_: b"")
        punt_gui.save_study(small, "s.punt")
        write_plain_files(small, folder, only_test=True)
        Path("seqs.fa").write_text(">a\nMKVLAAGIVG\n>b\nWHCKYMKVLA\n")
        Path("ids.txt").write_text("d1006a_\n")
        Path("page.html").write_text("<!doctype html><title>The lab</title>")
        shutil.copy(FIXTURES / "notes-1.json", "s.punt.notes.json")
        shutil.copy(FIXTURES / "notes-1.json", "exported.json")
        shutil.copy("s.punt", "other.punt")
        assert main(["evaluate", "s.punt", "--save-policy", "used.json"]) == 0
        for command, name in COMMANDS.items():
            assert Path(name).exists() or main([*command.split(), name]) == 0
    return folder


@pytest.fixture(autouse=True)
def folder(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "files"))
    monkeypatch.setattr("punt_gui.experiments.report.picture", lambda *_: b"")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(punt, command, cause):
    before = contents()
    status, out, said = punt(*command.split())
    assert (status, out, contents() == before) == (1, "", True), command
    assert cause in said
    assert said.count("\n") == 1, "work began before the refusal"


@pytest.mark.parametrize("command", COMMANDS)
def test_no_command_replaces_another_kind_of_file(punt, command):
    for name in {*PEOPLES_FILES, *COMMANDS.values()} - {COMMANDS[command]}:
        assert_refused(punt, f"{command} {name}", f"punt: {name}: ")


@pytest.mark.parametrize("command", list(COMMANDS)[:-2])
def test_a_command_replaces_its_earlier_output(punt, command):
    path = Path(COMMANDS[command])
    path.write_bytes(cut := path.read_bytes()[:200])
    inode = path.stat().st_ino
    assert punt(*command.split(), path)[0] == 0
    assert (path.stat().st_ino != inode, kind_of(head_of(path))) == (True, kind_of(cut))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_write_protected_file_stays(punt, command):
    Path(COMMANDS[command]).chmod(0o444)
    assert_refused(punt, f"{command} {COMMANDS[command]}", "write-protected")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("tune s.punt --target-error 0.2 -o same --cutoffs ./same", "two outputs"),
        ("evaluate s.punt --predictions same --save-policy ../files/same", "two outputs"),
        ("evaluate s.punt --policy p.json --save-policy p.json", "input"),
        ("evaluate s.punt --policy p.json --save-policy link", "input"),
        ("evaluate s.punt --policy p.json --save-policy hard", "input"),
        ("apply p.json --nn nn.tsv --svm svm.tsv --queries answers.tsv -o answers.tsv", "input"),
        ("apply p.json --nn nn.tsv --svm svm.tsv --svm-rows answers.tsv -o answers.tsv", "input"),
        ("roc --scores nn.tsv --scores-rows figures/sw-sweep.tsv --labels labels.tsv --figures figures", "input"),
        ("fuse s.punt -o s.punt", "input"),
        ("tune other.punt --target-error 0.2 -o other.punt.notes.json", "the notes of other.punt"),
        ("evaluate s.punt --cutoffs new.tsv --save-policy labels.tsv", "labels.tsv"),
        ("evaluate s.punt --cutoffs figures", "it is a folder"),
        ("evaluate s.punt --cutoffs " + "x" * 300, "cannot be written"),
        ("report s.punt -o same --figures same", "the figures need"),
        ("report s.punt -o figures/flow-1.svg --figures figures", "the figures need"),
        ("report s.punt -o new.html --figures labels.tsv", "cannot be made"),
        ("report s.punt -o new.html --figures figures", "plots-2.tsv"),
        ("roc 3pgk --figures figures", "sw-sweep.tsv"),
    ],
)
def test_clashes(punt, command, cause):
    Path("link").symlink_to("p.json")
    os.link("p.json", "hard")
    Path("figures").mkdir()
    for name in ("plots-2.tsv", "sw-sweep.tsv"):
        shutil.copy("labels.tsv", Path("figures", name))
    assert_refused(punt, command, cause)


@pytest.mark.parametrize("scorer", SCORERS)
def test_every_scorer_s_table_is_known(scorer):
    header = f"query\ttarget\t{make_scorer(scorer).measure}\n"
    assert kind_of(header.encode()) is FileKind.SCORES


def test_an_empty_file_and_a_device_are_written(punt):
    Path("empty").touch()
    assert (
        punt("evaluate", "s.punt", "--save-policy", "empty", "--cutoffs", os.devnull, "--predictions", os.devnull)[0]
        == 0
    )
    assert punt_gui.load_policy("empty").rules


def test_python_is_guarded_too(small):
    policy, before = punt_gui.load_policy("p.json"), contents()
    writers = [
        lambda path: punt_gui.save_study(small, path),
        lambda path: punt_gui.save_policy(policy, path),
        lambda path: punt_gui.export_cutoffs(policy, path),
        lambda path: punt_gui.write_report(small, path),
        punt_gui.apply_policy(policy, "nn.tsv", "svm.tsv").save,
        lambda path: punt_gui.save_figure(punt_gui.experiment(small, "flow").figures[0], path),
        lambda path: write_tsv(path, ("id", "other"), []),
    ]
    for write in writers:
        with pytest.raises(PuntError, match=r"labels\.tsv: .* not replaced"):
            write("labels.tsv")
    assert contents() == before


def test_every_figure_can_be_saved_again(small):
    figures = [
        figure
        for name, experiment in EXPERIMENTS.items()
        if experiment.applies(small)
        for figure in punt_gui.experiment(small, name).figures
    ]
    for figure in figures:
        punt_gui.save_figure(figure, "plot.tsv")
        assert kind_of(head_of(Path("plot.tsv"))) is FileKind.PLOT_NUMBERS
    for name in ("plot.png", "plot.svg", "plot.pdf") * 2:
        punt_gui.save_figure(figures[0], name)
