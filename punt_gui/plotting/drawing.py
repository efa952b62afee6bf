"""Figures as SVG, PDF and PNG, drawn by Matplotlib without a display."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.figure
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import PercentFormatter

from punt_gui.core.errors import PuntError
from punt_gui.plotting.figure import FAINT, HEAT_COLOURS, INK, Figure, Ruler, Series
from punt_gui.study.store.output import atomic_write
from punt_gui.study.store.tsv import write_tsv

_DASHES = {"solid": "-", "dash": "--", "dot": ":", "dashdot": "-."}
_STYLE: Any = {"text.parse_math": False, "svg.hashsalt": "punt", "pdf.fonttype": 42, "font.size": 9.5}
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}


def picture(figure: Figure, kind: str) -> bytes:
    """`kind` is "svg", "pdf" or "png"."""
    with matplotlib.rc_context(_STYLE):
        page = matplotlib.figure.Figure((6.4, 4.6 if figure.y.label else 2.6), layout="constrained")
        axes = page.add_subplot(title=figure.title)
        if heat := figure.heat:
            half_x, half_y = (0.5 / max(size - 1, 1) for size in heat.values.shape)
            extent = -half_x, 1 + half_x, -half_y, 1 + half_y
            ramp = LinearSegmentedColormap.from_list("error", HEAT_COLOURS)
            image = axes.imshow(
                heat.values.T, ramp, vmin=0, vmax=heat.high, origin="lower", aspect="auto", extent=extent
            )
            page.colorbar(image, label=heat.label, format=PercentFormatter(1, 0))
        if figure.y.log:
            axes.set_yscale("log")
            axes.minorticks_off()
        drawn = {series: _draw(axes, _floored(series, figure.y)) for series in figure.series}
        for text in figure.texts:
            across = ("left", "center", "right")[round(2 * text.anchor[0])]
            down = ("top", "center", "bottom")[round(2 * text.anchor[1])]
            axes.text(text.x, text.y, text.text, color=_colour(text.colour), ha=across, va=down)
        axes.set(xlim=_padded(figure.x, figure), ylim=_padded(figure.y, figure))
        _rule(axes, axes.xaxis, "bottom", figure.x)
        _rule(axes, axes.yaxis, "left", figure.y)
        axes.spines[["top", "right"]].set_visible(False)
        if named := [series for series in drawn if series.in_legend]:
            names = [series.name for series in named]
            columns = max(1, min(4, 80 // (max(map(len, names)) + 7)))
            page.legend([drawn[s] for s in named], names, loc="outside lower center", ncols=columns, frameon=False)
        data = io.BytesIO()
        page.savefig(data, format=kind, dpi=200, metadata=_UNDATED[kind])
    return data.getvalue()


def save_figure(figure: Figure, path: str | Path) -> None:
    """Save a plot.

    Parameters
    ----------
    figure : Figure
        From `experiment`.
    path : path
        Its ending chooses PNG, SVG or PDF, or TSV for the plot's numbers.
    """
    kind = Path(path).suffix.lower()[1:]
    if kind == "tsv":
        rows = figure.table()
        write_tsv(path, next(rows), rows)
    elif kind in _UNDATED:
        with atomic_write(path) as file:
            file.write(picture(figure, kind))
    else:
        raise PuntError(f"{path}: the name must end in .png, .svg, .pdf or .tsv")


def _colour(colour: str) -> str:
    return {INK: "#1a1a1a", FAINT: "#5a6575"}.get(colour, colour)


def _padded(ruler: Ruler, figure: Figure) -> tuple[float, float]:
    margin = 0 if figure.heat or ruler.log else 0.015 * (ruler.high - ruler.low)
    return ruler.low - margin, ruler.high + margin


def _floored(series: Series, ruler: Ruler) -> Series:
    if not ruler.log:
        return series
    base = None if series.base is None else series.base.clip(min=ruler.low)
    return replace(series, y=series.y.clip(min=ruler.low), base=base)


def _draw(axes: Axes, series: Series) -> Any:
    look: dict[str, Any] = {"color": _colour(series.colour), "alpha": series.opacity}
    if series.base is not None:
        return axes.fill_between(series.x, series.base, series.y, linewidth=0, **look)
    if series.style == "marker":
        return axes.scatter(series.x, series.y, 60, edgecolors="white", zorder=3, clip_on=False, **look)
    if series.style == "points":
        return axes.scatter(series.x, series.y, 5 * series.width**2, linewidths=0, **look)
    return axes.plot(series.x, series.y, linestyle=_DASHES[series.style], linewidth=0.8 * series.width, **look)[0]


def _rule(axes: Axes, axis: Any, side: str, ruler: Ruler) -> None:
    axis.set_label_text(ruler.label)
    axis.set_visible(bool(ruler.label))
    axes.spines[side].set_visible(bool(ruler.label))
    marks = [(at, text) for at, text in ruler.marks() if ruler.low - 1e-9 <= at <= ruler.high + 1e-9]
    axis.set_ticks([at for at, _ in marks], [text for _, text in marks])
