"""The list of classes with their cutoffs, and the picture of one class's scores."""

from dataclasses import dataclass, replace

import numpy as np

from punt_gui.core.arrays import Floats, Ints, ratio
from punt_gui.inspection.columns import class_column
from punt_gui.inspection.selection import Inspection, Selection
from punt_gui.plotting.figure import RIGHT, WRONG, Figure, Ruler, Series, Text
from punt_gui.plotting.listing import Column, Listing
from punt_gui.plotting.table import number, percent
from punt_gui.study.scorer_names import scorer_tag
from punt_gui.study.settings import Settings
from punt_gui.study.thresholded import ThresholdedScorer

_BINS = 30
_TICKS = 5
_MOST_POSITIVES = 200


def class_listing(view: Inspection, selection: Selection, settings: Settings) -> Listing:
    """Every class or, under a filter other than by result, those with a selected row.

    The figures are of all a class's test rows.
    """
    truth, study = view.outcome.truth, view.surface.study
    counts = np.zeros((len(truth.names), 3), dtype=int)
    counts[: len(view.outcome.decisions.by_class)] = view.outcome.decisions.by_class
    tested, answered = counts.sum(axis=1), counts[:, 1:].sum(axis=1)
    columns = [
        class_column("Class", truth.tree, truth.names.take)._replace(key=np.asarray),
        Column(
            "Size", study.references_by_class(len(truth.names)).take, numeric=True, tip="Its references", drop_order=1
        ),
        Column("Cover", ratio(answered, tested).take, percent, numeric=True, tip="Coverage of its test domains"),
        Column("Wrong", ratio(counts[:, 2], answered).take, percent, numeric=True, tip="Error on its test domains"),
        *(_cutoff_column(view.surface.scorers[scorer], rho, len(truth.names)) for scorer, rho in settings.rhos.items()),
        Column("Tested", tested.take, numeric=True, tip="Its test domains", drop_order=2),
    ]
    chosen = view.rows(selection, "true_class", "result")
    listed = np.arange(len(truth.names)) if chosen.all() else np.flatnonzero(np.bincount(truth.classes[chosen]))
    return Listing(columns, listed)


def _cutoff_column(thresholded: ThresholdedScorer, rho: float, n_classes: int) -> Column:
    cutoffs, known, sign = (
        np.full(n_classes, np.nan),
        thresholded.study.known_classes[thresholded.name],
        thresholded.confidence.sign,
    )
    cutoffs[known] = sign * thresholded.cutoffs(rho)[known]

    def text(cutoff: float) -> str:
        return {np.inf: "punts", -np.inf: "any"}.get(sign * cutoff) or number(cutoff)

    tip = f"It answers when its {thresholded.confidence.units} is {thresholded.confidence.passes} this"
    return Column(
        f"{scorer_tag(thresholded.name)} cutoff", cutoffs.take, text, numeric=True, tip=tip, widest="-0.00000"
    )


@dataclass(frozen=True)
class Warp:
    """A scale for confidences, which may span hundreds of orders of magnitude as E-values do."""

    logarithmic: bool
    compressed: bool

    @classmethod
    def fitting(cls, values: Floats, are_distances: bool) -> "Warp":
        high, smallest = values.max(initial=0), values[values > 0].min(initial=np.inf)
        logarithmic = are_distances and bool(values.min(initial=0) >= 0 and smallest < high / 100)
        return cls(logarithmic, logarithmic or bool(high > 50))

    def __call__(self, values: Floats) -> Floats:
        values = np.log10(np.maximum(values, 1e-300)) if self.logarithmic else values
        return np.arcsinh(values) if self.compressed else values

    def back(self, position: float) -> float:
        value = np.sinh(position) if self.compressed else position
        return float(10 ** min(value, 300) if self.logarithmic else value)

    def ruler(self, label: str, low: float, high: float) -> Ruler:
        """From `low` to `high` on this scale, with some room around."""
        margin, ticks = (high - low) / 8, None
        if self.compressed:  # Each tick stands exactly where its rounded value lies.
            values = np.unique([float(f"{self.back(at):.1g}") for at in np.linspace(low, high, _TICKS).tolist()])
            ticks = [(at, f"{value:g}") for at, value in zip(self(values).tolist(), values.tolist(), strict=True)]
        return Ruler(label, low - margin, high + margin, ticks=ticks)


