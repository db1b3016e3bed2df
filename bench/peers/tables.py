"""Fit a table with statsmodels, and print its coefficients and standard errors.

Usage: tables.py TABLE TARGET KIND, where KIND is median, linear, logistic or poisson.
"""

import json
import sys
import time
from typing import Any

import pandas as pd
import statsmodels.api as sm


def fit(kind: str, y: pd.Series, design: pd.DataFrame) -> Any:
    if kind == "median":
        return sm.QuantReg(y, design).fit(q=0.5, p_tol=1e-10, max_iter=10_000)
    if kind == "linear":
        return sm.OLS(y, design).fit(cov_type="HC3")
    model = {"logistic": sm.Logit, "poisson": sm.Poisson}[kind]
    return model(y, design).fit(disp=False)


def main() -> None:
    path, target, kind = sys.argv[1:]
    table = pd.read_csv(path)
    y = table.pop(target)
    design = sm.add_constant(pd.get_dummies(table, drop_first=True, dtype=float))
    # statsmodels does not scale columns, and loses digits on those far apart in size.
    scale = design.abs().max()
    design /= scale
    times = []
    for _ in range(3):
        began = time.perf_counter()
        result = fit(kind, y, design)
        errors = result.bse
        times.append(time.perf_counter() - began)
    report = {
        "estimates": list(result.params / scale),
        "errors": list(errors / scale),
        "seconds": min(times),
    }
    json.dump(report, sys.stdout)


if __name__ == "__main__":
    main()
