"""Packed files, text encodings, and formats that are known but not read."""

import bz2
import gzip
import io
import lzma
import pickle
import sys
import tarfile
import zipfile

import pytest

from punt_gui.core.errors import PuntError
from punt_gui.formats import source
from punt_gui.formats.fasta import read_fasta
from punt_gui.formats.labels.reader import read_labels
from punt_gui.formats.queries import read_query_ids

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd.compress}


@pytest.mark.parametrize("ending", PACKERS)
def test_packing_is_told_by_content_and_not_by_name(world, ending):
    data = world.text(world.blast()).encode()
    halves = PACKERS[ending](data[:999]) + PACKERS[ending](data[999:])
    assert world.pairs(world.write("hits", halves)) == world.bits
    assert world.pairs(world.write(f"plain.{ending}", data)) == world.bits


@pytest.mark.parametrize("ending", PACKERS)
def test_packed_data_that_are_cut_or_damaged(world, ending):
    data = PACKERS[ending](world.text(world.blast()).encode())
    with pytest.raises(PuntError, match=r"cut: .*cut short"):
        world.read(world.write("cut", data[:-20]))
    with pytest.raises(PuntError, match="damaged: "):
        world.read(world.write("damaged", data[:12] + b"\xff" * 60 + data[72:]))


@pytest.mark.parametrize("ending", PACKERS)
def test_the_limit_on_unpacked_size_holds_for_each(world, ending):
    swollen = PACKERS[ending](b"d0x0a_\td0x1a_\t1.5\n" + b"\n" * (4 << 20)) * 100
    with pytest.raises(PuntError, match="unpacks to over 200 times"):
        world.read(world.write("huge", swollen))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_text_with_a_byte_order_mark(world, monkeypatch, encoding):
    """Excel's "Unicode Text" and PowerShell's redirection are UTF-16. Blocks may end within a character."""
    monkeypatch.setattr(source, "CHUNK_BYTES", 61)

    def saved(text):
        return world.write("saved", ("\ufeff" + text.replace("\n", "\r\n")).encode(encoding))

    assert world.pairs(saved(world.text(world.blast()))) == world.bits
    assert read_labels(saved("id\tclass\nx\tα/β\n")).classes.tolist() == ["α/β"]
    assert read_fasta(saved(">x é\nACD\n"))[0][:3] == ("x", "é", "ACD")
    assert read_query_ids(saved("x\ny\n")) == ["x", "y"]


def test_a_nul_may_end_an_entry_but_not_stand_in_a_row(world, monkeypatch):
    monkeypatch.setattr(source, "HEAD_BYTES", 200)
    monkeypatch.setattr(source, "CHUNK_BYTES", 200)
    before, after = world.text(world.blast()[:48]), world.text(world.blast()[48:])
    assert world.pairs(world.write("hits", f"{before}\0{after}\0")) == world.bits
    for damage in ("d0\0x", "\0" * 4096):
        with pytest.raises(PuntError, match="line 49: it holds a NUL byte"):
            world.read(world.write("hits", before + damage + after))


def zipped(name):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(name, "x")
    return packed.getvalue()


UNSUPPORTED = {
    "HDF5": b"\x89HDF\r\n\x1a\n\0\0\0",
    "HH-suite report.*-blasttab": b"Query         d0x0a_ a title\nMatch_columns 90\nNo_of_seqs    1 out of 1\n",
    "BLAST report.*-outfmt 7": b"BLASTP 2.12.0+\n\n\nReference: \n",
    "HMMER report.*--tblout": b"# jackhmmer :: iteratively search\nQuery: x\n",
    "BLAST's JSON": b'{\n"BlastOutput2": [\n',
    "R's own format": gzip.compress(b"X\n\0\0\0\3\0\4"),
    "pickle": pickle.dumps({"a": 1}),
    "Feather": b"ARROW1\0\0",
    "tar archive": gzip.compress(tarfile.TarInfo("alis_pdb100.m8").tobuf()),
    "web page": b"<!DOCTYPE html>\n<title>404</title>",
    "OpenDocument": zipped("content.xml"),
    "PyTorch": zipped("scores/data.pkl"),
}


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_a_known_format_that_is_not_read_is_named(world, name):
    path = world.write("other", UNSUPPORTED[name])
    for read in (world.read, read_labels, read_query_ids):
        with pytest.raises(PuntError, match=f"other: this is .*{name}"):
            read(path)
