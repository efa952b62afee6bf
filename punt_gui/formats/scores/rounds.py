"""PSI-BLAST's rounds in a table that does not number them. Only each query's last round counts.

Hits that were merged from several searches, or sorted again, also list a target more than once. So rounds are taken
for granted only where PSI-BLAST has left its own line in the file, and the hits are still in its order.
"""

from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import groupby, islice, pairwise, starmap
from math import isnan, nan
from typing import NamedTuple

import numpy as np

from punt_gui.core.arrays import Bools, Ints
from punt_gui.formats.options import Question, ScoreOptions
from punt_gui.formats.tables.cells import find_column, number
from punt_gui.formats.tables.table import InputTable, Layout
from punt_gui.formats.tables.text import CONVERGED, TextTable, comments

LISTS_AGAIN = "it lists a query's targets over again, as PSI-BLAST's rounds do, but merged searches too"
_SPAN = ("qstart", "qend", "sstart", "send")
_ODD_SHARE = 0.05  # Of queries. In PSI-BLAST's own order, about one in a hundred has rounds that look out of it.
_FIRST_HITS = 30_000  # So many are looked at where the table's sample does not reach past a query or two.


class HitLine(NamedTuple):
    line: int
    query: str
    target: str
    evalue: float
    bits: float  # NaN if the table has none, as are the positions.
    query_start: float
    query_end: float
    target_start: float
    target_end: float

    def repeats(self, other: "HitLine") -> bool:
        """Whether this is the other alignment found again, as it never is within one round."""
        starts_alike = self.query_start - self.target_start == other.query_start - other.target_start
        ends_alike = self.query_end - self.target_end == other.query_end - other.target_end
        in_query = _overlap(self.query_start, self.query_end, other.query_start, other.query_end)
        is_copy = self._replace(line=0, bits=0) == other._replace(line=0, bits=0)
        return not is_copy and (starts_alike or ends_alike) and in_query


def _overlap(start: float, end: float, other_start: float, other_end: float) -> bool:
    """Whether most of the shorter stretch lies within the longer."""
    return min(end, other_end) - max(start, other_start) >= 0.8 * min(end - start, other_end - other_start)


Round = list[HitLine]


def _rounds(hits: Iterable[HitLine]) -> list[Round]:
    """One query's hits, cut where the ranked list starts again.

    A round lists each target once, in order of its best E-value, with that target's other alignments right after.
    """
    rounds: list[Round] = []
    seen: set[str] = set()
    leader = last = None
    for hit in hits:
        if leader is None or last is None:
            again = True
        elif hit.target == last.target:
            again = hit.evalue < last.evalue or hit.repeats(leader)
        else:
            again = hit.target in seen or hit.evalue < leader.evalue
        if again:
            rounds.append([])
            seen.clear()
        if hit.target not in seen:
            seen.add(hit.target)
            leader = hit
        rounds[-1].append(hit)
        last = hit
    return rounds


def _searches_again(earlier: Round, later: Round) -> bool:
    """Whether the list starts again from the top, and scores an alignment anew. No sorting of one search gives that."""
    top, bottom = later[0], earlier[-1]
    if top.target == bottom.target or top.evalue >= bottom.evalue or top.bits <= bottom.bits:
        return False
    leaders = {hit.target: hit for hit in reversed(earlier)}
    pairs = ((hit, leaders[hit.target]) for hit in later if hit.target in leaders)
    return any(
        new.bits != old.bits and new.evalue != old.evalue and (isnan(new.query_start) or new.repeats(old))
        for new, old in pairs
    )


def rounds_question(name: str, cause: str, options: ScoreOptions) -> Question:
    last, best = options.flag("rounds", "last"), options.flag("rounds", "best")
    advice = f"Use {last} for each query's last round, or {best} for each pair's best score"
    return options.question("rounds", f"{name}: {cause}. {advice}")


