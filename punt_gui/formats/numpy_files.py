"""Arrays from .npy and .npz files, without pickle, and without trusting a header's word on their size."""

import io
import math
import tokenize
import warnings
from typing import IO

import numpy as np
from numpy.lib import format as npy

from punt_gui.core.errors import PuntError
from punt_gui.formats import limits
from punt_gui.formats.source import Input
from punt_gui.formats.tables.excel import ZIP_DAMAGE, open_zip
from punt_gui.formats.unsupported import unsupported_archive

NUMPY_DAMAGE = (*ZIP_DAMAGE, SyntaxError, tokenize.TokenError, TypeError, LookupError)


def is_npy(source: Input) -> bool:
    return source.magic.startswith(npy.MAGIC_PREFIX)


def is_npz(source: Input) -> bool:
    return source.magic.startswith(b"PK\x03\x04") and "xl/workbook.xml" not in open_zip(source).namelist()


def npy_array(source: Input) -> np.ndarray:
    """Mapped, not read."""
    file = source.unpacked()
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return _load(file, size, source, mapped=True)


def npz_arrays(source: Input) -> dict[str, np.ndarray]:
    archive = open_zip(source)
    arrays = {}
    for info in archive.infolist():
        if not info.filename.endswith(".npy"):
            raise source.refusal(unsupported_archive(archive.namelist()))
        try:
            member = archive.open(info)
        except ZIP_DAMAGE as error:
            raise source.refusal(f"the archive is damaged ({error})") from error
        with member:
            arrays[info.filename.removesuffix(".npy")] = _load(member, info.file_size, source)
    return arrays


def _load(file: IO[bytes], size: int, source: Input, mapped: bool = False) -> np.ndarray:
    """An array, once its header is seen to describe the bytes that are there."""
    try:
        with warnings.catch_warnings(action="ignore"):
            read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            shape, fortran, dtype = read(file)
        if dtype.hasobject:
            raise source.refusal("it holds pickled objects, which Punt does not run; save names with dtype=str")
        claimed = math.prod(shape) * dtype.itemsize
        if claimed != size - file.tell() or max(shape, default=0) > limits.SCORES or not dtype.itemsize:
            cause = f"its header claims an array of shape {shape}, but {size - file.tell():,} bytes follow"
            raise source.refusal(f"{cause} (the file is cut short or damaged)")
        if mapped and claimed:
            return np.memmap(file, dtype, "r", file.tell(), shape, "F" if fortran else "C")
        return np.frombuffer(file.read(claimed), dtype).reshape(shape, order="F" if fortran else "C")
    except PuntError:
        raise
    except NUMPY_DAMAGE as error:
        raise source.refusal(f"the NumPy data are cut short or damaged ({str(error)[:200]})") from error
