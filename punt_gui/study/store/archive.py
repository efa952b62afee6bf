"""The container of a study file: a ZIP archive of JSON texts and NumPy arrays."""

import json
import math
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from punt_gui.core.progress import Progress

PACK_BYTES = 64 << 20  # A larger study is stored plain, so that it saves and reopens at the speed of the disk.
# What reading a damaged archive raises.
DAMAGE = (
    zipfile.BadZipFile, zlib.error, tokenize.TokenError, SyntaxError, EOFError, OSError, RuntimeError,
    ValueError, LookupError, TypeError, AttributeError, OverflowError,
)  # fmt: skip
_LEVELS = 1 << 16
_CHUNK = 4 << 20


def write_archive(file: BinaryIO, members: Mapping[str, Any], progress: Progress) -> None:
    """Write arrays as `name.npy` and all else as `name.json`. The same members give the same bytes."""
    files: dict[str, Any] = {
        name: value
        if isinstance(value, np.ndarray)
        else json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="replace")
        for name, value in members.items()
    }
    packed = sum(len(data) if isinstance(data, bytes) else data.nbytes for data in files.values()) <= PACK_BYTES
    with zipfile.ZipFile(file, "w") as archive:
        for done, (name, data) in enumerate(files.items()):
            progress("Saving the study", done / len(files))
            parts = {f"{name}.json": data} if isinstance(data, bytes) else _array_files(name, data, packed)
            for filename, content in parts.items():
                info = zipfile.ZipInfo(filename)
                info.compress_type = zipfile.ZIP_DEFLATED if packed else zipfile.ZIP_STORED
                with archive.open(info, "w", force_zip64=not packed) as member:
                    if isinstance(content, bytes):
                        member.write(content)
                    else:
                        npy.write_array(member, np.asarray(content, order="C"), version=(1, 0), allow_pickle=False)


def _array_files(name: str, array: np.ndarray, packed: bool) -> dict[str, np.ndarray]:
    if packed and array.dtype == np.float64 and array.size > _LEVELS:
        levels, codes = np.unique(array, return_inverse=True)
        if len(levels) <= _LEVELS:  # Scores printed with few digits: a third of the size, and no loss.
            return {f"{name}.npy": codes.astype(np.uint16), f"{name}.levels.npy": levels}
    return {f"{name}.npy": array}


class ArchiveReader:
    """Reads members back, checking every checksum. Damage raises what `zipfile`, `zlib` or NumPy make of it."""

    def __init__(self, file: BinaryIO, size: int, progress: Progress) -> None:
        self._zip = zipfile.ZipFile(file)
        self._progress = progress
        self._done = 0
        self._total = sum(info.file_size for info in self._zip.infolist())
        self._plausible = self._total <= size + 2 * PACK_BYTES

    def __contains__(self, filename: str) -> bool:
        return filename in self._zip.NameToInfo

    def json(self, name: str) -> Any:
        info = self._info(f"{name}.json")
        with self._zip.open(info) as member:
            return json.loads(member.read(info.file_size))

    def array(self, name: str, kinds: str = "biuf", ndim: int | None = None) -> np.ndarray:
        """An array whose dtype is of one of NumPy's `kinds`."""
        if f"{name}.levels.npy" in self:
            levels, codes = self._plain(f"{name}.levels"), self._plain(name)
            array = levels[codes]
        else:
            array = self._plain(name)
        if array.dtype.kind not in kinds or ndim not in (None, array.ndim):
            raise ValueError(f"{name} has the wrong type or shape")
        return array

    def _info(self, filename: str) -> zipfile.ZipInfo:
        info = self._zip.getinfo(filename)
        if not self._plausible and (filename != "manifest.json" or info.file_size > PACK_BYTES):
            raise ValueError(f"it unpacks to {self._total:,} bytes, far more than a study of its size can")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{filename} is compressed in an unknown way")
        return info

    def _plain(self, name: str) -> np.ndarray:
        info = self._info(f"{name}.npy")
        with self._zip.open(info) as member:
            npy.read_magic(member)
            shape, fortran, dtype = npy.read_array_header_1_0(member)
            size = math.prod(shape) * dtype.itemsize
            if fortran or dtype.kind not in "biuf" or size != info.file_size - member.tell():
                raise ValueError(f"the header of {name} does not describe its data")
            data = np.empty(size, dtype=np.uint8)
            for start in range(0, size, _CHUNK):
                self._progress("Reading the study", (self._done + start) / self._total)
                data[start : start + _CHUNK] = np.frombuffer(member.read(_CHUNK), dtype=np.uint8)
        self._done += size
        return data.view(dtype).reshape(shape)
