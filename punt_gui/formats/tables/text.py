"""Tables in text, with tabs, commas, semicolons, bars or spaces between their fields."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from punt_gui.core.arrays import Ints, offsets
from punt_gui.formats import limits
from punt_gui.formats.source import Input
from punt_gui.formats.tables import cells
from punt_gui.formats.tables.numeric import to_numbers
from punt_gui.formats.tables.table import SAMPLE_CELLS, TITLE_ROWS, InputTable, Layout, Piece, Row
from punt_gui.study.store.tsv import ESCAPED

CONVERGED = "Search has CONVERGED!"  # PSI-BLAST writes this among its rows, with no comment sign.
_KINDS = {"\t": "tabs", ";": "semicolons", "|": "bars", " ": "spaces", ",": "commas"}  # In order of preference.
_QUOTED = r'"(?:[^"]|"")*"'
_SPLIT_BYTES = 2 << 20  # Text that is split into all of its fields takes many times its size.
_FEW_COLUMNS = 200  # With more, a parser's work for each column costs more than it saves.


def _separator(lines: list[str]) -> str:
    """The separator that cuts the most lines into the same number of fields."""
    lines = [re.sub(r'"[^"]*"', "x", line).strip(" ") for line in lines]
    usual = [each for each in _KINDS if 2 * sum(each in line for line in lines) >= len(lines)]
    if "\t" in usual:
        return "\t"
    last = lines[-1][:1000]
    if re.search(r"\b(sp|tr|lcl|gi|gnl|ref|pdb|cath)\|", last):
        usual = [each for each in usual if each != "|"]
    words = re.split("[ ;|]", last)[: -1 if len(last) == 1000 else None]
    has_decimal_commas = len(words) > 1 and all(cells.is_number(word) for word in words if "," in word)

    def agreement(separator: str) -> tuple[bool, int]:
        counts = Counter(len(line.split()) - 1 if separator == " " else line.count(separator) for line in lines)
        is_strong = separator == ";" or (separator == "," and not has_decimal_commas)
        return is_strong, max((n for size, n in counts.items() if size), default=0)

    return max(usual, key=agreement, default=" ")


def as_text(fields: pl.Series) -> pl.Series:
    """Without spaces around them, and without the apostrophe that keeps a spreadsheet from running a formula."""
    fields = fields.str.strip_chars()
    return fields.str.replace(ESCAPED, "$1") if fields.str.starts_with("'").any() else fields


def count_bytes(data: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(data, dtype=np.uint8) == ord(character)))


def numbered(chunk: bytes, first: int) -> pl.DataFrame:
    """The columns `number` and `line`."""
    # The blank line in front keeps Polars from taking the text's first bytes for the mark of a packed file.
    lines = pl.read_lines(b"\n" + chunk)
    return lines.slice(1).with_row_index("number", first)


def comments(source: Input, pattern: str) -> Iterator[tuple[int, str]]:
    """The numbered lines that match a pattern, from the whole file."""
    first = 1
    for chunk in source.chunks():
        yield from numbered(chunk, first).filter(pl.col("line").str.contains(pattern)).iter_rows()
        first += count_bytes(chunk, "\n")


class TextTable(InputTable):
    """Blank lines and comments are skipped wherever they stand."""

    def __init__(self, source: Input, separator: str | None = None) -> None:
        self.source, self.name = source, str(source.path)
        self.saw_converged = False
        head = self._unwrapped("\n".join(source.head).encode() + b"\n")
        lines = numbered(head, 1)
        content = self._content(lines, "")
        self.separator = separator or _separator(content["line"].head(100).to_list())
        self.format = f"text with {_KINDS[self.separator]}"
        self.sample = self._rows(self._content(lines, self.separator))
        remarks = lines.filter(pl.col("line").str.starts_with("#"))
        if self.sample:
            remarks = remarks.filter(pl.col("number") < self.sample[0].line)
        self.remarks = self._rows(remarks.tail(TITLE_ROWS).with_columns(pl.col("line").str.strip_chars_start("# ")))

    def _rows(self, lines: pl.DataFrame) -> list[Row]:
        sizes, flat = self._fields(lines["line"].head(SAMPLE_CELLS // 10))
        starts = offsets(sizes)
        kept = min(len(sizes), max(12, int(np.searchsorted(starts, SAMPLE_CELLS))))
        if sizes.max(initial=0) > limits.COLUMNS:
            raise self.refusal(f"its {sizes.max():,} columns are over the limit of {limits.COLUMNS:,}")
        texts = as_text(flat.head(starts[kept])).to_list()
        return [Row(line, texts[starts[i] : starts[i + 1]]) for i, line in enumerate(lines["number"].head(kept))]

    def _content(self, lines: pl.DataFrame, separator: str) -> pl.DataFrame:
        line = pl.col("line")
        converged = line.str.starts_with(CONVERGED)
        self.saw_converged |= lines.select(converged.any()).item()
        return lines.filter(line.str.contains(rf'[^\s"{separator}]') & ~line.str.contains(r'^ *"?#') & ~converged)

    @staticmethod
    def _unwrapped(chunk: bytes) -> bytes:
        """A spreadsheet's cell that holds line breaks, on one line."""
        if b'"' not in chunk or not numbered(chunk, 1)["line"].str.contains(r'(^|[,;\t])"[^"]*$').any():
            return chunk
        field = rb'(?:^|(?<=[,;\t]))"[^"\t]*+(?:""[^"\t]*+)*+"(?=[,;\t\n])'
        return re.sub(field, lambda cell: cell[0].replace(b"\n", b" "), chunk, flags=re.M)

    def _fields(self, lines: pl.Series) -> tuple[Ints, pl.Series]:
        """How many fields each line has, and all of them in a row."""
        separator = re.escape(self.separator) if self.separator == "|" else self.separator
        quoted = lines.str.contains('"', literal=True).any()
        if separator == " " and quoted:
            lists = lines.str.extract_all(rf"{_QUOTED}|\S+")
        elif separator == " ":
            lists = lines.str.replace_all("\t", " ", literal=True).str.split(" ").list.filter(pl.element() != "")
        elif quoted:
            lists = (lines + self.separator).str.extract_all(rf" *{_QUOTED} *{separator}|[^{separator}]*{separator}")
        else:
            lists = lines.str.split(self.separator)
        sizes = lists.list.len().to_numpy().astype(np.int64)
        flat = lists.explode().drop_nulls()
        if quoted:
            flat = flat.str.strip_suffix(self.separator).str.strip_chars()
            flat = flat.str.replace(r'^"(.*)"$', "$1").str.replace_all('""', '"', literal=True)
        return sizes, flat

    def pick(self, layout: Layout, texts: Sequence[int], numbers: Sequence[int] = ()) -> Iterator[Piece]:
        first = 1
        regular = self.separator != " " and len(numbers) > 0 and len(layout.names) <= _FEW_COLUMNS
        for chunk in map(self._unwrapped, self.source.chunks(None if regular else _SPLIT_BYTES)):
            size = count_bytes(chunk, "\n")
            piece = None
            if regular and first >= layout.start and b"#" not in chunk:
                piece = self._parse_regular(chunk, np.arange(first, first + size), layout, texts, numbers)
            if piece is None:
                lines = self._content(numbered(chunk, first), self.separator).filter(pl.col("number") >= layout.start)
                if regular and len(lines):
                    bare = lines["line"].str.join("\n").item().encode()
                    piece = self._parse_regular(bare, lines["number"].to_numpy(), layout, texts, numbers)
                piece = piece or self._parse_any(lines, layout, texts, numbers)
            first += size
            if len(piece.lines):
                yield piece

    def _parse_regular(
        self, chunk: bytes, lines: Ints, layout: Layout, texts: Sequence[int], numbers: Sequence[int]
    ) -> Piece | None:
        """The quick way, for rows that are all whole and hold plain numbers; None for any others."""
        width = len(layout.names)
        if count_bytes(chunk, self.separator) != len(lines) * (width - 1):
            return None
        schema = {str(at): pl.Float64 if at in numbers else pl.String for at in range(width)}
        try:
            frame = pl.read_csv(
                self.separator.join(schema).encode() + b"\n" + chunk,
                separator=self.separator,
                schema=schema,
                columns=sorted({*texts, *numbers}),
                quote_char='"' if b'"' in chunk else None,
            )
        except pl.exceptions.PolarsError:
            return None
        if len(frame) != len(lines) or any(frame.null_count().row(0)):
            return None
        columns = [frame[str(at)] for at in texts]
        if any(column.dtype != pl.String or (b'"' in chunk and column.str.contains('"').any()) for column in columns):
            return None
        values = frame.select(map(str, numbers)).to_numpy(order="c")
        return Piece(lines, list(map(as_text, columns)), values)

    def _parse_any(self, lines: pl.DataFrame, layout: Layout, texts: Sequence[int], numbers: Sequence[int]) -> Piece:
        sizes, flat = self._fields(lines["line"])
        places, starts, width = lines["number"].to_numpy(), offsets(sizes)[:-1], len(layout.names)
        least = max([*layout.used, *texts, *numbers]) + 1
        bad = sizes < least
        if not layout.ragged and (sizes > width).any():
            filled = offsets((flat.str.strip_chars() != "").to_numpy())
            bad |= filled[starts + sizes] > filled[starts + np.minimum(sizes, width)]
        if bad.any():
            size = sizes[bad.argmax()]
            cause = f"it has {size} field{'s' * int(size != 1)} where {width} are expected"
            raise self.refusal(cause + (" (the file looks cut short)" if size < width else ""), places[bad.argmax()])
        if layout.has_header:  # Files that were joined end to end repeat their header.
            again = np.ones(len(starts), dtype=bool)
            for at in [*texts, *numbers][:4]:
                again &= (flat.gather(starts + at).str.strip_chars() == layout.names[at]).to_numpy()
            places, starts = places[~again], starts[~again]
        wanted = flat.gather((starts[:, None] + np.array(numbers, dtype=np.int64)).ravel())
        values = to_numbers(
            wanted,
            lambda at, cause: self.refusal(
                f"in {layout.describe(numbers[at % len(numbers)])}, {cause}", places[at // len(numbers)]
            ),
        )
        columns = [as_text(flat.gather(starts + at)) for at in texts]
        return Piece(places, columns, values.reshape(len(starts), len(numbers)))
