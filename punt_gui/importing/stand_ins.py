"""Numbers that programs write where they have no score, such as -999 or the end of their type's range."""

import numpy as np

from punt_gui.formats.scores.reading import Hits, Reading, Request
from punt_gui.formats.scores.search_columns import UNDEFINED_BITS
from punt_gui.formats.tables.cells import is_number, number

_NINES = (999, 9_999, 99_999, 999_999)
_INTEGER_ENDS = (2**31 - 1, 2**31, 2**32 - 1)
_HUGE = (2.0**63, float(np.finfo(np.float32).max), float(np.finfo(np.float64).max))  # Text rounds these.


def _is_stand_in(value: float, measure: str) -> bool:
    if abs(value) in _NINES:
        return value < 0 or measure not in ("bits", "raw-score", "evalue")
    return abs(value) in _INTEGER_ENDS or any(abs(abs(value) / huge - 1) < 1e-3 for huge in _HUGE)


class StandIns:
    """Takes out the value that the user says is no score, and asks about an extreme one that looks like it."""

    def __init__(self, reading: Reading, request: Request) -> None:
        self._reading, self._options = reading, request.options
        self._places: dict[float, str] = {}  # Where each suspect was first seen.
        given = request.options.missing
        if given is not None and str(given) != "none" and not is_number(str(given)):
            raise self._options.question("missing", f"{self._options.flag('missing')} must be a number, or none")

    def removed_from(self, hits: Hits) -> Hits:
        if self._options.missing is None:
            return hits
        with np.errstate(over="ignore"):
            is_absent = hits.values == number(str(self._options.missing))
        return hits._replace(values=np.where(is_absent, np.nan, hits.values))

    def watch(self, hits: Hits, extremes: tuple[float, float]) -> None:
        """`extremes` are the lowest and highest scores so far, those of `hits` included."""
        for value in extremes:
            if value not in self._places and _is_stand_in(value, self._reading.measure):
                row = int(np.argwhere(hits.values == value)[0, 0])
                line = "" if hits.lines is None else f", {self._reading.unit} {hits.lines[row]}"
                self._places[value] = f"{self._reading.name}{line}: {hits.queries[row]}"

    def check(self, extremes: tuple[float, float]) -> None:
        options = self._options
        suspects = [value for value in extremes if value in self._places]
        if not suspects or str(options.missing) == "none":
            return
        value = suspects[0]
        text = f"{value:.0f}" if abs(value) < 1e15 else repr(value)
        drop, keep = (options.flag("missing", word) for word in (text, "none"))
        if value == UNDEFINED_BITS and self._reading.measure == "bits":
            cause = "which Foldseek writes where it could not compute one, for strong hits too"
            advice = "; ".join(filter(None, (f"Use {drop} to leave such hits out", self._reading.instead)))
        else:
            cause, advice = "which programs write where they have none", f"Use {drop} if so here, or else {keep}"
        raise options.question(
            "missing", f"{self._places[value]} has the score {text}, {cause}. {advice}", (text, "none")
        )
