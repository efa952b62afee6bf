import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import punt_gui
from punt_gui import Goal, Settings
from punt_gui.core.errors import PuntError
from punt_gui.predicting.batch import Batch
from punt_gui.predicting.batch_file import read_batch, save_batch
from punt_gui.predicting.fold_answers import FoldAnswers
from punt_gui.study.labels import Labels
from tests.samples import read_rows

WIDTH = 24


class Folds:
    """Domains as points. A fold's superfamilies lie close together, and every third fold has only one."""

    def __init__(self):
        self.random = np.random.default_rng(0)
        self.fold_centres = self.random.normal(size=(150, WIDTH))
        self.codes = [(fold, number) for fold in range(150) for number in range(1, 7 if fold % 3 else 2)]
        self.centres = self.around(self.fold_centres[[fold for fold, _ in self.codes]], 0.45)
        rows = np.array([(at, family) for at in range(len(self.codes)) for family in range(6 if at % 4 else 1)])
        self.points, self.ids = self.around(self.centres[rows[:, 0]], 0.55), [f"d{at}" for at in range(len(rows))]
        classes = [self.name(at) for at in rows[:, 0]]
        families = [f"{name}.{family + 1}" for name, family in zip(classes, rows[:, 1], strict=True)]
        self.labels = Labels.of(self.ids, classes, np.where(rows[:, 1] >= 3, "test", "threshold"), families)
        self.study = punt_gui.make_study(self.labels, nn=self.hits(self.ids, self.points))
        self.tuning = punt_gui.tune(self.study, Goal(0.05))
        self.policy = punt_gui.make_policy(self.study, self.tuning.settings, self.tuning.to_json())

    def name(self, at):
        return f"a.{self.codes[at][0] + 1}.{self.codes[at][1]}"

    def around(self, centres, spread):
        return centres + spread * self.random.normal(size=centres.shape)

    def hits(self, ids, points, depth=30):
        scores = 200 / (1 + cdist(points, self.points))
        scores[:, self.labels.test_rows] = 0
        best = np.argsort(-scores, axis=1)[:, :depth]
        values = np.take_along_axis(scores, best, 1)
        return {"query": np.repeat(ids, depth), "target": np.array(self.ids)[best.ravel()], "bits": values.ravel()}

    def batch(self, known=0, new_classes=0, new_folds=0):
        """Hits, and each query's right answers."""
        classes = self.random.choice([at for at in range(len(self.codes)) if at % 4], known)
        folds = np.array([fold for fold, _ in self.codes])[self.random.choice(len(self.codes), new_classes)]
        new = np.vstack([self.fold_centres[folds], self.random.normal(size=(new_folds, WIDTH))])
        points = self.around(np.vstack([self.centres[classes], self.around(new, 0.45)]), 0.55)
        right = [{self.name(at), self.name(at).rpartition(".")[0]} for at in classes]
        right += [{f"a.{fold + 1}"} for fold in folds] + [set()] * new_folds
        ids = [f"q{at}" for at in range(len(points))]
        return self.hits(ids, points), dict(zip(ids, right, strict=True))


@pytest.fixture(scope="module")
def folds():
    return Folds()


def test_tuning_adds_folds_within_the_target_and_takes_no_class_away(folds):
    tuning = folds.tuning
    assert tuning.overall.coverage.value > tuning.coverage.value + 0.1
    assert tuning.overall.error.value <= 0.055
    with_folds, without = (
        punt_gui.evaluate(folds.study, each) for each in (tuning.settings, replace(tuning.settings, fold_cutoff=1))
    )
    assert (with_folds.answered, with_folds.wrong) == (without.answered, without.wrong)
    assert without.coverage_by_level == {"superfamily": without.coverage, "fold": 0}
    assert sum(with_folds.coverage_by_level.values()) == pytest.approx(with_folds.overall_coverage)
    assert with_folds.overall_error <= 0.05


def test_a_confidence_leaves_no_room_for_folds(folds):
    assert punt_gui.tune(folds.study, Goal(0.1, confidence=0.9)).settings.fold_cutoff == 1


