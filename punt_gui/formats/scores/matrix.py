"""Matrices of bare numbers, whose names come from elsewhere: NumPy files, and arrays in Python."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from punt_gui.core.errors import PuntError
from punt_gui.formats import limits
from punt_gui.formats.numpy_files import NUMPY_DAMAGE, npy_array, npz_arrays
from punt_gui.formats.options import ScoreOptions
from punt_gui.formats.queries import read_names
from punt_gui.formats.scores.column_roles import MEASURES
from punt_gui.formats.scores.reading import Hits, Reading, Request
from punt_gui.formats.scores.side_files import names_beside
from punt_gui.formats.source import Input
from punt_gui.formats.tables.cells import examples, find_column

_PART_CELLS = 1_000_000
_ROWS = ("queries", "rows", "queryids", "rowids", "rownames", "query", "index", "ids", "names")
_COLUMNS = ("targets", "columns", "classes", "targetids", "colids", "columnids", "colnames", "cols", "references")


class ScoreArray(NamedTuple):
    """Scores that are already in memory, with their names.

    Parameters
    ----------
    matrix : array or SciPy sparse matrix
        A row for each query. NaN, or a cell that is not stored, is no score.
    rows : sequence of str
        The queries' ids.
    columns : sequence of str, optional
        The targets' ids, or the classes. By default, the rows again.
    """

    matrix: Any
    rows: Sequence[str] | None
    columns: Sequence[str] | None = None


def matrix_names(
    name: str,
    shape: tuple[int, ...],
    options: ScoreOptions,
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
) -> tuple[Sequence[str], Sequence[str]]:
    """The names of a matrix's two sides, from the options' files if they are given."""
    rows = read_names(options.rows) if options.rows else rows
    columns = read_names(options.columns) if options.columns else columns
    if columns is None and shape[0] == shape[1]:
        columns = rows
    if rows is None or columns is None:
        raise options.question(
            "rows" if rows is None else "columns",
            f"{name}: a bare matrix of {shape[0]:,} by {shape[1]:,} needs row and column names, since their order "
            f"cannot be guessed. List them in files given with {options.flag('rows')} and {options.flag('columns')}",
        )
    if (len(rows), len(columns)) != shape:
        raise PuntError(
            f"{name}: the matrix is {shape[0]:,} by {shape[1]:,}, "
            f"but there are {len(rows):,} row names and {len(columns):,} column names"
        )
    return rows, columns


def _name(value: object) -> str:
    data = value if isinstance(value, bytes) else str(value).encode(errors="surrogatepass")
    return data.decode(errors="replace").strip()


def read_array(given: ScoreArray, name: str, options: ScoreOptions, kind: str = "array") -> Reading:
    matrix = given.matrix
    is_sparse = hasattr(matrix, "tocoo")
    if not is_sparse and not isinstance(matrix, np.ndarray):
        try:
            matrix = np.asarray(matrix, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise PuntError(f"{name}: it is not a matrix of numbers ({error})") from error
    if len(matrix.shape) != 2 or matrix.dtype.kind not in "iuf" or 0 in matrix.shape:
        raise PuntError(f"{name}: scores must be a matrix of numbers, not {matrix.dtype} of shape {matrix.shape}")
    rows, columns = (
        pl.Series([_name(each) for each in side], dtype=pl.String)
        for side in matrix_names(name, matrix.shape, options, given.rows, given.columns)
    )
    exact = np.float32 if matrix.dtype in (np.float16, np.float32) else np.float64

    def parts() -> Iterator[Hits]:
        if is_sparse:
            for side in (rows, columns):
                if side.is_duplicated().any():
                    raise PuntError(f"{name}: the name {side.filter(side.is_duplicated())[0]} is given twice")
            cells = matrix.tocoo()
            yield Hits.naming(rows.to_list())
            for start in range(0, cells.nnz, _PART_CELLS):
                at = slice(start, start + _PART_CELLS)
                yield Hits(rows.gather(cells.row[at]), columns.gather(cells.col[at]), cells.data[at].astype(exact))
            return
        step = max(_PART_CELLS // len(columns), 1)
        for start in range(0, len(rows), step):
            values = np.ma.filled(matrix[start : start + step].astype(exact, copy=False), np.nan)
            yield Hits(rows[start : start + step], columns, np.asarray(values), np.arange(len(values)) + start + 1)

    return Reading(name, f"sparse {kind}" if is_sparse else kind, "each cell", parts(), unit="row")


def _named(source: Input, request: Request, given: ScoreArray, kind: str) -> Reading:
    notes = []
    shape = given.matrix.shape
    for side in ("rows", "columns"):
        is_named = getattr(given, side) is not None or getattr(request.options, side)
        if not is_named and (path := names_beside(source.path, side)):
            names = read_names(path)
            if side == "rows" or shape[1:] == (len(names),):
                given = given._replace(**{side: names})
                notes.append(f"the names of its {side} are from {path}")
    reading = read_array(given, str(source.path), request.options, kind)
    reading.notes += notes
    return reading


def read_npy(source: Input, request: Request) -> Reading:
    return _named(source, request, ScoreArray(npy_array(source), None), "NumPy array")


def read_npz(source: Input, request: Request) -> Reading:
    arrays, options = npz_arrays(source), request.options
    lists = [name for name, array in arrays.items() if array.ndim == 1 and array.dtype.kind in "USiu"]
    rows, columns = (
        None if (at := find_column(lists, aliases)) is None else arrays[lists[at]].tolist()
        for aliases in (_ROWS, _COLUMNS)
    )
    if {"format", "shape", "data"} <= arrays.keys():
        return _named(source, request, ScoreArray(_sparse(source), rows, columns), "SciPy matrix")
    matrices = [name for name, array in arrays.items() if array.ndim == 2 and options.score in (None, name)]
    if len(matrices) != 1:
        have = examples(matrices or arrays, 10)
        raise options.question(
            "score", f"{source.path}: name the matrix of scores with {options.flag('score')}: {have}"
        )
    reading = _named(source, request, ScoreArray(arrays[matrices[0]], rows, columns), "NumPy archive")
    reading.column = f"the array {matrices[0]!r}"
    word = matrices[0].lower()
    reading.measure = MEASURES.get(word) or MEASURES.get(word.removesuffix("s"), "")
    return reading


def _sparse(source: Input) -> Any:
    from scipy import sparse

    try:
        matrix = sparse.load_npz(source.unpacked())
        if max(matrix.shape) > limits.NAMES:
            raise ValueError(f"it claims the shape {matrix.shape}, over the limit of {limits.NAMES:,} names")
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)
    except (*NUMPY_DAMAGE, AttributeError) as error:
        raise source.refusal(f"the sparse matrix cannot be read ({error})") from error
    return matrix
