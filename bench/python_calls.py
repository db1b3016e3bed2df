"""Measures what Python adds to the engine, on Linux. Run it where the wheel is installed."""

import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import anchored
import numpy as np


def added_milliseconds(unknowns: int, repeats: int) -> tuple[float, float]:
    """Return the medians of the engine's own time, and of the rest of the call."""
    p = anchored.simulate(model="square", dim=unknowns)
    engine, rest = [], []
    for _ in range(repeats):
        began = time.perf_counter()
        seconds = anchored.fit(p.design, p.obs, model="square").seconds
        rest.append(time.perf_counter() - began - seconds)
        engine.append(seconds)
    return 1e3 * statistics.median(engine), 1e3 * statistics.median(rest)


def resident_megabytes() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def peak_megabytes(folder: str, *command: str) -> float:
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return usage.ru_maxrss * 1024 / 1e6


def write_large_problem(folder: str) -> None:
    """Write 800 MB in pieces, since a child's peak starts from its parent's."""
    rows, cols, rng = 500_000, 200, np.random.default_rng(1)
    x, obs = rng.standard_normal(cols), []
    with Path(folder, "A.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (rows, cols)}
        np.lib.format.write_array_header_1_0(file, header)
        for _ in range(500):
            piece = rng.standard_normal((rows // 500, cols))
            piece.tofile(file)
            obs.append(np.maximum(piece @ x, 0))
    np.save(Path(folder, "y.npy"), np.concatenate(obs))


def main() -> None:
    print("| Measure | Result |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_large_problem(folder)
        program = str(Path(sysconfig.get_path("scripts"), "anchored"))
        flags = ["--design", "A.npy", "--obs", "y.npy", "--model", "relu"]
        shell = peak_megabytes(folder, program, "fit", *flags)
        load = "import anchored, numpy as n"
        idle = peak_megabytes(folder, sys.executable, "-c", load)
        call = "anchored.fit(n.load('A.npy'), n.load('y.npy'), model='relu')"
        python = peak_megabytes(folder, sys.executable, "-c", f"{load}; {call}")
    print(f"| Peak memory with a design of 800 MB, command line | {shell:.0f} MB |")
    print(
        f"| The same from Python | {python:.0f} MB, of which {idle:.0f} are the interpreter and NumPy |"
    )

    for unknowns, repeats in [(5, 2000), (100, 200)]:
        engine, rest = added_milliseconds(unknowns, repeats)
        size = f"{8 * unknowns} x {unknowns}"
        print(
            f"| Added to a `fit` of {size}, which takes {engine:.2f} ms | {rest:.2f} ms |"
        )

    resident = [f"{resident_megabytes():.0f}"]
    for _ in range(2):
        added_milliseconds(5, 5000)
        resident.append(f"{resident_megabytes():.0f}")
    print(
        f"| Resident memory after 0, 5,000 and 10,000 more fits | {', '.join(resident)} MB |"
    )


if __name__ == "__main__":
    main()
