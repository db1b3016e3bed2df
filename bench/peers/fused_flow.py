"""Lanczos steps, then L-BFGS without a line search, in numba on complex64 and one thread.

fused_flow.py DESIGN INTENSITIES TRUTH ANSWER

A pass reads each row once for both products, four rows at a time. Splitting the
design into planes of real and imaginary float32 is not timed.
"""

import sys
from collections import deque
from collections.abc import Iterator
from functools import partial

import numba
import numpy as np
from recovery import Array, report
from threadpoolctl import threadpool_limits

LANCZOS_STEPS = (6, 10)
MEMORY = 8
GROUP = 4


@numba.njit(fastmath=True, error_model="numpy")
def pass_rows(a: Array, x: Array, data: Array, linear: bool, g: Array) -> None:
    """Add A^H u to g, where u is data * z if linear, and else z - data * z / |z|."""
    u = np.empty((GROUP, 2), np.float32)
    for first in range(0, len(a), GROUP):
        for r in range(GROUP):
            re, im = np.float32(0), np.float32(0)
            for j in range(a.shape[2]):
                re += a[first + r, 0, j] * x[0, j] - a[first + r, 1, j] * x[1, j]
                im += a[first + r, 0, j] * x[1, j] + a[first + r, 1, j] * x[0, j]
            factor = data[first + r]
            if not linear:
                factor = np.float32(1) - factor / np.sqrt(re * re + im * im)
            u[r, 0], u[r, 1] = factor * re, factor * im
        p, q, s, t = a[first], a[first + 1], a[first + 2], a[first + 3]
        for part in range(2):
            sign, total = np.float32(1 - 2 * part), g[part]
            pr, qr, sr, tr = u[0, part], u[1, part], u[2, part], u[3, part]
            pi, qi, si, ti = (
                sign * u[0, 1 - part],
                sign * u[1, 1 - part],
                sign * u[2, 1 - part],
                sign * u[3, 1 - part],
            )
            for j in range(a.shape[2]):
                total[j] += (
                    pr * p[0, j] + qr * q[0, j] + sr * s[0, j] + tr * t[0, j]
                ) + (pi * p[1, j] + qi * q[1, j] + si * s[1, j] + ti * t[1, j])


def one_pass(a: Array, x: Array, data: Array, linear: bool) -> Array:
    """Vectors are flat: all real parts, and then all imaginary ones."""
    g = np.zeros((2, a.shape[2]), np.float32)
    pass_rows(a, x.reshape(2, -1), data, linear, g)
    return g.ravel() / np.float32(len(a))


def lanczos(a: Array, y: Array, steps: int) -> Array:
    """Return the top Ritz vector under Mondelli and Montanari's weights."""
    u = y / y.mean()
    weights = (u - 1) / (u + np.float32(np.sqrt(len(a) / a.shape[2]) - 1))
    basis = np.zeros((steps + 1, 2 * a.shape[2]), np.float32)
    basis[0] = np.random.default_rng(0).standard_normal(basis.shape[1])
    basis[0] /= np.linalg.norm(basis[0])
    small = np.zeros((steps, steps))
    for k in range(steps):
        w = one_pass(a, basis[k], weights, True)
        small[k] = along = basis[:steps] @ w
        w -= along @ basis[:steps]
        basis[k + 1] = w / np.linalg.norm(w)
    return np.linalg.eigh(small)[1][:, -1].astype(np.float32) @ basis[:steps]


def flow(a: Array, y: Array, steps: int) -> Iterator[Array]:
    x, amplitudes = lanczos(a, y, steps) * np.sqrt(y.mean()), np.sqrt(y)
    pairs: deque[tuple[Array, Array, float]] = deque(maxlen=MEMORY)
    gradient, scale = one_pass(a, x, amplitudes, False), 1.0
    while True:
        step, shares = -gradient, []
        for s, change, curvature in reversed(pairs):
            shares.append(s @ step / curvature)
            step -= shares[-1] * change
        step *= scale
        for s, change, curvature in pairs:
            step += (shares.pop() - change @ step / curvature) * s
        x = x + step
        yield x[: len(x) // 2] + 1j * x[len(x) // 2 :]
        before, gradient = gradient, one_pass(a, x, amplitudes, False)
        change = gradient - before
        if (curvature := float(step @ change)) > 0:
            pairs.append((step, change, curvature))
            scale = curvature / float(change @ change)


def main() -> None:
    design, y, truth, ours = (np.load(name) for name in sys.argv[1:5])
    if len(design) % GROUP:
        sys.exit(f"the rows must be a multiple of {GROUP}")
    planes = np.stack([design.real, design.imag], axis=1, dtype=np.float32)
    variants = [partial(flow, planes, y.astype(np.float32), n) for n in LANCZOS_STEPS]
    with threadpool_limits(1):
        report({"Lanczos and L-BFGS, fused in numba": [*variants]}, truth, ours)


if __name__ == "__main__":
    main()
