"""A plot as plain data. The window draws it live; `drawing` draws it for files and reports."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from punt_gui.core.arrays import Floats
from punt_gui.plotting.table import number, percent
from punt_gui.study.methods import PAPER_DIRECTIONS, Direction

Style = Literal["solid", "dash", "dot", "dashdot", "points", "marker", "area"]
Ticks = Sequence[tuple[float, str]]

# No colour has two meanings. Green, red and grey say how an answer went; the other hues tell methods apart, with the
# line's style as a second cue. All are legible on a light and on a dark ground.
RIGHT, WRONG, UNANSWERED = "#1a9e77", "#dd4b2f", "#9aa3af"
PROPOSED = "#ec8f2b"  # Amber: a class that is put forward, and not known to be right or wrong.
BLUE, VIOLET, GOLD, CYAN, MAGENTA = "#2f7de1", "#9a6ae0", "#b58a00", "#129fc0", "#d9479f"
BROWN, INDIGO = "#a8785a", "#6b66e8"
INK, FAINT = "ink", "faint"  # The colours of text and of lesser text, which depend on the ground.
HEAT_COLOURS = ("#fff4ef", "#f7b39c", WRONG, "#7a1a0c")  # From no error to the most.
LOOKS: Sequence[tuple[str, Style]] = (
    (BLUE, "solid"), (VIOLET, "dash"), (CYAN, "dashdot"), (GOLD, "dot"), (MAGENTA, "solid"),
    (BROWN, "dash"), (INDIGO, "solid"),
)  # fmt: skip


def method_look(direction: Direction, among: Sequence[Direction] = ()) -> tuple[str, Style]:
    """The papers' methods always look the same. Any other takes the first look that is free `among` those drawn."""
    looks = dict(zip(PAPER_DIRECTIONS, LOOKS, strict=False))
    if direction in looks:
        return looks[direction]
    colours, styles = zip(*LOOKS, strict=True)
    restyled = zip(colours, (*styles[2:], *styles[:2]), strict=True)
    taken = [looks[each] for each in among if each in looks]
    free = [look for look in (*LOOKS, *restyled) if look not in taken]
    others = [each for each in (*among, direction) if each not in looks]
    return free[others.index(direction) % len(free)]


@dataclass(frozen=True, eq=False)
class Series:
    """A line, some points, or the area between `base` and `y`. `extra` has further numbers for each point."""

    name: str
    x: Floats
    y: Floats
    colour: str = INK
    style: Style = "solid"
    base: Floats | None = None
    width: float = 2.0
    opacity: float = 1.0
    in_legend: bool = True
    extra: Mapping[str, np.ndarray] = field(default_factory=dict)
    live: bool = False  # It moves while the others stay, and is drawn over them.
    follows: str = ""  # The name of the series with which it is shown and hidden.


class Text(NamedTuple):
    """`anchor` is the point of the text's box that stands at (x, y), from (0, 0) at top left to (1, 1)."""

    x: float
    y: float
    text: str
    colour: str = INK
    anchor: tuple[float, float] = (0.0, 1.0)


@dataclass(frozen=True)
class Ruler:
    """One axis. With no label it is not drawn."""

    label: str
    low: float = 0.0
    high: float = 1.0
    percent: bool = False
    ticks: Ticks | None = None
    log: bool = False  # Values under `low`, which is then above 0, are drawn at `low`.

    def place(self, values: Any) -> Any:
        """Where values lie along the axis, on an even scale."""
        return np.log10(np.maximum(values, self.low)) if self.log else values

    def value(self, place: float) -> float:
        return 10**place if self.log else place

    def marks(self, about: int = 5) -> Ticks:
        """The given ticks, or some round ones."""
        if self.ticks is not None:
            return self.ticks
        values = self._round_multiples(about) if self.log and self.high > 10 * self.low else self._round_steps(about)
        return [(at, f"{at * 100:.7g}%" if self.percent else f"{at:.7g}") for at in values.tolist()]

    def _round_steps(self, about: int) -> Floats:
        rough = (self.high - self.low or 1) / (about + 0.01)
        step = min(s for s in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if s >= rough * 0.7)
        return np.arange(np.ceil(self.low / step - 1e-9), np.floor(self.high / step + 1e-9) + 1) * step + 0.0

    def _round_multiples(self, about: int) -> Floats:
        powers = 10 ** np.arange(np.floor(np.log10(self.low)), np.ceil(np.log10(self.high)) + 1)
        values = np.outer(powers, [1, 2, 5] if about >= len(powers) else [1]).ravel()
        return values[(values >= 0.999 * self.low) & (values <= 1.001 * self.high)]

    def reading(self, value: float) -> str:
        return f"{self.label}: {percent(value) if self.percent else number(value)}"


