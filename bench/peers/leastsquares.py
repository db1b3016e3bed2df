"""Least squares started at the truth: leastsquares.py DESIGNS OBSERVATIONS TRUTHS MODEL.

The files hold a stack of problems. Print the relative error of each.
"""

import json
import sys

import numpy as np
from flow import Array, error
from scipy.optimize import least_squares
from scipy.special import expit


def linearise(model: str, a: Array, x: Array) -> tuple[Array, Array]:
    """Return the model's values, and their Jacobian in the reals of x."""
    z = a @ x
    if model == "square":
        return np.abs(z) ** 2, (2 * z[:, None] * a.conj()).view(np.float64)
    if model == "relu":
        return np.maximum(z, 0), (z > 0)[:, None] * a
    if model == "softplus":
        return np.logaddexp(0, z), expit(z)[:, None] * a
    return np.exp(z), np.exp(z)[:, None] * a


def fit(model: str, a: Array, y: Array, truth: Array) -> Array:
    def at(flat: Array) -> tuple[Array, Array]:
        return linearise(model, a, flat.view(a.dtype))

    start = truth.view(np.float64)
    found = least_squares(
        lambda v: at(v)[0] - y, start, lambda v: at(v)[1], tr_solver="lsmr", ftol=1e-6
    )
    return np.asarray(found.x).view(a.dtype)


def main() -> None:
    designs, observed, truths = (np.load(name) for name in sys.argv[1:4])
    problems = zip(designs, observed, truths, strict=True)
    print(
        json.dumps(
            [error(fit(sys.argv[4], a, y, truth), truth) for a, y, truth in problems]
        )
    )


if __name__ == "__main__":
    main()
