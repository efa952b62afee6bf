"""The lists of names that are read along with a bare matrix. They are inputs too, which no output may replace."""

from pathlib import Path

from punt_gui.formats.options import GUESS, ScoreOptions

_WORDS = {"rows": ("rows", "queries", "ids"), "columns": ("columns", "targets", "classes")}
_PACKED_ENDINGS = (".gz", ".bz2", ".xz", ".zst")


def names_beside(matrix: Path, side: str) -> Path | None:
    """The list of the "rows" or the "columns" that lies beside a matrix, such as scores.ids.txt or ids.txt."""
    stem = (matrix.with_suffix("") if matrix.suffix in _PACKED_ENDINGS else matrix).stem
    names = (f"{start}{word}.txt" for start in (f"{stem}.", f"{stem}_", "") for word in _WORDS[side])
    return next((matrix.parent / name for name in names if (matrix.parent / name).is_file()), None)


def side_files(scores: object, options: ScoreOptions = GUESS) -> list[Path]:
    """The other files that reading these scores may open. The scores themselves are not opened: they may be a pipe."""
    found = [Path(path) for path in (options.rows, options.columns) if path]
    if isinstance(scores, str | Path):
        found += filter(None, (names_beside(Path(scores), side) for side in _WORDS))
    return found