def _sides(thresholded: ThresholdedScorer, code: int) -> tuple[Floats, Floats]:
    """The threshold rows' oriented confidences for a class: its own rows', and the others'."""
    study = thresholded.study
    rows = thresholded.study.threshold_rows(thresholded.name)
    if thresholded.confidence.lra:
        named: Ints = np.flatnonzero(rows & (thresholded.ranking.top.classes[:, 0] == code))
        confidence = thresholded.confidence(thresholded.ranking.top.take(named))
        return confidence[study.truth[named] == code], confidence[study.truth[named] != code]
    own = np.flatnonzero(rows & (study.truth == code))
    own = own[:: len(own) // _MOST_POSITIVES + 1]
    scores = [
        study.class_scores(thresholded.name, thresholded.confidence.neighbours, row, row + 1) for row in own.tolist()
    ]
    return np.concatenate([[], *(each.value[each.column == code] for each in scores)]), thresholded.ranking.negatives[
        code
    ]


def class_picture(thresholded: ThresholdedScorer, code: int, cutoff: float = np.nan) -> tuple[Figure, Warp]:
    """Positives rise from the middle and negatives hang from it. Heights are logarithmic, so that a tail shows.

    The bins reach as far as the `cutoff`, which is in the units that users see.
    """
    sides = [thresholded.confidence.sign * values for values in _sides(thresholded, code)]
    warp = Warp.fitting(np.concatenate(sides), thresholded.confidence.sign < 0)
    spanned = np.concatenate([*sides, [cutoff] if np.isfinite(cutoff) else []])
    edges = np.histogram_bin_edges(warp(spanned), _BINS)
    counts = [np.histogram(warp(values), edges)[0] for values in sides]
    x = np.repeat(edges, 2)[1:-1]
    series = [
        Series(name, x, np.repeat(way * np.log1p(count) / np.log1p(max(count.max(), 1)), 2), colour, "area", 0 * x)
        for name, way, colour, count in zip(
            ("its own domains", "other classes'"), (1, -1), (RIGHT, WRONG), counts, strict=True
        )
    ]
    ruler = warp.ruler(thresholded.confidence.units, edges[0], edges[-1])
    numbers = [("from", "to", "own rows", "other rows")]
    bins = zip(map(warp.back, edges), map(warp.back, edges[1:]), *(count.tolist() for count in counts), strict=False)
    caption = "Scores for this class on the threshold rows. Drag the line to override the cutoff."
    title = thresholded.study.tree.label(thresholded.study.classes[code])
    return Figure(title, ruler, Ruler("", -1, 1), series, caption=caption, numbers=[*numbers, *bins]), warp


def with_cutoff(picture: Figure, warp: Warp, cutoff: float) -> Figure:
    """`cutoff` is in the units that users see. An infinite one is not drawn."""
    if not np.isfinite(cutoff):
        return picture
    place = float(warp(np.array(cutoff)))
    line = Series("cutoff", np.full(2, place), np.array([-1.0, 1.0]), live=True)
    label = Text(place, 1, f" {number(cutoff)} ", anchor=(float(2 * place > picture.x.low + picture.x.high), 0))
    return replace(picture, series=[*picture.series, line], texts=[label])


def has_room_for(picture: Figure, warp: Warp, cutoff: float) -> bool:
    return not np.isfinite(cutoff) or picture.x.low <= float(warp(np.array(cutoff))) <= picture.x.high
