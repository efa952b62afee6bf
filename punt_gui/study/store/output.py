"""Writing files so that a failure or a crash leaves the earlier file whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from punt_gui.core.errors import PuntError
from punt_gui.study.store.guard import check_replacement, explaining_failure, is_stream


@contextmanager
def atomic_write(path: str | Path, guarded: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and on disk, and only if the guard allows.

    Files that Punt names itself and can make again, such as the cache's, are not `guarded`.
    """
    with explaining_failure(path):
        if is_stream(Path(path)):
            with Path(path).open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        partial = target.parent / f".punt-{secrets.token_hex(6)}.part"
        try:
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if guarded:
                check_replacement(Path(path), partial)
            with suppress(FileNotFoundError):
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            with suppress(OSError):
                partial.unlink()


def write_text(path: str | Path, text: str, guarded: bool = True) -> None:
    with atomic_write(path, guarded) as file:
        file.write(text.encode())


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PuntError(
            f"{path}: the folder cannot be made ({error.strerror}); choose a place that you may write to"
        ) from error
