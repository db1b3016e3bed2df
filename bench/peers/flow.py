"""Spectrally started amplitude flow with L-BFGS: flow.py DESIGN INTENSITIES TRUTH.

The files hold one problem, or a stack of them. For each, print the error.
The descent is told the truth, and stops once its error is below 1e-6.
"""

import json
import sys

import numpy as np
from recovery import Array, error
from scipy.optimize import OptimizeResult, minimize
from scipy.sparse.linalg import LinearOperator, eigsh


def adjoint(a: Array, u: Array) -> Array:
    """Multiply by the conjugate transpose without copying the design."""
    return (u.conj() @ a).conj()


def spectral(a: Array, y: Array) -> Array:
    """Return the top eigenvector under Mondelli and Montanari's weights."""
    rows, cols = a.shape
    ratio = rows / cols * (1 if np.iscomplexobj(a) else 2)
    u = y / y.mean()
    weights = (u - 1) / (u + np.sqrt(max(ratio, 1.5)) - 1)
    hessian = LinearOperator(
        (cols, cols), lambda v: adjoint(a, weights * (a @ v)), dtype=a.dtype
    )
    start = np.random.default_rng(0).standard_normal((cols,)).astype(a.dtype)
    _, vectors = eigsh(hessian, k=1, which="LA", tol=0.1, ncv=12, v0=start)
    return np.ascontiguousarray(vectors[:, 0]) * np.sqrt(y.mean())


def flow(a: Array, y: Array, truth: Array) -> Array:
    amplitudes = np.sqrt(y)

    def loss(flat: Array) -> tuple[float, Array]:
        z = a @ flat.view(a.dtype)
        length = np.abs(z)
        residual = length - amplitudes
        gradient = adjoint(a, residual / length * z) / len(y)
        return float(residual @ residual) / (2 * len(y)), gradient.view(np.float64)

    def stop_when_close(intermediate_result: OptimizeResult) -> None:
        if error(intermediate_result.x.view(a.dtype), truth) < 1e-6:
            raise StopIteration

    start = spectral(a, y).view(np.float64)
    options = {"maxiter": 2000, "ftol": 0, "gtol": 0}
    return minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        callback=stop_when_close,
        options=options,
    ).x.view(a.dtype)


def main() -> None:
    designs, observed, truths = (np.load(name) for name in sys.argv[1:4])
    if designs.ndim == 2:
        designs, observed, truths = designs[None], observed[None], truths[None]
    problems = zip(designs, observed, truths, strict=True)
    print(json.dumps([{"error": error(flow(a, y, x), x)} for a, y, x in problems]))


if __name__ == "__main__":
    main()
