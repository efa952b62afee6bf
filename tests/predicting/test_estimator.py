import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score, train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from punt_gui import PuntingClassifier


@parametrize_with_checks([PuntingClassifier(SVC(), LogisticRegression())])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def digits():
    return train_test_split(*load_digits(return_X_y=True), random_state=0)


def test_abstaining_in_a_pipeline_lowers_the_error(digits):
    train, test, train_y, test_y = digits
    punting = PuntingClassifier(SVC(), LogisticRegression(), rho1=0, rho2=0, abstain_label=-1)
    pipeline = make_pipeline(StandardScaler(), punting).fit(train, train_y)
    predicted = pipeline.predict(test)
    assert predicted.dtype.kind == "i"
    assert 0.8 < (predicted >= 0).mean() < 1
    assert pipeline.score(test, test_y) == (predicted == test_y).mean()
    forced = pipeline.set_params(puntingclassifier__rho2=1).fit(train, train_y).predict(test)
    assert (predicted != test_y)[predicted >= 0].mean() < (forced != test_y).mean()


def test_small_classes_go_to_the_secondary(digits):
    train, test, train_y, test_y = digits
    keep = (train_y != 6) | (np.cumsum(train_y == 6) <= 15)
    names = np.array(list("abcdefghij"))
    punting = PuntingClassifier(
        SVC(), KNeighborsClassifier(1), rho1=0, lra="primary", thresholds="single", min_class_size=20
    )
    punting.fit(train[keep], names[train_y[keep]])
    assert 6 not in punting.estimators_[0].classes_
    assert (punting.predict(test[test_y == 6]) == "g").mean() > 0.8
    assert set(punting.answered_by(test[test_y == 6])) == {"secondary"}


@pytest.mark.parametrize("min_class_size", [1, 40])
def test_a_precomputed_kernel_gives_what_the_kernel_itself_does(digits, min_class_size):
    train, test, train_y, _ = (part[:400] for part in digits)

    def fitted(kernel, rows):
        classifiers = SVC(kernel=kernel, C=1e-4), SVC(kernel=kernel)
        punting = PuntingClassifier(*classifiers, rho1=0.01, rho2=0.02, abstain_label=-1, min_class_size=min_class_size)
        return punting.fit(rows, train_y)

    direct, precomputed = fitted("linear", train), fitted("precomputed", train @ train.T)
    assert np.array_equal(precomputed.predict(test @ train.T), direct.predict(test))
    assert set(precomputed.answered_by(test @ train.T)) >= {"primary", "secondary"}
    with pytest.raises(ValueError, match="expecting 400 features"):
        precomputed.predict(test)
    with pytest.raises(ValueError, match="must be square"):
        fitted("precomputed", train)


def test_a_kernel_and_its_distances_in_cross_validation(digits):
    kernel, labels = rbf_kernel(digits[0][:400], gamma=1e-3), digits[2][:400]
    svm, neighbour = SVC(kernel="precomputed"), KNeighborsClassifier(1, metric="precomputed")
    with pytest.raises(ValueError, match="as a kernel and the other as distances"):
        PuntingClassifier(svm, neighbour).fit(kernel, labels)
    converted = make_pipeline(FunctionTransformer(lambda rows: 1 - rows), neighbour)
    assert cross_val_score(PuntingClassifier(svm, converted, rho1=0), kernel, labels, cv=3).min() > 0.9


@pytest.mark.parametrize("n_classes", [3, 4])
@pytest.mark.parametrize(
    "wrap", [clone, lambda svm: make_pipeline(StandardScaler(), svm), lambda svm: GridSearchCV(svm, {"C": [1]}, cv=2)]
)
def test_one_versus_one_scores_are_refused(digits, wrap, n_classes):
    rows, labels = digits[0][:300], digits[2][:300] % n_classes
    pairs, neighbour = SVC(decision_function_shape="ovo"), KNeighborsClassifier()
    with pytest.raises(ValueError, match="one-versus-one"):
        PuntingClassifier(neighbour, wrap(pairs)).fit(rows, labels)
    assert PuntingClassifier(wrap(pairs), neighbour).fit(rows, labels % 2).score(rows, labels % 2) > 0.8
    assert PuntingClassifier(OneVsRestClassifier(pairs), neighbour).fit(rows, labels).score(rows, labels) > 0.8
