from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import punt_gui
from punt_gui.core.errors import Cancelled
from punt_gui.models.build_steps import Methods, fit, score
from punt_gui.models.fusion.projection import Basis, Centroids, fit_projection
from punt_gui.models.recipe import Recipe
from punt_gui.models.stored import from_model
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.embedding import checkpoint
from punt_gui.scorers.embedding.alignment import EXTEND, LEVELS, OPEN, SHIFT, best_path, nibble_steps, packed, unpacked
from punt_gui.scorers.embedding.checkpoint import SMALLEST
from punt_gui.scorers.vectors import on_grid, unit
from tests.samples import FIXTURES, read_rows
from tests.scorers.proteins import dense, proteins, write_fasta

FUSED_ALONE = punt_gui.Settings("fused", rho1=1)


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    return punt_gui.Runner(cache=tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def fasta(tmp_path_factory):
    return write_fasta(tmp_path_factory.mktemp("input") / "in.fa", proteins(large=6))


@pytest.fixture(scope="module")
def study(model, fasta, runner):
    return punt_gui.build_study(fasta, recipe="best", esm_model=model, second_model=model, runner=runner)


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 1000))
def test_the_alignment_is_smith_watermans(n, m, seed):
    cosines = np.random.default_rng(seed).uniform(-1, 1, (n, m)).astype(np.float32)
    table = np.zeros((n + 1, m + 1))
    for i, j in np.ndindex(n, m):
        before = table[i::-1, j + 1], table[i + 1, j::-1]
        gaps = (max(cells - OPEN - EXTEND * np.arange(len(cells))) for cells in before)
        table[i + 1, j + 1] = max(0, table[i, j] + cosines[i, j] - SHIFT, *gaps)
    assert best_path(cosines) == pytest.approx(table.max(), abs=1e-5)


@given(st.integers(4, 30), st.integers(2, 30), st.integers(0, 1000))
def test_the_basis_is_the_leading_principal_components_whichever_side_is_longer(rows, features, seed):
    vectors = np.random.default_rng(seed).normal(3, 2, (rows, features))
    left, sizes, _ = np.linalg.svd((vectors - vectors.mean(axis=0)) / vectors.std(axis=0), full_matrices=False)
    count = min(5, rows // 2, features)
    expected, found = unit(left[:, :count] * sizes[:count] ** 0.5), Basis.fit(vectors, 5, 0.25)(vectors)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-3)


