"""Tables and matrices, as people and programs save them."""

import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from punt_gui.core.errors import PuntError
from punt_gui.formats.labels.reader import read_labels
from punt_gui.importing.scores import read_scores

STYLES = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(["\t", ",", ";", " ", "|"]),
        "ending": st.sampled_from(["\n", "\r\n", "\r"]),
        "title": st.sampled_from([b"", b"My scores, 2nd try", b"# r\xe9sum\xe9", b"Caf\xe9"]),
        **{flag: st.booleans() for flag in ("comma", "upper", "spaces", "quotes", "bom", "blanks", "trailing", "gzip")},
    }
)


def saved(rows, style):
    separator = style["separator"]

    def cell(value):
        text = str(value).replace(".", ",") if style["comma"] and isinstance(value, float) else str(value)
        text = f'"{text}"' if separator in text or (style["quotes"] and isinstance(value, str)) else text
        return f" {text} " if style["spaces"] else text

    header = [name.upper() if style["upper"] and "." not in name else name for name in rows[0]]
    lines = [(separator.join(map(cell, row)) + separator * style["trailing"]).encode() for row in (header, *rows[1:])]
    if style["blanks"]:
        lines = [*lines[:3], b"", *lines[3:], (separator * (len(header) - 1)).encode()]
    data = b"\xef\xbb\xbf" * style["bom"] + style["ending"].encode().join(
        [style["title"]] * bool(style["title"]) + lines
    )
    return gzip.compress(data) if style["gzip"] else data


@settings(max_examples=25)
@given(style=STYLES)
def test_any_way_of_saving_gives_the_same(world, style):
    assert world.pairs(world.write("long", saved(world.long(), style))) == world.bits
    assert world.pairs(world.write("wide", saved(world.wide(world.margins), style))) == world.margins
    rows = [[cell.replace("a.1.1", "Kinäse") for cell in row] for row in world.label_rows]
    labels = read_labels(world.write("labels", saved(rows, style)))
    assert [list(row) for row in zip(labels.ids, labels.classes, strict=True)] == [row[:2] for row in rows[1:]]
    assert labels.splits.tolist() == [0, 0, 1, 2] * 3


@pytest.mark.parametrize("gap", ["", "NA", "nan", "-", "#N/A"])
def test_a_gap_is_no_score(world, gap):
    scores = {pair: score for at, (pair, score) in enumerate(world.margins.items()) if at < 3 or at % 4}
    assert world.pairs(world.wide(scores, gap)) == scores


def test_r_s_header_is_one_field_short(world):
    rows = world.wide(world.bits)
    assert world.pairs(world.table("r.txt", [rows[0][1:], *rows[1:]], " ")) == world.bits


def test_columns_beside_the_scores_are_left_out(world):
    rows = [
        [at - 1 if at else "", *row, "x" if at else "note", 300 if at else "length"]
        for at, row in enumerate(world.wide(world.margins))
    ]
    assert world.pairs(rows) == world.margins


@pytest.mark.parametrize("header", [("id", "class", "score"), ("a", "b", "value"), None])
def test_long_class_tables(world, header):
    assert world.pairs(world.long(world.margins, header or ())[header is None :]) == world.margins


def test_joined_files_repeat_their_header(world):
    rows = world.long()
    assert world.pairs([*rows[:50], rows[0], *rows[50:]]) == world.bits


def test_ids_and_classes_that_are_numbers(world):
    ids = {name: f"{800 + at:05d}" for at, name in enumerate(world.ids)} | dict(zip(world.classes, "012", strict=True))
    world.labels = world.table("numbers.tsv", [[ids.get(cell, cell) for cell in row] for row in world.label_rows])
    bits, margins = ({(ids[a], ids[b]): v for (a, b), v in scores.items()} for scores in (world.bits, world.margins))
    assert world.pairs(world.long(bits)) == world.pairs(world.long(bits)[1:]) == world.pairs(world.wide(bits)) == bits
    assert world.pairs(world.wide(margins)) == margins


@pytest.mark.parametrize(("cell", "cause"), [("1.5x", "'1.5x' is not a number"), ("1,234", "decimals or thousands")])
def test_a_bad_number_is_named(world, cell, cause):
    rows = world.long()
    rows[7][2] = cell
    with pytest.raises(PuntError, match=rf"line 8: in bits \(column 3\), .*{cause}"):
        world.read(rows)


def test_a_bad_number_in_the_first_row_makes_no_header_of_it(world):
    rows = world.long(world.margins, ("id", "class", "score"))
    rows[1][2] = "#DIV/0!"
    with pytest.raises(PuntError, match=r"line 2: in score \(column 3\), '#DIV/0!' is not a number"):
        world.read(rows)