class UnmarkedRounds:
    """`replaced` holds the ranges of lines that a later round replaces."""

    def __init__(self, table: InputTable, layout: Layout, sides: tuple[int, int], options: ScoreOptions) -> None:
        self._table, self._layout, self._sides, self._options = table, layout, sides, options
        aliases = (("evalue",), ("bitscore", "bits"), *((name,) for name in _SPAN))
        self._columns = [find_column(layout.names, names) for names in aliases]
        self._has_evalues = find_column(layout.names, ["evalue"]) is not None
        self._settled = True
        self.replaced: list[tuple[int, int]] = []
        if options.rounds == "best":
            return
        if options.rounds == "last" or self._says_converged:
            self.replaced = self._find()
        elif self._has_evalues and self._seems_iterated():
            if not self._markers():
                raise self._question(LISTS_AGAIN)
            self.replaced = self._find()
        else:
            self._settled = False

    def check_rest(self) -> None:
        """For when the whole table has been read."""
        if not self._settled and self._says_converged:
            raise self._question("only a part of it looks like PSI-BLAST's")

    @property
    def _says_converged(self) -> bool:
        return isinstance(self._table, TextTable) and self._table.saw_converged

    def _markers(self) -> list[int]:
        """The lines where PSI-BLAST says that a query's search has converged."""
        table = self._table
        return [line for line, _ in comments(table.source, f"^{CONVERGED}")] if isinstance(table, TextTable) else []

    def _question(self, cause: str) -> Question:
        return rounds_question(self._table.name, cause, self._options)

    def _alignments(self) -> Iterator[HitLine]:
        present = [at is not None for at in self._columns]
        for piece in self._table.pick(self._layout, self._sides, [at for at in self._columns if at is not None]):
            numbers = np.full((len(piece.lines), len(present)), np.nan)
            numbers[:, present] = piece.numbers
            columns = piece.lines.tolist(), *(text.to_list() for text in piece.texts), *numbers.T.tolist()
            yield from map(HitLine, *columns)

    def _seems_iterated(self) -> bool:
        query, target = self._sides
        hits = [
            HitLine(
                line, cells[query], cells[target], *(nan if at is None else number(cells[at]) for at in self._columns)
            )
            for line, cells in self._layout.body
            if len(cells) == len(self._layout.names)
        ]
        if len({hit.query for hit in hits}) < 3:
            hits = list(islice(self._alignments(), _FIRST_HITS))
        queries = (_rounds(group) for _, group in groupby(hits, lambda hit: hit.query))
        return any(_searches_again(*two) for rounds in queries for two in pairwise(rounds))

    def _find(self) -> list[tuple[int, int]]:
        if not self._has_evalues:
            cause = "PSI-BLAST's rounds cannot be told apart without E-values; use -outfmt 7"
            best = self._options.flag("rounds", "best")
            raise self._options.question("rounds", f"{self._table.name}: {cause}, or {best}")
        markers = self._markers()
        replaced, odd_lines, marked = [], [], 0
        for (_, passed), group in groupby(self._alignments(), lambda hit: (hit.query, bisect(markers, hit.line))):
            rounds = _rounds(group)
            first_lines = [hits[0].line for hits in rounds]
            if len(rounds) > 1:
                replaced.append((first_lines[0], first_lines[-1]))
            if passed > marked + 1 or not all(starmap(_follows, pairwise(rounds))):
                odd_lines.append(first_lines[0])
            marked = passed
        if self._options.rounds is None and len(odd_lines) > _ODD_SHARE * len(replaced):
            raise self._question(f"it is PSI-BLAST's, but from line {odd_lines[0]} it is out of PSI-BLAST's order")
        return replaced


def _follows(earlier: Round, later: Round) -> bool:
    """Whether a round lists the last one's targets again, or at least one of them and from the top."""
    targets = {hit.target for hit in earlier}
    again = targets.intersection(hit.target for hit in later)
    starts_higher = later[0].evalue <= earlier[-1].evalue and later[0].target != earlier[-1].target
    return again == targets or (bool(again) and starts_higher)


def outside(lines: Ints, edges: Ints) -> Bools:
    """Which lines lie in none of the ranges, given as start, stop, start, stop and so on."""
    return np.searchsorted(edges, lines, side="right") % 2 == 0
