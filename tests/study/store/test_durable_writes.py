"""Whatever stops a write, the earlier file stays whole."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's resource limits and signals")

PRELUDE = """
import os, resource, shutil, signal, sys
import punt_gui as p
from punt_gui.plotting.drawing import save_figure
from punt_gui.predicting.on_test_rows import predict_test_rows
from punt_gui.experiments.report import write_report
from punt_gui.study.curation import Curation, write_curation
study = p.load_study(sys.argv[1]); policy = p.make_policy(study, p.Settings())
figure = p.experiment(study, "flow").figures[0]
writes = {
    "a.punt": lambda path: p.save_study(study, path),
    "policy.json": lambda path: p.save_policy(policy, path),
    "notes.json": lambda path: write_curation(Curation(p.Settings()), path),
    "cutoffs.tsv": lambda path: p.export_cutoffs(policy, path),
    "answers.tsv": predict_test_rows(study, policy).save,
    "plot.svg": lambda path: save_figure(figure, path),
    "report.html": lambda path: write_report(study, path),
}
sys.modules["punt_gui.experiments.report"].picture = lambda *_: b""  # Drawing is slow, and is not what is tested.
for name, write in writes.items():  # Loads all that a write needs, which another user might not be able to read.
    write(f"{sys.argv[1]}.{name}")
    shutil.copy(f"{sys.argv[1]}.{name}", f"{sys.argv[2]}/{name}")
    os.chmod(f"{sys.argv[2]}/{name}", 0o666)
os.chdir(sys.argv[2])
for name, write in writes.items():
    if os.fork():
        print(name, os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
        continue
    FAULT
    try:
        write(name)
    except p.PuntError as error:
        print(error, flush=True)
    os._exit(0)
"""
NAMES = ["a.punt", "policy.json", "notes.json", "cutoffs.tsv", "answers.tsv", "plot.svg", "report.html"]
LIMIT = "resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))"
NO_CORE = "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"
FAULTS = {
    "killed": f"{NO_CORE}; signal.signal(signal.SIGXFSZ, signal.SIG_DFL); {LIMIT}",
    "full": LIMIT,
    "read-only": "os.chmod('.', 0o555); os.getuid() or os.setuid(65534)",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_earlier_file_is_whole(small_file, tmp_path, fault):
    folder = tmp_path / "out"
    folder.mkdir()
    script = PRELUDE.replace("FAULT", FAULTS[fault])
    said = subprocess.run([sys.executable, "-B", "-c", script, small_file, folder], capture_output=True, text=True)
    folder.chmod(0o755)
    for name in NAMES:
        assert (folder / name).read_bytes() == small_file.with_name(f"small.punt.{name}").read_bytes()
    for name in NAMES[: 5 if fault == "read-only" else None]:  # Another user may not read the fonts or the template.
        expected = f"{name} -25" if fault == "killed" else f"{name}: cannot be written"
        assert expected in said.stdout, said.stderr
    if fault != "killed":
        assert "free some space, or choose a folder" in said.stdout
        assert sorted(path.name for path in folder.iterdir()) == sorted(NAMES)
