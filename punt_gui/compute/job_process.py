"""Runs one long job in a process of its own, so that its libraries, memory and crashes stay out of the window's.

The job and its messages travel pickled over pipes between Punt and its own child, and never through a file. Closing
the child's input cancels it, so it also stops if the window dies. `multiprocessing` would not do: it runs a user's
script again in the child.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, Any, Literal, NamedTuple, TypeVar

from punt_gui.core.arguments import naming_flags
from punt_gui.core.errors import Cancelled, PuntError
from punt_gui.core.progress import Note, Progress

T = TypeVar("T")
BUNDLE_FLAG = "--serve-job"  # Makes a desktop bundle's program, which is no Python, call `serve`.
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 3.0  # For a cancelled job to end its programs and remove its temporary files.


class JobMessage(NamedTuple):
    kind: Literal["progress", "note", "result", "refusal", "fault", "silence"]
    content: Any = None


def in_process(job: Callable[..., T], note: Note | None = None) -> Callable[[Progress], T]:
    """Work that calls `job(progress=...)` in a new process and waits for it; with `note`, `job` gets that too.

    `job` and its result must be picklable: use a `partial` of a function at the top of a module.
    """
    return partial(_run, job, note)


def _command() -> list[str]:
    return [sys.executable, BUNDLE_FLAG] if getattr(sys, "frozen", False) else [sys.executable, "-P", "-m", __name__]


def _environment() -> dict[str, str]:
    if getattr(sys, "frozen", False):
        return os.environ | {"PYINSTALLER_RESET_ENVIRONMENT": "1"}
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}


def _run(job: Callable[..., T], note: Note | None, progress: Progress) -> T:
    step: tuple[str, float | None] = "Starting", None
    progress(*step)
    messages: queue.SimpleQueue[JobMessage] = queue.SimpleQueue()
    no_console = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    try:
        child = subprocess.Popen(
            _command(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_environment(), creationflags=no_console
        )
    except OSError as error:
        raise PuntError(f"Punt could not start a process for this work ({error.strerror})") from error
    assert child.stdin and child.stdout
    threading.Thread(target=_listen, args=(child.stdout, messages), daemon=True).start()
    try:
        with suppress(OSError):  # The child has died, which its silence will tell.
            pickle.dump((job, note is not None), child.stdin, pickle.HIGHEST_PROTOCOL)
            child.stdin.flush()
        while True:
            with suppress(queue.Empty):
                kind, content = messages.get(timeout=_POLL_SECONDS)
                if kind == "progress":
                    step = content
                elif kind == "note" and note:
                    note(content)
                else:
                    return _outcome(JobMessage(kind, content), child)
            progress(*step)
    finally:
        _end(child)


def _listen(pipe: IO[bytes], messages: queue.SimpleQueue[JobMessage]) -> None:
    with pipe:
        try:
            while True:
                messages.put(JobMessage(*pickle.load(pipe)))
        except (EOFError, pickle.UnpicklingError):
            messages.put(JobMessage("silence"))
        except Exception:
            messages.put(JobMessage("fault", traceback.format_exc()))


def _outcome(message: JobMessage, child: subprocess.Popen[bytes]) -> Any:
    if message.kind == "result":
        return message.content
    if message.kind == "refusal":
        raise PuntError(message.content)
    if message.kind == "fault":
        raise RuntimeError(message.content)
    _end(child)
    raise PuntError(
        f"the work stopped without a result (status {child.returncode}), perhaps for lack of memory; "
        "what is open in the window is unharmed"
    )


def _end(child: subprocess.Popen[bytes]) -> None:
    assert child.stdin
    with suppress(OSError):
        child.stdin.close()
    try:
        child.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        child.kill()
        child.wait()


def _private_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """The pipes from and to the parent, moved to where no library or outside program can read or print to them."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return pipes


def _watch(orders: IO[bytes], cancelled: threading.Event) -> None:
    os.read(orders.fileno(), 1)  # Returns when the parent closes its end.
    cancelled.set()
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


def serve() -> int:
    """The child's side."""
    orders, replies = _private_pipes()
    cancelled, one_at_a_time = threading.Event(), threading.Lock()

    def send(kind: str, content: Any) -> None:
        with one_at_a_time:
            try:
                pickle.dump((kind, content), replies, pickle.HIGHEST_PROTOCOL)
                replies.flush()
            except BrokenPipeError:
                raise Cancelled from None

    def progress(step: str, done: float | None) -> None:
        if cancelled.is_set():
            raise Cancelled
        send("progress", (step, done))

    with suppress(Cancelled), naming_flags():
        try:
            job, takes_note = pickle.load(orders)
            threading.Thread(target=_watch, args=(orders, cancelled), daemon=True).start()
            send("result", job(progress=progress, **({"note": partial(send, "note")} if takes_note else {})))
        except PuntError as refusal:
            send("refusal", str(refusal))
        except Cancelled:
            raise
        except Exception:
            send("fault", traceback.format_exc())
    return 0


if __name__ == "__main__":
    sys.exit(serve())
