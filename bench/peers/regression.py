"""Fit a table with each peer, on one thread: regression.py TABLE TARGET NOISE ANSWER.

TABLE is a CSV file, and ANSWER holds our coefficients, intercept first. Each solver
goes from a loose tolerance to the first that is accurate enough, and gives up once it
takes twice the best time so far. Reading the table is not timed. Print the error of our
answer, and the fastest peer.
"""

import json
import math
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    QuantileRegressor,
)
from threadpoolctl import threadpool_limits

Array = NDArray[np.float64]
# A solver takes a tolerance, and returns the coefficients.
Solver = Callable[[float], Array]

ACCURACY = 1e-6
TOLERANCES = [10.0**-digits for digits in range(3, 12)]
# Beyond this scikit-learn's median regression takes minutes.
LARGEST_LINEAR_PROGRAM = 25_000


def solvers(x: Array, y: Array, noise: str) -> list[tuple[str, Solver]]:
    """List each library's solvers, the likely fastest first."""
    full = sm.add_constant(x)

    def estimator(kind: Any, **options: Any) -> Solver:
        def solve(tol: float) -> Array:
            model = kind(**options)
            for name in {"tol", "gradient_tol"} & model.get_params().keys():
                model.set_params(**{name: tol})
            return np.append(model.fit(x, y).intercept_, model.coef_)

        return solve

    if noise == "gaussian":
        return [
            ("scikit-learn", estimator(LinearRegression)),
            ("statsmodels", lambda _: sm.OLS(y, full).fit().params),
        ]
    if noise == "laplace":
        program = estimator(QuantileRegressor, alpha=0, solver="highs-ipm")
        return [
            ("statsmodels", lambda tol: sm.QuantReg(y, full).fit(p_tol=tol).params)
        ] + [("scikit-learn", program)] * (len(y) <= LARGEST_LINEAR_PROGRAM)
    scikit, unpenalised, discrete = {
        "poisson": (PoissonRegressor, {"alpha": 0.0, "max_iter": 500}, sm.Poisson),
        "binomial": (LogisticRegression, {"C": np.inf, "max_iter": 500}, sm.Logit),
    }[noise]
    return [
        *(
            (f"scikit-learn, {s}", estimator(scikit, solver=s, **unpenalised))
            for s in ("lbfgs", "newton-cholesky")
        ),
        ("glum", estimator(GeneralizedLinearRegressor, family=noise)),
        ("statsmodels", lambda tol: discrete(y, full).fit(disp=0, tol=tol).params),
    ]


def judge(x: Array, y: Array, noise: str, ours: Array) -> Callable[[Array], float]:
    """Return the error of coefficients: their relative distance from the optimum.

    Newton's method finds that. A median need not be unique, so there the error is the
    relative gap to a lower bound from the dual, which the rows that we fit best give.
    """
    full = sm.add_constant(x)
    if noise == "laplace":
        residuals = y - full @ ours
        signs, met = np.sign(residuals), np.argsort(np.abs(residuals))[: len(ours)]
        signs[met] = 0
        signs[met] = np.linalg.solve(full[met].T, -full.T @ signs)
        bound = signs @ y / max(np.abs(signs).max(), 1)
        return lambda b: float(abs(np.abs(y - full @ b).sum() / bound - 1))
    best = ours.copy()
    for _ in range(2):
        mean, slope = full @ best, np.ones(len(y))
        if noise == "poisson":
            mean = slope = np.exp(mean)
        elif noise == "binomial":
            mean, slope = expit(mean), expit(mean) * expit(-mean)
        best += np.linalg.solve((full.T * slope) @ full, full.T @ (y - mean))
    return lambda b: float(np.linalg.norm(b - best) / np.linalg.norm(best))


def timed(solve: Solver, tol: float) -> tuple[float, Array]:
    began = time.perf_counter()
    coefficients = solve(tol)
    return time.perf_counter() - began, coefficients


def race(
    solve: Solver, error: Callable[[Array], float], limit: float
) -> tuple[float, float]:
    """Return the least time to the accuracy, or infinity, and the error reached."""
    for tol in TOLERANCES:
        seconds, coefficients = timed(solve, tol)
        if seconds > 2 * limit:
            break
        if error(coefficients) <= ACCURACY:
            times = [seconds]
            while sum(times) < 0.3:
                times.append(timed(solve, tol)[0])
            return min(times), error(coefficients)
    return math.inf, error(coefficients)


def main() -> None:
    warnings.simplefilter("ignore")
    path, target, noise, answer = sys.argv[1:]
    table, ours = pd.read_csv(path), np.load(answer).ravel()
    y = table.pop(target).to_numpy(dtype=float)
    x = table.to_numpy(dtype=float)
    error = judge(x, y, noise, ours)
    best = (math.inf, math.inf, "")
    with threadpool_limits(1):
        for library, solve in solvers(x, y, noise):
            best = min(best, (*race(solve, error, best[0]), library))
    least, reached, name = best
    peers = [{"name": name, "seconds": least, "error": reached}] * (least < math.inf)
    print(json.dumps({"error": error(ours), "peers": peers}))


if __name__ == "__main__":
    main()