@given(st.integers(8, 70), st.integers(0, 1000))
def test_four_bits_keep_each_feature_to_an_eighth_of_its_size(features, seed):
    vectors = unit(np.random.default_rng(seed).normal(size=(400, features)) * np.linspace(1, 2, features))
    steps = nibble_steps(vectors)
    assert packed(vectors, steps).shape == (400, (features + 1) // 2)
    errors = unpacked(packed(vectors, steps), steps) / LEVELS - vectors
    assert np.median(errors.std(axis=0) / vectors.std(axis=0)) < 1 / 8


def test_the_projection_damps_what_differs_among_a_classs_families():
    random, classes = np.random.default_rng(0), np.repeat(np.arange(40), 4)
    vectors = random.normal(size=(40, 12))[classes] + random.normal(size=(160, 12)) * np.repeat([3, 0.1], [2, 10])
    projection = fit_projection(vectors[:80], classes[:80], np.arange(80))

    def error(points):
        return np.mean(classes[80:][(points @ points.T - 2 * np.eye(80)).argmax(axis=1)] != classes[80:])

    assert error(projection(vectors[80:])) < error(unit(vectors[80:])) / 2


def test_a_centroid_leaves_out_the_querys_own_family():
    vectors, classes, groups = np.eye(4), np.array([0, 0, 0, 1]), np.array([0, 0, 1, 2])
    cosines = Centroids(vectors, classes, groups).cosines(vectors[[0, 3, 0]], np.array([0, 3, -1]))
    np.testing.assert_allclose(cosines, [[0, 0], [0, np.nan], [0.5, 0]], atol=1e-9)


def test_the_best_recipe_classifies_new_families_and_scores_new_sequences_as_its_own(study, runner, tmp_path):
    rows = study.labels.test_rows
    assert np.mean(study.ranking("fused").top.classes[rows, 0] == study.truth[rows]) > 0.9
    punt_gui.save_study(study, tmp_path / "saved.punt")
    rows = rows[::-3]
    new = write_fasta(tmp_path / "new.fa", [Domain(f"n{row}", study.sequences[study.labels.ids[row]]) for row in rows])
    scored = punt_gui.score_new(punt_gui.load_study(tmp_path / "saved.punt"), new, runner=runner)
    assert list(scored) == ["nn", "svm", "fused"]
    for slot, (batch,) in scored.items():
        np.testing.assert_allclose(dense(batch.scores), dense(study.scorers[slot])[rows], rtol=1e-4, atol=1e-7)


def test_classifying_embeds_only_the_queries(study, tmp_path, monkeypatch):
    from punt_gui.scorers.embedding import engines

    embedded, embed = [], engines.embed
    monkeypatch.setattr(engines, "embed", lambda job, engine, some: embedded.extend(some) or embed(job, engine, some))
    punt_gui.save_study(study, tmp_path / "saved.punt")
    row, saved = study.labels.test_rows[0], punt_gui.load_study(tmp_path / "saved.punt")
    sequence = study.sequences[study.labels.ids[row]][1:]
    new, policy = write_fasta(tmp_path / "new.fa", [Domain("new", sequence)]), punt_gui.make_policy(saved, FUSED_ALONE)
    answers = punt_gui.apply_policy(policy, study=saved, sequences=new, runner=punt_gui.Runner(cache=tmp_path))
    assert next(answers.rows())[1] == study.labels.classes[row]
    assert embedded == [sequence]


@given(st.integers(1, 3000), st.integers(0, 1000))
def test_cosines_on_the_grid_are_exact_in_single_precision(features, seed):
    vectors = unit(np.random.default_rng(seed).normal(size=(12, features)))
    rounded = on_grid(vectors)
    single, double = (rounded[:6].astype(dtype) @ rounded[6:].astype(dtype).T for dtype in (np.float32, float))
    np.testing.assert_array_equal(single, double)
    np.testing.assert_allclose(single, vectors[:6] @ vectors[6:].T, atol=1e-3)


def test_a_study_built_by_the_first_release_scores_new_sequences_as_it_did(model, runner, tmp_path):
    study = punt_gui.load_study(FIXTURES / "best-1.punt")
    rows = study.labels.test_rows
    new = write_fasta(tmp_path / "new.fa", [Domain(name, study.sequences[name]) for name in study.labels.ids[rows]])
    scored = punt_gui.score_new(study, new, runner=runner)
    assert list(scored) == ["nn", "svm", "fused"]
    for slot, (batch,) in scored.items():  # The tolerance covers processors with and without bfloat16.
        assert np.nanmax(np.abs(dense(batch.scores) - dense(study.scorers[slot])[rows])) < 0.05


def test_no_test_rows_label_or_sequence_takes_part_in_a_fit(study, runner):
    recipe, _, domains = from_model(study)
    labels, rows = study.labels, study.labels.test_rows
    classes, families = labels.classes.copy(), labels.families.copy()
    order = np.random.default_rng(0).permutation(rows)
    classes[rows], families[rows] = classes[order], families[order]
    domains[rows[0]] = replace(domains[rows[0]], sequence="MKVLAAGIWWHHKLE")
    shuffled, methods = replace(labels, classes=classes, families=families), Methods(recipe, recipe.scorers(runner))
    other = fit(score(domains, shuffled, methods, runner), domains, shuffled, methods, runner, print)
    for slot, scores in study.scorers.items():
        np.testing.assert_array_equal(*(np.delete(dense(s), rows[0], 0) for s in (scores, other.scorers[slot])))


def test_the_build_takes_the_best_recipe_by_default_and_says_so(model, fasta, runner, punt, tmp_path, monkeypatch):
    monkeypatch.delenv("PUNT_RECIPE")
    study, policy, out = (tmp_path / name for name in ("x.punt", "policy.json", "answers.tsv"))
    cached = "--sequences", fasta, "--cache", runner.cache.folder
    assert "recipe: best" in punt("build", *cached, "--esm-model", model, "-o", study)[1]
    punt_gui.save_policy(punt_gui.make_policy(punt_gui.load_study(study), punt_gui.Settings("fused", rho1=1)), policy)
    assert punt("apply", policy, "--study", study, *cached, "-o", out)[0] == 0
    labels, answers = punt_gui.load_study(study).labels, {row["id"]: row["predicted"] for row in read_rows(out)}
    right = np.array([answers[name] for name in labels.ids]) == labels.classes
    assert right[labels.is_reference].all() and right[labels.test_rows].mean() > 0.9
    assert "--sequences" in punt("apply", policy, "--study", study, "--nn", fasta, "-o", out)[2]
    assert Recipe(nn="sw").resolved(proteins()).recipe == "plain"


def test_the_two_larger_models_bring_the_small_one_as_a_second_one():
    cases = {}, {"esm_model": checkpoint.MEDIUM}, {"esm_model": SMALLEST}, {"second_model": "none"}
    seconds = [Recipe(**case).resolved(proteins()).models[1:] for case in cases]
    assert seconds == [[checkpoint.SMALL], [checkpoint.SMALL], [], []]
    assert Recipe(esm_model="a", second_model="b").resolved(proteins()).models == ["a", "b"]


def test_too_few_families_give_a_study_without_the_fused_model(model, runner, tmp_path):
    notes, small = [], write_fasta(tmp_path / "in.fa", proteins(large=6)[:24])
    study = punt_gui.build_study(small, recipe="best", esm_model=model, runner=runner, note=notes.append)
    assert list(study.scorers) == ["nn", "svm"]
    assert "no fused model" in notes[-1]


def test_without_the_extra_the_default_is_plain_and_esm_names_the_extra(fasta, punt, tmp_path, monkeypatch):
    monkeypatch.delenv("PUNT_RECIPE")
    monkeypatch.setattr(checkpoint, "find_spec", lambda name: None)
    monkeypatch.setattr(checkpoint, "_FOUND", {})
    assert "recipe: plain" in punt("build", "--sequences", fasta, "-o", tmp_path / "x.punt")[1]
    for options in (("--nn", "esm"), ("--recipe", "best", "--nn", "sw", "--svm", "sw")):
        assert ".[esm]" in punt("build", "--sequences", fasta, *options, "-o", tmp_path / "x.punt")[2]


@pytest.mark.parametrize(
    "job",
    [
        lambda fasta, runner: punt_gui.build_study(fasta, nn="esm", runner=runner),
        lambda fasta, runner: punt_gui.score_all("esm", fasta, runner=runner),
        lambda fasta, runner: punt_gui.roc(sequences=fasta, scorers="esm", runner=runner),
        lambda fasta, runner: punt_gui.score_new(punt_gui.load_study(FIXTURES / "best-1.punt"), fasta, runner=runner),
    ],
    ids=["build", "score", "roc", "apply"],
)
def test_every_job_hears_of_a_download_and_can_cancel_it(job, fasta, tmp_path, monkeypatch):
    def download(model, name, progress, revision):
        progress("Downloading", 0)
        pytest.fail("the job's progress did not hear of it")

    def progress(step, done):
        if step == "Downloading":
            raise Cancelled

    for name, value in (("_FOUND", {}), ("installed", lambda: True), ("hub_file", download)):
        monkeypatch.setattr(checkpoint, name, value)
    with pytest.raises(Cancelled):
        job(fasta, punt_gui.Runner(cache=tmp_path, progress=progress))


def test_the_score_command_takes_a_model(model, punt, tmp_path):
    words = write_fasta(tmp_path / "in.fa", proteins()[:3]), "--esm-model", model, "-o", tmp_path / "out.tsv"
    assert punt("score", "esm", *words)[0] == 0
    assert [row["query"] == row["target"] for row in read_rows(tmp_path / "out.tsv")] == [True, False, False] * 3
    assert "only the scorer esm" in punt("score", "sw", *words)[2]


def test_the_best_recipe_answers_with_a_references_corrected_class(study, runner, tmp_path):
    row = study.labels.test_rows[0]
    own = study.labels.classes[row]
    corrections = dict.fromkeys(study.labels.ids[study.labels.classes == own], "a.0.1")
    policy = punt_gui.make_policy(study, punt_gui.Settings("fused", rho1=1), corrections=corrections)
    new = write_fasta(tmp_path / "new.fa", [Domain("new", study.sequences[study.labels.ids[row]][1:])])
    assert next(punt_gui.apply_policy(policy, study=study, sequences=new, runner=runner).rows())[1] == "a.0.1"
