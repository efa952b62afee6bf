"""The column in which each line of `punt score esm`'s table names the weights behind its score."""

import re

from punt_gui.formats.tables.table import InputTable, Layout, Piece
from punt_gui.study.scores import Source

HEADING = "model"
ESM = "ESM-2"
_STAMP = re.compile(rf"{ESM}:([0-9a-f]+)")


def stamp_of(source: Source) -> str | None:
    """What the column holds for scores from `source`; None if they need no such column."""
    return f"{ESM}:{source.version}" if source.program == ESM else None


class ModelColumn:
    """It is known by its first cell, so that a table may have lost its header. `places` is empty if there is none."""

    def __init__(self, table: InputTable, layout: Layout) -> None:
        self._table = table
        self.places: list[int] = []
        self.source = Source()
        for at, cell in enumerate(layout.body[0].cells if layout.body else []):
            if stamp := _STAMP.fullmatch(cell):
                self.places, self.source = [at], Source(ESM, stamp[1])

    def check(self, piece: Piece) -> None:
        """Refuse another model's lines. The column is the last of the piece's texts."""
        if not self.places:
            return
        stamps, first = piece.texts[-1], stamp_of(self.source)
        if len(others := (stamps != first).arg_true()):
            other = stamps[others[0]][:40] or "no named model"
            cause = f"it mixes scores from {first} and from {other}, which cannot be compared; score all with one model"
            raise self._table.refusal(cause, piece.lines[others[0]])
