"""Windows, and embeddings in the cache."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import punt_gui
from punt_gui.core.errors import Cancelled, PuntError
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.embedding.checkpoint import find_checkpoint
from punt_gui.scorers.embedding.embeddings import Embeddings
from punt_gui.scorers.embedding.windows import MARGIN, STRIDE, batches, windows_of
from tests.scorers.proteins import proteins, random_sequence


@given(st.integers(1, 5000), st.integers(64, 1022))
def test_windows_count_each_residue_once_with_context_on_both_sides(length, longest):
    sequence = random_sequence(np.random.default_rng(length), length)
    windows, done, margin = windows_of(sequence, longest), 0, int(MARGIN * longest)
    for letters, start, stop in windows:
        assert len(letters) <= longest and done % STRIDE == 0
        assert letters == sequence[max(0, done - margin) : done + stop - start + margin]
        assert letters[start:stop] == sequence[done : done + stop - start]
        done += stop - start
    assert done == length and (len(windows) == 1) == (length <= longest)


@given(st.lists(st.integers(1, 50)), st.integers(1, 200))
def test_batches_hold_everything_once_within_the_budget(sizes, budget):
    found = list(batches(sizes, budget))
    assert sorted(at for batch in found for at in batch) == list(range(len(sizes)))
    assert all(len(batch) == 1 or len(batch) * max(sizes[at] for at in batch) <= budget for batch in found)


def test_any_length_is_embedded_whole(model, tmp_path):
    sequence, embeddings = (
        random_sequence(np.random.default_rng(0), 1025),
        Embeddings(model, punt_gui.Runner(cache=tmp_path)),
    )
    domains = [Domain("", each) for each in ("M", sequence, sequence[: 512 + 127])]
    one, whole, first_window = embeddings.residues(domains)
    assert (len(one), len(whole)) == (1, 513)
    np.testing.assert_array_equal(whole[:256], first_window[:256])
    last_layer = embeddings.pooled(domains)[1, -whole.shape[1] :]
    np.testing.assert_allclose(last_layer, np.repeat(whole, 2, axis=0)[:1025].mean(axis=0), atol=0.01, rtol=0.002)


def test_no_sequence_is_embedded_twice_even_from_a_folder(model, tmp_path):
    shutil.copytree(find_checkpoint(model).weights[0].parent, tmp_path / "my model")
    runner, domains = punt_gui.Runner(cache=tmp_path), [Domain("a", "MKVLA"), Domain("b", "MKVLA"), Domain("c", "WW")]
    first = Embeddings(model, runner).pooled(domains)
    np.testing.assert_array_equal(Embeddings(str(tmp_path / "my model"), runner).pooled(domains), first)
    assert len(list(Embeddings(model, runner).residues(domains))) == 3
    assert runner.computed == 1
    (tmp_path / "my model" / "model.safetensors").write_text("cut short")
    broken = (tmp_path / "my model").rename(tmp_path / "broken")
    for folder, cause in ((broken, "damaged"), (tmp_path, "not an ESM-2 model")):
        with pytest.raises(PuntError, match=cause):
            Embeddings(str(folder), runner).pooled(domains)


def test_a_stopped_run_goes_on_and_damage_is_made_good(model, tmp_path):
    def stop(step, done):
        if done:
            raise Cancelled

    domains, whole = proteins(), punt_gui.Runner(cache=tmp_path / "whole", device="cpu")
    expected = Embeddings(model, whole).pooled(domains)
    runners = [punt_gui.Runner(1, tmp_path / "cut", progress=stop, device="cpu")]
    with pytest.raises(Cancelled):
        Embeddings(model, runners[0]).pooled(domains)
    for _ in range(2):
        runners.append(punt_gui.Runner(cache=tmp_path / "cut", device="cpu"))
        np.testing.assert_array_equal(Embeddings(model, runners[-1]).pooled(domains), expected)
        for shard in (tmp_path / "cut").glob("shards/*/*.shard"):
            shard.write_bytes(bytes(8) + shard.read_bytes()[8:])
    assert 0 < runners[1].computed < whole.computed and runners[2].computed == 1


@pytest.mark.slow
def test_a_cluster_gives_the_same_embeddings(model, tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(**options) as cluster,
        punt_gui.Runner(cache=tmp_path / "remote", scheduler=cluster.scheduler_address) as remote,
    ):
        found = [Embeddings(model, each).pooled(proteins()[:4]) for each in (remote, punt_gui.Runner(cache=tmp_path))]
    np.testing.assert_array_equal(*found)
