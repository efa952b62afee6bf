"""A domain's alignment to one reference, cut into rows of a given width, each with a ruler."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from punt_gui.scorers.domain import LETTERS, standard_letters
from punt_gui.scorers.sequence.alignment import Alignment, align
from punt_gui.scorers.sequence.substitution import BLOSUM62

PARTIAL = 0.7  # A hit that covers less of the query than this is marked.
RULER_STEP = 10
GAP = "-"
Match = Literal["identical", "similar", ""]


class AlignedRow(NamedTuple):
    """One sequence's part of a block. `first` and `last` number its residues there, and are 0 if it has none."""

    letters: str
    first: int
    last: int


class AlignedBlock(NamedTuple):
    query: AlignedRow
    target: AlignedRow
    matches: list[Match]
    ruler: list[tuple[int, int]]  # Columns, and the query's residue in each.


@dataclass(frozen=True)
class PairAlignment:
    query_id: str
    target_id: str
    query_length: int
    target_length: int
    aligned: Alignment

    @classmethod
    def of(cls, query_id: str, query: str, target_id: str, target: str) -> "PairAlignment":
        return cls(query_id, target_id, len(query), len(target), align(query.upper(), target.upper()))

    @cached_property
    def matches(self) -> list[Match]:
        return list(map(_match, self.aligned.query, self.aligned.target))

    @property
    def summary(self) -> str:
        aligned = self.aligned
        if not aligned.score:
            return "Nothing aligns."
        covered = (aligned.query_end - aligned.query_start + 1) / self.query_length
        identical = self.matches.count("identical") / len(self.matches)
        residues = f"residues {aligned.query_start}–{aligned.query_end} of {self.query_length}"
        extent = f"Partial: only {residues} ({covered:.0%})" if covered < PARTIAL else residues.capitalize()
        return f"{extent}, {identical:.0%} identical, score {aligned.score}"

    def blocks(self, width: int) -> list[AlignedBlock]:
        aligned, blocks = self.aligned, []
        for start in range(0, len(self.matches), width):
            columns = slice(start, start + width)
            query = _row(aligned.query, aligned.query_start, columns)
            residue_columns = [column for column, letter in enumerate(query.letters) if letter != GAP]
            ruler = [(column, at) for at, column in enumerate(residue_columns, query.first) if at % RULER_STEP == 0]
            target = _row(aligned.target, aligned.target_start, columns)
            blocks.append(AlignedBlock(query, target, self.matches[columns], ruler))
        return blocks

    def text(self, width: int = 60) -> str:
        """For the clipboard."""
        lines = [f"{self.query_id} and {self.target_id}. {self.summary}"]
        margin = max(len(self.query_id), len(self.target_id))
        for block in self.blocks(width):
            query, target = (
                f"{name:<{margin}} {row.first or '':>5} {row.letters} {row.last or ''}"
                for name, row in ((self.query_id, block.query), (self.target_id, block.target))
            )
            marks = "".join({"identical": "|", "similar": ":", "": " "}[match] for match in block.matches)
            lines += ["", query, " " * (margin + 7) + marks, target]
        return "\n".join(lines)


def _row(letters: str, first_residue: int, columns: slice) -> AlignedRow:
    before, own = (len(part) - part.count(GAP) for part in (letters[: columns.start], letters[columns]))
    first = first_residue + before
    return AlignedRow(letters[columns], first, first + own - 1) if own else AlignedRow(letters[columns], 0, 0)


def _match(first: str, second: str) -> Match:
    """Similar residues score above 0 in BLOSUM62."""
    if GAP in (first, second):
        return ""
    row, column = (LETTERS.index(standard_letters(letter)) for letter in (first, second))
    return "" if BLOSUM62[row, column] <= 0 else "identical" if first == second else "similar"
