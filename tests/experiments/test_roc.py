import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import punt_gui
from punt_gui.core.arrays import strings
from punt_gui.core.errors import PuntError
from punt_gui.experiments.lra import tasks as roc_tasks
from punt_gui.experiments.lra.auc import Roc, Trials
from punt_gui.experiments.lra.plots import RocPlots
from punt_gui.experiments.lra.sources import sides_of
from punt_gui.experiments.lra.tasks import Tasks, family_tasks
from punt_gui.study.scores import Scores
from punt_gui.study.settings import Settings
from tests.scorers.proteins import needs_blast, proteins, write_fasta


def by_definition(matrix, roles, higher, neighbours):
    """Each task's two sides for its positive and then its negative test rows, in the scorer's units."""
    counting = [matrix[q, t] for task in roles for q, t in np.argwhere(np.outer(task > 2, (task == 1) | (task == 2)))]
    worst = (np.nanmin if higher else np.nanmax)(counting)

    def side(scores):
        best = sorted(scores[~np.isnan(scores)], reverse=higher)[:neighbours]
        return np.mean(best) if best else worst

    rows = [(task, row) for task in roles for role in (3, 4) for row in np.flatnonzero(task == role)]
    return np.array([[side(matrix[row, task == role]) for task, row in rows] for role in (1, 2)])


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([1, 3]))
def test_the_nearest_scores_follow_the_definition(seed, higher, neighbours):
    random = np.random.default_rng(seed)
    ids, roles = strings(f"d{n}" for n in range(16)), np.array([random.permutation(16) % 5 for _ in range(3)])
    matrix = np.where(random.random((16, 16)) < 0.4, np.nan, random.integers(1, 9, (16, 16)))
    trials = Trials.of(Tasks(ids, ids[:3], roles.astype(np.int8), ""))
    sides = sides_of(trials, Scores(matrix, ids, True, higher))
    positive, negative = by_definition(matrix, roles, higher, neighbours)
    np.testing.assert_allclose(sides.scale.sign * sides.nearest[neighbours], [positive, negative])
    ratio = np.exp(Roc(trials, {"x": sides}).lra("x", neighbours, 0, "power"))
    np.testing.assert_allclose(ratio, positive / negative if higher else negative / positive)


def test_the_bundled_tasks_give_the_known_figures():
    rows = {name: values for name, *values in punt_gui.roc("3pgk").table().rows}
    assert list(rows) == ["sw", "blast", "la", "lzw", "ppm"]
    assert rows["sw"] == pytest.approx([0.8636, 0.9344, 0.8542, 0.9282], abs=1e-4)
    assert rows["lzw"] == pytest.approx([0.774, 0.850, 0.797, 0.894], abs=0.002)
    assert rows["ppm"] == pytest.approx([0.827, 0.919, 0.831, 0.935], abs=0.002)


def test_3pgk_gives_the_bundled_figures_from_sequences_and_from_scores(shared, punt, tmp_path):
    fasta, cast = (shared / "data/3pgk" / name for name in ("3PGK_PROTEIN.fasta", "3PGK_15.cast"))
    punt("score", "lzw", fasta, "-o", tmp_path / "lzw.tsv")
    bundled = punt_gui.roc("3pgk")
    for scorer, source in (("sw", ["--sequences", fasta]), ("lzw", ["--scores", tmp_path / "lzw.tsv"])):
        status, out, err = punt("roc", *source, "--tasks", cast, "--neighbours", 3, "--json")
        assert (status, err) == (0, "")
        assert json.loads(out)["mean_auc"] == pytest.approx(bundled.auc(scorer, 3).mean())
        assert json.loads(out)["mean_auc_lra"] == pytest.approx(bundled.auc_lra(scorer, 3).mean())


def labels_of(domains):
    codes = strings(domain.description for domain in domains)
    return strings(domain.id for domain in domains), strings(code.rpartition(".")[0] for code in codes), codes


def test_a_family_task_keeps_families_and_folds_apart_in_any_row_order():
    domains = proteins()
    tasks, family = family_tasks(*labels_of(domains)), {domain.id: domain.description for domain in domains}
    assert len(tasks) == 18
    for name, roles in zip(tasks.names, tasks.roles, strict=True):
        training, against, test, negatives = ({family[each] for each in tasks.ids[roles == n]} for n in range(1, 5))
        assert test == {name}
        assert training == {code for code in family.values() if code[:6] == name[:6]} - test
        assert not against & negatives
        assert all(code[:4] != name[:4] for code in against | negatives)
    np.testing.assert_array_equal(family_tasks(*labels_of(domains[::-1])).roles, tasks.roles)
    mixed = family_tasks(*labels_of(domains), negatives=30, mixed=True)
    assert set.intersection(*({family[each] for each in mixed.ids[mixed.roles[0] == n]} for n in (2, 4)))
    sampled = family_tasks(*labels_of(domains), negatives=30)
    assert np.isin(sampled.roles, (2, 4)).any(axis=0).sum() == 30
    assert "a sample of 30 of the 60" in sampled.about


