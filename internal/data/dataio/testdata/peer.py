"""Prints, as JSON, the numeric arrays that NumPy and SciPy read from each file."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp


def members(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Walks into MATLAB's structs and cells, naming members as MATLAB does."""
    matlab = scipy.io.matlab
    if isinstance(value, matlab.MatlabFunction | matlab.MatlabOpaque) or value is None:
        return
    if value.dtype.names:
        for i, record in enumerate(value.ravel(order="F"), 1):
            index = f"({i})" if value.size > 1 else ""
            for field in value.dtype.names:
                yield from members(f"{name}{index}.{field}", record[field])
    elif value.dtype == object:
        for i, cell in enumerate(value.ravel(order="F"), 1):
            yield from members(f"{name}{{{i}}}", cell)
    else:
        yield name, value


def arrays(path: Path) -> Iterator[tuple[str, Any]]:
    if path.suffix == ".npy":
        yield "", np.load(path)
    elif path.suffix == ".npz":
        archive = np.load(path)
        yield from [("", sp.load_npz(path))] if "format" in archive else archive.items()
    elif path.suffix == ".mat":
        for name, value in scipy.io.loadmat(path).items():
            if not name.startswith("__"):
                yield from members(name, value)
    elif path.suffix == ".csv":
        kind = complex if "j" in path.read_text() else float
        yield "", np.loadtxt(path, kind, delimiter=",", ndmin=2)
    else:
        yield "", scipy.io.mmread(path)


def describe(value: Any) -> dict[str, Any]:
    dense = np.asarray(value.toarray() if sp.issparse(value) else value)
    is_complex = dense.dtype.kind == "c"
    reals = dense.astype(complex if is_complex else float).ravel().view(float)
    values = [repr(v) for v in reals.tolist()]
    return {"shape": dense.shape, "complex": is_complex, "values": values}


def read(path: Path) -> dict[str, Any] | None:
    try:
        return {n: describe(v) for n, v in arrays(path) if v.dtype.kind in "biufc"}
    except (ValueError, NotImplementedError):
        return None


print(json.dumps({path: read(Path(path)) for path in sys.argv[1:]}))
