"""Which columns of a hit list hold the query, the target and the score."""

from punt_gui.formats.scores.column_roles import (
    is_beside_scores,
    is_prediction,
    is_truth,
    may_hold_classes,
    names_a_score,
)
from punt_gui.formats.scores.reading import Request
from punt_gui.formats.scores.search_columns import likely_scores
from punt_gui.formats.tables.cells import examples, find_column, is_missing, key
from punt_gui.formats.tables.table import ID_NAMES, InputTable, Layout

QUERY = (
    "query", "qseqid", "queryid", "queryaccver", "queryacc", "qaccver", "qacc", "queryname", "qid", "qname",
    "pdbchain1", "id1", "name1", "seq1", "protein1", "domain1", "qheader", "querygi",
)  # fmt: skip
TARGET = (
    "target", "sseqid", "subject", "subjectid", "subjectaccver", "subjectacc", "saccver", "sacc", "targetid",
    "targetname", "tid", "tname", "hit", "hitid", "reference", "ref", "pdbchain2", "id2", "name2", "seq2", "protein2",
    "domain2", "theader", "subjectgi",
)  # fmt: skip
_BLAST_SUBJECT = ("sseqid", "saccver", "sacc", "subjectid", "subjectaccver", "subjectacc")
# The scores that BLAST, DIAMOND, MMseqs2 and Foldseek can write beside their bits.
_SEARCH_SCORES = frozenset((
    "evalue", "eval", "expect", "score", "raw", "rawscore", "prob", "lddt", "rmsd", "alntmscore", "qtmscore",
    "ttmscore",
))  # fmt: skip


def is_hit_header(cells: list[str]) -> bool:
    return len(cells) > 2 and find_column(cells, QUERY) is not None and find_column(cells, TARGET) is not None


def range_columns(layout: Layout) -> list[int]:
    """The columns of the query's first and last aligned residue; none unless both are there."""
    found = (find_column(layout.names, (f"q{end}", f"query{end}")) for end in ("start", "end"))
    columns = [at for at in found if at is not None and layout.numeric[at]]
    return columns if len(columns) == 2 else []


def name_columns(layout: Layout, request: Request) -> list[int]:
    """The columns that hold names: text, or numbers that are known names."""

    def holds_known_numbers(at: int) -> bool:
        cells = layout.column(at)
        may_be_names = may_hold_classes(layout.names[at]) or (at < 3 and all(map(str.isdecimal, cells)))
        return may_be_names and request.known.share(cells) > 0.5

    return [at for at in layout.used if not layout.numeric[at] or holds_known_numbers(at)]


def sides(table: InputTable, layout: Layout, request: Request) -> tuple[int, int, bool]:
    """The queries' column, the targets', and whether the file or the user said which is which."""
    options, names = request.options, layout.names
    query, target = table.chosen(layout, options, "query"), table.chosen(layout, options, "target")
    named_target = find_column(names, TARGET, [query]) if target is None else target
    query = find_column(names, QUERY, [named_target]) if query is None else query
    said = query is not None and named_target is not None
    columns = name_columns(layout, request)
    if len(columns) < 2 < len(layout.used):  # Ids may be numbers that the labels lack.
        columns = sorted({*columns, *layout.used[:2]})
    if query is None:
        query = find_column(names, ID_NAMES, [named_target])
    if query is None:
        query = next((at for at in columns if at != named_target and not may_hold_classes(names[at])), None)
    if query is not None and target is None:
        # In machine learning, "target" and "reference" mean the true class.
        is_hit = named_target is not None and not _holds_classes(layout, named_target, request)
        others = [at for at in sorted({*columns, *filter(None, [named_target])}) if at != query]
        target = named_target if is_hit else _target_column(table, layout, request, query, others)
    if query is None or target is None or query == target:
        flags = f"{options.flag('query')} and {options.flag('target')}"
        raise options.question("target", f"{table.name}: say which columns hold the queries and targets with {flags}")
    return query, target, said and target == named_target


def _holds_classes(layout: Layout, at: int, request: Request) -> bool:
    cells, known = list(set(layout.column(at))), request.known
    return (known.classes.exact(cells) >= 0).sum() > (known.ids.exact(cells) >= 0).sum()


