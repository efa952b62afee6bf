"""One file from a web server. An interrupted download goes on where it stopped, and no file is ever replaced."""

import filecmp
import hashlib
import json
import os
import re
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from typing import Any, NamedTuple
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

import truststore

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress
from punt_gui.core.version import __version__
from punt_gui.study.store.file_kinds import head_of
from punt_gui.study.store.guard import check_output, check_replacement, explaining_failure
from punt_gui.study.store.output import write_text

PART_ENDING = ".punt-part"
_TIMEOUT_SECONDS = 30.0
_PAUSES = (1.0, 4.0)  # Seconds before each further try. A try that gets further than all before it starts them anew.
_CHUNK_BYTES = 1 << 18
_PASSING_STATUSES = frozenset((408, 429, 500, 502, 503, 504))
_MARKUP = re.compile(rb"\s*<")


class NotPublished(PuntError):
    """The server has no such file."""


class _Interrupted(Exception):
    """A failure that may pass."""


class Receipt(NamedTuple):
    """What is kept beside a download. `validator` is the server's mark of the file's version, or ""."""

    url: str = ""
    validator: str = ""
    finished_size: int = -1


def _receipt_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.punt-receipt")


def _read_receipt(path: Path) -> Receipt:
    try:
        return Receipt(**json.loads(_receipt_path(path).read_bytes()))
    except (OSError, ValueError, TypeError):
        return Receipt()


def _write_receipt(path: Path, receipt: Receipt) -> None:
    write_text(_receipt_path(path), json.dumps(receipt._asdict()), guarded=False)


def is_downloaded(path: Path) -> bool:
    """Whether Punt finished this download, and the file has kept its size."""
    return path.is_file() and path.stat().st_size == _read_receipt(path).finished_size


def download(url: str, path: Path, progress: Progress, md5: str = "") -> None:
    """A file that is in the way is kept if it is the same, and refused if it is not."""
    check_output(path, None)
    part = path.with_name(path.name + PART_ENDING)
    pauses, furthest = iter(_PAUSES), 0
    with explaining_failure(path):
        while True:
            try:
                _receive(url, path, part, progress)
                break
            except _Interrupted as failure:
                if (held := _size(part)) > furthest:
                    pauses, furthest = iter(_PAUSES), held
                if (pause := next(pauses, None)) is None:
                    advice = "Try again, and it goes on where it stopped" if held else "Check the network connection"
                    raise PuntError(f"{url}: the download failed ({failure}). {advice}.") from failure
                progress(f"Trying {path.name} again", None)
                time.sleep(pause)
        if fault := _fault(part, md5):
            part.unlink()
            raise PuntError(f"{url}: {fault}. Nothing is kept; open the address in a browser, or try again later.")
        _put_in_place(part, path)
        _write_receipt(path, Receipt(url, finished_size=_size(path)))


def read_text(url: str) -> str:
    """A small file that is not kept."""
    try:
        with _explaining_network(url), _request(url, {}) as response:
            return response.read(_CHUNK_BYTES).decode(errors="replace")
    except _Interrupted as failure:
        raise PuntError(f"{url}: the download failed ({failure}). Check the network connection.") from failure


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _request(url: str, headers: dict[str, str]) -> Any:
    """Certificates are checked as the system's browser checks them, and its proxy settings are followed."""
    request = Request(url, headers={"User-Agent": f"Punt/{__version__}", **headers})
    return urlopen(request, timeout=_TIMEOUT_SECONDS, context=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))


@contextmanager
def _explaining_network(url: str) -> Iterator[None]:
    try:
        yield
    except HTTPError as error:
        error.close()
        said = f"the server answered {error.code} {error.reason}"
        if error.code in _PASSING_STATUSES:
            raise _Interrupted(said) from error
        raise (NotPublished if error.code in (404, 410) else PuntError)(f"{url}: {said}") from error
    except (OSError, HTTPException) as error:
        cause = error.reason if isinstance(error, URLError) else error
        if isinstance(cause, FileNotFoundError):  # In a mirror on disk.
            raise NotPublished(f"{url}: there is no such file") from error
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise PuntError(f"{url}: the server's certificate is not trusted ({cause})") from error
        raise _Interrupted(getattr(cause, "strerror", None) or str(cause)) from error


def _ask_from(url: str, start: int, validator: str) -> tuple[Any, int]:
    """The response, and where its first byte belongs. A file that has changed since comes whole."""
    if start:
        try:
            response = _request(url, {"Range": f"bytes={start}-", "If-Range": validator})
        except HTTPError as error:
            if error.code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                raise
            error.close()
        else:
            if response.status != HTTPStatus.PARTIAL_CONTENT:
                return response, 0
            given = re.fullmatch(r"bytes (\d+)-(\d+)/(\d+)", response.headers.get("Content-Range", ""))
            is_the_rest = given and int(given[1]) == start and int(given[2]) + 1 == int(given[3])
            if is_the_rest and _validator(response) in ("", validator):
                return response, start
            response.close()
    return _request(url, {}), 0


def _validator(response: Any) -> str:
    """If-Range takes no weak ETag."""
    tag = response.headers.get("ETag", "")
    return tag if tag and not tag.startswith("W/") else response.headers.get("Last-Modified", "")


def _receive(url: str, path: Path, part: Path, progress: Progress) -> None:
    receipt = _read_receipt(path)
    progress(f"Asking for {path.name}", None)
    with _explaining_network(url):
        can_resume = receipt.url == url and receipt.validator
        response, start = _ask_from(url, _size(part) if can_resume else 0, receipt.validator)
    with response:
        length = response.headers.get("Content-Length", "")
        total = start + int(length) if length.isdecimal() else None
        if _size(path) and total not in (None, _size(path)):
            raise _in_the_way(path)
        step = f"Downloading {path.name}" + (f" ({total / 1e6:,.1f} MB)" if total else "")
        # Bytes go to their own places and are not appended, so two runs at once write the same file.
        with part.open("r+b" if start else "wb") as file:
            if not start:
                _write_receipt(path, Receipt(url, _validator(response)))
            file.seek(start)
            for chunk in _chunks(url, response):
                file.write(chunk)
                progress(step, file.tell() / total if total else None)
            if total is not None and file.tell() < total:
                raise _Interrupted(f"the connection closed after {file.tell():,} of {total:,} bytes")
            file.flush()
            os.fsync(file.fileno())


def _chunks(url: str, response: Any) -> Iterator[bytes]:
    while True:
        with _explaining_network(url):
            chunk = response.read1(_CHUNK_BYTES)
        if not chunk:
            return
        yield chunk


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _fault(part: Path, md5: str) -> str:
    if not (head := head_of(part)):
        return "the server sent an empty file"
    if _MARKUP.match(head):
        return "the server sent a web page in place of the file"
    return "the file does not have the checksum that its makers give" if md5 and _md5(part) != md5 else ""


def _put_in_place(part: Path, path: Path) -> None:
    if not _size(path):
        check_replacement(path, part)
        part.replace(path)
        return
    is_same = filecmp.cmp(part, path, shallow=False)
    part.unlink()
    if not is_same:
        raise _in_the_way(path)


def _in_the_way(path: Path) -> PuntError:
    return PuntError(
        f"{path}: the file exists and differs from the published one, so it is not replaced; "
        "delete it first, or choose another folder"
    )
