"""Versioned JSON files: policies and a curator's notes."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from punt_gui.core.errors import PuntError
from punt_gui.study.json_value import BadValue, JsonValue, naming_file, parse_json
from punt_gui.study.store.output import write_text

T = TypeVar("T")
MOST_BYTES = 500 << 20


def write_document(path: str | Path, kind: str, version: int, body: dict[str, Any], guarded: bool = True) -> None:
    document = {"format": f"punt-{kind}", "version": version, **body}
    write_text(path, json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n", guarded)


def read_document(path: str | Path, kind: str, version: int, build: Callable[[JsonValue], T]) -> T:
    """Read a file of this kind and of at most this version, and `build` a value from it."""
    with naming_file(path, kind):
        try:
            if Path(path).stat().st_size > MOST_BYTES:
                raise BadValue(f"it is larger than {MOST_BYTES >> 20} MB")
            document = parse_json(Path(path).read_bytes())
        except OSError as error:
            raise PuntError(f"{path}: cannot be read ({error.strerror})") from error
        if document["format"].raw != f"punt-{kind}":
            document["format"].refuse(f'"punt-{kind}"')
        if (written := document["version"].whole_number()) > version:
            raise BadValue(f"it is in format {written}, from a newer Punt; upgrade Punt to read it")
        return build(document)
