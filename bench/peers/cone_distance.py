"""Print each anchor's distance from the cone of the gradients, by SciPy.

Usage: cone_distance.py MODEL FOLDER..., where `anchored simulate --delta` wrote the folders.
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import nnls


def distance(model: str, folder: Path) -> float:
    a, x, anchor = (np.load(folder / f"{n}.npy") for n in ("design", "truth", "anchor"))
    z = a @ x
    slopes = {"linear": np.ones(len(z)), "square": 2 * z, "relu": 1.0 * (z.real >= 0)}
    gradients = np.ascontiguousarray(slopes[model][:, None] * a.conj())
    columns = gradients.view(np.float64).T
    return float(nnls(columns, anchor.view(np.float64), maxiter=100000)[1])


if __name__ == "__main__":
    print(json.dumps([distance(sys.argv[1], Path(name)) for name in sys.argv[2:]]))
