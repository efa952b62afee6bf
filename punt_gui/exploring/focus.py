"""Which of the error plot's curves the window shows unasked, and how much of its axis."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from punt_gui.exploring.plots import path_name
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.plotting.figure import Figure, share_ceiling
from punt_gui.study.methods import Direction, direction_of, method_name, stages_of
from punt_gui.study.scorer_names import FUSED
from punt_gui.study.settings import Settings


def methods_that_matter(surface: RiskCoverageSurface, settings: Settings) -> set[Direction]:
    """The present method and the fused model; for a hybrid its scorers alone, and otherwise the first hybrid."""
    models = [name for name, scores in surface.study.scorers.items() if scores.is_fused]
    fused = {direction_of([name]) for name in ([FUSED] if FUSED in models else models)}
    if len(settings.stages) > 1:
        rivals = {direction_of([name]) for name in settings.stages}
    else:
        rivals = set([way for way in surface.curves if len(stages_of(way)) > 1][:1])
    return {settings.direction} | fused | rivals


def focused(
    figure: Figure, surface: RiskCoverageSurface, settings: Settings, on: Collection[Direction], target: float = 0
) -> Figure:
    """Only the methods that are `on` are shown, and only the present one's band.

    Its curve, or else the `target` error, fills the plot's height.
    """
    others = {method_name(way) for way in surface.curves if way != settings.direction}
    hidden = others - set(map(method_name, on)) | {path_name(place) for place in range(len(settings.stages))}
    series = [each for each in figure.series if each.follows not in others]
    leading = [each.y for each in series if each.base is None and each.name not in others | hidden]
    return _up_to(replace(figure, series=series, hidden=hidden), share_ceiling(*leading, np.array([target])))


def _up_to(figure: Figure, high: float) -> Figure:
    """The error plot's texts stand at its top, wherever that is."""
    return replace(figure, y=replace(figure.y, high=high), texts=[text._replace(y=high) for text in figure.texts])


def without_hidden(figure: Figure) -> Figure:
    """The hidden curves leave the legend too."""
    series = [each for each in figure.series if each.name not in figure.hidden]
    high = share_ceiling(*(each.y for each in series if each.base is None))
    return _up_to(replace(figure, series=series), high)


def on_log_scale(figure: Figure, n_test: int) -> Figure:
    """The axis begins at the power of ten nearest to one mistake among all test rows."""
    low = float(np.clip(10 ** np.round(-np.log10(max(n_test, 1))), 1e-5, 1e-2))
    return replace(figure, y=replace(figure.y, low=low, log=True))
