"""The studies and other resources that come with Punt."""

from pathlib import Path

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.study.store.study_file import read_study
from punt_gui.study.study import Study

_PACKAGE = Path(__file__).parents[2]
# A wheel has them inside the package, and a checkout beside it.
RESOURCES = _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
DEFAULT_STUDY = "sequence-best"


def bundled_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted((RESOURCES / "studies").glob("*.punt"))}


def is_bundled(path: Path) -> bool:
    return path.resolve().is_relative_to(RESOURCES.resolve())


def locate_study(name: str | Path) -> Path:
    """The file of that name or, if there is none, the bundled study of that name."""
    path, bundled = Path(name), bundled_studies()
    if not path.is_file() and str(name) in bundled:
        return bundled[str(name)]
    if not path.exists():
        raise PuntError(f"{name}: no such file, and no such bundled study (there are: {', '.join(bundled)})")
    return path


def load_study(name: str | Path, progress: Progress = silent) -> Study:
    """Read a study.

    Parameters
    ----------
    name : path or str
        A `.punt` file, or the name of a bundled study.
    progress : callable, optional
        Is given each step's name and its share done.

    Returns
    -------
    Study
    """
    return read_study(locate_study(name), progress)
