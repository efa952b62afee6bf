"""One pair's Smith-Waterman alignment, for display."""

from typing import NamedTuple

import pyopal

from punt_gui.scorers.domain import standard_letters
from punt_gui.scorers.sequence.smith_waterman import SmithWaterman


class Alignment(NamedTuple):
    """The aligned parts, with "-" for a gap. Positions count from 1 and include the end; all 0 if nothing aligns."""

    query: str
    target: str
    score: int
    query_start: int
    query_end: int
    target_start: int
    target_end: int


def align(query: str, target: str) -> Alignment:
    """Find the best local alignment of two amino acid sequences, as the scorer "sw" scores it.

    Parameters
    ----------
    query, target : str

    Returns
    -------
    Alignment
        The aligned parts of `query` and `target`, the `score`, and each one's start and end, counted from 1.
    """
    aligner, letters = SmithWaterman().aligner(), standard_letters(query)
    database = pyopal.Database([standard_letters(target)], aligner.alphabet)
    if not query or not target or aligner.align(letters, database)[0].score <= 0:
        return Alignment("", "", 0, 0, 0, 0, 0)
    hit = aligner.align(letters, database, mode="full")[0]
    rows = []
    for sequence, start, gap in ((query, hit.query_start, "I"), (target, hit.target_start, "D")):
        residues = iter(sequence[start:])
        rows.append("".join("-" if step == gap else next(residues) for step in hit.alignment))
    return Alignment(
        rows[0], rows[1], hit.score, hit.query_start + 1, hit.query_end + 1, hit.target_start + 1, hit.target_end + 1
    )
