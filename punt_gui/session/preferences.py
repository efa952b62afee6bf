"""What a user prefers in every study."""

from contextlib import suppress

from punt_gui.core.errors import PuntError
from punt_gui.study.store.documents import read_document, write_document
from punt_gui.study.store.folders import user_folder
from punt_gui.study.store.output import make_folder

_NAME = "preferences"


def preferred_theme() -> str:
    """Light or dark, or nothing if the user has not chosen."""
    with suppress(PuntError):  # A file that is absent or spoilt holds no preference.
        path = user_folder("data") / f"{_NAME}.json"
        return read_document(path, _NAME, 1, lambda data: data["theme"].one_of(("light", "dark")))
    return ""


def prefer_theme(name: str) -> None:
    with suppress(PuntError):  # A convenience: the theme changes for this run all the same.
        make_folder(user_folder("data"))
        write_document(user_folder("data") / f"{_NAME}.json", _NAME, 1, {"theme": name}, guarded=False)
