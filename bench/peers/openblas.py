"""Print the least time of an OpenBLAS routine: openblas.py ROUTINE ROWS COLS SECONDS."""

import sys
import time

import numpy as np
from scipy.linalg import blas, lapack


def main() -> None:
    routine, rows, cols = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    # In Fortran's order, so that nothing is copied.
    a: np.ndarray = np.random.default_rng(0).random((rows, cols)).T
    if routine == "zherk":
        a = a * (1 + 1j)
    if routine == "dpotrf":
        np.fill_diagonal(a, rows)
    result = np.zeros((cols, cols), dtype=a.dtype, order="F")
    times: list[float] = []
    while len(times) < 3 or sum(times) < float(sys.argv[4]):
        if routine == "dpotrf":
            result[:] = a
            began = time.perf_counter()
            lapack.dpotrf(result, lower=1, clean=0, overwrite_a=1)
        else:
            began = time.perf_counter()
            getattr(blas, routine)(1.0, a, c=result, lower=1, overwrite_c=1)
        times.append(time.perf_counter() - began)
    print(min(times))


if __name__ == "__main__":
    main()
