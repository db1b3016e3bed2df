"""Write cones.jsonl: small noiseless problems, and SciPy's answers to their cone tests.

Each line is one design. Its cases take the first rows only, so that they fall
on both sides of the threshold. Run it from anywhere, with NumPy and SciPy.
"""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import lsq_linear, nnls


def reals(v: np.ndarray) -> np.ndarray:
    """Interleave the parts of complex values along the last axis."""
    return np.ascontiguousarray(v).view(np.float64)


def gradients(model: str, a: np.ndarray, x: np.ndarray) -> np.ndarray:
    z = a @ x
    slopes = {"linear": np.ones(len(z)), "square": 2 * z, "relu": 1.0 * (z.real >= 0)}
    return reals(slopes[model][:, None] * a.conj())


def distance(rows: np.ndarray, anchor: np.ndarray, x: np.ndarray, l1: float) -> float:
    """Return the anchor's distance from cone(rows) + the subdifferential at x."""
    if l1 == 0:
        return float(nnls(rows.T, anchor, maxiter=10000)[1])
    free = np.eye(len(x))[x == 0]
    columns = np.vstack([rows, free]).T
    lower = [0.0] * len(rows) + [-l1] * len(free)
    upper = [np.inf] * len(rows) + [l1] * len(free)
    target = anchor - l1 * np.sign(x)
    fit = lsq_linear(columns, target, (lower, upper), method="bvls", tol=1e-14)
    return float(np.linalg.norm(fit.fun))


def problem(seed: int, model: str, n: int, m: int, kind: str) -> dict[str, object]:
    rng = np.random.default_rng(seed)

    def draw(*shape: int) -> np.ndarray:
        v = rng.standard_normal(shape).round(2)
        if kind == "complex":
            return v + 1j * rng.standard_normal(shape).round(2)
        return v

    a, x = draw(m, n), draw(n)
    l1 = 0.0
    if kind == "sparse":
        x[3:], l1 = 0, 0.2
    along = x / np.linalg.norm(x)
    anchors = []
    for delta in (0.6, 0.75, 0.9):
        across = draw(n)
        across -= np.vdot(along, across) * along
        across *= np.sqrt(1 - delta**2) / np.linalg.norm(across)
        anchors.append(reals(delta * along + across))
    rows = gradients(model, a, x)
    cases = [
        {"rows": k, "anchor": i, "distance": distance(rows[:k], anchor, x, l1)}
        for k in range(m // 6, m + 1, m // 6)
        for i, anchor in enumerate(anchors)
    ]
    return {
        "model": model,
        "complex": kind == "complex",
        "l1": l1,
        "design": reals(a).ravel().tolist(),
        "truth": reals(x).tolist(),
        "anchors": [anchor.tolist() for anchor in anchors],
        "cases": cases,
    }


def main() -> None:
    shapes = [
        ("linear", 12, 42, "real"),
        ("square", 12, 72, "real"),
        ("relu", 10, 120, "real"),
        ("square", 8, 96, "complex"),
        ("linear", 30, 36, "sparse"),
        ("square", 30, 54, "sparse"),
    ]
    with Path(__file__).with_suffix(".jsonl").open("w") as out:
        for seed, shape in enumerate(shapes):
            print(json.dumps(problem(seed, *shape), separators=(",", ":")), file=out)


if __name__ == "__main__":
    main()
