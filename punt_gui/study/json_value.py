"""Reading JSON that a person may have edited: each value is asked for by type, and a refusal names its key."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

from punt_gui.core.errors import PuntError

T = TypeVar("T")
_SHOWN_LETTERS = 40


class BadValue(PuntError):
    """Its message names the key, and leaves it to whoever catches it to name the file."""


@dataclass(frozen=True)
class JsonValue:
    """A parsed value, and the keys that lead to it, such as `stages[0].confidence.beta`."""

    raw: Any
    path: str = ""

    def __getitem__(self, key: str) -> "JsonValue":
        if key not in self._members():
            raise BadValue(f"{self._path_of(key)} is missing")
        return JsonValue(self.raw[key], self._path_of(key))

    def get(self, key: str, default: Any) -> "JsonValue":
        return JsonValue(self._members().get(key, default), self._path_of(key))

    def optional(self, key: str) -> "JsonValue | None":
        """None if the key is absent or null."""
        return None if self._members().get(key) is None else self[key]

    def allow_only(self, keys: Iterable[str]) -> None:
        """Where keys may be left out, a misspelt one must not pass for an absent one."""
        known = list(keys)
        for key in self._members():
            if key not in known:
                raise BadValue(f"{self._path_of(key)} is not a known key; the keys there are {', '.join(known)}")

    def text(self) -> str:
        return self.raw if _is_text(self.raw) else self.refuse("text in quotes")

    def number(self) -> float:
        is_finite = type(self.raw) in (int, float) and abs(self.raw) <= sys.float_info.max
        return float(self.raw) if is_finite else self.refuse("a number")

    def share(self) -> float:
        return self.number() if 0 <= self.number() <= 1 else self.refuse("from 0 to 1")

    def whole_number(self) -> int:
        return int(self.raw) if self.number().is_integer() else self.refuse("a whole number")

    def boolean(self) -> bool:
        return self.raw if isinstance(self.raw, bool) else self.refuse("true or false")

    def one_of(self, choices: Iterable[T]) -> T:
        offered = list(choices)
        if isinstance(self.raw, bool) or self.raw not in offered:
            self.refuse(f"one of {', '.join(map(json.dumps, offered))}")
        return offered[offered.index(self.raw)]

    def items(self) -> list["JsonValue"]:
        return [JsonValue(item, f"{self.path}[{at}]") for at, item in enumerate(self._elements())]

    def entries(self) -> dict[str, "JsonValue"]:
        return {key: self[key] for key in self._members()}

    def texts(self) -> list[str]:
        """A list of texts. It may hold a million, so they get a path of their own only if one is at fault."""
        return list(self.raw) if all(map(_is_text, self._elements())) else [item.text() for item in self.items()]

    def texts_by_key(self) -> dict[str, str]:
        """An object of texts, likewise."""
        if all(map(_is_text, self._members().values())):
            return dict(self.raw)
        return {key: value.text() for key, value in self.entries().items()}

    def opaque_object(self) -> dict[str, Any]:
        """An object with any content that can be written again."""
        for value in self.entries().values():
            value._check_writable()
        return dict(self.raw)

    def refuse(self, wanted: str) -> NoReturn:
        kinds: dict[type, str] = {dict: "an object", list: "a list"}
        given = kinds.get(type(self.raw)) or json.dumps(self.raw)
        given = given if len(given) <= _SHOWN_LETTERS else f"{given[:_SHOWN_LETTERS]}…"
        raise BadValue(f"{self.path or 'its content'} must be {wanted}, not {given}")

    def _members(self) -> dict[str, Any]:
        return self.raw if isinstance(self.raw, dict) else self.refuse("an object in { }")

    def _elements(self) -> list[Any] | tuple[Any, ...]:
        return self.raw if isinstance(self.raw, list | tuple) else self.refuse("a list in [ ]")

    def _path_of(self, key: str) -> str:
        return f"{self.path}.{key}".lstrip(".") if key.isidentifier() else f"{self.path}[{json.dumps(key)}]"

    def _check_writable(self) -> None:
        if isinstance(self.raw, dict):
            self.opaque_object()
        elif isinstance(self.raw, list):
            for item in self.items():
                item._check_writable()
        elif isinstance(self.raw, str):
            self.text()
        elif isinstance(self.raw, float):
            self.number()


def parse_json(data: bytes) -> JsonValue:
    try:
        return JsonValue(json.loads(data, object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        raise BadValue(f"it is not JSON at line {error.lineno}, column {error.colno} ({error.msg})") from error
    except UnicodeError as error:
        raise BadValue("it is not UTF-8 text") from error
    except BadValue:
        raise
    except ValueError as error:
        raise BadValue("it holds a number with thousands of digits") from error


@contextmanager
def naming_file(path: object, kind: str) -> Iterator[None]:
    """Put the file's name before a refusal of one of its values."""
    try:
        yield
    except (BadValue, RecursionError) as error:
        cause = error if isinstance(error, BadValue) else "its values are nested too deeply"
        raise PuntError(f"{path}: this is not a usable {kind} file: {cause}") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two values under one key, JSON's parser would keep the last in silence."""
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members or not _is_text(key):
            raise BadValue(f"the key {json.dumps(key)} {'is given twice' if key in members else 'is not text'}")
        members[key] = value
    return members


def _is_text(value: object) -> bool:
    """JSON can spell half of a surrogate pair, which no file can then hold."""
    return isinstance(value, str) and (value.isascii() or value.encode(errors="replace").decode() == value)
