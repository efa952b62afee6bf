"""The datasets of an HDF5 file, by name. Nothing that it points to in another file is followed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from punt_gui.formats.source import Input

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
_ORIGINAL_ID = "original_id"  # bio_embeddings names a dataset by a digest, and keeps the FASTA id in this attribute.


def is_hdf5(source: Input) -> bool:
    return source.magic.startswith(_SIGNATURE)


class Hdf5Arrays(Mapping[str, Any]):
    """A dataset in a group goes by its whole path, as does one whose id had a slash when it was written."""

    def __init__(self, file: Any, source: Input) -> None:
        import h5py

        self._file, self._source = file, source
        paths: list[bytes] = []

        def visit(path: bytes, info: Any) -> None:
            if info.type == h5py.h5o.TYPE_DATASET:
                paths.append(path)

        h5py.h5o.visit(file.id, visit, info=True)  # It follows hard links only.
        self._paths = {path.decode(errors="replace"): path for path in paths}

    def __len__(self) -> int:
        return len(self._paths)

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __getitem__(self, name: str) -> Any:
        dataset = self._file[self._paths[name]]
        if dataset.external or dataset.is_virtual:
            raise self._source.refusal(f"the data of {name} lie in another file; copy them into this one")
        if dataset.shape is None:
            raise self._source.refusal(f"{name} holds nothing")
        return dataset

    def original_ids(self) -> list[str]:
        if _ORIGINAL_ID not in self[next(iter(self))].attrs:
            return list(self)
        given = (self[name].attrs.get(_ORIGINAL_ID, name) for name in self)
        return [each.decode(errors="replace") if isinstance(each, bytes) else str(each) for each in given]


@contextmanager
def open_hdf5(source: Input) -> Iterator[Hdf5Arrays]:
    """Damage may show only as a dataset is read, so it is caught for as long as the file is open."""
    import h5py

    try:
        with h5py.File(source.unpacked(), "r") as file:
            yield Hdf5Arrays(file, source)
    except (OSError, RuntimeError, KeyError) as error:
        raise source.refusal(f"the HDF5 data are cut short or damaged ({str(error)[:200]})") from error
