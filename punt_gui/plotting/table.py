"""A small table of results, for the window, the report, the terminal or a file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


def shown(value: Any) -> str:
    """A cell as people read it."""
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def shortened(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"


def percent(share: float | None) -> str:
    return "–" if share is None or math.isnan(share) else f"{share:.1%}"


def number(value: float) -> str:
    """A score, cutoff or ρ, of any size."""
    return "–" if math.isnan(value) else f"{value + 0.0:.4g}"


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    def __str__(self) -> str:
        lines = [list(self.header), *([shown(value) for value in row] for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join([self.title, *("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)])
