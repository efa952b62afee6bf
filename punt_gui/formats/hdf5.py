"""The datasets of an HDF5 file, by name. Nothing that it points to in another file is followed."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from punt_gui.formats.source import Input

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_ORIGINAL_ID = "original_id"  # bio_embeddings names a dataset by a digest, and keeps the FASTA id in this attribute.


def is_hdf5(source: Input) -> bool:
    return source.magic.startswith(_SIGNATURE)


@contextmanager
def _reading(source: Input) -> Iterator[None]:
    """Around a call of h5py, which reports damage in all of these ways."""
    try:
        yield
    except (OSError, RuntimeError, KeyError, ValueError, TypeError, OverflowError) as error:
        raise source.refusal(f"the HDF5 data are cut short or damaged ({str(error)[:200]})") from error


class Hdf5Dataset:
    """Like an array, but read only when NumPy converts it, or a row at a time."""

    def __init__(self, dataset: Any, source: Input) -> None:
        self._dataset, self._source = dataset, source
        self.shape: tuple[int, ...] = dataset.shape or ()
        self.dtype: np.dtype = dataset.dtype
        self.ndim, self.size = len(self.shape), math.prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: int | tuple[()]) -> np.ndarray:
        with _reading(self._source):
            return self._dataset[rows]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[()], dtype)


class Hdf5Arrays(Mapping[str, Hdf5Dataset]):
    """A dataset in a group goes by its whole path, as does one whose id had a slash when it was written."""

    def __init__(self, file: Any, source: Input) -> None:
        import h5py

        self._file, self._source = file, source
        paths: list[bytes] = []

        def visit(path: bytes, info: Any) -> None:
            if info.type == h5py.h5o.TYPE_DATASET:
                paths.append(path)

        with _reading(source):
            h5py.h5o.visit(file.id, visit, info=True)  # It follows hard links only.
        self._paths = {path.decode(errors="replace"): path for path in paths}

    def __len__(self) -> int:
        return len(self._paths)

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __getitem__(self, name: str) -> Hdf5Dataset:
        path = self._paths[name]
        with _reading(self._source):
            dataset = self._file[path]
            if not dataset.external and not dataset.is_virtual:
                return Hdf5Dataset(dataset, self._source)
        raise self._source.refusal(f"the data of {name} lie in another file; copy them into this one")

    def original_ids(self) -> list[str]:
        with _reading(self._source):
            if _ORIGINAL_ID not in self._file[next(iter(self._paths.values()))].attrs:
                return list(self)
            return [as_text(self._file[path].attrs.get(_ORIGINAL_ID, name)) for name, path in self._paths.items()]


def as_text(value: object) -> str:
    """HDF5 and NumPy may hold a name as bytes, or as a number."""
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


@contextmanager
def open_hdf5(source: Input) -> Iterator[Hdf5Arrays]:
    import h5py

    content = source.unpacked()
    with _reading(source):
        file = h5py.File(content, "r")
    with file:
        yield Hdf5Arrays(file, source)
