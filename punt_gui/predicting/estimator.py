"""Punting between any two scikit-learn classifiers."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    check_random_state,
    column_or_1d,
    indexable,
    validate_data,
)

from punt_gui.core.arrays import Floats, Ints, strings
from punt_gui.core.punting import answering_stage
from punt_gui.core.ranking import Top
from punt_gui.core.sparse import cells_of
from punt_gui.study.labels import THRESHOLD, Labels
from punt_gui.study.policy import cutoffs_only
from punt_gui.study.scores import Scores
from punt_gui.study.settings import Settings, ThresholdKind
from punt_gui.study.study import Study

_LRA: dict[str, Any] = {"off": "off", "primary": "nn", "secondary": "svm", "both": "both"}
_WRAPPED = ("best_estimator_", "final_estimator_", "estimator")  # Where a classifier may keep the one that scores.


class PuntingClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that punts from one classifier to another, and may abstain.

    If either takes a precomputed kernel or distances, `X` has a column for each row given to `fit`, as elsewhere in
    scikit-learn. Each classifier then gets only the columns of the rows that it was fitted on.

    Parameters
    ----------
    primary, secondary : classifier
        Each needs `decision_function` or `predict_proba`.
    rho1, rho2 : float
        The primary answers where its critical ρ is at most `rho1`. The secondary gets the rest, within `rho2`.
    thresholds : {"class", "single", "shrunk"}
    lra : {"off", "primary", "secondary", "both"}
    beta : float
    threshold_share : float
        This share of each class sets the thresholds. The classifiers are fitted on the rest.
    min_class_size : int
        The primary is not told of smaller classes, as an SVM is not.
    abstain_label : optional
        What an unanswered row gets, if `rho2` is under 1.
    random_state : int

    Attributes
    ----------
    classes_ : array
    estimators_ : list
        The two fitted classifiers.
    policy_ : Policy
        Their cutoffs.
    """

    def __init__(
        self,
        primary: Any,
        secondary: Any,
        *,
        rho1: float = 0.05,
        rho2: float = 1.0,
        thresholds: ThresholdKind = "class",
        lra: str = "off",
        beta: float = 0.0,
        threshold_share: float = 0.2,
        min_class_size: int = 1,
        abstain_label: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.primary = primary
        self.secondary = secondary
        self.rho1 = rho1
        self.rho2 = rho2
        self.thresholds = thresholds
        self.lra = lra
        self.beta = beta
        self.threshold_share = threshold_share
        self.min_class_size = min_class_size
        self.abstain_label = abstain_label
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags, parts = super().__sklearn_tags__(), [get_tags(each).input_tags for each in (self.primary, self.secondary)]
        tags.input_tags.sparse = all(part.sparse for part in parts)
        tags.input_tags.allow_nan = all(part.allow_nan for part in parts)
        tags.input_tags.positive_only = any(part.positive_only for part in parts)
        tags.input_tags.pairwise = any(part.pairwise for part in parts)
        return tags

    def fit(self, X: Any, y: Any) -> "PuntingClassifier":
        """`X` is whatever both classifiers take, with a row for each of the labels `y`."""
        if self.lra not in _LRA or not 0 < self.threshold_share < 1:
            raise ValueError(f"lra must be one of {', '.join(_LRA)}, and threshold_share between 0 and 1")
        settings = Settings("nn-first", self.thresholds, self.rho1, self.rho2, _LRA[self.lra], self.beta)
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        X, y = indexable(X, y)
        self.classes_, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        if not len(y):
            raise ValueError("there are no rows to fit on")
        aside = self._set_aside(codes, sizes)
        fitting = [np.flatnonzero(~aside & (sizes[codes] >= self.min_class_size)), np.flatnonzero(~aside)]
        is_pairwise = get_tags(self).input_tags.pairwise
        self._columns = fitting if is_pairwise else None
        if is_pairwise:
            _check_one_matrix_suits(self.primary, self.secondary)
            X = validate_data(self, X, accept_sparse="csr", ensure_all_finite=False)
            if X.shape[1] != len(y):
                raise ValueError(f"a precomputed matrix must be square, but X has the shape {X.shape}")
        self.estimators_ = [
            clone(each).fit(self._input(_safe_indexing(X, rows), stage), codes[rows])
            for stage, (each, rows) in enumerate(zip((self.primary, self.secondary), fitting, strict=True))
        ]
        for each in self.estimators_:
            _refuse_one_versus_one(each)
        for name in ("n_features_in_", "feature_names_in_"):
            if not is_pairwise and hasattr(self.estimators_[1], name):
                setattr(self, name, getattr(self.estimators_[1], name))
        rows, names = np.flatnonzero(aside), self._names()
        splits = np.full(len(rows), THRESHOLD, dtype=np.int8)
        labels = Labels(strings(map(str, rows)), names[codes[rows]], strings([""] * len(rows)), splits)
        tables = []
        for stage, each in enumerate(self.estimators_):
            held_out = self._input(_safe_indexing(X, rows), stage)
            scores = _scores(each, held_out) if len(rows) else np.empty((0, len(each.classes_)))
            tables.append(Scores(scores, names[each.classes_], pairwise=False))
        first, second = tables
        self.policy_ = cutoffs_only(Study(labels, {"nn": first, "svm": second}), settings)
        return self

    def _input(self, X: Any, stage: int) -> Any:
        """Of a precomputed matrix, the columns of the rows that this stage's classifier is fitted on."""
        return X if self._columns is None else X[:, self._columns[stage]]

    def _names(self) -> Any:
        """Names for the engine, which sort as `classes_` does."""
        return strings(f"{code:09}" for code in range(len(self.classes_)))

    def _set_aside(self, codes: Ints, sizes: Ints) -> Any:
        """A share of each class, at random, but never its last row."""
        order = np.lexsort((check_random_state(self.random_state).permutation(len(codes)), codes))
        place = np.empty(len(codes), dtype=int)
        place[order] = np.arange(len(codes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        return place < np.minimum(np.rint(self.threshold_share * sizes), sizes - 1)[codes]

    def _decide(self, X: Any) -> tuple[Ints, Ints]:
        check_is_fitted(self)
        if self._columns is not None:
            X = validate_data(self, X, reset=False, accept_sparse="csr", ensure_all_finite=False)
        stages = []
        for at, (estimator, rule) in enumerate(zip(self.estimators_, self.policy_.rules, strict=True)):
            scores = _scores(estimator, self._input(X, at))
            cells, top = cells_of(scores, 0, len(scores)), Top.empty(len(scores))
            top.fill(cells._replace(column=estimator.classes_[cells.column]))
            stages.append(rule.stage(top, self._names()))
        stage = answering_stage([each.critical == 0 for each in stages])
        return stage, np.where(stage == 0, stages[0].predicted, stages[1].predicted)

    def predict(self, X: Any) -> np.ndarray:
        """Shape (rows,). If `rho2` is under 1 and `abstain_label` is of another type than the classes, the array
        holds objects."""
        stage, codes = self._decide(X)
        if self.rho2 == 1:
            return self.classes_[codes]
        abstain = np.array([self.abstain_label])
        alike = abstain.dtype.kind == self.classes_.dtype.kind
        return np.concatenate([self.classes_, abstain], dtype=None if alike else object)[np.where(stage < 0, -1, codes)]

    def answered_by(self, X: Any) -> np.ndarray:
        """Shape (rows,): "primary", "secondary", or "" where both abstain."""
        return np.array(["primary", "secondary", ""])[self._decide(X)[0]]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share answered rightly; an abstention is not right."""
        stage, codes = self._decide(X)
        check_consistent_length(stage, y)
        return float(np.average((stage >= 0) & (self.classes_[codes] == column_or_1d(y)), weights=sample_weight))


def _check_one_matrix_suits(*estimators: Any) -> None:
    """A kernel is high for close rows, and a distance is low."""
    precomputed = {
        name for each in estimators for name in ("kernel", "metric") if str(getattr(each, name, "")) == "precomputed"
    }
    if len(precomputed) > 1:
        raise ValueError(
            "one classifier takes X as a kernel and the other as distances. Put one of them in a pipeline that "
            "converts it, such as make_pipeline(FunctionTransformer(lambda kernel: 1 - kernel), ...)"
        )


def _refuse_one_versus_one(fitted: Any) -> None:
    """Three classes make three pairs, so the number of columns does not show such scores."""
    inner = fitted
    while inner is not None and not isinstance(inner, OneVsRestClassifier | OneVsOneClassifier):
        if getattr(inner, "decision_function_shape", None) == "ovo" and len(fitted.classes_) > 2:
            raise ValueError(
                f"{type(inner).__name__} gives one-versus-one scores, not one score per class; "
                "use decision_function_shape='ovr'"
            )
        wrapped = (getattr(inner, name, None) for name in _WRAPPED)
        inner = inner[-1] if isinstance(inner, Pipeline) else next((each for each in wrapped if each is not None), None)


def _scores(estimator: Any, X: Any) -> Floats:
    """Shape (rows, the estimator's classes)."""
    has_margins = hasattr(estimator, "decision_function")
    scores = np.asarray(estimator.decision_function(X) if has_margins else estimator.predict_proba(X), dtype=float)
    scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    if scores.shape[1] != len(estimator.classes_):
        raise ValueError(f"{type(estimator).__name__} does not give one score per class")
    return scores
