"""A two-class classifier's single column, which scores one class and thereby the other."""

import re

import numpy as np

from punt_gui.core.errors import PuntError
from punt_gui.core.sparse import Cells
from punt_gui.formats.scores.reading import Known, Reading, Request
from punt_gui.importing.gather import Gathered
from punt_gui.importing.spill_buffer import flat
from punt_gui.study.labels import TRAIN

MARGIN, PROBABILITY = "two-class margin", "two-class probability"
_HEADINGS = {MARGIN: re.compile("(margin|decision)[_: .]", re.I), PROBABILITY: re.compile(r"(p|prob\w*?)[_: .]", re.I)}


def _classifier_s_classes(known: Known) -> list[str]:
    """Those with train rows or, if the labels have no such rows, all."""
    if known.truth is None or known.splits is None or not (known.splits == TRAIN).any():
        return known.classes.known
    return [known.classes.known[at] for at in np.unique(known.truth[known.splits == TRAIN])]


def _kind(title: str, gathered: Gathered, reading: Reading, request: Request) -> str:
    """A few new domains' scores may all have one sign, so there the policy or the column's title must tell."""
    expect, is_share = request.expect, 0 <= gathered.lowest <= gathered.highest <= 1
    if heading := next((kind for kind, pattern in _HEADINGS.items() if pattern.match(title)), ""):
        return heading if heading == MARGIN or is_share else ""
    if expect and expect.measure in _HEADINGS:
        return expect.measure if expect.measure == MARGIN or is_share else ""
    if gathered.lowest < 0 < gathered.highest and not reading.measure:
        return MARGIN
    return PROBABILITY if is_share and not expect and reading.measure in ("", "probability") else ""


def refuse_signed_predictions(gathered: Gathered, reading: Reading, request: Request) -> None:
    """Beside a predicted class, a two-class margin would make one class's surest rows look least sure."""
    if gathered.is_matrix or len(gathered.targets) != 2 or not 4 <= gathered.count == len(gathered.queries):
        return
    if (request.known.classes.join(gathered.targets) < 0).any():
        return
    cells = (pair for part in map(flat, gathered.buffer.some()) for pair in zip(part.column, part.value, strict=True))
    negative: set[int] = set()
    positive: set[int] = set()
    for column, value in cells:
        (negative if value < 0 else positive).add(column)
    if len(negative) == len(positive) == 1 and negative != positive:
        raise PuntError(
            f"{reading.name}: {reading.column} is negative for one class and positive for the other, as a two-class "
            f"margin is. Give only the ids and that column, and call it margin_{gathered.targets[positive.pop()]}"
        )


def add_other_class(gathered: Gathered, reading: Reading, request: Request) -> None:
    """Give the class that a table leaves out its score: the margin's negative, or the rest of the probability."""
    known, expect = request.known, request.expect
    sides = [gathered.targets, *([gathered.queries] if gathered.is_matrix else [])]
    side = next((names for names in sides if len(names) == 1 and known.classes.join(names)[0] >= 0), None)
    if side is None or (expect and expect.pairwise):
        return
    if not gathered.is_matrix and expect and expect.measure not in _HEADINGS:
        return  # A list of a few predictions may name one class by accident.
    title, classes = side[0], _classifier_s_classes(known)
    named = known.classes.known[known.classes.join(side)[0]]
    others = [name for name in (classes if len(classes) > 1 else known.classes.known) if name != named]
    if len(others) != 1 or reading.measure not in ("", "probability"):
        if others:
            reading.warnings.append(f"it scores only the class {named}, so no row can be given another")
        return
    if not (kind := _kind(title, gathered, reading, request)):
        raise PuntError(
            f"{reading.name}: it scores {named} but not {others[0]}, and its numbers could be margins, probabilities "
            f"or neither. Add a column for {others[0]}, or call this one margin_{named} or prob_{named}"
        )
    for cells in list(map(flat, gathered.buffer.drain())):
        value, place = -cells.value if kind == MARGIN else 1 - cells.value, np.ones_like(cells.row)
        mirrored = Cells(cells.row, place, value) if side is gathered.targets else Cells(place, cells.column, value)
        gathered.buffer.add(cells)
        gathered.buffer.add(mirrored)
        gathered.tally(value)
    side.append(others[0])
    reading.measure = kind
    rule = "its negative" if kind == MARGIN else "1 minus it"
    reading.notes.append(f"its one score is a {kind} for {named}, so {others[0]} scores {rule}")
