"""How a message names an argument: as a flag on the command line and in the window, and as a keyword in Python."""

from collections.abc import Iterator
from contextlib import contextmanager

_naming_flags = False


@contextmanager
def naming_flags() -> Iterator[None]:
    """A program that takes flags runs within this. It holds for all threads."""
    global _naming_flags
    before, _naming_flags = _naming_flags, True
    try:
        yield
    finally:
        _naming_flags = before


def argument(keyword: str, value: object = None, flag: str = "") -> str:
    """An argument as the caller would write it: `--esm-model NAME` or `esm_model='NAME'`.

    A `value` of True is a switch. `flag` is for one that is not the keyword with dashes.
    """
    if not _naming_flags:
        return as_keyword(keyword, value)
    return as_flag(flag or f"--{keyword.replace('_', '-')}", value)


def named_argument(keyword: str, flag: str, name: str) -> str:
    """One entry of an argument that takes files by name: `--scorer forest=FILE` or `scorers={'forest': ...}`."""
    return f"{flag} {name}=FILE" if _naming_flags else f"{keyword}={{{name!r}: ...}}"


def as_keyword(keyword: str, value: object = None) -> str:
    return f"{keyword}={'' if value is None else repr(value)}"


def as_flag(flag: str, value: object = None) -> str:
    return flag if value is None or value is True else " ".join(flag_words(flag, value))


def flag_words(flag: str, value: object) -> list[str]:
    return [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]


def command(words: str, function: str) -> str:
    """What the caller would run: `punt build`, or the function that does the same."""
    return f"`punt {words}`" if _naming_flags else f"`{function}`"