@pytest.mark.parametrize("scorer", ["sw", "lzw", pytest.param("blast", marks=needs_blast)])
def test_scoring_only_the_needed_pairs_changes_nothing(scorer, punt, tmp_path):
    fasta = write_fasta(tmp_path / "in.fa", proteins())
    punt("score", scorer, fasta, "-o", tmp_path / "all.tsv")
    needed, whole = (
        punt_gui.roc(sequences=fasta, scorers=scorer),
        punt_gui.roc(scores=tmp_path / "all.tsv", labels=fasta),
    )
    for neighbours in (1, 3):
        np.testing.assert_allclose(needed.auc(None, neighbours), whole.auc(None, neighbours))
        if scorer != "blast":
            np.testing.assert_allclose(needed.auc_lra(None, neighbours), whole.auc_lra(None, neighbours))
    assert (needed.sides().scale.worst == 25) == (scorer == "blast")


def test_a_studys_tasks_train_on_references_and_test_its_test_rows(small):
    result = punt_gui.roc(small)
    assert not (result.tasks.trained & ~small.labels.is_reference).any()
    assert not (result.tasks.tested & small.labels.is_reference).any()
    assert len(result.tasks) == 100
    assert result.auc().mean() > 0.7
    assert len(punt_gui.experiment(small, "roc").figures) == 5
    with pytest.raises(PuntError, match="only scores for classes"):
        punt_gui.roc(small.with_scorers({"nn": None}))


def test_a_large_studys_tasks_are_bounded_and_say_so(small, monkeypatch):
    monkeypatch.setattr(roc_tasks, "MOST_STUDY_TASKS", 20)
    monkeypatch.setattr(roc_tasks, "MOST_STUDY_NEGATIVES", 50)
    tasks = punt_gui.roc(small).tasks
    assert len(tasks) == 20
    assert 25 < (tasks.roles == 4).any(axis=0).sum() <= 50
    assert "the 20 largest of the 100" in tasks.about
    assert "a sample of 50" in tasks.about


@pytest.mark.parametrize("scorer", ["sw", "ppm"])
@pytest.mark.parametrize(("family", "beta"), [("power", 0), ("power", 1), ("log", 0.9)])
def test_the_scatters_slanted_line_is_the_lras_cutoff(scorer, family, beta):
    result, task = punt_gui.roc("3pgk"), 3
    figure = RocPlots(result, scorer, 1).figures(Settings(beta=beta, beta_family=family), task).scatter
    _, positives, _, line = figure.series
    drawn = [at for at in np.argsort(line.y) if np.isfinite(line.x[at])]
    beyond = result.sides(scorer).scale.sign * (positives.x - np.interp(positives.y, line.y[drawn], line.x[drawn])) > 0
    assert 0 < beyond.sum() < len(beyond)
    assert figure.caption.endswith(f"slanted one {beyond.sum()}.")


def test_the_command_prints_tables_and_saves_figures(punt, tmp_path):
    status, out, _ = punt("roc", "3pgk", "--scorer", "lzw", "--figures", tmp_path / "figures")
    assert status == 0
    assert "Eukaryota_Fungi" in out
    assert "lzw     0.774  0.850" in out
    assert len(list((tmp_path / "figures").glob("lzw-*"))) == 15


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "give one of"),
        (["3pgk", "--beta", 2], "beta must be from 0 to 1"),
        (["3pgk", "--scorer", "mmseqs"], "no scores from mmseqs"),
        (["3pgk", "--tasks", "t.cast"], "not with a study"),
        (["--scores", "s.tsv"], "scores need tasks"),
        (["--sequences", "in.fa", "--tasks", "t.cast"], "leaves the task one with no negative test row"),
        (["--sequences", "in.fa", "--negatives", 0], "at least 2"),
    ],
)
def test_refusals(words, cause, punt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_fasta(tmp_path / "in.fa", proteins())
    (tmp_path / "t.cast").write_text("id\tone\np0_000\t1\np0_100\t2\np0_010\t3\nabsent\t4\n")
    status, out, err = punt("roc", *words)
    assert (status, out) == (1, "")
    assert cause in err
