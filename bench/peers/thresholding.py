"""Sparse phase retrieval by hard-thresholding pursuit: thresholding.py DESIGNS INTENSITIES TRUTHS.

The start is section 3.1's diagonal thresholding. Only the sparsity is taken from
the truth. Print how many problems of the stack are recovered to 1e-5.
"""

import sys

import numpy as np
from flow import Array, adjoint, error
from threadpoolctl import threadpool_limits


def pursue(a: Array, y: Array, sparsity: int) -> Array:
    support = np.argsort(-(y - y.mean()) @ np.abs(a) ** 2)[:sparsity]
    chosen = a[:, support]
    x = np.zeros(a.shape[1], a.dtype)
    x[support] = np.linalg.eigh((chosen.conj().T * y) @ chosen)[1][:, -1] * np.sqrt(
        y.mean()
    )
    for _ in range(300):
        z = a @ x
        target = np.sqrt(y) * z / np.abs(z)
        if np.linalg.norm(target - z) < 1e-9 * np.linalg.norm(z):
            break
        support = np.argsort(-np.abs(x + 0.95 * adjoint(a, target - z) / len(y)))[
            :sparsity
        ]
        x = np.zeros_like(x)
        x[support] = np.linalg.lstsq(a[:, support], target)[0]
    return x


if __name__ == "__main__":
    threadpool_limits(1)  # on matrices this small, threads only spin
    stacks = zip(*(np.load(name) for name in sys.argv[1:4]), strict=True)
    errors = [error(pursue(a, y, int(np.count_nonzero(x))), x) for a, y, x in stacks]
    print(sum(e < 1e-5 for e in errors))
