"""Every engine computes the published network, whatever the batch, the device and the checkpoint's form."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import punt_gui
from punt_gui.core.errors import PuntError
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.embedding.checkpoint import SETTINGS, SHARD_INDEX, WEIGHTS, find_checkpoint
from punt_gui.scorers.embedding.embeddings import Embeddings
from tests.scorers.proteins import random_sequence

torch = pytest.importorskip("torch", reason="needs the esm extra")
from punt_gui.scorers.embedding import engines  # noqa: E402
from punt_gui.scorers.embedding.float_network import FloatNetwork  # noqa: E402

RANDOM = np.random.default_rng(0)
SEQUENCES = [random_sequence(RANDOM, 60) + "XBZ", "M", *(random_sequence(RANDOM, size) for size in (30, 31, 94))]
DOMAINS = [Domain("", sequence) for sequence in SEQUENCES]
TOLERANCES = {"float32": 0.001, "float16": 0.01, "bfloat16": 0.03, "int8+bfloat16": 0.04, "int8": 0.04, "int7": 0.06}


def job_of(model, device="cpu"):
    return engines.Job(str(model), find_checkpoint(str(model)).version, 5, 4, True, device)


def distance(found, expected):
    return np.linalg.norm(found.astype(float) - expected) / np.linalg.norm(expected.astype(float))


def assert_published(model, embeddings, tolerance):
    transformers = pytest.importorskip("transformers", reason="needs transformers, to compare with")
    folder = find_checkpoint(str(model)).weights[0].parent
    tokenizer, network = (
        transformers.AutoTokenizer.from_pretrained(folder),
        transformers.EsmModel.from_pretrained(folder),
    )
    for sequence, found in zip(SEQUENCES, embeddings, strict=True):
        states = network(**tokenizer(sequence, return_tensors="pt"), output_hidden_states=True).hidden_states
        layers = torch.cat(states[1:6])[:, 1:-1].detach().numpy()
        pairs = np.array([layers[3, at : at + 2].mean(axis=0) for at in range(0, len(sequence), 2)])
        assert distance(found.means, layers.mean(axis=1)) < tolerance
        assert distance(found.residues, pairs) < tolerance


@pytest.fixture
def folder(model, tmp_path):
    return shutil.copytree(find_checkpoint(model).weights[0].parent, tmp_path / "model")


def configure(folder, **keys):
    (folder / SETTINGS).write_text(json.dumps(json.loads((folder / SETTINGS).read_text()) | keys))


@pytest.fixture
def device(monkeypatch):
    """The CPU under another name, which so takes a GPU's path. Gives the sizes of the batches that it is fed."""
    read, fed = FloatNetwork.read, []

    def counted(network, windows, residue_layer):
        fed.append(len(windows))
        return read(network, windows, residue_layer)

    monkeypatch.setattr(engines, "find_device", lambda name: torch.device("cpu" if name == "cpu" else "cpu:0"))
    monkeypatch.setattr(FloatNetwork, "read", counted)
    engines._trial_failure.cache_clear()
    yield fed
    engines._trial_failure.cache_clear()


@pytest.mark.parametrize(
    "engine", [engines.GPU, engines.INT8_BFLOAT16, engines.INT8, engines.INT7, engines.BFLOAT16, engines.FLOAT32]
)
def test_each_engine_computes_the_published_network(model, engine, device):
    job = job_of(model, None)
    if engine not in engines.abilities(job).engines:
        pytest.skip(f"this processor has no {engine.name}")
    assert_published(model, engines.embed(job, engine, SEQUENCES), TOLERANCES[engine.name])


def test_on_the_cpu_no_embedding_depends_on_its_batch(model):
    job = job_of(model)
    for engine in engines.abilities(job).engines:
        for sequence, together in zip(SEQUENCES, engines.embed(job, engine, SEQUENCES), strict=True):
            (alone,) = engines.embed(job, engine, [sequence])
            assert np.array_equal(alone.means, together.means) and np.array_equal(alone.residues, together.residues)


def test_a_processor_without_vnni_gets_right_results(model, tmp_path):
    if engines.INT7 not in engines.abilities(job_of(model)).engines:
        pytest.skip("needs an x86 processor")
    script = f"""
import numpy
from punt_gui.scorers.embedding.engines import INT8_BFLOAT16, Job, abilities, embed
job = {job_of(model)!r}
print(abilities(job).engines[0].name)
numpy.save({str(tmp_path / "found.npy")!r}, embed(job, INT8_BFLOAT16, {SEQUENCES!r})[0].residues)
"""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "int7\n"
    expected = engines.embed(job_of(model), engines.FLOAT32, SEQUENCES)[0].residues
    assert distance(np.load(tmp_path / "found.npy"), expected) < TOLERANCES["int7"]


