"""Time a spectrally started amplitude flow on SciPy's FFT.

The argument is a folder with masks.npy, obs.npy (intensities) and truth.npy. The
masks have modulus 1. The flow stops at an error of 1e-6, and the time of measuring
that error is left out.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.sparse.linalg import LinearOperator, eigsh

Field = NDArray[np.complex128]

# Near the answer the curvature is at most 1, so steps up to 2 are stable.
STEP = 1.7
WORKERS = os.cpu_count()


def one_pass(masks: Field, x: Field, change: Callable[[int, Field], None]) -> Field:
    """Return the mean over the frames of A^H u, where change turns A x into u."""
    total = np.zeros_like(x)
    for k, mask in enumerate(masks):
        z = fft.fft2(mask * x, norm="ortho", overwrite_x=True, workers=WORKERS)
        change(k, z)
        z = fft.ifft2(z, norm="ortho", overwrite_x=True, workers=WORKERS)
        z *= mask.conj()
        total += z
    total /= len(masks)
    return total


def spectral(masks: Field, y: NDArray[np.float64]) -> Field:
    u = y / y.mean()
    weights = (u - 1) / (u + np.sqrt(len(masks)) - 1)
    shape, n = y.shape[1:], y[0].size

    def weigh(k: int, z: Field) -> None:
        z *= weights[k]

    def multiply(v: NDArray[np.float64]) -> NDArray[np.float64]:
        x = v.view(complex).reshape(shape)
        return one_pass(masks, x, weigh).ravel().view(float)

    hessian = LinearOperator((2 * n, 2 * n), multiply, dtype=float)
    _, top = eigsh(hessian, k=1, which="LA", ncv=10, tol=0.1)
    return top[:, 0].copy().view(complex).reshape(shape) * np.sqrt(y.mean() * n)


def error(x: Field, truth: Field) -> float:
    turn = np.exp(1j * np.angle(np.vdot(x, truth)))
    return float(np.linalg.norm(turn * x - truth) / np.linalg.norm(truth))


def main() -> None:
    masks, y, truth = (
        np.load(Path(sys.argv[1]) / f"{name}.npy") for name in ("masks", "obs", "truth")
    )
    began = time.perf_counter()
    x, amplitudes = spectral(masks, y), np.sqrt(y)
    seconds = time.perf_counter() - began

    def residual(k: int, z: Field) -> None:
        z *= 1 - amplitudes[k] / np.maximum(np.abs(z), 1e-300)

    for _ in range(500):
        began = time.perf_counter()
        x -= STEP * one_pass(masks, x, residual)
        seconds += time.perf_counter() - began
        if error(x, truth) <= 1e-6:
            break
    print(json.dumps({"seconds": seconds, "error": error(x, truth)}))


if __name__ == "__main__":
    main()
