"""What the text in a table's cell means: a number, no value, or a column's name."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

import numpy as np

MISSING = frozenset(("", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "-", "--", ".", "*", "?"))
_NUMBER = re.compile(r"[-+−]?(?:(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[-+−]?[0-9]+)?|inf|infinity)", re.I)


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def number(cell: str) -> float:
    """NaN for what is not a number."""
    return float(cell.replace(",", ".").replace("−", "-")) if is_number(cell) else np.nan


def key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", name.casefold())


def find_column(names: Sequence[str], aliases: Iterable[str], besides: Collection[int | None] = ()) -> int | None:
    """The column that has the earliest of the aliases."""
    keys = {key(name): at for at, name in reversed(list(enumerate(names))) if at not in besides}
    return next((keys[alias] for alias in aliases if alias in keys), None)


def examples(names: Iterable[str], most: int = 3) -> str:
    first = [name if len(name) < 60 else f"{name[:57]}…" for name in islice(names, most + 1)]
    text = ", ".join(name if name.isprintable() and name else repr(name) for name in first[:most])
    return text + (", …" if len(first) > most else "")
