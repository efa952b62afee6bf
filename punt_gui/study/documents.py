"""Versioned JSON files: policies and a curator's notes."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from punt_gui.core.errors import PuntError
from punt_gui.study.output import write_text

T = TypeVar("T")
MOST_BYTES = 500 << 20


def write_document(path: str | Path, kind: str, version: int, body: dict[str, Any], guarded: bool = True) -> None:
    document = {"format": f"punt-{kind}", "version": version, **body}
    write_text(path, json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n", guarded)


def read_document(path: str | Path, kind: str, version: int, build: Callable[[dict[str, Any]], T]) -> T:
    """Read a file of this kind and of at most this version, and `build` a value from it."""
    try:
        if Path(path).stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than {MOST_BYTES >> 20} MB")
        document = json.loads(Path(path).read_bytes())
        if not isinstance(document, dict) or document.get("format") != f"punt-{kind}":
            raise ValueError(f'its "format" is not "punt-{kind}"')
        if document["version"] > version:
            raise ValueError(f"it is in format {document['version']}, from a newer Punt; upgrade Punt to read it")
        return build(document)
    except OSError as error:
        raise PuntError(f"{path}: cannot be read ({error.strerror})") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"it lacks the entry {error}" if isinstance(error, KeyError) else error
        raise PuntError(f"{path}: this is not a usable {kind} file: {cause}") from error


def texts(values: Any) -> dict[str, str]:
    """A JSON object whose values must all be text."""
    for key, value in values.items():
        if not isinstance(value, str):
            raise ValueError(f"the value for {key!r} is not text")
    return dict(values)
