"""Tables that give each pair once: one triangle of a matrix, with the other empty or 0."""

import numpy as np

from punt_gui.core.arrays import lookup
from punt_gui.core.sparse import Cells
from punt_gui.formats.scores.reading import Reading, Request
from punt_gui.importing.gather import Gathered
from punt_gui.importing.spill_buffer import flat

_FEWEST_PAIRS = 6


def mirror_triangle(gathered: Gathered, reading: Reading, request: Request) -> None:
    """Make each score count both ways, if all lie on one side of the diagonal and fill most of it."""
    if reading.oriented or request.options.transpose == "no":
        return
    rank = lookup(gathered.targets, gathered.queries)
    size = int(np.count_nonzero(rank >= 0))
    if len(rank) > size + 1 or len(gathered.queries) > size + 1:
        return
    above = below = 0
    for cells in map(flat, gathered.buffer.some()):
        other = rank[cells.column]
        counts = (other >= 0) & (cells.value != 0)
        above += int(np.count_nonzero(counts & (other > cells.row)))
        below += int(np.count_nonzero(counts & (other < cells.row)))
        if above and below:
            return
    if above + below < _FEWEST_PAIRS or above + below < min(size * (size - 1) / 4, 30):
        return
    names = list(dict.fromkeys(gathered.queries + gathered.targets))
    place = lookup(gathered.targets, names)
    gathered.queries = gathered.targets = names
    gathered.count = 0
    for cells in list(map(flat, gathered.buffer.drain())):
        other = rank[cells.column]
        padding = (cells.value == 0) & (other >= 0) & ((other < cells.row) if above else (other > cells.row))
        row, column, value = cells.take(~padding)
        gathered.buffer.add(Cells(row, place[column], value))
        gathered.buffer.add(Cells(place[column], row, value))
        gathered.count += 2 * len(value)
    reading.notes.append("it gives each pair once, so each score counts both ways")
