"""The estimators, beside scikit-learn's own."""

import numpy as np
import pytest
from anchored.sklearn import AnchoredClassifier, AnchoredRegressor
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks


@pytest.mark.filterwarnings(
    "ignore::anchored.TrustWarning", "ignore::anchored.DataWarning"
)
@parametrize_with_checks(
    [AnchoredRegressor(), AnchoredRegressor("exp"), AnchoredClassifier()]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_weighted_poisson_ridge(problem):
    X, x = problem
    rng = np.random.default_rng(0)
    y, weights = rng.poisson(np.exp(1 + X @ x / 4)), rng.uniform(0.5, 2, len(X))
    ours = AnchoredRegressor("exp", ridge=0.1).fit(X, y, sample_weight=weights)
    theirs = PoissonRegressor(alpha=0.1, tol=1e-10).fit(X, y, sample_weight=weights)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-5)
    assert ours.predict(X) == pytest.approx(theirs.predict(X), rel=1e-4)


def test_logistic_with_labels(problem):
    X, x = problem
    y = np.where(
        X @ x / 2 > np.random.default_rng(0).logistic(size=len(X)), "yes", "no"
    )
    ours, theirs = (
        AnchoredClassifier().fit(X, y),
        LogisticRegression(C=1e12, tol=1e-10).fit(X, y),
    )
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-5)


def test_a_search_in_worker_processes(problem):
    X, x = problem
    pipeline = make_pipeline(StandardScaler(), AnchoredRegressor())
    search = GridSearchCV(
        pipeline, {"anchoredregressor__ridge": [10, 0.001]}, n_jobs=2, cv=2
    )
    assert search.fit(X, X @ x).best_params_ == {"anchoredregressor__ridge": 0.001}
