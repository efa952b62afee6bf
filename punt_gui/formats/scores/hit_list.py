"""Tables with a row per hit: BLAST, PSI-BLAST, MMseqs2, DIAMOND, Foldseek, US-align, and anyone's long table."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from punt_gui.formats.ids import Names
from punt_gui.formats.scores.blast_comments import Commentary, program_of, read_commentary
from punt_gui.formats.scores.column_roles import is_prediction
from punt_gui.formats.scores.hit_columns import QUERY, range_columns, score_column, sides
from punt_gui.formats.scores.model_column import ModelColumn
from punt_gui.formats.scores.reading import Hits, Reading, Request
from punt_gui.formats.scores.rounds import UnmarkedRounds, outside
from punt_gui.formats.scores.search_columns import BLAST_COLUMNS, FOLDSEEK_SERVER_COLUMNS, measures
from punt_gui.formats.tables.cells import find_column, key
from punt_gui.formats.tables.table import InputTable, Layout
from punt_gui.formats.tables.text import TextTable

_FOLDSEEK_MODES = {
    "tm-score": "TM-align mode, in which the E-value column holds a TM-score",
    "lol-score": "LoLalign mode, in which the E-value column holds a LoL-score",
}


def read_hit_list(table: InputTable, layout: Layout, request: Request, said: Commentary | None = None) -> Reading:
    options = request.options
    query, target, oriented = sides(table, layout, request)
    kinds = measures(layout)
    score = score_column(table, layout, kinds, request, (query, target))
    reading = Reading(table.name, f"hit list ({table.format})", layout.describe(score), iter(()), kinds[score])
    model = ModelColumn(table, layout)
    reading.unit, reading.source = table.unit, model.source
    searched = "evalue" in kinds or "bits" in kinds
    reading.oriented = oriented and searched
    if not oriented:
        reading.notes.append(f"queries from {layout.describe(query)}, targets from {layout.describe(target)}")
    if tuple(layout.names[: len(BLAST_COLUMNS)]) == BLAST_COLUMNS:
        reading.format = f"BLAST-style hit list ({table.format})"
    up_to_bits = FOLDSEEK_SERVER_COLUMNS.index("bits") + 1
    is_from_server = tuple(layout.names[:up_to_bits]) == FOLDSEEK_SERVER_COLUMNS[:up_to_bits]
    if is_from_server:
        reading.format = f"hit list of Foldseek's web server ({table.format})"
    if key(layout.names[score]) == "evalue" and kinds[score] in _FOLDSEEK_MODES:
        reading.notes.append(f"this is Foldseek's {_FOLDSEEK_MODES[kinds[score]]}")
    if options.target is None and not reading.oriented and not is_prediction(layout.names[target]):
        reading.doubtful_targets = layout.describe(target)
    if "evalue" in kinds and kinds[score] != "evalue":
        at = kinds.index("evalue")
        reading.instead = f"the E-value (column {at + 1}) could be used instead: {options.flag('score', str(at + 1))}"

    rounds = said or UnmarkedRounds(table, layout, (query, target), options)
    edges = np.array([] if options.rounds == "best" else rounds.replaced, dtype=np.int64).ravel()
    if len(edges):
        reading.notes.append(f"only each query's last PSI-BLAST round counts ({options.flag('rounds', 'best')}: any)")
    mirror = find_column(layout.names, {"tm1": ["tm2"], "tm2": ["tm1"]}.get(key(layout.names[score]), []))
    if mirror is not None:
        reading.format = "US-align table"
        reading.notes.append(f"each pair also counts the other way round, with {layout.describe(mirror)}")

    def parts() -> Iterator[Hits]:
        in_last_block = 0
        ends = range_columns(layout) if request.with_ranges and mirror is None else []
        numbers = [score, *ends] if mirror is None else [score, mirror]
        for piece in table.pick(layout, [query, target, *model.places], numbers):
            model.check(piece)
            ranges = piece.numbers[:, 1:] if ends else None
            queries, targets, *_ = piece.texts
            hits = Hits(queries, targets, piece.numbers[:, 0], piece.lines, ranges)
            if is_from_server:  # It gives each target's whole header.
                hits = hits._replace(targets=hits.targets.str.replace(r"\s.*", ""))
            in_last_block += int((piece.lines > said.last_count_line).sum()) if said else 0
            if mirror is not None:
                yield from _both_ways(hits, piece.numbers[:, 1], request)
            else:
                yield _without_blanks(hits.take(outside(piece.lines, edges)) if len(edges) else hits)
        if said and not said.finished and in_last_block < said.last_count:
            cause = f"{said.last_count} hits are announced and {in_last_block} follow (the file looks cut short)"
            raise table.refusal(cause, said.last_count_line)
        if isinstance(rounds, UnmarkedRounds):
            rounds.check_rest()
        if searched and isinstance(table, TextTable) and not table.source.ends_in_newline:
            reading.warnings.append("its last line has no line end, so the search may have been cut short")

    reading.parts = parts()
    return reading


def _without_blanks(hits: Hits) -> Hits:
    """DIAMOND marks a query with no hit by the target `*`, and a join of tables by an empty row."""
    blank = ((hits.targets == "*") | ((hits.targets == "") & pl.Series(np.isnan(hits.values)))).to_numpy()
    if not blank.any():
        return hits
    targets = hits.targets.clone().scatter(np.flatnonzero(blank), None)
    return hits._replace(targets=targets, values=np.where(blank, np.nan, hits.values))


def _both_ways(hits: Hits, back: np.ndarray, request: Request) -> Iterator[Hits]:
    """With no labels to say who the queries are, a new domain's scores are those against references."""
    reverse = Hits(hits.targets, hits.queries, back, hits.lines)
    if request.known.truth is None:
        first, second = (_is_known(names, request) for names in (hits.queries, hits.targets))
        hits, reverse = hits.take(second | ~first), reverse.take(first)
    yield from (hits, reverse)


def _is_known(names: pl.Series, request: Request) -> np.ndarray:
    distinct = names.unique()
    return names.is_in(distinct.filter(request.known.ids.join(distinct.to_list()) >= 0).implode()).to_numpy()


def read_commented_blast(table: TextTable, request: Request) -> Reading:
    """BLAST's `-outfmt 7`."""
    said = read_commentary(table.source)
    if not said.fields and table.sample:
        raise table.refusal("it has hits but no '# Fields:' line to name their columns", table.sample[0].line)
    layout = Layout(said.fields or list(BLAST_COLUMNS), 1, table.sample)
    if find_column(layout.names, QUERY) is None and request.options.query is None:
        raise table.refusal("it has no column for the query; add qseqid to -outfmt")
    reading = read_hit_list(table, layout, request, said)
    reading.format, reading.oriented = "BLAST table with comments", True
    reading.source = program_of(table.source) or reading.source
    if reading.column.startswith("score ("):
        reading.measure = "raw-score"
    if not said.finished and reading.source.program.upper() != "DIAMOND":
        reading.warnings.append("it lacks BLAST's closing line, so the search may have been cut short")
    reading.parts = _with_hitless(reading.parts, said.queries)
    return reading


def _with_hitless(parts: Iterator[Hits], announced: list[str]) -> Iterator[Hits]:
    """BLAST may spell a query in one way in its comment and in another in its rows."""
    seen: set[str] = set()
    for hits in parts:
        seen.update(hits.queries.unique())
        yield hits
    announced = list(dict.fromkeys(announced))
    yield Hits.naming([name for name, at in zip(announced, Names(seen).join(announced), strict=True) if at < 0])
