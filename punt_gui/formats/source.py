"""An input file, packed or not, as bytes or as runs of whole lines."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO

from webencodings import iter_decode
from xopen import xopen

from punt_gui.core.errors import PuntError
from punt_gui.core.progress import Progress, silent
from punt_gui.formats import limits
from punt_gui.formats.unsupported import unsupported_format

CHUNK_BYTES = 8 << 20
HEAD_BYTES = 256 << 10
MAGIC_BYTES = 1024
BAD_BYTE = "\ufffd"  # What a byte that is not UTF-8 reads as.
# MMseqs2, Foldseek and HH-suite end each entry of a database with a NUL. A long run of them is damage.
_END_OF_ENTRY = re.compile(rb"^\x00{1,100}|\x00$", re.MULTILINE)


@contextmanager
def open_nameless(path: Path) -> Iterator[IO[bytes]]:
    """For `unpack`, which would trust a name's ending. Browsers unpack a download and leave it its .gz."""
    with path.open("rb") as named, open(named.fileno(), "rb", closefd=False) as file:
        yield file


def unpack(file: IO[bytes]) -> IO[bytes]:
    """What gzip, bzip2, xz or Zstandard has packed in an open file; else the file itself."""
    return xopen(file, "rb", threads=0)


def read_block(stream: IO[bytes], size: int) -> bytes:
    """A refusal gives the cause alone."""
    try:
        return stream.read(size)
    except EOFError:
        raise PuntError("its packed data end early (it looks cut short)") from None
    except MemoryError:
        raise
    except Exception as error:  # Each way of packing has its own class of error.
        raise PuntError(f"it cannot be read ({getattr(error, 'strerror', None) or error})") from error


def name_fault(name: str) -> str:
    """What keeps this text from being an id or a class name; "" if nothing does."""
    if len(name) > limits.NAME_LENGTH:
        return f"the name {name[:30]!r}… is over the limit of {limits.NAME_LENGTH:,} characters"
    if BAD_BYTE in name:
        return f"the name {name!r} holds a byte that is not UTF-8; save the file as UTF-8"
    return ""


class Input:
    """Each way of reading starts again at the top, so only one may be under way at a time."""

    def __init__(self, path: Path, file: IO[bytes], stack: ExitStack, progress: Progress) -> None:
        self.path, self.progress = path, progress
        self._file, self._stack = file, stack
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)
        self._packed = unpack(file) is not file
        self.ends_in_newline = True
        if self._packed:  # Follow a swollen start to the limit now, before a slower reader works through it.
            for count, _ in enumerate(self.blocks(CHUNK_BYTES), 1):
                if not limits.PACKING * file.tell() < count * CHUNK_BYTES < 8 * limits.FREE_BYTES:
                    break

    def refusal(self, cause: str, line: int | None = None) -> PuntError:
        return PuntError(f"{self.path}{f', line {line}' if line else ''}: {cause}")

    def blocks(self, size: int) -> Iterator[bytes]:
        self._file.seek(0)
        stream = unpack(self._file)
        unpacked = 0
        while True:
            self.progress(f"Reading {self.path.name}", self._file.tell() / max(self._size, 1))
            try:
                block = read_block(stream, size)
            except PuntError as error:
                raise self.refusal(str(error)) from error
            if not block:
                return
            unpacked += len(block)
            if limits.unpacks_too_far(self._file.tell(), unpacked):
                raise self.refusal(f"{limits.TOO_PACKED}; unpack it first if it is real")
            yield block

    @cached_property
    def magic(self) -> bytes:
        return next(self.blocks(MAGIC_BYTES), b"")

    def unpacked(self) -> IO[bytes]:
        """The content as a real file, for formats that are not read from top to bottom."""
        file = self._file
        if self._packed:
            file = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            file.writelines(self.blocks(CHUNK_BYTES))
        file.seek(0)
        return file

    def chunks(self, size: int | None = None) -> Iterator[bytes]:
        """Runs of whole lines in UTF-8, each line ended by a line feed."""
        if cause := unsupported_format(self.magic):
            raise self.refusal(cause)
        for count, chunk in enumerate(self._whole_lines(size or CHUNK_BYTES)):
            if count == 0 and (cause := unsupported_format(chunk[:MAGIC_BYTES])):  # Now that it is decoded.
                raise self.refusal(cause)
            if b"\0" in chunk and b"\0" in (chunk := _END_OF_ENTRY.sub(b"", chunk)):
                line = 1 + chunk.count(b"\n", 0, chunk.index(b"\0"))
                line += sum(before.count(b"\n") for before in islice(self._whole_lines(size or CHUNK_BYTES), count))
                raise self.refusal("it holds a NUL byte, so it is damaged, or is not text in UTF-8", line)
            yield chunk

    def _whole_lines(self, size: int) -> Iterator[bytes]:
        # Small blocks are decoded within the processor's cache. A byte order mark can make the text UTF-16.
        texts, _ = iter_decode(self.blocks(min(size, HEAD_BYTES)), "utf-8")
        waiting: list[bytes] = []
        held = line_bytes = 0
        for block in map(str.encode, texts):
            cut = block.rfind(b"\n") + 1
            cut = max(cut, block.rfind(b"\r", cut, -1) + 1)  # At the very end, it may be half of a line end.
            line_bytes = len(block) - cut + (0 if cut else line_bytes)
            if line_bytes > limits.LINE_BYTES:
                raise self.refusal(f"a line is over the limit of {limits.LINE_BYTES >> 20} MB")
            held += len(block)
            if cut and held >= size:
                chunk, waiting, held = b"".join([*waiting, block[:cut]]), [block[cut:]], 0
                yield _line_feeds(chunk)
            else:
                waiting.append(block)
        rest = _line_feeds(b"".join(waiting))
        self.ends_in_newline = not rest[rest.rfind(b"\n") + 1 :].strip(b" \t\0")
        if rest:
            yield rest if rest.endswith(b"\n") else rest + b"\n"

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, stripped, with their numbers."""
        first = 1
        for chunk in self.chunks(HEAD_BYTES):
            lines = chunk.decode().split("\n")[:-1]
            yield from ((number, text) for number, line in enumerate(lines, first) if (text := line.strip()))
            first += len(lines)

    @cached_property
    def head(self) -> list[str]:
        """The first lines, blank ones too: enough to tell the format by."""
        lines: list[str] = []
        size = content = 0
        for chunk in self.chunks(HEAD_BYTES):
            fresh = chunk.decode().split("\n")[:-1]
            lines += fresh
            size += len(chunk)
            content += sum(1 for line in fresh if line and not line.startswith("#"))
            if content >= 12 or size > limits.LINE_BYTES or len(lines) > 500_000:
                break
        return lines

    @cached_property
    def first_line(self) -> str:
        """The first line that is not blank, stripped; "" in an empty file."""
        return next(filter(None, map(str.strip, self.head)), "")


def _line_feeds(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


@contextmanager
def open_input(path: str | Path, progress: Progress = silent) -> Iterator[Input]:
    with ExitStack() as stack:
        try:
            file = stack.enter_context(open_nameless(Path(path)))
            if not file.seekable():  # A pipe.
                pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, file)
            yield Input(Path(path), file, stack, progress)
        except OSError as error:
            raise PuntError(f"{path}: cannot be read ({error.strerror or error})") from error
        except MemoryError:
            raise PuntError(f"{path}: there is not enough memory to read it") from None
