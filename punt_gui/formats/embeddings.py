"""A user's own embeddings: a matrix with its rows' ids, or a vector under each id, in NumPy's files or in HDF5."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from punt_gui.core.arguments import argument
from punt_gui.core.arrays import Floats, Ints
from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.formats import limits
from punt_gui.formats.hdf5 import Hdf5Arrays, as_text, is_hdf5, open_hdf5
from punt_gui.formats.numpy_files import is_npy, is_npz, npy_array, npz_arrays
from punt_gui.formats.queries import read_names
from punt_gui.formats.scores.side_files import names_beside
from punt_gui.formats.source import name_fault, open_input
from punt_gui.formats.tables.cells import examples, find_column

EmbeddingsLike: TypeAlias = str | Path | Mapping[str, ArrayLike] | np.ndarray
IdsLike: TypeAlias = str | Path | Sequence[str]

_ID_LISTS = ("ids", "id", "names", "keys", "accessions", "identifiers", "proteinids", "index", "rows")
_MATRICES = ("embeddings", "embedding", "vectors", "features", "x", "data", "arr0")


@dataclass(frozen=True, eq=False)
class EmbeddingSource:
    """`arrays` gives one embedding for each row number. `ids` is None for a bare matrix."""

    name: str
    format: str
    ids: list[str] | None
    arrays: Any

    def __len__(self) -> int:
        return len(self.arrays)

    def vectors(self, rows: Ints, progress: Progress = silent) -> Floats:
        """Shape (rows, features), in half precision if it came so, and else in single."""
        first = self._vector(int(rows[0]))
        if not 2 <= len(first) <= limits.EMBEDDING_FEATURES:
            raise self._refusal(rows[0], f"has {len(first):,} numbers; Punt takes 2 to {limits.EMBEDDING_FEATURES:,}")
        if len(rows) * len(first) > limits.EMBEDDING_VALUES:
            raise PuntError(f"{self.name}: it holds over {limits.EMBEDDING_VALUES:,} numbers; give it in parts")
        vectors = np.empty((len(rows), len(first)), np.float32)
        all_half = True
        for at, row in enumerate(rows.tolist()):
            progress("Reading the embeddings", at / len(rows))
            vector = self._vector(row)
            if len(vector) != len(first):
                raise self._refusal(row, f"has {len(vector):,} numbers, and those before it have {len(first):,}")
            if not (np.abs(vector.astype(float)) <= np.finfo(np.float32).max).all():
                raise self._refusal(row, "holds NaN or an infinite number")
            vectors[at], all_half = vector, all_half and vector.dtype == np.float16
        return vectors.astype(np.float16) if all_half else vectors

    def _vector(self, row: int) -> Floats:
        """An embedding for each residue counts as their mean."""
        stored = self.arrays[row]
        if stored.dtype.kind not in "fiu" or stored.ndim not in (1, 2) or not stored.size:
            raise self._refusal(row, f"is no vector of numbers: it has the shape {stored.shape}, of {stored.dtype}")
        if stored.size > limits.EMBEDDING_VALUES:
            raise self._refusal(row, f"has the shape {stored.shape}, which is past Punt's limit")
        values = np.asarray(stored)
        return values if values.ndim == 1 else values.mean(axis=0, dtype=float)

    def _refusal(self, row: int, cause: str) -> PuntError:
        which = f"of {self.ids[row]}" if self.ids else f"in row {row + 1}"
        return PuntError(f"{self.name}: the embedding {which} {cause}")


@dataclass(frozen=True)
class _ByKey:
    """Fetches an array only when it is asked for, since a file may hold far more than is wanted."""

    arrays: Mapping[str, Any]
    keys: list[str]

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, row: int) -> Any:
        return self.arrays[self.keys[row]]


def embedding_files(embeddings: object, ids: object = None) -> list[Path]:
    """The files that reading these embeddings may open."""
    found = [Path(each) for each in (embeddings, ids) if isinstance(each, str | Path)]
    beside = names_beside(Path(embeddings), "rows") if isinstance(embeddings, str | Path) else None
    return [*found, beside] if beside else found


@contextmanager
def open_embeddings(
    embeddings: EmbeddingsLike, ids: IdsLike | None = None, progress: Progress = silent
) -> Iterator[EmbeddingSource]:
    """`ids` names the rows of a bare matrix. Without it, a list that lies beside the file serves."""
    if isinstance(embeddings, np.ndarray):
        yield _matrix("the embeddings", "array", embeddings, _listed(ids))
    elif isinstance(embeddings, Mapping):
        arrays = {str(key): np.asarray(value) for key, value in embeddings.items()}
        yield _of_arrays("the embeddings", "mapping", arrays, ids)
    elif not isinstance(embeddings, str | Path):
        raise PuntError(f"the embeddings must be a path, an array or a dict by id, not {type(embeddings).__name__}")
    else:
        name, beside = str(embeddings), names_beside(Path(embeddings), "rows")
        with open_input(embeddings, progress) as source:
            if is_npy(source):
                yield _matrix(name, "NumPy array", npy_array(source), _listed(beside if ids is None else ids))
            elif is_npz(source):
                yield _of_arrays(name, "NumPy archive", npz_arrays(source), ids, beside)
            elif is_hdf5(source):
                with open_hdf5(source) as datasets:
                    yield _of_arrays(name, "HDF5", datasets, ids, beside)
            else:
                raise source.refusal("embeddings must be in a .npy, .npz or HDF5 file, and this is none of those")


def _listed(ids: IdsLike | None) -> list[str] | None:
    if isinstance(ids, str | Path):
        return read_names(ids, whole_lines=False)
    return None if ids is None else [str(each) for each in ids]


def _of_arrays(
    name: str, kind: str, arrays: Mapping[str, Any], ids: IdsLike | None, beside: Path | None = None
) -> EmbeddingSource:
    keys = list(arrays)
    if not keys:
        raise PuntError(f"{name}: it holds no embedding")
    id_list, matrix = (None if (at := find_column(keys, each)) is None else keys[at] for each in (_ID_LISTS, _MATRICES))
    if id_list and arrays[id_list].dtype.kind != "f":
        tables = [key for key in keys if arrays[key].ndim == 2]
        if matrix is None and len(tables) != 1:
            raise PuntError(f"{name}: beside {id_list} it must hold one matrix, or one named embeddings")
        own_ids = _texts(arrays[id_list], name) if ids is None else _listed(ids)
        return _matrix(name, kind, arrays[matrix or tables[0]], own_ids)
    if matrix and arrays[matrix].ndim == 2:
        return _matrix(name, kind, arrays[matrix], _listed(beside if ids is None else ids))
    if ids is not None:
        raise PuntError(f"{name}: it has an array under each id, so {argument('embedding_ids')} has nothing to name")
    own_ids = arrays.original_ids() if isinstance(arrays, Hdf5Arrays) else keys
    return EmbeddingSource(name, f"{kind}, keyed by id", _checked(own_ids, name), _ByKey(arrays, keys))


def _matrix(name: str, kind: str, matrix: Any, ids: list[str] | None) -> EmbeddingSource:
    if matrix.ndim != 2 or not 0 < matrix.shape[0] <= limits.NAMES:
        raise PuntError(f"{name}: the embeddings must be a matrix with a row for each id, not of shape {matrix.shape}")
    if matrix.shape[1] > limits.EMBEDDING_FEATURES:
        raise PuntError(
            f"{name}: its rows have {matrix.shape[1]:,} numbers; the limit is {limits.EMBEDDING_FEATURES:,}"
        )
    if ids is not None and len(ids) != len(matrix):
        raise PuntError(f"{name}: it has {len(matrix):,} rows, and there are {len(ids):,} ids for them")
    return EmbeddingSource(name, f"{kind}, a row for each id", ids and _checked(ids, name), matrix)


def _texts(array: Any, name: str) -> list[str]:
    if array.ndim != 1 or array.size > limits.NAMES:
        raise PuntError(f"{name}: its ids must be a list of at most {limits.NAMES:,}, not of shape {array.shape}")
    return [as_text(each) for each in np.asarray(array).tolist()]


def _checked(ids: list[str], name: str) -> list[str]:
    for each in ids:
        if fault := name_fault(each):
            raise PuntError(f"{name}: {fault}")
    if repeated := [each for each, times in Counter(ids).items() if times > 1]:
        raise PuntError(f"{name}: more than one embedding has the id {examples(repeated)}")
    return ids