def test_a_repeated_row_or_column_is_refused_unless_the_row_agrees(world):
    rows = world.wide(world.margins)
    assert world.pairs([*rows, rows[2]]) == world.margins
    with pytest.raises(PuntError, match="lines 3 and 14 give the id d0x1a_ different scores"):
        world.read([*rows, [rows[2][0], *rows[3][1:]]])
    with pytest.raises(PuntError, match="two columns have the name 'c.3.1'"):  # noqa: RUF043
        world.read([[*row, row[-1]] for row in rows])


@pytest.mark.parametrize("shape", ["square", "lower", "lower+", "upper", "upper+"])
def test_phylip(world, shape):
    ids, size = world.ids, len(world.ids)
    distance = {(a, b): 300 - max(world.bits[a, b], world.bits[b, a]) for a, b in world.bits}
    text = f"   {size}\n"
    for i, name in enumerate(ids):
        spans = {"square": ids, "lower": ids[:i], "lower+": ids[: i + 1], "upper": ids[i + 1 :], "upper+": ids[i:]}
        text += (
            f"{name:10}"
            + "".join(f"{distance[name, b]:.4f} " + "\n  " * (j % 5 == 4) for j, b in enumerate(spans[shape]))
            + "\n"
        )
    expected = {(a, b): value for (a, b), value in distance.items() if a != b or shape not in ("lower", "upper")}
    assert world.pairs(world.write("matrix.phy", text)) == expected
    with pytest.raises(PuntError, match="cut short"):
        world.read(world.write("cut.phy", text[: len(text) // 2]))


def test_excel_keeps_every_digit_and_finds_the_sheet(world):
    evalues = {pair: 2.0**-bits for pair, bits in world.bits.items()}
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    for title, rows in (
        ("Labels", world.label_rows),
        ("Hits", [["A title"], [], *world.long(evalues, ("Query", "Hit", "E-value"))]),
    ):
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([None, *row])
    book.save(path := world.folder / "book.xlsx")
    found = {(query, target): score for query, target, score in read_scores(path, labels=path).pairs()}
    assert found == pytest.approx(evalues, rel=1e-12, abs=0)
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(PuntError, match="which sheet .* Hits, Hits Copy"):  # noqa: RUF043
        world.read(path)
    assert len(world.pairs(path, sheet="hits copy")) == len(evalues)


def test_parquet_and_frames(world):
    rows = world.wide(world.margins)
    wide = pl.DataFrame(rows[1:], ["__index_level_0__", *rows[0][1:]], orient="row").select(pl.nth(1, 2, 3, 0))
    long = pl.DataFrame(world.long()[1:], world.long()[0], orient="row").select("target", "query", "bits")
    for frame, expected in ((wide, world.margins), (long, world.bits)):
        frame.write_parquet(data := io.BytesIO())
        assert (
            world.pairs(world.write("t.parquet.gz", gzip.compress(data.getvalue()))) == world.pairs(frame) == expected
        )
    assert world.pairs(pd.DataFrame(rows[1:], columns=rows[0]).set_index("id").rename_axis(None)) == world.margins


def test_bare_matrices_need_names(world):
    matrix = np.asfortranarray([row[1:] for row in world.wide(world.bits)[1:]])
    np.save(binary := world.folder / "m.npy", matrix)
    np.savetxt(text := world.folder / "m.txt", matrix)
    sparse.save_npz(packed := world.folder / "m.npz", sparse.csr_array(matrix))
    names = world.write("names", "\n".join(world.ids))
    for path in (binary, text, packed):
        with pytest.raises(PuntError, match="12 by 12 needs row and column names"):
            world.read(path)
        assert world.pairs(path, rows=names) == world.bits
    names.rename(world.folder / "ids.txt")
    assert world.pairs(binary) == world.bits
    with pytest.raises(PuntError, match="12 by 12, but there are 2 row names"):
        world.read(binary, rows=world.write("few", "a\nb"))


def test_npz_names_its_own_sides(world):
    matrix = np.array([row[:0:-1] for row in world.wide(world.bits)[1:]], dtype=np.float32)
    np.savez(path := world.folder / "m.npz", targets=world.ids[::-1], scores=matrix, queries=world.ids)
    assert world.pairs(path) == world.bits
    np.savez(path, scores=matrix, ids=np.array(world.ids, dtype=object))
    with pytest.raises(PuntError, match="pickled"):
        world.read(path)


def test_a_sparse_matrix_s_absent_cells_are_no_score_and_its_stored_zeros_are(world):
    matrix = sparse.coo_array(([0.0, -1.0], ([3, 3], [0, 1])), shape=(12, 3))
    assert world.pairs((matrix, world.ids, world.classes), better="higher") == {
        ("d0x3a_", "a.1.1"): 0,
        ("d0x3a_", "b.2.1"): -1,
    }


def test_scores_are_narrowed_only_without_loss(world):
    assert world.read(world.long()).scores.matrix.values.dtype == np.float32
    assert world.read(world.long({pair: v + 0.1 for pair, v in world.bits.items()})).scores.matrix.values.dtype == float
