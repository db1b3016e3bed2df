"""Writes MAT-files of version 7.3 here, laid out as MATLAB does, with h5py."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.sparse as sp

A = np.array([[1, 0, 3, 4], [0, 6, 0, 8], [9, 10, 0, 100]], float)
Z = A - 0.5j * A
T = np.arange(24.0).reshape(2, 3, 4)


def classed(item: Any, kind: str, **attributes: Any) -> Any:
    for key, value in {"class": np.bytes_(kind), **attributes}.items():
        item.attrs[f"MATLAB_{key}"] = value
    return item


def pairs(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind != "c":
        return values
    return np.ascontiguousarray(values).view([("real", "f8"), ("imag", "f8")])


def put(
    group: Any, name: str, values: Any, kind: str = "double", **options: Any
) -> Any:
    return classed(group.create_dataset(name, data=pairs(values.T), **options), kind)


def references(*items: Any) -> np.ndarray:
    return np.array([[item.ref for item in items]], h5py.ref_dtype)


@contextmanager
def mat_file(name: str) -> Iterator[Any]:
    with h5py.File(name, "w", userblock_size=512) as file:
        yield file
    with Path(name).open("r+b") as raw:
        raw.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


with mat_file("version73.mat") as f:
    put(f, "A", A)
    put(f, "Z", Z)
    put(f, "T", T.astype("f4"), "single", chunks=(3, 2, 2), compression=3)
    put(f, "mask", (A > 5).astype("u1"), "logical")
    put(f, "note", np.array([[104, 105]], "u2"), "char")
    put(f, "none", np.array([0, 3], "u8")).attrs["MATLAB_empty"] = 1
    put(f, "table", np.ones((6, 1), "u4"), "table").attrs["MATLAB_object_decode"] = 3
    a, t = put(f, "#refs#/a", A), put(f, "#refs#/t", T)
    put(f, "c", references(a, t), "cell")
    classed(f.create_group("runs"), "struct")["A"] = references(a, t).T
    s = classed(f.create_group("s"), "struct")
    put(s, "A", A)
    put(s, "z", Z)
    put(classed(s.create_group("inner"), "struct"), "Z", Z)
    letters = np.empty(2, h5py.vlen_dtype("S1"))
    letters[0], letters[1] = np.array([b"y"]), np.array([b"x"])
    data = classed(f.create_group("data"), "struct", fields=letters)
    put(data, "y", np.array([[1.0], [2.0]]))
    put(data, "x", np.array([[3.0], [4.0]]))
    columns = sp.csc_array(Z)
    sparse = classed(f.create_group("sparse"), "double", sparse=np.uint64(3))
    sparse.update(data=pairs(columns.data), ir=columns.indices, jc=columns.indptr)

with mat_file("cycle73.mat") as f:
    cell = classed(f.create_dataset("c", (1, 1), h5py.ref_dtype), "cell")
    cell[0, 0] = cell.ref
