"""Prints, as JSON, the numeric arrays that NumPy, SciPy and h5py read from each file."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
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


def values_of(dataset: Any) -> Any:
    values = np.asarray(dataset[()])
    return values["real"] + 1j * values["imag"] if values.dtype.names else values


def variables(name: str, item: Any) -> Iterator[tuple[str, Any]]:
    """Walks a MAT-file of version 7.3, giving the names and shapes of version 7."""
    kind = item.attrs.get("MATLAB_class", b"").decode()
    if "MATLAB_sparse" in item.attrs:
        data = values_of(item["data"]) if "data" in item else np.zeros(0)
        rows = item["ir"][()] if "ir" in item else np.zeros(0, int)
        shape = int(item.attrs["MATLAB_sparse"]), len(item["jc"]) - 1
        yield name, sp.csc_array((data, rows, item["jc"][()]), shape).toarray()
    elif kind == "struct":
        for field, member in item.items():
            if "MATLAB_class" in member.attrs:
                yield from variables(f"{name}.{field}", member)
                continue
            for i, reference in enumerate(member[()].ravel(), 1):
                yield from variables(f"{name}({i}).{field}", item[reference])
    elif kind == "cell":
        for i, reference in enumerate(item[()].ravel(), 1):
            yield from variables(f"{name}{{{i}}}", item.file[reference])
    elif kind not in ("", "char") and "MATLAB_object_decode" not in item.attrs:
        empty = "MATLAB_empty" in item.attrs
        yield name, np.zeros(item[()]) if empty else values_of(item).T


def datasets(path: Path) -> Iterator[tuple[str, Any]]:
    file = h5py.File(path)
    if path.suffix == ".mat":
        for name, item in file.items():
            yield from variables(name, item)
        return
    names: list[str] = []
    file.visit_links(names.append)
    for name in names:
        if isinstance(item := file.get(name), h5py.Dataset):
            yield name, np.asarray(item[()])


def arrays(path: Path) -> Iterator[tuple[str, Any]]:
    if h5py.is_hdf5(path):
        yield from datasets(path)
    elif path.suffix == ".npy":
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
