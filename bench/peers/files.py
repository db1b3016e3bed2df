"""Write test files with NumPy and SciPy, or time their reading of one.

Usage: files.py write PATH ROWS COLS, or files.py read PATH. The file's name picks
its format.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

Writer = Callable[[Path, Any], object]
Reader = Callable[[Path], object]

FORMATS: dict[str, tuple[Writer, Reader]] = {
    "rows.npy": (np.save, np.load),
    "columns.npy": (lambda p, a: np.save(p, np.asfortranarray(a)), np.load),
    "stored.npz": (lambda p, a: np.savez(p, a=a), lambda p: np.load(p)["a"]),
    "sparse.npz": (
        lambda p, a: sp.save_npz(p, sp.csr_array(a * (a > 1)), compressed=False),
        sp.load_npz,
    ),
    "plain.mat": (lambda p, a: scipy.io.savemat(p, {"a": a}), scipy.io.loadmat),
    "compressed.mat": (
        lambda p, a: scipy.io.savemat(p, {"a": a}, do_compression=True),
        scipy.io.loadmat,
    ),
    "dense.mtx": (scipy.io.mmwrite, scipy.io.mmread),
    "table.csv": (
        lambda p, a: np.savetxt(p, a, fmt="%.9g", delimiter=","),
        lambda p: np.loadtxt(p, delimiter=","),
    ),
}


def main() -> None:
    path = Path(sys.argv[2])
    write, read = FORMATS[path.name]
    if sys.argv[1] == "write":
        shape = int(sys.argv[3]), int(sys.argv[4])
        write(path, np.random.default_rng(0).standard_normal(shape))
        return
    times = []
    for _ in range(3):
        began = time.perf_counter()
        array = read(path)
        times.append(time.perf_counter() - began)
        del array
    print(json.dumps({"seconds": sorted(times)[1]}))


if __name__ == "__main__":
    main()
