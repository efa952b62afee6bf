"""The studies that were opened last."""

from contextlib import suppress
from pathlib import Path

from punt_gui.core.errors import PuntError
from punt_gui.study.store.bundled import bundled_studies
from punt_gui.study.store.documents import read_document, write_document
from punt_gui.study.store.folders import user_folder
from punt_gui.study.store.output import make_folder

_MOST = 10


def recent_files() -> list[Path]:
    with suppress(PuntError):  # A list that is absent or spoilt is an empty one.
        paths = read_document(
            user_folder("data") / "recent.json", "recent", 1, lambda data: list(map(Path, data["paths"].texts()))
        )
        return [path for path in paths if path.is_file()]
    return []


def remember(path: Path) -> None:
    if path not in bundled_studies().values():
        paths = list(dict.fromkeys(map(str, [path.resolve(), *recent_files()])))[:_MOST]
        with suppress(PuntError, UnicodeError):  # A convenience, which must not stop a study from opening.
            make_folder(user_folder("data"))
            write_document(user_folder("data") / "recent.json", "recent", 1, {"paths": paths}, guarded=False)
