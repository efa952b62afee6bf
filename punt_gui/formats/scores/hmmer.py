"""HMMER's `--tblout` and `--domtblout` tables."""

from collections.abc import Iterator

from punt_gui.formats.scores.reading import Hits, Reading, Request
from punt_gui.formats.source import Input
from punt_gui.formats.tables.cells import is_number
from punt_gui.formats.tables.table import Layout
from punt_gui.formats.tables.text import TextTable, comments
from punt_gui.study.scores import Source

_SEQUENCES = [
    "target", "target accession", "query", "query accession", "E-value", "score", "bias", "domain E-value",
    "domain score", "domain bias", "exp", "reg", "clu", "ov", "env", "dom", "rep", "inc",
]  # fmt: skip
_DOMAINS = [
    "target", "target accession", "tlen", "query", "query accession", "qlen", "E-value", "score", "bias", "domain",
    "of", "c-Evalue", "i-Evalue", "domain score", "domain bias", "hmm from", "hmm to", "ali from", "ali to",
    "env from", "env to", "acc",
]  # fmt: skip


def column_names(source: Input) -> list[str] | None:
    """Its columns, if this is a HMMER table. Those whose comments were stripped are told by their first row."""
    for line in source.head[:30]:
        words = line.split()
        if words[:3] == ["#", "target", "name"] and "E-value" in words:
            if "strand" in words:
                raise source.refusal("this is a table of nucleotide hits, from nhmmer or Infernal")
            return _DOMAINS if "tlen" in words else _SEQUENCES
        if words and words[0][0] != "#":
            for names in (_DOMAINS, _SEQUENCES):
                accession = names.index("query accession")
                if len(words) < len(names) or is_number(words[accession]):
                    continue
                lacks_an_accession = "-" in (words[names.index("target accession")], words[accession])
                if lacks_an_accession and all(map(is_number, words[accession + 1 : len(names)])):
                    return names
            break
    return None


def read_hmmer(source: Input, request: Request) -> Reading:
    options, names = request.options, column_names(source) or _SEQUENCES
    table = TextTable(source, " ")
    layout = Layout(names, 1, table.sample, ragged=True)
    trailer = [line[2:].partition(":") for _, line in comments(source, r"^# (Program:|Version:|\[ok\])")]
    said = {topic.strip(): text.strip() for topic, _, text in trailer}

    def side(name: str) -> int:
        """Models may be known by their accessions, as Pfam's are."""
        at = names.index(name)
        return max((at, at + 1), key=lambda place: request.known.share(layout.column(place)))

    query, target = side("query"), side("target")
    if said.get("Program") == "hmmsearch":  # Its query is the model, and the proteins to classify are its targets.
        query, target = target, query
    wants_evalue = request.expect and request.expect.measure == "evalue"
    usual = {"query": query, "target": target, "score": names.index("E-value" if wants_evalue else "score")}
    query, target, score = (
        at if (given := table.chosen(layout, options, option)) is None else given for option, at in usual.items()
    )

    ends: list[int] = []
    if request.with_ranges and names is _DOMAINS and "Program" in said:
        protein = "hmm" if said["Program"] in ("phmmer", "jackhmmer") else "ali"  # Those make a model of the query.
        ends = [names.index(f"{protein} {end}") for end in ("from", "to")]

    def parts() -> Iterator[Hits]:
        for piece in table.pick(layout, [query, target], [score, *ends]):
            ranges = piece.numbers[:, 1:] if ends else None
            queries, targets = piece.texts
            yield Hits(queries, targets, piece.numbers[:, 0], piece.lines, ranges)

    kind = "HMMER domain table" if names is _DOMAINS else "HMMER table"
    measure = "bits" if names[score].endswith("score") else "evalue" if names[score].endswith("value") else ""
    reading = Reading(table.name, kind, layout.describe(score), parts(), measure, oriented="Program" in said)
    reading.source = Source(said.get("Program", "HMMER"), said.get("Version", ""))
    topics = [topic.strip() for topic, _, _ in trailer]
    if source.first_line.startswith("#") and topics[-1:] != ["[ok]"]:
        reading.warnings.append("it lacks HMMER's closing line, so the search may have been cut short")
    return reading
