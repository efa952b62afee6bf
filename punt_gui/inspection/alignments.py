"""A domain's alignments to its best wrong hit and its best right one, as text."""

from collections.abc import Mapping

from punt_gui.inspection.explanation import Hit, best_hits
from punt_gui.scorers.sequence.alignment import align

PARTIAL = 0.7  # A hit that covers less of the query than this is marked.


def alignment_text(query: str, true_class: str, hits: list[Hit], sequences: Mapping[str, str], width: int = 60) -> str:
    best, parts = best_hits(hits, true_class), []
    for kind in ("wrong", "right"):
        if kind not in best:
            parts.append(f"No {kind} hit.")
            continue
        hit = best[kind]
        title = f"Best {kind} hit: {hit.id} ({hit.name})"
        body = _blocks(sequences[query], sequences[hit.id], width) if hit.id in sequences else "It has no sequence."
        parts.append(f"{title}\n{body}")
    return "\n\n".join(parts)


def _blocks(query: str, target: str, width: int) -> str:
    pair = align(query, target)
    if not pair.score:
        return "Nothing aligns."
    covered = (pair.query_end - pair.query_start + 1) / len(query)
    same = "".join("|" if a == b else " " for a, b in zip(pair.query, pair.target, strict=True))
    mark = "PARTIAL: " * (covered < PARTIAL)
    lines = [f"{mark}covers {covered:.0%} of the query, {same.count('|') / len(same):.0%} identical"]
    for at in range(0, len(same), width):
        query_line, target_line = (
            f"{start + at - row[:at].count('-'):>4} {row[at : at + width]}"
            for row, start in ((pair.query, pair.query_start), (pair.target, pair.target_start))
        )
        lines += ["", query_line, f"     {same[at : at + width]}", target_line]
    return "\n".join(lines)
