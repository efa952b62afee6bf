import json
import shutil

import numpy as np
import pytest

import punt_gui
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.embedding import checkpoint
from punt_gui.study.costs import cost_of
from punt_gui.study.methods import directions
from tests.scorers.proteins import dense, mutated, proteins, write_fasta


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cascade")


@pytest.fixture(scope="module")
def runner(folder):
    return punt_gui.Runner(cache=folder / "cache")


@pytest.fixture(scope="module")
def study(model, folder, runner):
    """Its second model is the first one's first two layers."""
    from safetensors.torch import load_file, save_file

    small = shutil.copytree(checkpoint.find_checkpoint(model).weights[0].parent, folder / "small")
    config = json.loads((small / checkpoint.SETTINGS).read_text())
    (small / checkpoint.SETTINGS).write_text(json.dumps(config | {"num_hidden_layers": 2}))
    weights = load_file(small / checkpoint.WEIGHTS)
    kept = {name: each.clone() for name, each in weights.items() if not any(f".{n}." in name for n in range(2, 6))}
    save_file(kept, small / checkpoint.WEIGHTS)
    fasta = write_fasta(folder / "in.fa", proteins(large=10))
    built = punt_gui.build_study(fasta, recipe="best", esm_model=model, second_model=str(small), runner=runner)
    punt_gui.save_study(built, folder / "s.punt")
    return punt_gui.load_study(folder / "s.punt")


@pytest.fixture
def apply(study, runner, tmp_path):
    def run(rho, texts):
        setting = punt_gui.Settings(stages=("quick", "fused"), thresholds="single", rho=rho)
        policy = punt_gui.make_policy(study, setting, {"goal": {"error": 0.1}})
        fasta = write_fasta(tmp_path / "new.fa", [Domain(f"q{at}", text) for at, text in enumerate(texts)])
        return punt_gui.apply_policy(policy, study=study, sequences=fasta, runner=runner)

    return run


def test_the_quick_model_is_the_cheaper_and_scores_new_sequences_as_its_own(study, runner, tmp_path):
    assert directions(study)[-1] == "quick,fused"
    assert cost_of(study, "quick") < cost_of(study, "fused") / 2
    rows = study.labels.test_rows
    new = write_fasta(tmp_path / "new.fa", [Domain(name, study.sequences[name]) for name in study.labels.ids[rows]])
    (batch,) = punt_gui.score_new(study, new, scorers=["quick"], runner=runner)["quick"]
    np.testing.assert_allclose(dense(batch.scores), dense(study.scorers["quick"])[rows], rtol=1e-4, atol=1e-7)


def test_near_copies_are_answered_and_the_large_model_is_not_even_read(study, model, apply, monkeypatch):
    read = checkpoint._read
    monkeypatch.setattr(checkpoint, "_FOUND", {})
    monkeypatch.setattr(
        checkpoint, "_read", lambda name, step: pytest.fail(name) if name == model else read(name, step)
    )
    random, rows = np.random.default_rng(0), range(0, len(study.labels), 9)
    answers = apply((0, 1), [mutated(random, study.sequences[study.labels.ids[row]], 0.15) for row in rows])
    assert [row.predicted for row in answers.rows()] == study.labels.classes[rows].tolist()
    assert all(row.best_hit and "% identical to" in row.reason for row in answers.rows())


def test_what_the_quick_model_punts_gets_the_fused_models_word_and_shuffled_sequences_no_answer(study, apply):
    random = np.random.default_rng(1)
    texts = list(study.sequences.values())
    remote, shuffled = mutated(random, texts[0], 0.6), ["".join(random.permutation(list(each))) for each in 4 * texts]
    answers = apply((0.5, 1), [remote, *shuffled])
    assert (answers.tops[1].classes[:, 0] >= 0).tolist() == (answers.asked == 2).tolist()
    assert (answers.asked == 2).mean() > 0.9
    assert (answers.stage[1:] >= 0).mean() <= 0.015  # The limit rests on only 250 junk sequences.
    assert {"nearest neighbour", "embeddings"} <= set(answers.contributions.sources)
