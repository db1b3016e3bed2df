"""Small programs on the joint links, with Clarabel's optima, for clarabel_test.go.

python link/testdata/joint.py > link/testdata/joint.jsonl
"""

import json
from collections.abc import Callable, Iterator
from typing import Any

import cvxpy as cp
import numpy as np

ROWS, COLS, UNITS = 36, 3, 3
WEIGHTS = np.array([1.0, 0.4, 2.0])

Link = Callable[[Any], Any]


def network(activation: Link) -> Link:
    return lambda z: activation(z) @ WEIGHTS


def logsumexp(sharpness: float) -> Link:
    return lambda z: cp.log_sum_exp(sharpness * z, axis=1) / sharpness


def largest(z: Any) -> Any:
    return cp.max(z, axis=1)


LINKS: dict[str, Link] = {
    "relu": network(cp.pos),
    "abs": network(cp.abs),
    "square": network(cp.square),
    "softplus": network(cp.logistic),
    "softplus2": network(lambda z: cp.logistic(z) / np.log(2)),
    "max": largest,
    "logsumexp": logsumexp(1),
    "sharp logsumexp": logsumexp(30),
    "polyhedral sum": lambda z: 0.7 * largest(z) + 1.2 * network(cp.pos)(z),
    "smooth sum": lambda z: 0.7 * logsumexp(1)(z) + 1.2 * network(cp.logistic)(z),
    "mixed sum": lambda z: (
        0.7 * logsumexp(1)(z) + 1.2 * network(cp.pos)(z) + 0.4 * cp.norm(z, axis=1)
    ),
}


def optimum(link: Link, design: Any, y: Any, anchor: Any, **terms: float) -> float:
    x = cp.Variable((COLS, UNITS))
    gain = cp.sum(cp.multiply(anchor / np.linalg.norm(anchor), x))
    cost = terms.get("l1", 0) * cp.sum(cp.abs(x))
    excess = link(design @ x) - y
    if "budget" in terms:
        constraint = cp.sum(cp.pos(excess)) <= ROWS * terms["budget"]
    else:
        constraint = excess <= 0
    problem = cp.Problem(cp.Maximize(gain - cost), [constraint])
    problem.solve("CLARABEL", tol_gap_abs=1e-9, tol_gap_rel=1e-9, tol_feas=1e-9)
    if problem.status != "optimal":
        raise RuntimeError(problem.status)
    return round(float(problem.value), 9)


def draws() -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng(1)
    for name, link in LINKS.items():
        design = rng.normal(size=(ROWS, COLS)).round(1)
        truth = rng.normal(size=(COLS, UNITS))
        anchor = (truth + 0.5 * rng.normal(size=truth.shape)).round(2)
        y = (link(design @ truth).value + rng.uniform(0, 0.5, ROWS)).round(2)
        yield {
            "link": name,
            "design": design.ravel().tolist(),
            "y": y.tolist(),
            "anchor": anchor.ravel().tolist(),
            "programs": [
                terms | {"optimum": optimum(link, design, y, anchor, **terms)}
                for terms in ({}, {"budget": 0.05}, {"budget": 0.02, "l1": 0.15})
            ],
        }


if __name__ == "__main__":
    for draw in draws():
        print(json.dumps(draw, separators=(",", ":")))
