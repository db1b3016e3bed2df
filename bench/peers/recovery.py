"""What the peers for phase retrieval share: their error, their timing and their report."""

import json
import time
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# A method starts from the data, and yields its estimate after each step.
Method = Callable[[], Iterator[Array]]

ACCURACY = 1e-6
MOST_STEPS = 300
REPEATS = 3


def error(x: Array, truth: Array) -> float:
    """The relative distance at the best global phase, in double precision."""
    x = x.astype(truth.dtype).reshape(truth.shape)
    inner = np.vdot(x, truth)
    return float(np.linalg.norm(x * inner / abs(inner) - truth) / np.linalg.norm(truth))


def measure(method: Method, truth: Array) -> tuple[float, float]:
    """Return the least time to the accuracy, and the error reached.

    A first run, which also compiles, is told the truth to learn how many steps that
    takes. The timed runs take as many, and spend nothing on knowing when to stop.
    """
    errors = []
    for x in islice(method(), MOST_STEPS):
        errors.append(error(x, truth))
        if errors[-1] <= ACCURACY:
            break
    times = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        for _ in islice(method(), len(errors)):
            pass
        times.append(time.perf_counter() - began)
    return min(times), errors[-1]


def report(peers: dict[str, list[Method]], truth: Array, ours: Array) -> None:
    """Print the error of our answer, and each peer's fastest variant that is accurate."""
    results = []
    for name, variants in peers.items():
        runs = [measure(method, truth) for method in variants]
        seconds, reached = min(runs, key=lambda run: (run[1] > ACCURACY, run[0]))
        results.append({"name": name, "seconds": seconds, "error": reached})
    print(json.dumps({"error": error(ours, truth), "peers": results}))
