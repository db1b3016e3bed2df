"""Frame-by-frame projections in complex64, on one thread: projections.py FOLDER ANSWER.

FOLDER has masks.npy (of modulus 1), obs.npy (intensities) and truth.npy. Rounding
them to single precision is not timed. Each peer is tried with and without
over-relaxation, from a blank start.
"""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

os.environ["MKL_NUM_THREADS"] = "1"

import mkl_fft
import numba
import numpy as np
from recovery import Array, report
from scipy import fft

# A visit corrects x, in place, by one frame's mask and amplitudes.
Visit = Callable[[Array, Array, Array, np.float32], None]

RELAXATIONS = (1.0, 1.3)


def on_scipy(x: Array, mask: Array, b: Array, relaxation: np.float32) -> None:
    z = fft.fft2(mask * x, norm="ortho", overwrite_x=True)
    z *= relaxation * (b / np.maximum(np.abs(z), np.float32(1e-20)) - 1)
    z = fft.ifft2(z, norm="ortho", overwrite_x=True)
    z *= mask.conj()
    x += z


@numba.njit(fastmath=True, error_model="numpy")
def expose(z: Array, mask: Array, x: Array) -> None:
    for i in range(z.size):
        z[i] = mask[i] * x[i]


@numba.njit(fastmath=True, error_model="numpy")
def pull(parts: Array, b: Array, root: np.float32, relaxation: np.float32) -> None:
    """Step toward the amplitudes b. The transform was root times a unitary one."""
    for i in range(b.size):
        re, im = parts[2 * i], parts[2 * i + 1]
        length = np.sqrt(re * re + im * im + np.float32(1e-30))
        factor = relaxation * (root * b[i] - length) / length
        parts[2 * i], parts[2 * i + 1] = factor * re, factor * im


@numba.njit(fastmath=True, error_model="numpy")
def correct(x: Array, mask: Array, z: Array) -> None:
    for i in range(z.size):
        x[i] += mask[i].conjugate() * z[i]


def on_mkl(z: Array, x: Array, mask: Array, b: Array, relaxation: np.float32) -> None:
    flat = z.ravel()
    expose(flat, mask.ravel(), x.ravel())
    mkl_fft.fft2(z, out=z)
    pull(flat.view(np.float32), b.ravel(), np.float32(np.sqrt(z.size)), relaxation)
    mkl_fft.ifft2(z, out=z)
    correct(x.ravel(), mask.ravel(), flat)


def sweeps(visit: Visit, masks: Array, y: Array, relaxation: float) -> Iterator[Array]:
    amplitudes = np.sqrt(y)
    x = np.full(masks.shape[1:], np.sqrt(y[0].mean()), dtype=np.complex64)
    while True:
        for mask, b in zip(masks, amplitudes, strict=True):
            visit(x, mask, b, np.float32(relaxation))
        yield x


def main() -> None:
    masks, y, truth = (
        np.load(Path(sys.argv[1]) / f"{name}.npy") for name in ("masks", "obs", "truth")
    )
    masks, y = masks.astype(np.complex64), y.astype(np.float32)
    visits: dict[str, Visit] = {
        "projections on SciPy's FFT": on_scipy,
        "projections on MKL's FFT, with numba": partial(on_mkl, masks[0].copy()),
    }
    report(
        {
            name: [partial(sweeps, visit, masks, y, r) for r in RELAXATIONS]
            for name, visit in visits.items()
        },
        truth,
        np.load(sys.argv[2]),
    )


if __name__ == "__main__":
    main()
