"""`punt import --embeddings` on 10,000 and on 100,000 synthetic domains, each from an empty cache."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from benchmarks.harness import PUNT, Row, measure_process

FEATURES = 1024  # As ProtT5 has.


def write_embeddings(folder: Path, count: int) -> None:
    """A few large superfamilies and many small ones: about 1,000 for 10,000 domains, and 3,000 for 100,000."""
    random, superfamilies = np.random.default_rng(count), round(10 * count**0.5)
    popularity = 1 / np.arange(5, 5 + superfamilies)
    superfamily = random.choice(superfamilies, count, p=popularity / popularity.sum())
    family_sizes = np.bincount(superfamily)[superfamily] ** 0.5
    family = (random.random(count) ** 2 * family_sizes).astype(int)
    groups = np.unique([superfamily, family], axis=1, return_inverse=True)[1].ravel()
    hidden = random.standard_normal((superfamilies, 64), np.float32)[superfamily]
    hidden += 0.9 * random.standard_normal((groups.max() + 1, 64), np.float32)[groups]
    vectors = hidden @ random.standard_normal((64, FEATURES), np.float32) / 8
    vectors += random.standard_normal(vectors.shape, np.float32)
    np.save(folder / "vectors.npy", vectors.astype(np.float16))
    codes = (f"a.{each // 3 + 1}.{each % 3 + 1}.{member + 1}" for each, member in zip(superfamily, family, strict=True))
    (folder / "labels.tsv").write_text("id\tsccs\n" + "".join(f"d{row}\t{code}\n" for row, code in enumerate(codes)))


def run() -> Iterator[Row]:
    times = []
    for count in (10_000, 100_000):
        with TemporaryDirectory() as name, patch.dict(os.environ, PUNT_HOME=name):
            write_embeddings(Path(name), count)
            command = [PUNT, "import", "--labels", "labels.tsv", "--embeddings", "vectors.npy", "-o", "study.punt"]
            usage = measure_process(command, Path(name))
        times.append(usage.seconds)
        yield Row(f"{count:,} embeddings: {usage.seconds:.0f} s, and", usage.megabytes, "MB", at_most=8000)
    yield Row("time for 100,000 against 10,000", times[1] / times[0], "times", at_most=15)
