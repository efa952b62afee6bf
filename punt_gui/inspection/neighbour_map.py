"""A small map of one domain among its nearest references of two classes."""

from dataclasses import replace

import numpy as np

from punt_gui.core.arrays import Floats, Ints, strings
from punt_gui.inspection.case import Case
from punt_gui.plotting.figure import FAINT, INK, Figure, Ruler, Series, Text
from punt_gui.study.scores import Scores

PER_CLASS = 10
NEAREST, FARTHEST, UNSCORED = 0.25, 1.0, 1.3  # Distances of the best pair, the worst, and one that has no score.
UNSCORED_WEIGHT = 0.3
OWN_WEIGHT = 6.0  # The domain's own distances are those that must come out right.
STEPS = 60
LONGEST_ID = 12


def neighbour_map(case: Case, scores: Scores) -> Figure | None:
    """`scores` are the study's pairwise ones. None if the domain has no hit there in either class."""
    labels = case.study.labels
    members = [_members(case, each.name) for each in case.contenders]
    if not any(case.best_hit(each.name) for each in case.contenders) or not sum(map(len, members)):
        return None
    rows = np.concatenate(members)
    score_of = {hit.id: hit.score for hit in case.hits}
    own_scores = np.array([score_of.get(name, np.nan) for name in labels.ids[rows]])
    pair_scores = np.full((len(rows) + 1, len(rows) + 1), np.nan)
    pair_scores[0, 1:] = own_scores
    pair_scores[1:, 1:] = _scores_among(scores, rows)
    pair_scores *= 1 if scores.higher_is_better else -1
    families = np.append(-1, labels.family_codes[rows])
    own_place, *places = _laid_out(np.fmax(pair_scores, pair_scores.T), families[:, None] == families)

    series, points, start = [], np.array(places), 0
    for contender, some in zip(case.contenders, members, strict=True):
        part, start = slice(start, start + len(some)), start + len(some)
        if not len(some):
            continue
        if not np.isnan(own_scores[part][0]):
            link = np.array([own_place, points[part][0]]).T
            series.append(Series("best hit", link[0], link[1], FAINT, "dash", width=1, in_legend=False))
        extra = {"reference": labels.ids[some], case.hit_units: own_scores[part]}
        across, up = points[part].T
        series.append(Series(contender.name, across, up, contender.colour, "points", width=4, opacity=0.8, extra=extra))
    series.append(Series(case.id, own_place[:1], own_place[1:], INK, "marker", extra={"reference": strings([""])}))
    x, y = (_around(np.append(points[:, axis], own_place[axis])) for axis in (0, 1))
    caption = "Nearer is more alike. Lines lead to the best hits."
    is_right_of_them = own_place[0] > points[:, 0].mean()
    called = case.id if len(case.id) <= LONGEST_ID else "this domain"
    name = Text(own_place[0], own_place[1], f"   {called}   ", anchor=(0 if is_right_of_them else 1, 0.5))
    return Figure("Among its neighbours", x, y, series, [name], caption=caption)


def to_scale(figure: Figure, width: float, height: float) -> Figure:
    """With a wider range on one axis, so that a distance is the same in every direction on a canvas of this size."""
    sides = (figure.x, max(width, 1)), (figure.y, max(height, 1))
    unit = max((ruler.high - ruler.low) / pixels for ruler, pixels in sides)
    x, y = (
        Ruler("", (r.low + r.high - unit * pixels) / 2, (r.low + r.high + unit * pixels) / 2) for r, pixels in sides
    )
    return replace(figure, x=x, y=y)


def _members(case: Case, name: str) -> Ints:
    """The study's rows for a class: the domain's hits, best first, and then others."""
    labels = case.study.labels
    found = [labels.row_of[hit.id] for hit in case.hits if hit.name == name and hit.id in labels.row_of]
    others = np.flatnonzero(labels.is_reference & (labels.classes == name) & (labels.ids != case.id))
    spread = others[:: len(others) // PER_CLASS + 1].tolist()
    return np.array(list(dict.fromkeys(found + spread))[:PER_CLASS], dtype=int)


def _scores_among(scores: Scores, rows: Ints) -> Floats:
    among, place_of = np.full((len(rows), len(rows)), np.nan), np.full(len(scores.targets), -1)
    place_of[rows] = np.arange(len(rows))
    for place, row in enumerate(rows.tolist()):
        hits = scores.hits(row, row + 1, place_of)
        among[place, place_of[hits.column]] = hits.value if scores.higher_is_better else -hits.value
    return among


def _laid_out(pair_scores: Floats, same_family: np.ndarray) -> Floats:
    """Places in the plane, by stress majorisation. Only the order of the oriented scores counts, so any units do.

    A study keeps no scores within a family, whose members are close.
    """
    scored = ~np.isnan(pair_scores) & ~np.eye(len(pair_scores), dtype=bool)
    levels, ranks = np.unique(-pair_scores[scored], return_inverse=True)
    distances = np.where(same_family, NEAREST, UNSCORED)
    distances[scored] = NEAREST + (FARTHEST - NEAREST) * (ranks + 1) / max(len(levels), 1)
    weights = np.where(scored | same_family, 1.0, UNSCORED_WEIGHT)
    weights[0] = weights[:, 0] = OWN_WEIGHT * weights[0]
    np.fill_diagonal(distances, 0)
    np.fill_diagonal(weights, 0)

    places, inverse = _classical_scaling(distances), np.linalg.pinv(_laplacian(weights))
    for _ in range(STEPS):
        apart = np.linalg.norm(places[:, None] - places, axis=2)
        places = inverse @ _laplacian(weights * distances / np.maximum(apart, 1e-9)) @ places
    places = places @ np.linalg.svd(places, full_matrices=False)[2].T
    return places * (-1 if places[1, 0] < places[-1, 0] else 1, 1)  # The first class lies to the right.


def _laplacian(weights: Floats) -> Floats:
    return np.diag(weights.sum(axis=1)) - weights


def _classical_scaling(distances: Floats) -> Floats:
    """A little scatter parts the points that it cannot tell apart."""
    centring = np.eye(len(distances)) - 1 / len(distances)
    spreads, axes = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    scatter = np.random.default_rng(0).normal(0, 0.01, (len(distances), 2))
    return axes[:, -2:] * np.sqrt(np.maximum(spreads[-2:], 0)) + scatter


def _around(values: Floats) -> Ruler:
    margin = 0.08 * max(float(np.ptp(values)), 1)
    return Ruler("", values.min() - margin, values.max() + margin)
