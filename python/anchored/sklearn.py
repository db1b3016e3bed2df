"""Estimators for scikit-learn. They fit X and y as a table, and so have a table's defaults."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from ._commands import fit
from ._engine import Array
from ._errors import InputError
from ._inputs import Link

__all__ = ["AnchoredClassifier", "AnchoredRegressor"]

Auto = Literal["auto"]


def _dense(X: Any) -> Array:
    return np.asarray(X.toarray() if hasattr(X, "toarray") else X)


def _check_weights(sample_weight: ArrayLike | None, rows: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape not in [(), (rows,)]:
        raise InputError(
            f"`sample_weight` has the shape {weights.shape}, and not ({rows},)"
        )
    if not weights.any():
        raise InputError("every `sample_weight` is zero, which leaves nothing to fit")
    return np.broadcast_to(weights, rows)


def _merge_if_undetermined(
    X: Array, y: Array, weights: Array | None
) -> tuple[Array, Array, Array | None]:
    """Give each distinct row once and in order, if there are too few to determine a fit.

    Which of the many exact fits the engine finds depends on how the rows are given,
    and scikit-learn promises that a weight is the same as repeating a row.
    """
    counts = np.ones(len(y)) if weights is None else weights
    kept, features = counts > 0, X.shape[1]
    # One number for each row settles the usual case quickly.
    sketch = (X * np.cos(np.arange(features))).sum(axis=1) + y
    if not np.all(counts >= 0) or len(np.unique(sketch[kept])) > features:
        return X, y, weights
    rows, places = np.unique(np.column_stack([X, y])[kept], axis=0, return_inverse=True)
    if len(rows) > features or (weights is None and len(rows) == len(y)):
        return X, y, weights
    return rows[:, :-1], rows[:, -1], np.bincount(places.ravel(), counts[kept])


class _TableEstimator(BaseEstimator):
    """The parameters of a subclass are keywords of `anchored.fit`, but for `fit_intercept`."""

    fit_intercept: bool

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _table(self, X: Array) -> dict[str, Array]:
        names = getattr(self, "feature_names_in_", None)
        if names is None:
            names = [f"x{j}" for j in range(X.shape[1])]
        return dict(zip(names, X.T))

    def _fit(
        self, X: Any, y: Array, sample_weight: ArrayLike | None, **fixed: Any
    ) -> Array:
        """Fit, and return the coefficients with the intercept in the first row."""
        keywords = self.get_params(deep=False) | fixed
        X, weights = _dense(X), _check_weights(sample_weight, len(y))
        if not any(keywords.get(name) for name in ("ridge", "l1", "sparsity")):
            X, y, weights = _merge_if_undetermined(X, y, weights)
        table, target = self._table(X), "y"
        while target in table:
            target += "_"
        table[target] = y
        keywords.update(target=target, row_weights=weights)
        self.result_ = fit(
            table=table, no_intercept=not keywords.pop("fit_intercept"), **keywords
        )
        x = self.result_.x
        return x if self.fit_intercept else np.insert(x, 0, 0, axis=0)

    def _validate_rows(self, X: ArrayLike) -> Any:
        check_is_fitted(self)
        return validate_data(
            self, X, reset=False, accept_sparse="csr", dtype=np.float64
        )


class AnchoredRegressor(RegressorMixin, _TableEstimator):
    """Fits y = g(intercept + X coef), where `model` names g.

    The parameters are keywords of `anchored.fit`, whose help explains them. A sparse X
    is made dense. `sample_weight` gives precision weights.

    Attributes
    ----------
    coef_ : array of (n_features,), or (n_features, units) for a model with units
    intercept_ : float, or array of (units,)
    result_ : the `anchored.Result`, with the verdict and, under `errors="robust"`,
        standard errors and intervals
    """

    def __init__(
        self,
        model: str | Link = "linear",
        *,
        noise: str | None = None,
        quantile: float | None = None,
        ridge: float | None = None,
        l1: float | Auto | None = None,
        sparsity: int | None = None,
        nonneg: bool = False,
        units: int | Auto | None = None,
        activation: str | None = None,
        sharpness: float | Auto | None = None,
        fit_intercept: bool = True,
        errors: str = "none",
        tol: float | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
    ) -> None:
        self.model = model
        self.noise = noise
        self.quantile = quantile
        self.ridge = ridge
        self.l1 = l1
        self.sparsity = sparsity
        self.nonneg = nonneg
        self.units = units
        self.activation = activation
        self.sharpness = sharpness
        self.fit_intercept = fit_intercept
        self.errors = errors
        self.tol = tol
        self.time_limit = time_limit
        self.threads = threads
        self.seed = seed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = self.model != "linear"
        tags.target_tags.positive_only = self.model == "exp"
        return tags

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        rows, target = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float64, y_numeric=True
        )
        x = self._fit(rows, target, sample_weight)
        self.intercept_, self.coef_ = x[0], x[1:]
        return self

    def predict(self, X: ArrayLike) -> Array:
        # As a table, these rows would draw a warning of extrapolation in most folds of a search.
        rows = _dense(self._validate_rows(X))
        has_ones = len(self.result_.x) > rows.shape[1]
        return self.result_.predict(np.insert(rows, 0, 1, axis=1) if has_ones else rows)


class AnchoredClassifier(ClassifierMixin, _TableEstimator):
    """Logistic regression for two classes, with no penalty unless one is given.

    The parameters are keywords of `anchored.fit`, whose help explains them.

    Attributes
    ----------
    classes_ : the two labels, sorted
    coef_ : array of (1, n_features)
    intercept_ : array of (1,)
    result_ : the `anchored.Result`, with the verdict and, under `errors="robust"`,
        standard errors and intervals
    """

    def __init__(
        self,
        *,
        ridge: float | None = None,
        l1: float | Auto | None = None,
        sparsity: int | None = None,
        nonneg: bool = False,
        fit_intercept: bool = True,
        errors: str = "none",
        tol: float | None = None,
        time_limit: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
    ) -> None:
        self.ridge = ridge
        self.l1 = l1
        self.sparsity = sparsity
        self.nonneg = nonneg
        self.fit_intercept = fit_intercept
        self.errors = errors
        self.tol = tol
        self.time_limit = time_limit
        self.threads = threads
        self.seed = seed

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        rows, labels = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(labels)
        if type_of_target(labels, input_name="y") != "binary":
            raise InputError(
                "Only binary classification is supported. For more classes, use OneVsRestClassifier"
            )
        self.classes_, outcomes = np.unique(labels, return_inverse=True)
        weights = _check_weights(sample_weight, len(labels))
        if np.ptp(outcomes if weights is None else outcomes[weights != 0]) == 0:
            raise InputError(
                "the rows that count have only one class, and a classifier needs two"
            )
        x = self._fit(rows, outcomes, sample_weight, model="logistic")
        self.intercept_, self.coef_ = x[:1], x[np.newaxis, 1:]
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Return the log odds of the second class."""
        return np.asarray(self._validate_rows(X) @ self.coef_[0] + self.intercept_[0])

    def predict_proba(self, X: ArrayLike) -> Array:
        odds = self.decision_function(X)
        return np.exp(-np.logaddexp(0, np.column_stack([odds, -odds])))

    def predict(self, X: ArrayLike) -> Array:
        second = self.decision_function(X) > 0
        return np.asarray(self.classes_[second.astype(int)])
