"""Describes Python's values to the engine."""

import csv
import io
import numbers
import os
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._engine import Array, Request
from ._errors import InputError

Path = str | os.PathLike[str]
# An array, a sparse matrix, a data frame, a file's name, an operator or an oracle.
Data = Any
Description = dict[str, Any]

_BORROWED = tuple(np.dtype(char) for char in "dDfF")


@dataclass(frozen=True)
class Link:
    """Your own function g in y = g(A x), to give as `model`.

    `value` and `slope` take an array of z, and return g(z) and a derivative at each.
    `curvature` is that of g. Unless it is "convex", g must be smooth and monotone.
    `positive` restricts g to z > 0.
    """

    value: Callable[[Array], ArrayLike]
    slope: Callable[[Array], ArrayLike]
    _: KW_ONLY
    curvature: Literal["convex", "concave", "log-convex", "log-concave"] = "convex"
    positive: bool = False


@dataclass(frozen=True)
class Oracle:
    """Any convex functions f_m of a real x of length `dim`, to give as the design.

    `function` takes x, and returns the M values f_m(x) and an M x `dim` array with a
    subgradient of each.
    """

    function: Callable[[Array], tuple[ArrayLike, ArrayLike]]
    dim: int


def text_of(name: str, value: object) -> str:
    """Write a value as the command line takes it, without losing a bit."""
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, list | tuple | range) or hasattr(value, "tolist"):
        items = np.atleast_1d(np.asarray(value, dtype=object)).tolist()
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(text_of(name, v) for v in items)
        return line.getvalue()
    remedy = ": for a function of your own, give anchored.Link(value, slope)"
    hint = remedy if callable(value) and name == "model" else ""
    raise InputError(f"`{name}` cannot be a {type(value).__name__}{hint}")


def is_table(value: object) -> bool:
    fields = getattr(getattr(value, "dtype", None), "names", None)
    return isinstance(value, Mapping) or hasattr(type(value), "columns") or bool(fields)


def describe(request: Request, name: str, value: Data) -> Description:
    """Lend the engine what stands in for a file."""
    if type(value) is not np.ndarray or value.dtype.names:
        if is_table(value):
            return _table(request, name, value)
        if hasattr(value, "tocsr"):
            return _sparse(request, name, value)
        if hasattr(value, "matvec"):
            return _operator(request, name, value)
    if _is_labels(value):
        return _table(request, name, {name: value})
    values = _floats(f"`{name}`", value)
    return {
        "Kind": "dense",
        "Shape": values.shape,
        "Complex": values.dtype.kind == "c",
        "Single": values.dtype.char in "fF",
        "Data": request.lend(values),
    }


def _is_labels(value: Data) -> bool:
    """Report whether this is one column with text in it, as of clusters."""
    if not isinstance(value, list | tuple) and (
        getattr(value, "ndim", 0) != 1 or value.dtype.kind not in "OUT"
    ):
        return False
    return any(isinstance(cell, str) for cell in value)


def _floats(what: str, value: Data) -> Array:
    """Return C-ordered floats: the array itself if it has them, or else a copy."""
    if (
        type(value) is np.ndarray
        and value.dtype in _BORROWED
        and value.flags.c_contiguous
        and value.flags.aligned
    ):
        return value
    try:
        if hasattr(value, "isna") and value.dtype.kind in "biuf":
            value = value.to_numpy(dtype=np.float64, na_value=np.nan)
        values = np.asarray(value)
        if values.dtype.kind == "O" and values.ndim > 0:
            values = np.array(np.where(np.equal(values, None), np.nan, values).tolist())  # type: ignore[call-overload]
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} is no array of numbers: {error}") from None
    if values.dtype.kind not in "biufc":
        found = values.dtype if values.ndim else f"a {type(value).__name__}"
        raise InputError(f"{what} must hold numbers, and not {found}")
    wide = "D" if values.dtype.kind == "c" else "d"
    dtype = {"e": "f", "f": "f", "F": "F"}.get(values.dtype.char, wide)
    if isinstance(value, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(value), np.nan, values)
    return np.require(values, dtype, ["C", "A"])


def _sparse(request: Request, name: str, matrix: Data) -> Description:
    if len(matrix.shape) != 2:
        return describe(request, name, matrix.toarray())
    matrix = matrix.tocsr(copy=True)
    try:
        matrix.check_format()
    except ValueError as error:
        raise InputError(f"`{name}` is a damaged sparse matrix: {error}") from None
    matrix.sum_duplicates()
    is_complex = matrix.dtype.kind == "c"
    return {
        "Kind": "sparse",
        "Shape": [int(n) for n in matrix.shape],
        "Complex": is_complex,
        "Data": request.lend(np.require(matrix.data, "D" if is_complex else "d", "C")),
        "RowStart": request.lend(matrix.indptr.astype(np.intp)),
        "Index": request.lend(matrix.indices.astype(np.intp)),
    }


