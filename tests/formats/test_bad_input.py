"""Damaged and oversized files end in a refusal that names the file."""

import gzip
import io
import os
import random
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import polars as pl
import pytest
from numpy.lib import format as npy
from scipy import sparse

from punt_gui.core.errors import PuntError
from punt_gui.formats.fasta import read_fasta
from punt_gui.formats.labels.reader import read_labels
from punt_gui.formats.options import GUESS
from punt_gui.formats.queries import read_query_ids
from punt_gui.importing.sniffing import guess_roles, preview
from tests.formats.test_search_output import commented, xml

ROUNDS = int(os.environ.get("PUNT_FUZZ_ROUNDS", "12"))
SPLINTERS = [
    b"\n", b"\t", b",", b";", b" ", b'"', b"#", b">", b"<", b"\xff", b"\0", b"-1", b"*", b"1e999", b"nan", b"9" * 30,
    b"\r", b"|", b"\xc2\xb2", b"",
]  # fmt: skip


def written(write):
    write(data := io.BytesIO())
    return data.getvalue()


def workbook(rows, far=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if far:
        book.active[far] = 1
    return written(book.save)


def matrix(world):
    return np.array([row[1:] for row in world.wide(world.bits)[1:]])


SAMPLES = {
    "blast": lambda w: w.text(w.blast()[:14]),
    "psiblast": lambda w: w.text([*w.blast()[:3] * 2, ["Search has CONVERGED!"]]),
    "commented": lambda w: commented(w, [(w.ids[0], i, [[w.ids[i], w.ids[0], "t", 9, 90]]) for i in (1, 2)]),
    "xml": lambda w: xml([(1, w.ids[0], [(w.ids[1], "x", [50, 20])])]),
    "hmmer": lambda w: "# target name E-value\n" + f"a.1.1 - {w.ids[0]} - {'0.5 ' * 14}text\n# Program: hmmscan\n",
    "usalign": lambda w: w.text([[w.ids[0], w.ids[1], 0.7, 0.6, 2.1, 0.1, 0.1, 0.1, 80, 90, 70]]),
    "phylip": lambda w: f"3\n{w.ids[0]}\n{w.ids[1]}   0.125\n{w.ids[4]}   0.5\n  0.7\n",
    "long": lambda w: w.text(w.long()[:8], ","),
    "wide": lambda w: w.text(w.wide(w.margins), ";"),
    "gzip": lambda w: gzip.compress(w.text(w.long()).encode(), mtime=0),
    "npy": lambda w: written(lambda file: np.save(file, matrix(w))),
    "npz": lambda w: written(lambda file: np.savez(file, scores=matrix(w), ids=w.ids)),
    "scipy": lambda w: written(lambda file: sparse.save_npz(file, sparse.csr_array(matrix(w)))),
    "parquet": lambda w: written(pl.DataFrame(w.long()[1:9], w.long()[0], orient="row").write_parquet),
    "xlsx": lambda w: workbook(w.wide(w.margins)),
    "labels": lambda w: w.text(w.label_rows[:4], ","),
    "astral": lambda w: ">x a.1.1.1 t\nACD\n>y b.1.1.1\nKK\n",
    "scop": lambda w: "x\t1abc\t-\ta.1.1.1\t9\tcl=1\n" * 2,
    "scop2": lambda w: "1 1ABC A P 1 2 1ABC A P 1 TP=1,CL=1,CF=2,SF=3,FA=4\n" * 2,
    "cath": lambda w: "1abcA00 1 10 760 10 2 1 1 1 1 89 1.1\n" * 2,
    "ecod": lambda w: "#uid\tecod_domain_id\tf_id\tf_name\n1\tx\t1.1.1.1\tn\n",
}


def damaged(data, probability):
    if zipfile.is_zipfile(io.BytesIO(data)) and probability.random() < 0.6:  # Damage under a checksum that is right.
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
            victim = probability.choice(old.namelist())
            for name in old.namelist():
                new.writestr(name, damaged(old.read(name), probability) if name == victim else old.read(name))
        return packed.getvalue()
    for _ in range(probability.randint(1, 3)):
        at = probability.randrange(len(data) + 1)
        splinter = probability.choice(SPLINTERS)
        data = probability.choice(
            [
                data[:at] + splinter + data[at + probability.choice([0, 1, 9, 40]) :],
                data[:at] + splinter + data[at + len(splinter) :],
                data[:at] + probability.randbytes(1) + data[at + 1 :],
                data[:at],
            ]
        )
    return data


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", SAMPLES)
def test_damage_never_ends_in_a_traceback(world, kind):
    world.write("ids.txt", "\n".join(world.ids))
    sample = world.write("sample", SAMPLES[kind](world)).read_bytes()
    others = [
        read_labels,
        read_query_ids,
        read_fasta,
        lambda path: guess_roles([path]),
        lambda path: preview(path, GUESS),
    ]
    probability = random.Random(kind)
    for _ in range(ROUNDS):
        path = world.write("damaged", damaged(sample, probability))
        for read in (read_labels if list(SAMPLES).index(kind) >= 15 else world.read, probability.choice(others)):
            try:
                read(path)
            except PuntError as error:
                assert str(path) in str(error)


def header_only(shape):
    return written(
        lambda file: npy.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
    )


def zipped(name, data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=6) as archive:
        archive.writestr(name, data)
    return packed.getvalue()


def swollen(line):
    """Four gigabytes of text in a few megabytes."""
    return gzip.compress(line * ((4 << 20) // len(line))) * 1000


OVERSIZED = {
    "rows": (lambda: swollen(b"d0x0a_\td0x1a_\t1.5\n"), "unpacks to over 200 times"),
    "one line": (lambda: b"7," * 9_000_000, "a line is over the limit"),
    "npy": (lambda: header_only((10**6, 10**6)), "claims an array of shape"),
    "npz header": (lambda: zipped("scores.npy", header_only((10**6, 10**6))), "claims an array of shape"),
    "npz": (lambda: zipped("scores.npy", bytes(100 << 20)), "unpacks to over 200 times"),
    "scipy": (
        lambda: written(lambda file: sparse.save_npz(file, sparse.coo_array((10**10, 10**10)))),
        "over the limit",
    ),
    "phylip": (lambda: b"900000000\nx 0.1\n", "900,000,000 rows, but it has 1"),
    "far cell": (lambda: workbook([["id"]], far="XFD1048576"), "over the limit"),
    "parquet": (lambda: written(pl.select(a=pl.repeat(0.0, 20_000_000)).write_parquet), "claims 20,000,000 rows"),
    "entities": (lambda: b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY a "aa">]><BlastOutput/>', "XML entity"),
    "long id": (
        lambda: b"query\ttarget\tbits\n" + b"x" * 5000 + b"\td0x0a_\t1\n",
        "line 2: the name .* over the limit",
    ),
    "columns": (lambda: b"id" + b",a" * 2_000_000 + b"\n", "columns are over the limit"),
}


@pytest.mark.parametrize("kind", OVERSIZED)
def test_what_is_past_a_limit_is_refused(world, kind):
    make, cause = OVERSIZED[kind]
    with pytest.raises(PuntError, match=f"huge.*{cause}"):
        world.read(world.write("huge", make()))


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
def test_a_swollen_file_is_refused_within_two_gigabytes(world):
    capped = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30));"
    script = f"{capped} from punt_gui.cli.main import main; raise SystemExit(main())"
    files = "--labels", world.labels, "--nn", world.write("huge", OVERSIZED["rows"][0]()), "-o", world.folder / "x"
    threads = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "2"}  # Each reserves address space.
    done = subprocess.run(
        [sys.executable, "-c", script, "import", *files], capture_output=True, text=True, env=os.environ | threads
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "unpacks to over" in done.stderr


def test_a_byte_that_is_not_utf8_in_an_id(world):
    for rows in (world.long(), world.wide(world.bits)):
        data = world.text(rows).encode().replace(b"\nd0x1a_", b"\nd\xe9", 1)
        with pytest.raises(PuntError, match=r"line \d+: the name .* not UTF-8"):
            world.read(world.write("scores", data))
