"""The flow of queries: a bar for each stage, under the part of the bar above that was punted to it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from punt_gui.plotting.figure import FAINT, RIGHT, UNANSWERED, WRONG, Figure, Ruler, Series, Text, bar
from punt_gui.plotting.table import shortened
from punt_gui.study.outcome import Outcome
from punt_gui.study.scorer_names import scorer_title

_BAR_TOP, _BAR_BOTTOM = 0.30, 0.58  # Down from the top of a stage's strip, which is 1 high.
_COUNT_PLACES = {"right": 0.0, "wrong": 0.42, "punted": 1.0}  # Across the plot.
_LONGEST_NAME = 24
_COLOURS = {"right": RIGHT, "wrong": WRONG, "punted": UNANSWERED}


class FlowPart(NamedTuple):
    """The queries that one stage got right, got wrong or punted. `left` and `right` are shares of all queries."""

    place: int
    scorer: str
    fate: str
    size: int
    left: float
    right: float
    is_last: bool

    @property
    def word(self) -> str:
        return "unanswered" if self.fate == "punted" and self.is_last else self.fate


def _parts(outcome: Outcome) -> Iterator[FlowPart]:
    total, answered = max(outcome.n_test, 1), 0
    for place, (scorer, flow) in enumerate(zip(outcome.stages, outcome.decisions.flow, strict=True)):
        before, is_last = answered, place == len(outcome.stages) - 1
        for fate, size in (("right", flow.right), ("wrong", flow.wrong), ("punted", flow.punted)):
            yield FlowPart(place, scorer, fate, size, before / total, (before + size) / total, is_last)
            before += size
        answered += flow.right + flow.wrong


def flow_plot(outcome: Outcome) -> Figure:
    series: list[Series] = []
    texts: list[Text] = []
    numbers: list[Sequence[object]] = [("stage", "asked", "right", "wrong", "punted")]
    for place, (scorer, flow) in enumerate(zip(outcome.stages, outcome.decisions.flow, strict=True)):
        texts.append(
            Text(
                0, -place - _BAR_TOP + 0.03, f"{sum(flow):,} go to the {shortened(scorer_title(scorer), _LONGEST_NAME)}"
            )
        )
        numbers.append((scorer_title(scorer), sum(flow), *flow))
    for part in _parts(outcome):
        colour, across = _COLOURS[part.fate], _COUNT_PLACES[part.fate]
        bottom, top = -part.place - _BAR_BOTTOM, -part.place - _BAR_TOP
        series.append(bar(part.word, part.left, part.right, bottom, top, colour, in_legend=False))
        ink = FAINT if part.fate == "punted" else colour
        texts.append(Text(across, bottom - 0.03, f"{part.size:,} {part.word}", ink, (round(2 * across) / 2, 0)))
    caption = "Each scorer answers the queries that it is sure of, and punts the rest."
    strips = Ruler("", -len(outcome.stages), 0)
    return Figure("Flow of queries", Ruler(""), strips, series, texts, caption=caption, numbers=numbers)


def flow_part_at(outcome: Outcome, x: float, y: float) -> FlowPart | None:
    """The part whose bar or whose count lies at a place in the plot."""
    place, depth = divmod(-y, 1)
    parts = [part for part in _parts(outcome) if part.place == place]
    if not parts or depth < _BAR_TOP:
        return None
    if depth < _BAR_BOTTOM:
        return next((part for part in parts if part.left <= x < part.right), None)
    return min(parts, key=lambda part: abs(x - _COUNT_PLACES[part.fate]))
