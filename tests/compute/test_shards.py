import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from punt_gui.compute import shards
from punt_gui.compute.cache import Cache
from punt_gui.compute.shards import ShardStore

RECORDS = {f"name {at}": np.arange(at, 3 * at + 1, dtype=np.float16) for at in range(9)}


def readable(store):
    found = {name: record for name in RECORDS if (record := store.read(name)) is not None}
    assert all(record == RECORDS[name].tobytes() for name, record in found.items())
    return set(found)


def test_two_writers_share_a_folder_and_start_new_shards_when_full(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 30)
    writers = [ShardStore(Cache(tmp_path), "key") for _ in range(2)]
    for at, record in enumerate(RECORDS.items()):
        writers[at % 2].add([record])
        assert record[0] in readable(writers[at % 2])
    assert readable(ShardStore(Cache(tmp_path), "key")) == set(RECORDS)
    assert 2 < len(list(tmp_path.glob("shards/key/*.shard"))) < len(RECORDS)
    assert not readable(ShardStore(Cache(tmp_path), "another key"))


@given(st.sampled_from(["shard", "index"]), st.floats(0, 0.999), st.booleans())
def test_a_cut_or_changed_file_loses_records_but_gives_no_wrong_one(tmp_path_factory, kind, share, cut):
    cache = Cache(tmp_path_factory.mktemp("cache"))
    ShardStore(cache, "key").add(RECORDS.items())
    (path,) = cache.folder.glob(f"shards/key/*.{kind}")
    content = bytearray(path.read_bytes())
    at = int(share * len(content))
    content[at] ^= 0xFF
    path.write_bytes(content[:at] if cut else content)
    store = ShardStore(cache, "key")
    lost = set(RECORDS) - readable(store)
    assert lost and (cut or len(lost) == 1)
    store.add((name, RECORDS[name]) for name in lost)
    assert readable(ShardStore(cache, "key")) == set(RECORDS)


def test_pruning_removes_shards_with_their_indexes(tmp_path):
    store = ShardStore(Cache(tmp_path), "key")
    store.add(RECORDS.items())
    Cache(tmp_path).prune(10)
    assert not list(tmp_path.glob("shards/key/*")) and not readable(store)
    store.add(RECORDS.items())
    assert readable(store) == set(RECORDS)
