import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from punt_gui.compute.runner import Runner
from punt_gui.core.arrays import strings
from punt_gui.models.svm.codes import code_words, learn_code
from punt_gui.models.svm.folds import make_folds, spread_over_families
from punt_gui.models.svm.machines import fit, held_out_margins
from punt_gui.study.class_tree import ClassTree


def test_plain_arrays_give_scikit_learns_margins():
    random = np.random.default_rng(0)
    points, classes = random.normal(size=(60, 5)), np.arange(50) % 10
    scores, members = np.exp(points @ points[:50].T / 5), classes[:, None] == np.arange(10)
    for power in (None, 2.0):
        svms = fit(scores[:50], members, 10.0, power, Runner(), "")
        kernel = svms.kernel_map(scores) @ svms.kernel_map(scores[:50]).T if power else scores
        for column in (0, 9):
            svm = SVC(C=10, kernel="precomputed", class_weight="balanced").fit(kernel[:50], members[:, column])
            np.testing.assert_allclose(svms.margins(scores)[:, column], svm.decision_function(kernel), atol=1e-6)


def test_held_out_margins_owe_nothing_to_their_folds_labels():
    random = np.random.default_rng(0)
    scores, members, held = random.random((30, 30)), random.random((30, 2)) < 0.5, np.arange(30) < 10
    first, second = (
        held_out_margins(scores, labels, [held, ~held], 1.0, 1.0, Runner(), "")
        for labels in (members, members ^ held[:, None])
    )
    assert np.array_equal(first[held], second[held]) and not np.allclose(first[~held], second[~held])


@given(st.lists(st.integers(0, 11), min_size=1, max_size=40), st.integers(2, 5), st.integers(0, 9))
def test_folds_keep_families_whole_and_leave_every_class_in_training(families, count, seed):
    families = np.array(families)
    classes = families // 3
    folds, weights = make_folds(classes, families, count, seed)
    assert (np.sum(folds, axis=0) == 1).all() and weights.sum() > 0
    for held in folds:
        for code in set(classes[held]):
            assert code in classes[~held] or np.sum(classes == code) == 1
            if len(set(families[classes == code])) > 1:
                assert not set(families[held & (classes == code)]) & set(families[~held])


def test_a_cap_on_training_rows_thins_the_large_families():
    families = np.repeat([0, 1, 2], [50, 2, 9])
    assert np.bincount(families[spread_over_families(families, 12, 0)]).tolist() == [5, 2, 5]


def test_code_learning_uses_a_fold_svm_that_knows_better():
    names = strings(["a.1.1", "a.1.2", "b.1.1", "b.1.2", "other"])
    words = code_words(names, ClassTree.of_codes(names))
    assert words[5:].tolist() == [[1, 1, 0, 0, 0], [0, 0, 1, 1, 0]]
    random = np.random.default_rng(0)
    classes = random.integers(5, size=800)
    margins = words.T[classes] - 0.5 + random.normal(size=(800, 7)) * ([0.7] * 5 + [0.05] * 2)
    code = learn_code(margins[:400], words, classes[:400], np.ones(400), 0)
    plain, learnt = ((table[400:].argmax(axis=1) == classes[400:]).mean() for table in (margins[:, :5], margins @ code))
    assert learnt > plain + 0.1
