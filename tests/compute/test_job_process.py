import os
import subprocess
import sys
import time
from functools import partial

import pytest

from punt_gui.compute import job_process
from punt_gui.compute.job_process import in_process
from punt_gui.core.errors import Cancelled, PuntError
from punt_gui.core.progress import silent
from tests import jobs


def test_progress_notes_and_the_result_come_from_another_process():
    steps, notes = [], []
    child = in_process(jobs.chatty, notes.append)(lambda *step: steps.append(step))
    assert child != os.getpid()
    assert (("Half way", 0.5) in steps, notes) == (True, ["a remark"])


@pytest.mark.parametrize(
    ("job", "kind", "words"),
    [
        (partial(jobs.failing, PuntError("line 3 is bad")), PuntError, "^line 3 is bad$"),
        (partial(jobs.failing, KeyError("oops")), RuntimeError, "KeyError: 'oops'"),
        (jobs.crashing, PuntError, "stopped without a result .status 9."),
    ],
)
def test_a_refusal_a_fault_and_a_crash_are_told_apart(job, kind, words):
    with pytest.raises(kind, match=words):
        in_process(job)(silent)


def cancel_once_writing(step, done):
    if step == "Writing":
        raise Cancelled


def test_a_cancelled_job_leaves_no_file(tmp_path):
    with pytest.raises(Cancelled):
        in_process(partial(jobs.writing_for_ever, tmp_path / "out"))(cancel_once_writing)
    assert not list(tmp_path.iterdir())


def test_a_job_that_does_not_listen_is_ended(monkeypatch):
    monkeypatch.setattr(job_process, "_GRACE_SECONDS", 0.1)
    notes = []
    with pytest.raises(Cancelled):
        in_process(jobs.deaf, notes.append)(cancel_once_writing)
    with pytest.raises(ProcessLookupError):
        os.kill(int(notes[0]), 0)


def test_a_script_is_not_run_again_and_its_job_ends_with_it(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "script.py").write_text(
        f"import functools, os, sys; sys.path[:0] = {sys.path!r}; print('once', flush=True)\n"
        "from punt_gui.compute.job_process import in_process; from tests import jobs\n"
        "work = in_process(functools.partial(jobs.writing_for_ever, 'out/file'))\n"
        "work(lambda step, done: step == 'Writing' and os._exit(0))\n"
    )
    assert subprocess.run([sys.executable, "script.py"], cwd=tmp_path, stdout=subprocess.PIPE).stdout == b"once\n"
    deadline = time.monotonic() + 60
    while list((tmp_path / "out").iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not list((tmp_path / "out").iterdir())
