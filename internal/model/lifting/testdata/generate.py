"""Write clarabel.jsonl: small lifted programs, each with Clarabel's optimum."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np

# Each term takes an M x K matrix to M values.
TERMS: dict[str, Callable[[Any], Any]] = {
    "max": lambda z: cp.max(z, axis=1),
    "abs": lambda z: cp.norm(z, axis=1),
    "square": lambda z: cp.sum(cp.square(z), axis=1),
    "network": lambda z: cp.sum(cp.pos(z), axis=1),
}


def program(
    seed: int,
    terms: list[str],
    rows: int,
    cols: int,
    units: int,
    weight: float,
    noise: float,
) -> Any:
    rng = np.random.default_rng(seed)
    design = rng.standard_normal((rows, cols)).round(2)
    x, w = rng.standard_normal((cols, units)), rng.uniform(0.5, 1, len(terms))
    clean = sum(
        w_t * TERMS[name](design @ x).value for w_t, name in zip(w, terms, strict=True)
    )
    y = (clean + noise * rng.standard_normal(rows)).round(4)
    anchor = np.outer(x, w)
    anchor = (
        anchor / np.linalg.norm(anchor) + 0.15 * rng.standard_normal(anchor.shape)
    ).round(3)
    budget = 0.5 * noise

    z = cp.Variable((cols * units, len(terms)))
    f = sum(
        TERMS[name](design @ cp.reshape(z[:, t], (cols, units), order="C"))
        for t, name in enumerate(terms)
    )
    gain = cp.sum(
        cp.multiply(anchor / np.linalg.norm(anchor), z)
    ) - weight * cp.normNuc(z)
    problem = cp.Problem(
        cp.Maximize(gain), [cp.sum(cp.pos(f - y)) <= rows * budget if noise else f <= y]
    )
    problem.solve("CLARABEL", canon_backend="SCIPY")
    assert problem.status == "optimal", problem.status
    return {
        "terms": terms,
        "units": units,
        "design": design.ravel().tolist(),
        "y": y.tolist(),
        "anchor": anchor.ravel().tolist(),
        "weight": weight,
        "budget": budget,
        "optimum": problem.value,
    }


if __name__ == "__main__":
    programs = [
        program(1, ["max", "abs"], 40, 3, 2, 0.4, 0),
        program(2, ["max", "abs"], 40, 3, 2, 0.2, 0.2),
        program(3, ["max", "network", "abs"], 40, 3, 3, 0.5, 0),
        program(4, ["max", "network"], 50, 3, 2, 0.3, 0.1),
        program(5, ["network", "square"], 30, 5, 1, 0.3, 0),
        program(6, ["max", "square"], 40, 3, 2, 0.05, 0.3),
    ]
    lines = [json.dumps(p, separators=(",", ":")) + "\n" for p in programs]
    Path(__file__).with_name("clarabel.jsonl").write_text("".join(lines))
