"""BLAST's and PSI-BLAST's XML, in both versions (`-outfmt 5`, and 14 or 16)."""

import re
from collections.abc import Iterator
from xml.parsers import expat

import numpy as np

from punt_gui.formats.scores.column_roles import MEASURES
from punt_gui.formats.scores.reading import Hits, Reading, Request
from punt_gui.formats.scores.rounds import LISTS_AGAIN, rounds_question
from punt_gui.formats.source import Input
from punt_gui.formats.tables.cells import key, number
from punt_gui.study.scores import Source

XML_SCORES = {"bits": "bit-score", "evalue": "evalue", "raw-score": "score"}
_FIELDS = {
    **dict.fromkeys(("Iteration_query-ID", "BlastOutput_query-ID", "query-id"), "query id"),
    **dict.fromkeys(("Iteration_query-def", "BlastOutput_query-def", "query-title"), "query title"),
    **dict.fromkeys(("Hit_id", "id"), "hit id"),
    **dict.fromkeys(("Hit_def", "title"), "hit title"),
    **dict.fromkeys(("BlastOutput_program", "program"), "program"),
}
_RANGE_ENDS = {"Hsp_query-from": 0, "query-from": 0, "Hsp_query-to": 1, "query-to": 1}
_MADE_UP = re.compile(r"(?:lcl\|)?(?:Query|Subject)_\d+|gnl\|BL_ORD_ID\|\d+|lcl\|\d+_0|unnamed|")
_SERIAL = re.compile(r"(?:lcl\|)?(\d+)")
_ITERATING = ("psiblast", "deltablast", "blastpgp", "")  # "" if the file names no program.
_NAME_FROM = ("id", "title")
_DEEPEST = 30


def is_xml(source: Input) -> bool:
    return source.first_line.startswith(("<?xml", "<!DOCTYPE Blast", "<Blast"))