@pytest.mark.parametrize("keys", [{"token_dropout": False}, {"layer_norm_eps": 0.1}])
def test_the_configs_keys_are_honoured(model, folder, keys):
    configure(folder, **keys)
    job = job_of(folder)
    assert job.version != job_of(model).version
    for engine in (engines.FLOAT32, engines.abilities(job).engines[0]):
        assert_published(folder, engines.embed(job, engine, SEQUENCES), TOLERANCES[engine.name])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"emb_layer_norm_before": True}, "config.json has emb_layer_norm_before = True"),
        ({"position_embedding_type": "absolute"}, "not an ESM-2 model"),
        ({"hidden_act": "relu"}, "hidden_act = 'relu'"),
        ({"rope_theta": 5000.0}, "rope_theta = 5000.0"),
        ({"sliding_window": 8}, "does not know: sliding_window"),
        ({"num_attention_heads": 7}, "each head an even size"),
        ({"intermediate_size": 640}, r"has shape \(1280, 320\)"),
        ({"num_hidden_layers": 12}, "damaged, or not those of ESM-2"),
    ],
)
def test_a_config_that_cannot_be_honoured_is_refused(folder, keys, cause, tmp_path):
    configure(folder, **keys)
    with pytest.raises(PuntError, match=cause):
        Embeddings(str(folder), punt_gui.Runner(cache=tmp_path)).pooled(DOMAINS)


def test_a_checkpoint_in_shards_is_the_same_model(model, folder, tmp_path):
    from safetensors.torch import load, save_file

    tensors = load((folder / WEIGHTS).read_bytes())
    places = {name: f"model-{at % 3}.safetensors" for at, name in enumerate(tensors)}
    for shard in set(places.values()):
        save_file({name: tensor for name, tensor in tensors.items() if places[name] == shard}, folder / shard)
    (folder / SHARD_INDEX).write_text(json.dumps({"weight_map": places}))
    (folder / WEIGHTS).unlink()
    runner = punt_gui.Runner(cache=tmp_path)
    np.testing.assert_array_equal(*(Embeddings(name, runner).pooled(DOMAINS) for name in (str(folder), model)))


def test_a_device_is_fed_batches_and_keeps_its_own_embeddings(model, device, tmp_path):
    on_device = Embeddings(model, punt_gui.Runner(cache=tmp_path)).pooled(DOMAINS)
    assert device == [1, len(DOMAINS)]
    assert (
        0 < distance(Embeddings(model, punt_gui.Runner(cache=tmp_path, device="cpu")).pooled(DOMAINS), on_device) < 0.05
    )


def test_a_device_without_kernels_gives_way_to_the_cpu_and_says_so(model, device, monkeypatch, tmp_path):
    def refuse(*arguments):
        raise RuntimeError("CUDA error: no kernel image is available\nAdvice")

    notes, expected = [], Embeddings(model, punt_gui.Runner(cache=tmp_path / "cpu", device="cpu")).pooled(DOMAINS)
    read = engines._read
    monkeypatch.setattr(
        engines, "_read", lambda job, engine, some: (refuse if engine.on_device else read)(job, engine, some)
    )
    runner = punt_gui.Runner(cache=tmp_path, note=notes.append)
    for _ in range(2):
        np.testing.assert_array_equal(Embeddings(model, runner).pooled(DOMAINS), expected)
    assert notes == [f"cpu:0 cannot run {model} (CUDA error: no kernel image is available), so the CPU does"]


def test_a_device_short_of_memory_gets_smaller_batches_and_the_cpu_what_is_left(model, device, monkeypatch):
    read = engines._read

    def cramped(job, engine, windows):
        if engine.on_device and sum(window.tokens for window in windows) > 90:
            raise torch.OutOfMemoryError("out of memory")
        return read(job, engine, windows)

    monkeypatch.setattr(engines, "_read", cramped)
    assert_published(model, engines.embed(job_of(model, None), engines.GPU, SEQUENCES), TOLERANCES["int7"])
    assert device[-1] == 3


def test_an_unknown_device_is_refused(model, punt, tmp_path):
    (tmp_path / "in.fa").write_text(">a\nMKVLAAGW\n")
    status, _, error = punt(
        "score", "esm", tmp_path / "in.fa", "--esm-model", model, "--device", "gpu", "-o", tmp_path / "o.tsv"
    )
    assert status and "no device 'gpu'" in error and "one of: cpu" in error