@dataclass(frozen=True, eq=False)
class Heat:
    """Shares from 0 to `high` on a grid that spans the unit square, shape (x, y)."""

    label: str
    values: Floats
    high: float
    settings: Mapping[str, Floats]  # What sets each cell apart, in the same shape.
    shares: Mapping[str, Floats]  # All that is measured there.

    @property
    def numbers(self) -> dict[str, Floats]:
        return {**self.settings, **self.shares}

    def reading(self, cell: tuple[int, ...]) -> str:
        lines = [f"{name}: {number(values[cell])}" for name, values in self.settings.items()]
        return "\n".join(lines + [f"{name}: {percent(values[cell])}" for name, values in self.shares.items()])


@dataclass(frozen=True, eq=False)
class Figure:
    title: str
    x: Ruler
    y: Ruler
    series: Sequence[Series]
    texts: Sequence[Text] = ()
    heat: Heat | None = None
    caption: str = ""
    numbers: Sequence[Sequence[Any]] = ()  # A header and rows, where the series are no more than a drawing.
    hidden: Collection[str] = ()  # The names of series that wait in the window's legend until they are turned on.

    def describe(self, x: float, y: float, reach_x: float, reach_y: float) -> str:
        """The figures of the cell at a place, or of the nearest point within reach of it; "" if there is none.

        The reaches are on the even scale of `Ruler.place`.
        """
        if self.heat and 0 <= x <= 1 and 0 <= y <= 1:
            cell = tuple(round(at * (size - 1)) for at, size in zip((x, y), self.heat.values.shape, strict=True))
            return self.heat.reading(cell)
        nearest, text = 1.0, ""
        for series in self.series:
            across, up = self.x.place(series.x) - self.x.place(x), self.y.place(series.y) - self.y.place(y)
            distances = np.nan_to_num(np.hypot(across / reach_x, up / reach_y), nan=np.inf)
            if series.base is None and not self.heat and distances.min(initial=np.inf) <= nearest:
                at = distances.argmin()
                extra = (
                    f"{name}: {each[at] if each.dtype == object else number(each[at])}"
                    for name, each in series.extra.items()
                )
                rulers = (self.x, series.x[at]), (self.y, series.y[at])
                lines = [series.name, *(ruler.reading(value) for ruler, value in rulers if ruler.label), *extra]
                nearest, text = distances[at], "\n".join(lines)
        return text

    def table(self) -> Iterator[Sequence[Any]]:
        """The numbers behind the plot: a header, then rows."""
        if self.numbers:
            yield from self.numbers
        elif self.heat:
            yield list(self.heat.numbers)
            yield from zip(*(column.ravel().tolist() for column in self.heat.numbers.values()), strict=True)
        else:
            extras = list(dict.fromkeys(name for series in self.series for name in series.extra))
            yield ["series", self.x.label, self.y.label, "lower edge", *extras]
            for series in self.series:
                blank = np.full(len(series.x), np.nan)
                columns = [series.x, series.y, blank if series.base is None else series.base]
                columns += [series.extra.get(name, blank) for name in extras]
                yield from ([series.name, *row] for row in zip(*(c.tolist() for c in columns), strict=True))


def bar(name: str, left: float, right: float, bottom: float, top: float, colour: str, in_legend: bool = True) -> Series:
    x, y, base = np.array([[left, right], [top, top], [bottom, bottom]], dtype=float)
    return Series(name, x, y, colour, "area", base, in_legend=in_legend, live=True)


def share_ceiling(*shares: np.ndarray) -> float:
    """The next tenth above the highest of these shares, so that an axis changes seldom."""
    highest = max((float(np.fmax.reduce(each, axis=None, initial=0)) for each in shares), default=0)
    return min(1.0, (int(highest * 10) + 1) / 10)
