"""New domains with their answers and all that a curator needs to check them."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from punt_gui.core.errors import PuntError
from punt_gui.predicting.predictions import Predictions
from punt_gui.study.store.guard import is_stream

HITS_KEPT = 20


@dataclass(frozen=True, eq=False)
class Batch:
    """`key` names the content of the input files, so the same domains get the same key under any policy.

    `remarks` say what was read.
    """

    key: str
    title: str
    predictions: Predictions
    remarks: Sequence[str] = ()

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.predictions.ids)}


def content_key(paths: Sequence[Path]) -> str:
    """Of some files and folders, wherever they lie. A pipe cannot be read again, so it gets a key of its own."""
    digest = hashlib.sha256()
    for path in paths:
        if is_stream(path):
            return secrets.token_hex(8)
        for member in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
            try:
                with member.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            except OSError as error:
                raise PuntError(f"{member}: cannot be read ({error.strerror})") from error
    return digest.hexdigest()[:16]
