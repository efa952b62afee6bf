"""Many small records in a few large files of the cache, which are read through memory maps."""

import hashlib
import mmap
import os
import secrets
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from punt_gui.compute.cache import Cache
from punt_gui.study.store.guard import explaining_failure

SHARD_BYTES = 256 << 20
OPEN_SHARDS = 64  # Each map holds a file open.
_INDEX_ENTRY = np.dtype([("digest", "V16"), ("start", "<u8"), ("size", "<u8"), ("checksum", "<u4")])


def _digest(name: str) -> bytes:
    return hashlib.blake2b(name.encode(), digest_size=16).digest()


class ShardStore:
    """Records by name. Each writer appends to a shard of its own, and then to that shard's index.

    So a run may be killed, and several may share one folder. A record that fails its checksum counts as absent.
    """

    def __init__(self, cache: Cache, key: str) -> None:
        self._cache, self._key = cache, key
        self._places: dict[bytes, list[tuple[Path, int, int, int]]] = {}  # A damaged record has a second place.
        self._writing: Path | None = None
        self._mapped = lru_cache(OPEN_SHARDS)(_map)
        for index in sorted((cache.folder / "shards" / key).glob("*.index")):
            with suppress(OSError):
                content, shard = index.read_bytes(), index.with_suffix(".shard")
                entries = np.frombuffer(content, _INDEX_ENTRY, len(content) // _INDEX_ENTRY.itemsize)
                self._enter(shard, entries[entries["start"] + entries["size"] <= shard.stat().st_size])

    def __contains__(self, name: str) -> bool:
        return _digest(name) in self._places

    def read(self, name: str) -> memoryview | None:
        for shard, start, size, checksum in self._places.get(_digest(name), ()):
            with suppress(OSError, ValueError):
                record = self._mapped(shard)[start : start + size]
                if zlib.crc32(record) == checksum:
                    return record
        return None

    def add(self, records: Iterable[tuple[str, np.ndarray]]) -> None:
        shard, entries = self._shard_with_room(), []
        with explaining_failure(shard):
            with shard.open("ab") as file:
                for name, array in records:
                    content = np.ascontiguousarray(array).data
                    entries.append((_digest(name), file.tell(), content.nbytes, zlib.crc32(content)))
                    file.write(content)
            index = np.array(entries, _INDEX_ENTRY)
            with shard.with_suffix(".index").open("ab") as file:
                file.write(index.tobytes())
        self._enter(shard, index)
        self._mapped.cache_clear()

    def _shard_with_room(self) -> Path:
        with suppress(OSError):  # Another run may have pruned it.
            if self._writing and self._writing.stat().st_size < SHARD_BYTES:
                return self._writing
        self._writing = self._cache.subfolder("shards", self._key) / f"{secrets.token_hex(8)}.shard"
        return self._writing

    def _enter(self, shard: Path, entries: np.ndarray) -> None:
        for digest, start, size, checksum in entries.tolist():
            self._places.setdefault(digest, []).append((shard, start, size, checksum))


def _map(shard: Path) -> memoryview:
    with suppress(OSError):
        os.utime(shard)  # Marks it as used.
    with shard.open("rb") as file:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
