"""Every feature through the command line, Python and the window, at a usual size and at ten times that."""

import gzip
import json
import shlex
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from itertools import islice
from pathlib import Path

from benchmarks import synthetic
from benchmarks.harness import DATA, PUNT, ROOT, measure_process
from punt_gui.scorers.embedding.checkpoint import installed
from punt_gui.scorers.registry import SCORERS

HEADER = ("feature", "command line", "Python", "window", "longest block")
ROWS, QUERIES, TARGETS = 10_000, 12, 24

# Each feature's command, and its call in Python. Both are timed as whole processes, start-up included.
STUDY = "p.load_study('s.punt')"
FEATURES = {
    "import": (
        "import --labels labels.tsv --nn nn.tsv --svm svm.tsv -o s.punt",
        "p.make_study('labels.tsv', 'nn.tsv', 'svm.tsv')",
    ),
    "open": ("evaluate s.punt", f"p.evaluate({STUDY}, p.Settings())"),
    "tune": ("tune s.punt --target-error 0.1 -o p.json", f"p.tune({STUDY}, p.Goal(0.1))"),
    "apply": (
        "apply p.json --nn nn.tsv --svm svm.tsv -o a.tsv",
        "p.apply_policy(p.load_policy('p.json'), 'nn.tsv', 'svm.tsv').save('a.tsv')",
    ),
    "compare": ("compare s.punt p.json p.json", f"p.compare_policies({STUDY}, *[p.load_policy('p.json')] * 2)"),
    "report": ("report s.punt -o r.html", f"p.write_report({STUDY}, 'r.html')"),
    "build": ("build --sequences build.fa -o b.punt", "p.build_study('build.fa')"),
    **{
        f"experiment: {name}": ("", f"p.experiment({STUDY}, '{name}')")
        for name in ("table", "flow", "thresholds", "errors", "areas", "share", "kinds", "size", "roc")
    },
}
for scorer, entry in SCORERS.items():
    if scorer != "esm" or installed():
        given, against = ("queries", "targets") if entry.structural else ("queries.fa", "targets.fa")
        FEATURES[f"score {scorer}"] = (
            f"score {scorer} {given} --against {against} -o x.tsv",
            f"p.score_all('{scorer}', '{given}', '{against}')",
        )


def write_inputs(folder: Path, scale: int) -> None:
    synthetic.write_files(synthetic.study(ROWS * scale, 1000, ROWS * scale // 5, seed=scale), folder)
    records = [
        f">{text}" for text in gzip.decompress((DATA / "astral40-2.06.fa.gz").read_bytes()).decode().split("\n>")[1:]
    ]
    for name, part in (
        ("queries", records[7::50][: QUERIES * scale]),
        ("targets", records[::50][:TARGETS]),
        ("build", records[: 150 * scale]),
    ):
        (folder / f"{name}.fa").write_text("\n".join(part) + "\n")
    with tarfile.open(DATA / "scop40mini-1.69" / "backbones.tar.xz") as archive:
        files = (member for member in archive if member.isfile())
        for name, count in (("targets", TARGETS), ("queries", QUERIES * scale // 3)):
            (folder / name).mkdir()
            for member in islice(files, count):
                (folder / name / Path(member.name).name).write_bytes(archive.extractfile(member).read())


def fresh(command: list) -> str:
    """With an empty cache."""
    with tempfile.TemporaryDirectory() as home:
        usage = measure_process(["env", f"PUNT_HOME={home}", "PUNT_RECIPE=plain", *command], Path.cwd())
    return f"{usage.seconds:.2g} s, {usage.megabytes:.0f} MB"


def measure(scale: int) -> dict[str, list[str]]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs(Path(folder), scale)
        cells = {
            name: [
                command and fresh([PUNT, *shlex.split(command)]),
                fresh([sys.executable, "-c", f"import punt_gui as p; {call}"]),
            ]
            for name, (command, call) in FEATURES.items()
        }
        env = ["env", f"PUNT_HOME={folder}", "PUNT_RECIPE=plain", f"PYTHONPATH={ROOT}"]
        window = measure_process([*env, sys.executable, "-m", "benchmarks.gestures"], Path(folder))
    for name, (total, block) in json.loads(window.output.splitlines()[-1]).items():
        cells[name] = [
            *cells.get(name, ["", ""]),
            f"{total:.2g} s",
            f"{1000 * block:.0f} ms{' MISSED' * (block > 0.1)}",
        ]
    return cells | {"the window's peak memory": ["", "", f"{window.megabytes:.0f} MB"]}


def run() -> Iterator[str]:
    small, large = measure(1), measure(10)
    for name in small:
        cells = [usual and f"{usual} → {tenfold}" for usual, tenfold in zip(small[name], large[name], strict=True)]
        yield f"| {' | '.join([name, *cells, '', ''][: len(HEADER)])} |"
