"""The files in a folder or an archive, one at a time. Nothing is unpacked to disk."""

import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from punt_gui.core.errors import PuntError
from punt_gui.formats import limits
from punt_gui.formats.source import open_input, open_nameless, read_block, unpack

FILE_BYTES = 256 << 20
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError, RuntimeError)


class Member(NamedTuple):
    name: str  # Its path within the folder or archive.
    open: Callable[[], IO[bytes] | None]  # Valid until the next member is asked for. None for what is no file.
    done: float  # The share of the whole that lies before it.

    def read(self) -> bytes:
        """The content, unpacked. A refusal gives the cause alone."""
        try:
            if (file := self.open()) is None:
                raise PuntError("it is neither a plain file nor a link to one")
            with file:
                data = _bounded(file)
            return _bounded(unpack(io.BytesIO(data)))
        except (*_DAMAGE, KeyError) as error:
            raise PuntError(f"it cannot be read ({getattr(error, 'strerror', None) or error})") from error


def _bounded(file: IO[bytes]) -> bytes:
    data = bytearray()
    while block := read_block(file, 1 << 20):
        data += block
        if len(data) > FILE_BYTES:
            raise PuntError(f"it is over the limit of {FILE_BYTES >> 20} MB")
    return bytes(data)


def members(path: Path) -> Iterator[Member]:
    """The files of a folder and its subfolders, or of a tar or ZIP archive; else the file itself. None is hidden."""
    try:
        if path.is_dir():
            yield from _in_folder(path)
        elif not path.is_file():
            raise PuntError(f"{path}: no such file or folder")
        elif _is_tar(path):
            yield from _in_tar(path)
        elif path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
            yield from _in_zip(path)
        else:
            yield Member(path.name, partial(_open_plain, path), 0)
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short: {error}"
        raise PuntError(f"{getattr(error, 'filename', None) or path}: cannot be read ({cause})") from error


def _is_shown(name: str) -> bool:
    return not any(part.startswith(".") and part != ".." for part in PurePath(name).parts)


def _open_plain(path: Path) -> IO[bytes] | None:
    return path.open("rb") if path.is_file() else None


def _in_folder(root: Path) -> Iterator[Member]:
    def stop(error: OSError) -> None:
        raise error

    paths, seen = [], {root.resolve()}
    for folder, inner, files in os.walk(root, onerror=stop, followlinks=True):
        fresh = {Path(folder, name).resolve(): name for name in sorted(filter(_is_shown, inner))}
        inner[:] = [name for target, name in fresh.items() if target not in seen]
        seen.update(fresh)
        paths += [Path(folder, name) for name in filter(_is_shown, files)]
    for done, path in enumerate(sorted(paths)):
        yield Member(path.relative_to(root).as_posix(), partial(_open_plain, path), done / len(paths))


def _check_packing(path: Path, unpacked: int) -> None:
    if limits.unpacks_too_far(path.stat().st_size, unpacked):
        raise PuntError(f"{path}: {limits.TOO_PACKED}; unpack it first if it is real")


def _is_tar(path: Path) -> bool:
    with open_input(path) as source:
        return source.magic[257:262] == b"ustar" or tarfile.is_tarfile(io.BytesIO(source.magic))


def _in_tar(path: Path) -> Iterator[Member]:
    size = path.stat().st_size
    with open_nameless(path) as file, tarfile.open(fileobj=unpack(file), mode="r:") as archive:
        for info in archive:
            _check_packing(path, info.offset_data + info.size)
            if not info.isdir() and _is_shown(info.name):
                yield Member(info.name, partial(archive.extractfile, info), file.tell() / size)
        # `tarfile` takes a missing or damaged header for the end. A true end has zeros, and then any checksum.
        rest = archive.fileobj.read(FILE_BYTES >> 4) if archive.fileobj else b""
        if not rest or any(rest):
            raise tarfile.ReadError("its end is missing")


def _in_zip(path: Path) -> Iterator[Member]:
    with zipfile.ZipFile(path) as archive:
        infos = [info for info in archive.infolist() if not info.is_dir() and _is_shown(info.filename)]
        _check_packing(path, sum(info.file_size for info in infos))
        for done, info in enumerate(infos):
            yield Member(info.filename, partial(archive.open, info), done / len(infos))
