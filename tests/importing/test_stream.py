import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from punt_gui.core.errors import PuntError
from punt_gui.core.sparse import cells_of
from punt_gui.formats import source
from punt_gui.formats.options import Expected, ScoreOptions
from punt_gui.importing import assemble, stream


def collect(world, rows, **arguments):
    batches = list(stream.stream_queries(world.table("hits", rows), world.ids, world.classes, **arguments))
    found = {}
    for ids, scores in batches:
        assert not found.keys() & set(ids)
        found |= {name: {} for name in ids}
        for row, column, value in zip(*cells_of(scores.matrix, 0, len(ids)), strict=True):
            found[ids[row]][scores.targets[column]] = value
    return found, batches[0].scores


@settings(max_examples=25)
@given(hits=st.lists(st.tuples(st.integers(0, 9), st.integers(0, 11), st.integers(1, 99)), min_size=1, max_size=19))
def test_each_query_comes_once_with_all_its_hits_in_any_order(world, monkeypatch, hits):
    monkeypatch.setattr(source, "CHUNK_BYTES", 100)
    monkeypatch.setattr(stream, "MEMORY_BYTES", 100)
    monkeypatch.setattr(assemble, "BATCH_CELLS", 5)
    rows = [[f"q{query}", f"{world.ids[target]}.pdb", bits] for query, target, bits in hits]
    expected = {}
    for query, target, bits in sorted(hits):
        expected.setdefault(f"q{query}", {})[world.ids[target]] = bits
    assert collect(world, [["query", "target", "bits"], *rows])[0] == expected


def test_hitless_queries_and_unknown_targets_stay(world):
    rows = [["q1", "*", *[-1] * 10], world.hit("q2", "d0x0a_", 50), world.hit("q2", "stranger", 40)]
    found, scores = collect(world, rows)
    assert found == {"q1": {}, "q2": {"d0x0a_": 50, "stranger": 40}}
    assert scores.targets.tolist() == [*world.ids, "stranger"]
    assert collect(world, rows, options=ScoreOptions(unknown="drop"))[0]["q2"] == {"d0x0a_": 50}


def test_the_policy_s_measure_picks_the_column(world):
    found, scores = collect(world, [world.hit("q", "d0x0a_", 50, 1e-9)], expect=Expected("evalue", False))
    assert (found, scores.measure, scores.higher_is_better) == ({"q": {"d0x0a_": 1e-9}}, "evalue", False)


def test_the_policy_stands_in_only_where_the_file_is_silent(world):
    table = [["", "q1", "q2"], ["a.1.1", 0.5, ""], ["b.2.1", -0.5, ""]]
    with pytest.raises(PuntError, match="higher or lower"):
        collect(world, table)
    found, scores = collect(world, table, expect=Expected("margin", True))
    assert (found, scores.pairwise, scores.measure) == (
        {"q1": {"a.1.1": 0.5, "b.2.1": -0.5}, "q2": {}},
        False,
        "",
    )
    _, scores = collect(world, [["query", "target", "evalue"], ["q", "d0x0a_", 0.1]], expect=Expected("bits", True))
    assert (scores.measure, scores.higher_is_better) == ("evalue", False)


def test_usalign_s_references_do_not_become_queries(world):
    rest = [2.1, 0.1, 0.1, 0.1, 80, 90, 70]
    found, _ = collect(world, [["q1", "d0x0a_", 0.7, 0.6, *rest], ["d0x1a_", "q1", 0.5, 0.4, *rest]])
    assert found == {"q1": {"d0x0a_": 0.7, "d0x1a_": 0.4}}
