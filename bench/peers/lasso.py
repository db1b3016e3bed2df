"""scikit-learn's cross-validated lasso: lasso.py DESIGNS OBSERVATIONS TRUTHS.

For each problem in the stack, print the error, the non-zero entries and the time.
"""

import json
import sys
import time
import warnings

import numpy as np
from sklearn.linear_model import LassoCV
from threadpoolctl import threadpool_limits


def main() -> None:
    warnings.simplefilter("ignore")
    threadpool_limits(1)
    results = []
    for a, y, truth in zip(*(np.load(name) for name in sys.argv[1:4]), strict=True):
        began = time.perf_counter()
        x = LassoCV(cv=5, fit_intercept=False).fit(a, y).coef_
        seconds = time.perf_counter() - began
        error = np.linalg.norm(x - truth) / np.linalg.norm(truth)
        results.append(
            {"error": error, "entries": int(np.count_nonzero(x)), "seconds": seconds}
        )
    print(json.dumps(results))


if __name__ == "__main__":
    main()