class _Handler:
    """Gathers each query's hits. Those of a round replace those of the round before."""

    def __init__(self, source: Input, tag: str, request: Request) -> None:
        self.source, self.options, self.known = source, request.options, request.known.ids
        self.serials: dict[str, str] = {}  # The serial number of each query that is named by its title.
        self.score_tags = (tag, f"Hsp_{tag}")
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler, self.parser.EndElementHandler = self.start, self.end
        self.parser.CharacterDataHandler = self.characters
        self.parser.EntityDeclHandler = self.entity
        self.depth = 0
        self.first_version = True  # In the second, a round is a Search, which may stand inside an Iteration.
        self.text = ""
        self.fields: dict[str, str] = {}
        self.names: list[str] = []  # Identical sequences share one hit.
        self.with_ranges = request.with_ranges
        self.range = [np.nan, np.nan]  # Of the alignment that is being read, whose score has come before.
        self.round: list[tuple[str, float, list[float]]] = []
        self.query = ("", "")
        self.kept: list[tuple[str, float, list[float]]] = []
        self.ready: list[tuple[str, str | None, float, list[float]]] = []

    def entity(self, *declaration: object) -> None:
        raise self.source.refusal("it declares an XML entity, as BLAST never does", self.parser.CurrentLineNumber)

    def characters(self, text: str) -> None:
        if len(self.text) < 10_000:
            self.text += text

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        self.text = ""
        if (self.depth == 1 and not tag.startswith("Blast")) or self.depth > _DEEPEST:
            raise self.source.refusal("this XML is not BLAST's", self.parser.CurrentLineNumber)
        if tag == "Search":
            self.first_version = False
        elif tag.rpartition(":")[2] == "include" and "href" in attributes:
            raise self.source.refusal("it only lists other XML files; search with -outfmt 16 to get one file")

    def name(self, side: str) -> str:
        """BLAST makes up an id unless it was told to parse them; the user's own is then the title's first word."""
        given, title = self.fields.get(f"{side} id", ""), self.fields.get(f"{side} title", "")
        if not title or title.startswith(("No definition line", "unnamed protein product")):
            return given
        word = title.split()[0]
        if chosen := self.options.query if side == "query" else self.options.target:
            return word if chosen == "title" else given
        if not (serial := _SERIAL.fullmatch(given)):
            return word if _MADE_UP.fullmatch(given) else given
        knows_number, knows_word = self.known.exact([serial[1], word]) >= 0
        if knows_word or knows_number or side == "hit":
            return word if knows_word else given
        # BLAST writes a real id that is a number in the same way, if it was told to parse ids.
        is_own_word = self.serials.setdefault(word, given) == given
        counts_up = len(serial[1]) < 10 and len(self.serials) - int(serial[1]) in (0, 1)
        if is_own_word and (counts_up or any(map(str.isdigit, word))):
            return word
        flags = f"{self.options.flag('query', 'id')} or {self.options.flag('query', 'title')}"
        cause = f"a query could be called {given}, its id, or {word}, its title's first word"
        raise self.options.question("query", f"{self.source.path}: {cause}. Say which with {flags}", _NAME_FROM)

    def end(self, tag: str) -> None:
        self.depth -= 1
        if tag in _FIELDS:
            self.fields[_FIELDS[tag]] = self.text.strip()
        elif tag in self.score_tags:
            if np.isnan(value := number(self.text.strip())):
                raise self.source.refusal(f"{self.text[:40]!r} is not a number", self.parser.CurrentLineNumber)
            self.range = [np.nan, np.nan]
            self.round += [(name, value, self.range) for name in self.names or [self.name("hit")]]
        elif tag in _RANGE_ENDS:
            self.range[_RANGE_ENDS[tag]] = number(self.text.strip())
        elif tag == "HitDescr":
            self.names.append(self.name("hit"))
        elif tag == "Hit":
            self.names = []
            self.fields |= {"hit id": "", "hit title": ""}
        elif tag == "Search" or (tag == "Iteration" and self.first_version):
            self.end_round()

    def end_round(self) -> None:
        query = self.fields.get("query id", ""), self.name("query")
        if query != self.query or not self.replaces_last():
            self.flush()
        self.query, self.kept, self.round = query, self.round, []

    def replaces_last(self) -> bool:
        """Whether a query's further hits are a new round. They may be those of another database, or subject."""
        if self.options.rounds:
            return self.options.rounds == "last"
        if self.fields.get("program", "").lower() in _ITERATING:
            return True
        if {name for name, *_ in self.kept}.isdisjoint(name for name, *_ in self.round):
            return False
        raise rounds_question(str(self.source.path), LISTS_AGAIN, self.options)

    def flush(self) -> None:
        _id, name = self.query
        if name:
            self.ready += [(name, *hit) for hit in self.kept] or [(name, None, np.nan, [np.nan, np.nan])]

    def take(self) -> Iterator[Hits]:
        if self.ready:
            queries, targets, values, ranges = zip(*self.ready, strict=True)
            self.ready = []
            hits = Hits.of(queries, targets, np.array(values))
            yield hits._replace(ranges=np.array(ranges)) if self.with_ranges else hits


def read_blast_xml(source: Input, request: Request) -> Reading:
    options = request.options
    measure = request.expect.measure if request.expect and request.expect.measure in XML_SCORES else "bits"
    if options.score is not None:
        measure = MEASURES.get(key(str(options.score)).removeprefix("hsp"), "none") or "raw-score"
        if measure not in XML_SCORES:
            raise options.question("score", f"{source.path}: its scores are {', '.join(XML_SCORES.values())}")
    for option in ("query", "target"):
        if getattr(options, option) not in (None, *_NAME_FROM):
            raise options.question(option, f"{source.path}: for XML, {options.flag(option)} is id or title", _NAME_FROM)
    version = re.search(r"version>(\w*BLAST\w*|diamond) ([\w.+]+)", "\n".join(source.head[:30]), re.I)
    handler = _Handler(source, XML_SCORES[measure], request)

    def parts() -> Iterator[Hits]:
        ended = False
        try:
            for count, chunk in enumerate(source.chunks(1 << 20)):
                handler.parser.Parse((chunk.lstrip() if count == 0 else chunk).decode())
                yield from handler.take()
            ended = True
            handler.parser.Parse("", True)
        except expat.ExpatError as error:
            if ended:
                raise source.refusal(f"the XML ends early, after line {max(error.lineno - 1, 1)}") from error
            raise source.refusal(f"the XML is damaged ({expat.ErrorString(error.code)})", error.lineno) from error
        handler.flush()
        yield from handler.take()

    reading = Reading(str(source.path), "BLAST XML", XML_SCORES[measure], parts(), measure, oriented=True)
    reading.source = Source(version[1], version[2]) if version else Source("BLAST")
    reading.instead = f"the E-value could be used instead: {options.flag('score', 'evalue')}"
    return reading
