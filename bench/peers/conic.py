"""The anchored program in CVXPY, and Clarabel's answers to it.

conic.py PROGRAMS.json prints a status and an optimum for each program.
"""

import json
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cvxpy as cp
import numpy as np
from programs import Array, Program, load

CONVEX_LINKS: dict[str, Callable[[Any], Any]] = {
    "linear": lambda z: z,
    "square": cp.square,
    "abs": cp.abs,
    "relu": cp.pos,
    "softplus": cp.logistic,
    "softplus2": lambda z: cp.logistic(z) / np.log(2),
    "exp": cp.exp,
    "logistic": lambda z: cp.logistic(-z),
    "inverse": cp.inv_pos,
    "sqrt": lambda z: -cp.sqrt(z),
}

# With no budget, each of these equations is a bound on z, which needs no cone.
BOUNDS: dict[str, Callable[[Any, Array], Any]] = {
    "linear": lambda z, y: z <= y,
    "relu": lambda z, y: z <= y,
    "softplus": lambda z, y: z <= y + np.log(-np.expm1(-y)),
    "exp": lambda z, y: z <= np.log(y),
    "logistic": lambda z, y: z >= -y - np.log(-np.expm1(-y)),
    "inverse": lambda z, y: z >= 1 / y,
    "sqrt": lambda z, y: z >= y**2,
}


@dataclass
class Formulation:
    """A CVXPY problem, whose unknown has a real and perhaps an imaginary part."""

    problem: Any
    parts: list[Any]

    def point(self) -> Array | None:
        if self.parts[0].value is None:
            return None
        return sum(unit * part.value for unit, part in zip((1, 1j), self.parts))


def formulate(p: Program, lifted: bool = False) -> Formulation:
    """Lifted, z = A x is a variable, so that A appears only once."""
    parts = [cp.Variable(p.cols * p.units, nonneg=p.nonneg)]
    if p.complex and not (p.real or p.nonneg):
        parts.append(cp.Variable(p.cols))
    z, constraints = products(p, parts), []
    if lifted:
        copies = [cp.Variable(part.shape) for part in z]
        constraints = [copy == part for copy, part in zip(copies, z)]
        z = copies
    gain = sum(a @ x for a, x in zip((p.anchor.real, p.anchor.imag), parts))
    cost = sum(w * penalty(p, name, parts) for name, w in p.priors.items())
    constraints += equations(p, z)
    return Formulation(cp.Problem(cp.Maximize(gain - cost), constraints), parts)


def products(p: Program, parts: list[Any]) -> list[Any]:
    if p.units > 1:
        return [p.design @ cp.reshape(parts[0], (p.cols, p.units), order="C")]
    if not p.complex:
        return [p.design @ parts[0]]
    re, im = p.design.real, p.design.imag
    if len(parts) == 1:
        return [re @ parts[0], im @ parts[0]]
    return [re @ parts[0] - im @ parts[1], im @ parts[0] + re @ parts[1]]


def equations(p: Program, z: list[Any]) -> list[Any]:
    if p.budget > 0:
        excess = cp.Variable(p.rows)
        least = np.maximum(-p.y, 0) if p.model == "relu" else 0
        spent = [excess >= least, cp.sum(excess) <= p.rows * p.budget]
        return spent + at_most(p, z, p.y + excess)
    if p.model in ("square", "abs") and p.y.min() >= 0:
        return within(z, np.sqrt(p.y) if p.model == "square" else p.y)
    if p.model in BOUNDS and (p.y.min() > 0 or p.model in ("linear", "sqrt")):
        return [BOUNDS[p.model](z[0], p.y)]
    if p.model == "relu" and p.y.min() < 0:
        return [cp.pos(z[0]) <= p.y]
    return at_most(p, z, p.y)


def within(z: list[Any], radius: Any) -> list[Any]:
    if len(z) == 1:
        return [z[0] <= radius, -z[0] <= radius]
    return [cp.SOC(radius, cp.vstack(z), axis=0)]


def at_most(p: Program, z: list[Any], level: Any) -> list[Any]:
    """States g(z) <= level. For relu the level is known to be 0 or more."""
    match p.model:
        case "abs":
            return within(z, level)
        case "square":
            return [cp.SOC((level + 1) / 2, cp.vstack([*z, (level - 1) / 2]), axis=0)]
        case "relu":
            return [z[0] <= level]
        case "max":
            return [z[0][:, k] <= level for k in range(p.units)]
        case "logsumexp":
            return [cp.log_sum_exp(z[0], axis=1) <= level]
        case "network":
            return [CONVEX_LINKS[p.activation](z[0]) @ p.weights <= level]
    return [CONVEX_LINKS[p.model](z[0]) <= level]


def penalty(p: Program, name: str, parts: list[Any]) -> Any:
    if name == "l1":
        return cp.norm1(parts[0]) if len(parts) == 1 else summed_lengths(parts)
    matrices = [cp.reshape(part, p.shape, order="C") for part in parts]
    if name == "group_l1":
        return cp.sum(cp.norm(cp.hstack(matrices), axis=1))
    if name == "nuclear" and len(parts) == 1:
        return cp.normNuc(matrices[0])
    if name == "nuclear":
        re, im = matrices
        return cp.normNuc(cp.bmat([[re, -im], [im, re]])) / 2
    down, across = (np.diff(e, axis=0, append=e[-1:]) for e in map(np.eye, p.shape))
    steps = [step for m in matrices for step in (down @ m, m @ across.T)]
    return summed_lengths([cp.vec(step, order="C") for step in steps])


def summed_lengths(components: list[Any]) -> Any:
    return cp.sum(cp.norm(cp.vstack(components), axis=0))


def status_given_ray(problem: cp.Problem) -> str:
    """Clarabel says "unbounded" on finding a ray, even if no point is feasible."""
    feasibility = cp.Problem(cp.Minimize(0), problem.constraints)
    try:
        feasibility.solve("CLARABEL")
    except cp.SolverError:
        return ""
    statuses = {"optimal": "unbounded", "infeasible": "infeasible"}
    return statuses.get(feasibility.status, "")


def clarabel_answer(p: Program) -> dict[str, Any]:
    """The status is empty where Clarabel is unsure, or its point fails NumPy's check."""
    answer: dict[str, Any] = {"name": p.name, "status": ""}
    for tol in (1e-10, 1e-8):
        form = formulate(p)
        try:
            form.problem.solve(
                "CLARABEL", tol_gap_abs=tol, tol_gap_rel=tol, tol_feas=tol
            )
        except cp.SolverError:
            continue
        status, x = form.problem.status, form.point()
        if status == "unbounded":
            return answer | {"status": status_given_ray(form.problem)}
        if status == "infeasible":
            return answer | {"status": status}
        if status == "optimal" and x is not None and p.overdraft(x) < 1e-7:
            return answer | {"status": status, "optimum": p.objective(x)}
    return answer


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps([clarabel_answer(p) for p in load(sys.argv[1])]))
