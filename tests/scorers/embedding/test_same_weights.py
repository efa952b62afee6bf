"""A study, a cache and a table of scores each stay with the weights that made them."""

import shutil

import numpy as np
import pytest

import punt_gui
from punt_gui.core.errors import PuntError
from punt_gui.scorers.embedding import checkpoint
from punt_gui.scorers.embedding.checkpoint import REVISIONS, WEIGHTS, find_checkpoint
from punt_gui.scorers.embedding.embeddings import Embeddings
from tests.scorers.proteins import dense, proteins, write_fasta

FIRST, LATER = "a" * 40, "b" * 40


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    return punt_gui.Runner(cache=tmp_path_factory.mktemp("cache"))


@pytest.fixture
def fasta(tmp_path):
    return write_fasta(tmp_path / "in.fa", proteins(large=6))


def copy_of(model, folder):
    return shutil.copytree(find_checkpoint(model).weights[0].parent, folder)


def retrain(folder):
    from safetensors.torch import load, save

    weights = load((folder / WEIGHTS).read_bytes())
    weights["esm.encoder.layer.0.output.dense.bias"] += 1
    (folder / WEIGHTS).write_bytes(save(weights))


@pytest.fixture
def move_main(model, tmp_path, monkeypatch):
    """The hub's cache with two commits of lab/model, and a function that points `main` at one."""
    repository = tmp_path / "hub" / "models--lab--model"
    copy_of(model, repository / "snapshots" / FIRST)
    retrain(copy_of(model, repository / "snapshots" / LATER))
    (repository / "refs").mkdir()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(repository.parent))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)

    def move(commit):
        (repository / "refs" / "main").write_text(commit)
        monkeypatch.setattr(checkpoint, "_FOUND", {})

    return move


def test_a_known_model_is_read_at_its_own_revision(model, move_main, monkeypatch):
    monkeypatch.setitem(REVISIONS, "lab/model", FIRST)
    move_main(LATER)
    found, asked = find_checkpoint("lab/model"), find_checkpoint("lab/model@main")
    assert (found.weights[0].parent.name, found.pinned) == (FIRST, "lab/model")
    assert (asked.weights[0].parent.name, asked.pinned) == (LATER, f"lab/model@{LATER}")


def test_a_study_keeps_the_revision_that_it_was_built_with(move_main, fasta, runner, tmp_path):
    move_main(FIRST)
    models = {"esm_model": "lab/model", "second_model": "lab/model"}
    punt_gui.save_study(punt_gui.build_study(fasta, recipe="best", runner=runner, **models), tmp_path / "s.punt")
    move_main(LATER)
    study = punt_gui.load_study(tmp_path / "s.punt")
    for scorer, (batch,) in punt_gui.score_new(study, fasta, runner=runner).items():
        rows = study.labels.test_rows
        new = dense(batch.scores)[[batch.ids.tolist().index(name) for name in study.labels.ids[rows]]]
        np.testing.assert_allclose(new, dense(study.scorers[scorer])[rows], rtol=1e-4, atol=1e-7)


@pytest.mark.parametrize(
    ("recipe", "changed"),
    [
        ({"nn": "esm", "svm": "none"}, "esm_model"),
        ({"nn": "sw", "svm": "esm"}, "esm_model"),
        ({"recipe": "best", "nn": "sw", "svm": "sw"}, "esm_model"),
        ({"recipe": "best"}, "second_model"),
    ],
    ids=["nn", "svm", "fused", "second"],
)
def test_other_weights_are_refused_in_any_slot(model, recipe, changed, fasta, runner, tmp_path):
    folder = copy_of(model, tmp_path / "mine")
    study = punt_gui.build_study(fasta, runner=runner, **recipe, **{"esm_model": model, changed: str(folder)})
    retrain(folder)
    with pytest.raises(PuntError, match="mine: its weights are not those that the study was built with"):
        [list(batches) for batches in punt_gui.score_new(study, fasta, runner=runner).values()]


def test_a_worker_with_other_weights_adds_nothing_to_the_cache(model, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    copy_of(model, tmp_path / "here" / "model")
    retrain(copy_of(model, tmp_path / "there" / "model"))
    monkeypatch.chdir(tmp_path / "there")
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(**options) as cluster,
        punt_gui.Runner(cache=tmp_path / "cache", scheduler=cluster.scheduler_address) as remote,
    ):
        monkeypatch.chdir(tmp_path / "here")
        with pytest.raises(PuntError, match="a worker has the weights"):
            Embeddings("model", remote).pooled(proteins()[:2])
    assert not list(tmp_path.glob("cache/shards/*/*"))


def test_a_table_of_scores_names_its_weights_on_every_line(model, fasta, runner, punt, tmp_path):
    table = tmp_path / "scores.tsv"
    for _ in range(2):
        assert punt("score", "esm", fasta, "--esm-model", model, "--cache", runner.cache.folder, "-o", table)[0] == 0
    header, *lines = table.read_text().splitlines(keepends=True)
    version = punt_gui.build_study(fasta, nn="esm", svm="none", esm_model=model, runner=runner).nn.source.version
    assert header == "query\ttarget\tsimilarity\tmodel\n"
    for kept in ([header, *lines], sorted(lines), [header, *lines[:500], header, *lines[500:]]):
        table.write_text("".join(kept))
        source = punt_gui.read_scores(table, fasta).scores.source
        assert (source.program, source.version) == ("ESM-2", version)
    for last, other in ((lines[-1].replace(version, "0123"), "ESM-2:0123"), ("a\tb\t1\t\n", "no named model")):
        table.write_text("".join([header, *lines, last]))
        with pytest.raises(
            PuntError, match=f"line {len(lines) + 2}: it mixes scores from .*{version} and from {other}"
        ):
            punt_gui.read_scores(table, fasta)
