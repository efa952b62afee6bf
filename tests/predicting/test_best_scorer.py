import numpy as np
import pytest

import punt_gui
from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import strings
from punt_gui.predicting.best_scorer import AXES, BestScorer
from punt_gui.predicting.ranking_evidence import RankingEvidence
from punt_gui.scorers.domain import Domain
from punt_gui.study.class_tree import ClassTree
from tests.packs import CODES, member, write_references
from tests.samples import read_rows


def write_members(path, seed):
    path.write_text("".join(f">{code}-{seed}\n{member(code, 3, seed)}\n" for code in CODES))
    return path


@pytest.fixture(scope="module")
def study_file(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("best")
    with Runner(cache=folder / "cache") as runner:
        references = write_references(folder / "references.fa", CODES[:12], families=(1, 2, 4))
        study = punt_gui.build_study(references, recipe="best", svm="none", esm_model=model, runner=runner)
    punt_gui.save_study(study, folder / "study.punt")
    return folder / "study.punt"


@pytest.mark.slow
@pytest.mark.parametrize("fitted", ["tiny_pack", "study_file"])
def test_it_finds_each_querys_relative_among_unlabelled_targets(fitted, request, punt, tmp_path):
    fitted = request.getfixturevalue(fitted)
    queries, targets = (write_members(tmp_path / f"{seed}.fa", seed) for seed in (10, 11))
    assert punt("score", "best", queries, "--against", targets, "--with", fitted, "-o", tmp_path / "hits.tsv")[0] == 0
    rows = read_rows(tmp_path / "hits.tsv")
    assert sum(row["target"] == f"{code}-11" for row, code in zip(rows[:: len(CODES)], CODES, strict=True)) >= 18
    kept = punt_gui.score_all("best", queries, targets, fitted=fitted, keep=1).scores.matrix
    assert kept.values.tolist() == pytest.approx([float(row["similarity"]) for row in rows[:: len(CODES)]])


def test_it_refuses_what_has_no_fitted_embeddings(small_file, punt, tmp_path):
    queries, output = write_members(tmp_path / "queries.fa", 10), tmp_path / "hits.tsv"
    for scorer, fitted, cause in (
        ("best", small_file, "holds no model of the best recipe"),
        ("best", tmp_path / "absent.pack", "absent.pack: no such file"),
        ("sw", small_file, "only the scorer best takes --with"),
    ):
        status, _, message = punt("score", scorer, queries, "--with", fitted, "-o", output)
        assert status and cause in message and not output.exists()


def test_it_leaves_out_the_directions_in_which_no_two_folds_differ():
    random, n_folds, width = np.random.default_rng(0), 300, AXES + 200

    def members_of(centres):
        return np.hstack([centres, 2 * random.normal(size=(len(centres), width - AXES))])

    centres, classes = random.normal(size=(n_folds, AXES)), strings(f"a.{1 + at % n_folds}.1" for at in range(30_000))
    points, tree = members_of(np.tile(centres, (100, 1))), ClassTree.of_codes(classes)
    evidence = RankingEvidence("made up", points, classes, tree, lambda _: members_of(centres[[0, 0, 1]]), list)
    domains = [Domain(name) for name in "abc"]
    for labelled, least, most in ((classes, 0.6, 1), (np.full_like(classes, "a.1.1"), 0, 0.4)):
        scorer = BestScorer(evidence._replace(classes=labelled))
        first, second, other = (each.features.astype(float) for each in scorer.prepare(domains, domains, Runner()))
        assert least < first @ second < most and first @ other < 0.3
