import numpy as np
import pytest

import punt_gui
from punt_gui.core.sparse import Sparse, cells_of
from punt_gui.models import classifiers
from punt_gui.models.new_domains import StudyScorer
from punt_gui.scorers.blocks import inverted_file
from punt_gui.scorers.blocks.hits import best_columns
from punt_gui.scorers.blocks.inverted_file import InvertedFile
from punt_gui.scorers.domain import Domain
from punt_gui.scorers.vectors import on_grid, unit
from tests.named import NamedWorld


def clustered(seed):
    random = np.random.default_rng(seed)
    classes = random.integers(40, size=900)
    vectors = on_grid(unit(random.normal(size=(40, 24))[classes] + 0.6 * random.normal(size=(900, 24))))
    return vectors.astype(np.float32), classes, random.integers(300, size=900)


@pytest.mark.parametrize("seed", range(3))
def test_a_shortlist_of_all_targets_gives_the_exact_hits(seed):
    vectors, classes, groups = clustered(seed)
    exact = np.where(groups[:50, None] == groups, np.nan, vectors[:50] @ vectors.T)
    found = InvertedFile(vectors).best(vectors[:50], 30, classes, (groups[:50], groups))
    for (columns, cosines), row in zip(found, exact, strict=True):
        assert cosines.tolist() == row[columns].tolist() == row[best_columns(row, True, 30, classes)].tolist()


def test_a_short_list_finds_the_best_hit_whatever_else_is_asked(monkeypatch):
    monkeypatch.setattr(inverted_file, "SHORTLIST", 100)
    vectors, _, _ = clustered(0)
    queries, index = vectors[:100], InvertedFile(vectors[100:])
    found = [columns for columns, _ in index.best(queries, 800)]
    assert max(map(len, found)) < 200
    assert np.mean([columns[0] for columns in found] == (queries @ vectors[100:].T).argmax(axis=1)) > 0.97
    assert next(index.best(queries[7:8], 800))[0].tolist() == found[7].tolist()


def test_identical_targets_make_one_cluster():
    ((columns, cosines),) = InvertedFile(np.full((50, 4), 0.5, np.float32)).best(np.full((1, 4), 0.5), 3)
    assert (columns.tolist(), cosines.tolist()) == ([0, 1, 2], [1, 1, 1])


def test_a_large_study_is_as_accurate_and_scores_new_domains_as_its_own(monkeypatch, tmp_path):
    world = NamedWorld()
    exact = punt_gui.make_study(world.labels, embeddings=world.points, embedding_ids=world.ids)
    monkeypatch.setattr(inverted_file, "EXACT_UP_TO", 100)
    monkeypatch.setattr(inverted_file, "SHORTLIST", 100)
    monkeypatch.setattr(classifiers, "KEPT_CLASSES", 10)
    built = punt_gui.make_study(world.labels, embeddings=world.points, embedding_ids=world.ids)
    punt_gui.save_study(built, tmp_path / "large.punt")
    large, rows = punt_gui.load_study(tmp_path / "large.punt"), exact.labels.test_rows

    assert isinstance(large.svm.matrix, Sparse) and set(np.diff(large.svm.matrix.starts)) == {10}
    cells = cells_of(large.svm.matrix, 0, len(large.labels))
    assert cells.value == pytest.approx(exact.svm.matrix[cells.row, cells.column], abs=1e-5)
    for name in ("nn", "svm", "fused"):
        answers = [study.ranking(name).top.classes[rows, 0] for study in (exact, large)]
        assert np.mean(answers[0] == answers[1]) > 0.95

    row = int(rows[0])
    query = Domain("new", embedding=large.model.arrays["embeddings"][row])
    again = StudyScorer(large, ["svm"], punt_gui.Runner()).score([query])["svm"].matrix
    own = cells_of(large.svm.matrix, row, row + 1)
    assert (again.columns.tolist(), again.values.tolist()) == (own.column.tolist(), own.value.tolist())


def test_a_large_study_without_families_is_split_by_its_shortlisted_hits(monkeypatch):
    world = NamedWorld()

    def splits():
        labels = world.labels.select("id", "class")
        return punt_gui.make_study(labels, embeddings=world.points, embedding_ids=world.ids).labels.splits

    exact = splits()
    monkeypatch.setattr(inverted_file, "EXACT_UP_TO", 100)
    assert splits().tolist() == exact.tolist()
