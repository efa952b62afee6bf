import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from punt_gui.formats import source
from punt_gui.formats.options import Expected
from punt_gui.importing import stream

HEADER = ["query", "target", "qstart", "qend", "bits"]


def ranges_in(world, path, references=None):
    batches = stream.stream_queries(
        path, world.ids, world.classes, expect=Expected("bits", True, True), ranges_among=references or world.ids
    )
    return {
        name: (scores.targets[target], start, end)
        for ids, scores in batches
        for name, target, start, end in zip(ids, *scores.ranges, strict=True)
        if target >= 0
    }


@settings(max_examples=25)
@given(hits=st.lists(st.tuples(st.integers(0, 4), st.integers(0, 11), st.integers(1, 4)), min_size=1, max_size=19))
def test_the_range_is_that_of_the_best_hit_to_a_reference_in_any_order(world, monkeypatch, hits):
    monkeypatch.setattr(source, "CHUNK_BYTES", 100)
    monkeypatch.setattr(stream, "MEMORY_BYTES", 100)
    rows = [[f"q{query}", world.ids[target], at, at + 40, bits] for at, (query, target, bits) in enumerate(hits, 1)]
    references, expected = world.ids[2:], {}
    for query, target, start, end, _ in sorted(rows, key=lambda row: (-row[4], row[1], row[2])):
        if target in references:
            expected.setdefault(query, (target, start, end))
    assert ranges_in(world, world.table("hits.tsv", [HEADER, *rows]), references) == expected


def test_a_table_without_positions_has_no_ranges(world):
    assert ranges_in(world, world.table("hits.tsv", [["query", "target", "bits"], ["q", world.ids[0], 9]])) == {}


def test_blast_xml(world):
    alignments = "".join(
        f"<Hsp><Hsp_bit-score>{bits}</Hsp_bit-score><Hsp_query-from>{start}</Hsp_query-from>"
        f"<Hsp_query-to>{start + 30}</Hsp_query-to></Hsp>"
        for bits, start in ((20, 70), (50, 5))
    )
    text = (
        "<BlastOutput><Iteration><Iteration_query-ID>q</Iteration_query-ID>"
        f"<Hit><Hit_id>{world.ids[1]}</Hit_id>{alignments}</Hit></Iteration></BlastOutput>"
    )
    assert ranges_in(world, world.write("hits.xml", text)) == {"q": (world.ids[1], 5, 35)}


@pytest.mark.parametrize(("program", "expected"), [("hmmscan", (11, 60)), ("phmmer", (2, 51))])
def test_hmmer_s_range_is_on_the_query(world, program, expected):
    line = f"{world.ids[1]} - 80 q - 90 1e-9 40.0 0.1 1 1 1e-9 1e-9 39.0 0.1 2 51 11 60 9 62 0.95 -"
    path = world.write("hits.domtbl", f"{line}\n# Program: {program}\n# [ok]\n")
    assert ranges_in(world, path) == {"q": (world.ids[1], *expected)}
