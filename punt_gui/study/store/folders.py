"""Where Punt keeps a user's own files."""

import atexit
import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import platformdirs


def user_folder(kind: Literal["data", "cache"]) -> Path:
    """The system's usual folder, or one inside `PUNT_HOME` if that is set. It may not exist yet.

    With no home to write to, the cache is a temporary folder that lasts for this run.
    """
    if home := os.environ.get("PUNT_HOME"):
        return Path(home) / kind
    if kind == "data":
        return platformdirs.user_data_path("punt", appauthor=False)
    usual = platformdirs.user_cache_path("punt", appauthor=False)
    return usual if can_make_folder(usual) else Path(_cache_for_one_run().name)


def can_make_folder(folder: Path) -> bool:
    """Whether it exists, or can be made, and may be written to."""
    nearest = next(filter(os.path.exists, (folder, *folder.absolute().parents)), folder)
    return nearest.is_dir() and os.access(nearest, os.W_OK)


@cache
def _cache_for_one_run() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory(prefix="punt-cache-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    return folder
