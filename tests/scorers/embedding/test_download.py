import socket
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest

from punt_gui.core.errors import Cancelled, PuntError
from punt_gui.core.progress import silent
from punt_gui.scorers.embedding import download
from punt_gui.scorers.embedding.checkpoint import find_checkpoint
from punt_gui.scorers.embedding.download import hub_file

hub = pytest.importorskip("huggingface_hub", reason="needs the esm extra")
constants = pytest.importorskip("huggingface_hub.constants")
HALF = bytes(constants.DOWNLOAD_CHUNK_SIZE)


def uncancellable(**_):
    raise AssertionError("a download by Xet cannot be cancelled")


@pytest.fixture
def resume(tmp_path, monkeypatch):
    """A hub with one file, whose download stalls half way until this event is set. It offers Xet too."""
    resume = Event()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if not self.path.endswith("weights"):
                return self.send_error(404)
            self.send_response(200)
            for header in (("X-Repo-Commit", "a" * 40), ("ETag", '"b"'), ("Content-Length", str(2 * len(HALF)))):
                self.send_header(*header)
            self.send_header("X-Xet-Hash", "c" * 64)
            self.send_header("X-Xet-Refresh-Route", f"http://127.0.0.1:{self.server.server_port}/token")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(HALF)
            resume.wait(30)
            self.wfile.write(HALF)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        local = partial(hub.hf_hub_download, endpoint=f"http://127.0.0.1:{server.server_port}", token=False)
        monkeypatch.setattr(hub, "hf_hub_download", local)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("huggingface_hub.file_download.xet_get", uncancellable)
        yield resume
        resume.set()
        server.shutdown()


def test_a_download_reports_its_size_and_share_and_is_made_once(resume, monkeypatch):
    steps = {}

    def progress(step, done):
        steps[done] = step
        if done:
            resume.set()

    path = hub_file("lab/model", "weights", progress)
    assert path.read_bytes() == 2 * HALF and steps[0.5] == f"Downloading model ({2 * len(HALF) / 1e6:.0f} MB)"
    monkeypatch.setattr(hub, "hf_hub_download", None)
    assert hub_file("lab/model", "weights", silent) == path


def test_a_stalled_download_can_be_cancelled(resume):
    def progress(step, done):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        hub_file("lab/model", "weights", progress)
    resume.set()
    with download._ONE_DOWNLOAD:  # The thread has ended.
        assert hub.try_to_load_from_cache("lab/model", "weights") is None
        assert not constants.HF_HUB_DISABLE_XET


@pytest.mark.parametrize(("switched_off", "cause"), [(True, "HF_HUB_OFFLINE is set"), (False, "cannot be reached")])
def test_a_first_run_offline_is_told_so(tmp_path, monkeypatch, switched_off, cause):
    with socket.socket() as deaf:  # Bound, and so ours, but not listening.
        deaf.bind(("127.0.0.1", 0))
        local = partial(hub.hf_hub_download, endpoint=f"http://127.0.0.1:{deaf.getsockname()[1]}", token=False)
        monkeypatch.setattr(hub, "hf_hub_download", local)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", switched_off)
        monkeypatch.setattr("time.sleep", lambda _: None)  # Between the hub's tries.
        with pytest.raises(PuntError, match=f"^lab/model: the model is not on this machine yet, and .*{cause}"):
            find_checkpoint("lab/model")


def test_a_missing_model_is_refused_by_name(resume):
    with pytest.raises(PuntError, match=r"lab/model: no such folder.*recipe.*plain"):
        hub_file("lab/model", "other", silent)
