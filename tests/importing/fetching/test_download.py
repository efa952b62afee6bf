import socket
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from punt_gui.core.errors import Cancelled, PuntError
from punt_gui.core.progress import silent
from punt_gui.importing.fetching.download import download, is_downloaded
from tests.mirror import ASTRAL


@pytest.fixture
def path(tmp_path):
    return tmp_path / "astral.fa"


def get(mirror, path, progress=silent):
    download(f"{mirror.address}/{ASTRAL}", path, progress)


def interrupt(mirror, path):
    mirror.cuts = [500, 0, 0]
    with pytest.raises(PuntError, match=r"closed after 500 of .* goes on where it stopped"):
        get(mirror, path)
    assert not path.exists() and not is_downloaded(path)
    mirror.asked.clear()


@settings(max_examples=12)
@given(cuts=st.lists(st.integers(1, 400), max_size=6))
def test_wherever_the_connection_breaks_no_byte_comes_twice(mirror, cuts):
    mirror.cuts, mirror.asked = list(cuts), []
    with TemporaryDirectory() as folder:
        get(mirror, path := Path(folder, "astral.fa"))
        assert path.read_bytes() == mirror.files[ASTRAL]
    assert [start for _, start in mirror.asked] == [sum(cuts[:count]) for count in range(len(cuts) + 1)]


def test_a_later_run_goes_on(mirror, path):
    interrupt(mirror, path)
    shares = []
    get(mirror, path, lambda step, done: shares.append(done))
    assert mirror.asked == [(ASTRAL, 500)] and shares[-1] == 1
    assert path.read_bytes() == mirror.files[ASTRAL] and is_downloaded(path)
    assert not list(path.parent.glob("*part"))


@pytest.mark.parametrize("heeds", [True, False])
@pytest.mark.parametrize("size", [100, 5000])
def test_a_file_that_has_changed_meanwhile_comes_whole(mirror, path, heeds, size):
    interrupt(mirror, path)
    mirror.files[ASTRAL], mirror.heeds_if_range = b">new\n" + b"A" * size, heeds
    get(mirror, path)
    assert path.read_bytes() == mirror.files[ASTRAL]


def test_a_server_without_ranges(mirror, path):
    interrupt(mirror, path)
    mirror.takes_ranges = False
    get(mirror, path)
    assert path.read_bytes() == mirror.files[ASTRAL]
    mirror.cuts = [500] * 100
    with pytest.raises(PuntError, match="closed after 500"):
        get(mirror, path.with_name("other.fa"))


def test_cancelling_leaves_no_file_under_its_name(mirror, path):
    def cancel(step, done):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        get(mirror, path, cancel)
    assert not path.exists()
    get(mirror, path)
    assert path.read_bytes() == mirror.files[ASTRAL]


def test_only_a_passing_refusal_is_tried_again(mirror, path):
    mirror.statuses = [403, 503, 503]
    with pytest.raises(PuntError, match="403 Forbidden"):
        get(mirror, path)
    get(mirror, path)
    assert len(mirror.asked) == 4 and is_downloaded(path)


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"\n<!DOCTYPE html><p>Sign in", "a web page")])
def test_what_is_not_the_file_is_not_kept(mirror, path, content, cause):
    mirror.files[ASTRAL] = content
    with pytest.raises(PuntError, match=cause):
        get(mirror, path)
    assert not list(path.parent.glob("astral*"))


def test_a_file_in_the_way_is_never_replaced(mirror, path):
    published = mirror.files[ASTRAL]
    for own in (b"mine", published[:900], published.upper()):
        path.write_bytes(own)
        with pytest.raises(PuntError, match="differs from the published one"):
            get(mirror, path)
        assert path.read_bytes() == own and not is_downloaded(path)
    path.write_bytes(published)
    get(mirror, path)
    assert is_downloaded(path)


def test_a_server_that_is_down(mirror, path):
    with socket.socket() as deaf:  # Bound, and so ours, but not listening.
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(PuntError, match=r"the download failed .* Check the network"):
            download(f"http://127.0.0.1:{deaf.getsockname()[1]}/a.fa", path, silent)
