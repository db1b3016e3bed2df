"""Write test files with NumPy, SciPy, pandas and h5py, or time their reading of one.

Usage: files.py write PATH ROWS COLS, or files.py read PATH. The file's name picks
its format.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import hdf5plugin
import numpy as np
import pandas as pd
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
        lambda p: pd.read_csv(p, header=None),
    ),
    "table.parquet": (
        lambda p, a: pd.DataFrame(a).add_prefix("x").to_parquet(p),
        pd.read_parquet,
    ),
}
FILTERS: dict[str, Any] = {
    "gzip.h5": {"compression": "gzip"},
    "bitshuffle.h5": hdf5plugin.Bitshuffle(),
}
DISTINCT_FRAMES = 20


def write_frames(path: Path, frames: int, pixels: int) -> None:
    """Writes counts of a bright centre and dim edges, a frame to a chunk."""
    side = int(pixels**0.5)
    radii = np.hypot(*(np.indices((side, side)) - side / 2))
    means, rng = 3 + 3000 / (1 + (radii / 20) ** 2), np.random.default_rng(0)
    with h5py.File(path, "w") as file:
        shape, chunks = (frames, side, side), (1, side, side)
        data = file.create_dataset(
            "a", shape, "u2", chunks=chunks, **FILTERS[path.name]
        )
        for k in range(frames):
            if k < DISTINCT_FRAMES:
                data[k] = rng.poisson(means)
            else:  # Packing every frame would take far longer than reading them.
                _, packed = data.id.read_direct_chunk((k % DISTINCT_FRAMES, 0, 0))
                data.id.write_direct_chunk((k, 0, 0), packed)


def read_frames(path: Path) -> object:
    with h5py.File(path) as file:
        return file["a"][()]


def main() -> None:
    path = Path(sys.argv[2])
    if sys.argv[1] == "write":
        shape = int(sys.argv[3]), int(sys.argv[4])
        if path.name in FILTERS:
            write_frames(path, *shape)
        else:
            FORMATS[path.name][0](path, np.random.default_rng(0).standard_normal(shape))
        return
    read = read_frames if path.name in FILTERS else FORMATS[path.name][1]
    times = []
    for _ in range(3):
        began = time.perf_counter()
        array = read(path)
        times.append(time.perf_counter() - began)
        del array
    print(json.dumps({"seconds": sorted(times)[1]}))


if __name__ == "__main__":
    main()