def _table(request: Request, name: str, table: Data) -> Description:
    if hasattr(table, "items"):
        columns = list(table.items())
    else:
        keys = table.columns if hasattr(table, "columns") else table.dtype.names
        columns = [(key, table[key]) for key in keys]
    shapes = {np.shape(values) for _, values in columns}
    if len(shapes) != 1 or len(shape := shapes.pop()) != 1 or shape == (0,):
        raise InputError(f"`{name}` needs columns of one length, with at least one row")
    return {
        "Kind": "table",
        "Categorical": [str(key) for key, values in columns if hasattr(values, "cat")],
        "Shape": shape,
        "Columns": [_column(request, str(key), values) for key, values in columns],
    }


def _column(request: Request, name: str, column: Data) -> Description:
    if not hasattr(getattr(column, "dtype", None), "kind"):
        column = np.array(list(column), dtype=object)
    if column.dtype.kind in "biufc":
        values = _floats(f"the column {name}", column)
        described = {
            "Name": name,
            "Values": request.lend(np.require(values.real, "d", "C")),
        }
        if values.dtype.kind == "c":
            described["Imag"] = request.lend(np.require(values.imag, "d", "C"))
        return described
    codes, distinct = _factorize(column)
    # The last entry serves the code -1.
    cells = np.full(len(distinct) + 1, np.nan)
    places = np.full(len(distinct) + 1, -1, np.int32)
    levels: dict[str, int] = {}
    for i, cell in enumerate(distinct):
        if isinstance(cell, numbers.Real):
            cells[i] = cell
        elif cell is not None and str(cell) != "":
            places[i] = levels.setdefault(str(cell), len(levels))
    return {
        "Name": name,
        "Values": request.lend(cells[codes]),
        "Codes": request.lend(places[codes]),
        "Levels": list(levels),
    }


def _factorize(column: Data) -> tuple[Array, list[object]]:
    """Return a column's distinct cells, and each cell's place among them or -1."""
    if hasattr(column, "factorize"):
        codes, distinct = column.factorize()
        return codes, list(distinct)
    seen: dict[object, int] = {}
    places = [seen.setdefault(cell, len(seen)) for cell in column.tolist()]
    return np.array(places), list(seen)


def _returned(what: str, value: Data, shape: tuple[int, ...], dtype: str) -> Array:
    """Check what a user's function returned, and give it as flat reals."""
    values = _floats(f"the result of {what}", value)
    if values.squeeze().shape != tuple(n for n in shape if n != 1):
        raise InputError(f"{what} returned the shape {values.shape}, and not {shape}")
    if values.dtype.kind == "c" and dtype == "d":
        raise InputError(f"{what} returned complex values, where real ones are needed")
    return np.require(values, dtype, "C").reshape(-1).view(np.float64)


def _operator(request: Request, name: str, operator: Data) -> Description:
    if not all(hasattr(operator, part) for part in ("rmatvec", "shape", "dtype")):
        raise InputError(f"as an operator, `{name}` needs rmatvec, shape and dtype")
    rows, cols = (int(n) for n in operator.shape)
    dtype = "D" if np.dtype(operator.dtype).kind == "c" else "d"

    def product(method: str, length: int) -> int:
        def apply(vector: Array) -> Array:
            result = getattr(operator, method)(vector.view(dtype))
            return _returned(f"`{name}.{method}`", result, (length,), dtype)

        return request.offer(apply)

    first = product("matvec", rows)
    product("rmatvec", cols)
    return {
        "Kind": "operator",
        "Shape": (rows, cols),
        "Complex": dtype == "D",
        "Function": first,
    }


def describe_oracle(request: Request, oracle: Oracle, obs: Data) -> Description:
    if np.ndim(obs) == 0:
        raise InputError("an oracle needs its observations as an array: give `obs`")
    if not isinstance(oracle.dim, numbers.Integral) or oracle.dim < 1:
        raise InputError(f"an oracle's `dim` is the length of x, and not {oracle.dim}")
    shape = (len(obs), int(oracle.dim))

    def evaluate(x: Array) -> Array:
        both = oracle.function(x)
        if not isinstance(both, tuple | list) or len(both) != 2:
            raise InputError("an oracle must return its values and its subgradients")
        values = _returned("the oracle, for its values,", both[0], shape[:1], "d")
        slopes = _returned("the oracle, for its subgradients,", both[1], shape, "d")
        return np.concatenate([values, slopes])

    return {"Kind": "oracle", "Shape": shape, "Function": request.offer(evaluate)}


def describe_link(request: Request, link: Link) -> Description:
    def at(what: str, function: Callable[[Array], ArrayLike], z: Array) -> Array:
        # The engine looks far from the data, where a function may well overflow.
        with np.errstate(all="ignore"):
            result = function(z.copy())
        if np.ndim(result) == 0:
            result = np.full(z.shape, result)
        return _returned(f"the link's {what}", result, z.shape, "d")

    def evaluate(z: Array) -> Array:
        return np.concatenate([at("value", link.value, z), at("slope", link.slope, z)])

    return {
        "Function": request.offer(evaluate),
        "Curvature": str(link.curvature),
        "Positive": bool(link.positive),
    }