def _target_column(table: InputTable, layout: Layout, request: Request, query: int, columns: list[int]) -> int | None:
    """The one column of names that can be what the scorer found, and not what was known of the query."""
    options, names, queries = request.options, layout.names, layout.column(query, None)

    def keep(fits: list[int]) -> list[int]:
        return fits or columns

    truths = [at for at in columns if is_truth(names[at])]
    columns = [at for at in columns if at not in truths]
    is_known = {at: request.known.share(layout.column(at)) > 0 for at in (*truths, *columns)}
    if any(is_known[at] for at in truths) and not any(is_known[at] for at in columns):
        cause = f"{layout.describe(truths[0])} holds the true classes, and no column holds predicted ones"
        raise options.question("target", f"{table.name}: {cause}; if one does, name it with {options.flag('target')}")
    columns = keep([at for at in columns if is_known[at]])
    # A column that is the same in all the rows of each query tells of the query.
    n_queries = len(set(queries))
    columns = keep([at for at in columns if len(set(zip(queries, layout.column(at, None), strict=True))) > n_queries])
    columns = keep([at for at in columns if is_prediction(names[at])])
    if len(columns) > 1:
        cause = f"several columns could hold the targets or the predicted classes: {_listed(layout, columns)}"
        raise options.question("target", f"{table.name}: {cause}. Say which with {options.flag('target')}")
    return next(iter(columns), None)


def score_column(table: InputTable, layout: Layout, kinds: list[str], request: Request, taken: tuple[int, int]) -> int:
    """`kinds` holds each column's measure. Of several scores, one is chosen only by the policy or a program's rule."""
    options = request.options
    if (at := table.chosen(layout, options, "score")) is not None:
        if at in taken:
            raise options.question("score", f"{table.name}: {layout.describe(at)} holds names, not scores")
        return at
    numbers = [at for at in layout.used if at not in taken and _may_be_score(layout, at)]
    rivals = _rivals(layout, kinds, numbers)
    expected = [at for at in numbers if request.expect and kinds[at] and kinds[at] == request.expect.measure]
    by_rule = _by_program_s_rule(layout, kinds, rivals)
    if by_rule is not None and (by_rule in expected or not expected):
        return by_rule
    rivals = expected or rivals
    if len(rivals) == 1:
        return rivals[0]
    if not rivals:
        raise table.refusal("no column holds numbers that could be scores")
    if layout.has_header:
        cause = "several columns could be the score"
    else:
        cause = f"its {len(kinds)} columns have no names and are not the standard BLAST ones. These hold numbers"
        rivals = likely_scores(layout, rivals)
    advice = f"Say which is the score, as {options.flag('score', str(rivals[0] + 1))} would for the first"
    raise options.question("score", f"{table.name}: {cause}: {_listed(layout, rivals)}. {advice}")


def _may_be_score(layout: Layout, at: int) -> bool:
    name, cells = layout.names[at], layout.column(at)
    if not layout.numeric[at] or (not names_a_score(name) and all(map(is_missing, cells))):
        return False
    if not layout.has_header:
        return True
    return bool(name) and not (is_beside_scores(name) or may_hold_classes(name))


def _rivals(layout: Layout, kinds: list[str], columns: list[int]) -> list[int]:
    """Beside a column that is called a score, neither an identity nor an unknown count could be meant."""
    named = [at for at in columns if names_a_score(layout.names[at]) or kinds[at] not in ("", "identity")]
    if not named:
        return columns
    are_counts = (all(cell.isdecimal() or is_missing(cell) for cell in layout.column(at)) for at in columns)
    others = [at for at, is_count in zip(columns, are_counts, strict=True) if not (is_count or kinds[at])]
    return sorted({*named, *others})


def _by_program_s_rule(layout: Layout, kinds: list[str], rivals: list[int]) -> int | None:
    """The column that a search program or US-align ranks by, if all the scores are that program's own."""
    by_name = {key(layout.names[at]): at for at in rivals}
    if len(by_name) < len(rivals):
        return None
    if "tm1" in by_name and by_name.keys() <= {"tm1", "tm2", "rmsd"}:
        return by_name["tm1"]
    others = by_name.keys() - _SEARCH_SCORES
    if len(others) == 1 and others <= {"bits", "bitscore", "bitsscore"}:
        evalue = find_column(layout.names, ("evalue", "eval"))
        if evalue is None or kinds[evalue] == "evalue":
            return by_name[others.pop()]
        return evalue if kinds[evalue] in ("tm-score", "lol-score") else None
    if find_column(layout.names, _BLAST_SUBJECT) is not None and by_name.keys() == {"score", "evalue"}:
        return by_name["score"]
    return None


def _listed(layout: Layout, columns: list[int]) -> str:
    """Each column with its first value."""
    texts = (f"{layout.describe(at)} with {examples(layout.column(at, 1))}" for at in columns[:12])
    return ", ".join(texts) + (", …" if len(columns) > 12 else "")
