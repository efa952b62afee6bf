"""The comments in BLAST's `-outfmt 7`: column names, queries with no hit, and rounds."""

import re
from dataclasses import dataclass, field

from punt_gui.formats.source import Input
from punt_gui.formats.tables.text import comments
from punt_gui.study.scores import Source

_PROGRAM = re.compile(r"# *(\w*BLAST\w*|DIAMOND) v?(\d[\w.+]*?)\.?(?:\s|$)", re.I)


@dataclass
class Commentary:
    """`replaced` holds the ranges of lines that a later round replaces."""

    fields: list[str] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    replaced: list[tuple[int, int]] = field(default_factory=list)
    finished: bool = False
    last_count_line: int = 0  # The last line that says "hits found".
    last_count: int = 0


def program_of(source: Input) -> Source | None:
    found = next(filter(None, map(_PROGRAM.match, source.head[:30])), None)
    return found and Source(found[1], found[2])


def has_commentary(source: Input) -> bool:
    return any(line.startswith(("# Query:", "# Fields:")) for line in source.head[:30])


def read_commentary(source: Input) -> Commentary:
    said = Commentary()
    first_round = 0
    first_fields = ""
    for number, line in comments(source, r"^# (Query:|Fields:|Iteration:|BLAST processed|\d{1,9} hits found)"):
        topic, _, text = line[2:].rstrip("\t,; ").partition(":")
        said.finished = topic.startswith("BLAST processed")
        if topic == "Query":
            said.queries += text.split()[:1]
        elif topic == "Iteration":
            if text.strip() in ("0", "1") or not first_round:
                first_round = number
            else:
                said.replaced.append((first_round, number))
                first_round = number
        elif topic == "Fields":
            first_fields = first_fields or text
            if text != first_fields:
                raise source.refusal("the columns change here; search again with one -outfmt throughout", number)
        elif not said.finished:
            said.last_count_line, said.last_count = number, int(topic.split()[0])
    said.fields = [name.strip() for name in first_fields.split(",")] if first_fields else []
    return said
