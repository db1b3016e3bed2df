"""Fit a table with each peer: regression.py TABLE TARGET NOISE.

TABLE is a CSV file. Print each peer's coefficients, intercept first, and the least
time that it took. Reading the table is not timed.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
import statsmodels.api as sm
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    PoissonRegressor,
    QuantileRegressor,
)

Array = NDArray[np.float64]

# Beyond this scikit-learn's median regression takes minutes.
LARGEST_LINEAR_PROGRAM = 25_000


def peers(x: Array, y: Array, noise: str) -> dict[str, Callable[[], Array]]:
    """List the fits. The first word of a name is the library."""
    full = sm.add_constant(x)

    def scikit(model: BaseEstimator) -> Callable[[], Array]:
        return lambda: np.append(model.fit(x, y).intercept_, model.coef_)

    if noise == "gaussian":
        return {
            "statsmodels OLS": lambda: sm.OLS(y, full).fit().params,
            "scikit-learn": scikit(LinearRegression()),
        }
    if noise == "binomial":
        return {
            "statsmodels Logit": lambda: sm.Logit(y, full).fit(disp=0).params,
            "scikit-learn": scikit(
                LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-6)
            ),
        }
    if noise == "poisson":
        return {
            "statsmodels GLM": lambda: (
                sm.GLM(y, full, family=sm.families.Poisson()).fit().params
            ),
            "statsmodels Poisson": lambda: sm.Poisson(y, full).fit(disp=0).params,
            "scikit-learn Newton": scikit(
                PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-6)
            ),
            "scikit-learn L-BFGS": scikit(
                PoissonRegressor(alpha=0, tol=1e-8, max_iter=1000)
            ),
        }
    fits = {"statsmodels QuantReg": lambda: sm.QuantReg(y, full).fit(q=0.5).params}
    if len(y) <= LARGEST_LINEAR_PROGRAM:
        fits["scikit-learn"] = scikit(QuantileRegressor(alpha=0, solver="highs-ipm"))
    return fits


def main() -> None:
    warnings.simplefilter("ignore")
    table = pd.read_csv(sys.argv[1])
    y = table.pop(sys.argv[2]).to_numpy(dtype=float)
    results = []
    for name, fit in peers(table.to_numpy(dtype=float), y, sys.argv[3]).items():
        times: list[float] = []
        while sum(times) < 0.3:
            began = time.perf_counter()
            coefficients = fit()
            times.append(time.perf_counter() - began)
        results.append(
            {
                "name": name.split()[0],
                "seconds": min(times),
                "coefficients": coefficients.tolist(),
            }
        )
    print(json.dumps(results))


if __name__ == "__main__":
    main()