@pytest.mark.parametrize("mix", [(600, 0, 0), (300, 300, 0), (200, 100, 300), (30, 0, 570)])
def test_one_target_covers_classes_and_folds_in_any_batch(folds, mix):
    verdicts = []
    for _ in range(4):
        hits, right = folds.batch(*mix)
        answers = punt_gui.apply_policy(folds.policy, hits)
        assert (answers.overall_error or 0) <= 0.05
        verdicts += [row.answer in right[row.id] for row in answers.rows() if row.answer]
    assert verdicts.count(False) <= 0.06 * len(verdicts) + 2


def test_a_new_superfamily_of_a_known_fold_gets_that_fold(folds):
    hits, right = folds.batch(known=300, new_classes=300)
    rows = list(punt_gui.apply_policy(folds.policy, hits).rows())
    placed = [row for row in rows if row.level == "fold"]
    assert sum(right[row.id] == {row.answer} for row in placed) > 100
    assert all(row.answer == row.fold_only and not row.predicted and row.q_value <= 0.05 for row in placed)
    assert all(0.5 < row.probability <= 1 and row.reason.endswith("only the fold is safe") for row in placed)
    assert {(row.level, row.answer == row.predicted) for row in rows if not row.fold_only} == {
        ("superfamily", True),
        ("", True),
    }


def test_a_policy_file_and_a_saved_batch_keep_the_folds(folds, tmp_path):
    punt_gui.save_policy(folds.policy, tmp_path / "p.json")
    policy, (hits, _) = punt_gui.load_policy(tmp_path / "p.json"), folds.batch(100, 100)
    assert policy == folds.policy
    by_policy = punt_gui.evaluate_policy(folds.study, policy)
    assert by_policy.to_json() == punt_gui.evaluate(folds.study, policy.settings).to_json()
    answers = punt_gui.apply_policy(policy, hits)
    save_batch(Batch("key", "title", answers), tmp_path / "batch")
    answers.save(tmp_path / "first.tsv")
    read_batch(tmp_path / "batch").predictions.save(tmp_path / "second.tsv")
    assert read_rows(tmp_path / "first.tsv") == read_rows(tmp_path / "second.tsv")
    assert any(row["fold_only"] for row in read_rows(tmp_path / "second.tsv"))


def test_a_fold_model_that_does_not_fit_its_policy_is_refused(folds, tmp_path):
    punt_gui.save_policy(folds.policy, path := tmp_path / "p.json")
    data = json.loads(path.read_text())
    data["fold_model"]["coefficients"].pop()
    path.write_text(json.dumps(data))
    with pytest.raises(PuntError, match=r"p\.json.*fold_model\.coefficients must have"):
        punt_gui.load_policy(path)


def test_the_test_rows_labels_have_no_part_in_the_fold_model(folds):
    labels, rows = folds.study.labels, folds.study.labels.test_rows
    classes = labels.classes.copy()
    classes[rows] = np.roll(classes[rows], 100)
    other = replace(folds.study, labels=replace(labels, classes=classes))
    assert punt_gui.make_policy(other, folds.tuning.settings).fold_model == folds.policy.fold_model


def test_best_hits_alone_give_no_fold(folds):
    policy = punt_gui.make_policy(folds.study, Settings("nn-only", "single", rho1=0.2, fold_cutoff=0.5))
    hits, _ = folds.batch(100, 100)
    assert punt_gui.apply_policy(policy, hits).gets_fold.any()
    assert not punt_gui.apply_policy(policy, {name: column[::30] for name, column in hits.items()}).gets_fold.any()


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.integers(0, 100), st.floats(0, 0.2), st.floats(0, 0.3))
def test_the_folds_under_a_q_value_keep_all_answers_within_it(probabilities, n_classes, class_error, target):
    probabilities, rows = np.array(probabilities), np.arange(len(probabilities))
    found = FoldAnswers.of(rows, 0 * probabilities).estimated(rows, probabilities, n_classes, n_classes * class_error)
    if (given := found.q_values <= target).any():
        wrong = n_classes * class_error + (1 - probabilities[given]).sum()
        assert wrong <= target * (n_classes + given.sum()) + 1e-9
        assert probabilities[given].min() >= probabilities[~given].max(initial=0)
