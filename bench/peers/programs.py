"""The anchored program as plain data, evaluated by NumPy alone.

internal/testkit/trial writes the JSON. Nothing here shares code with the product.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import logsumexp

Array = NDArray[Any]

SCALAR_LINKS: dict[str, Callable[[Array], Array]] = {
    "linear": lambda z: z,
    "square": lambda z: np.abs(z) ** 2,
    "abs": np.abs,
    "relu": lambda z: np.maximum(z, 0),
    "softplus": lambda z: np.logaddexp(0, z),
    "softplus2": lambda z: np.logaddexp(0, z) / np.log(2),
    "exp": np.exp,
    "logistic": lambda z: np.logaddexp(0, -z),
    "inverse": lambda z: 1 / np.maximum(z, 1e-300),
    "sqrt": lambda z: -np.sqrt(np.maximum(z, 0)),
}


class Program:
    """Maximise <anchor, x> - Omega(x) subject to mean (g(A x) - y)+ <= budget."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.name: str = fields["name"]
        self.model: str = fields["model"]["name"]
        self.units: int = fields["model"].get("units", 1)
        self.activation: str = fields["model"].get("activation", "relu")
        self.weights = np.array(fields["model"].get("weights", [1.0] * self.units))
        self.complex: bool = fields["complex"]
        self.rows: int = fields["rows"]
        self.cols: int = fields["cols"]
        self.shape: tuple[int, int] = tuple(fields["shape"])
        self.budget: float = fields["budget"]
        self.real: bool = fields["real"]
        self.nonneg: bool = fields["nonneg"]
        self.priors: dict[str, float] = {
            name: fields[name]
            for name in ("l1", "group_l1", "nuclear", "tv")
            if fields[name] > 0
        }
        self.anchor = self.entries(fields["anchor"])
        values, size = self.entries(fields["design"]), (self.rows, self.cols)
        self.design: Any = (
            sp.csr_array((values, fields["columns"], fields["row_start"]), size)
            if "row_start" in fields
            else values.reshape(size)
        )
        # A mean function that is not convex is transformed with its observations.
        self.y = np.array(fields["y"], dtype=float)
        if self.model == "logistic":
            self.y = -np.log(self.y)
        elif self.model == "sqrt":
            self.y = -self.y

    def entries(self, reals: Any) -> Array:
        flat = np.ascontiguousarray(reals, dtype=float)
        return flat.view(complex) if self.complex else flat

    def values(self, x: Array) -> Array:
        z = self.design @ x.reshape(self.cols, self.units)
        if self.model == "max":
            return z.max(axis=1)
        if self.model == "logsumexp":
            return logsumexp(z, axis=1)
        if self.model == "network":
            return SCALAR_LINKS[self.activation](z) @ self.weights
        return SCALAR_LINKS[self.model](z[:, 0])

    def objective(self, x: Array) -> float:
        cost = sum(w * self.penalty(name, x) for name, w in self.priors.items())
        return float(np.vdot(self.anchor, x).real - cost)

    def penalty(self, name: str, x: Array) -> float:
        if name == "l1":
            return float(np.abs(x).sum())
        matrix = x.reshape(self.shape)
        if name == "group_l1":
            return float(np.linalg.norm(matrix, axis=1).sum())
        if name == "nuclear":
            return float(np.linalg.norm(matrix, "nuc"))
        down = np.diff(matrix, axis=0, append=matrix[-1:])
        across = np.diff(matrix, axis=1, append=matrix[:, -1:])
        return float(np.hypot(np.abs(down), np.abs(across)).sum())

    def overdraft(self, x: Array) -> float:
        """The mean excess beyond the budget, over the mean of |y|."""
        excess = np.maximum(self.values(x) - self.y, 0).mean()
        return float(max(excess - self.budget, 0) / (np.abs(self.y).mean() or 1))


def load(path: str) -> list[Program]:
    return [Program(fields) for fields in json.loads(Path(path).read_text())]
