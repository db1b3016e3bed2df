"""Times Clarabel, SCS and HiGHS on programs, and checks the product's answers.

race.py PROGRAMS.json ANSWERS.npy OPTIMUM...

Each peer tries each formulation, from a tolerance that may well be too loose
to one that is accurate enough. Only its own time counts, and none of CVXPY's.
An attempt is cut short once it is slower than the best so far. Over several
programs the best times add up, whichever peer each is from.
"""

import itertools
import json
import math
import multiprocessing
import os
import statistics
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import cvxpy as cp
import numpy as np
from conic import Formulation, formulate
from programs import Array, Program, load

ACCURACY = 1e-5
PEERS = (
    "SCS",
    "HIGHS pdlp",
    "CLARABEL",
    "HIGHS pdlp presolved",
    "HIGHS ipm",
    "HIGHS simplex",
)
# All peers get each of these times in turn, until one finishes.
PATIENCES = (3.0, 15.0, 120.0)
# The seconds that an attempt may spend outside its solver, on passing the program in.
HANDOVER = 2.0


def error(p: Program, x: Array | None, optimum: float) -> float:
    if x is None:
        return math.inf
    return max(abs(p.objective(x) / optimum - 1), p.overdraft(x))


def settings(peer: str, limit: float) -> Iterator[dict[str, Any]]:
    if peer == "SCS":
        for eps in (1e-4, 1e-5, 1e-6, 1e-7):
            yield {"eps_abs": eps, "eps_rel": eps, "time_limit_secs": limit}
    elif peer == "CLARABEL":
        for eps in (1e-5, 1e-6, 1e-8):
            gaps = {"tol_gap_abs": eps, "tol_gap_rel": eps, "tol_feas": eps}
            yield gaps | {"time_limit": limit}
    elif peer.startswith("HIGHS pdlp"):
        presolve = "on" if peer.endswith("presolved") else "off"
        for eps in (1e-4, 1e-5, 1e-6, 1e-7):
            pdlp = {"solver": "pdlp", "kkt_tolerance": eps, "presolve": presolve}
            yield {"time_limit": limit, "highs_options": pdlp}
    else:
        method = {"solver": peer.split()[1], "run_crossover": "off"}
        yield {"time_limit": limit, "highs_options": method}


def attempt(
    form: Formulation, solver: str, options: dict[str, Any]
) -> tuple[float, Array | None]:
    try:
        form.problem.solve(solver, warm_start=False, **options)
    except (cp.SolverError, ValueError):
        return math.inf, None
    stats = form.problem.solver_stats
    return stats.solve_time + (stats.setup_time or 0), form.point()


def attempt_in_child(
    form: Formulation, solver: str, options: dict[str, Any]
) -> tuple[float, Array | None]:
    """HiGHS's presolve can run many minutes past its time limit, so it is killed."""
    form.problem.get_problem_data(solver)
    answers, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sender.send(attempt(form, solver, options))
    )
    child.start()
    finished = answers.poll(options["time_limit"] + HANDOVER)
    taken, x = answers.recv() if finished else (math.inf, None)
    child.kill()
    child.join()
    return taken, x


def seconds(
    p: Program, form: Formulation, peer: str, optimum: float, limit: float
) -> float:
    """The time to the accuracy asked for, or infinity if that is over the limit."""
    solver = peer.split()[0]
    run = attempt_in_child if solver == "HIGHS" else attempt
    for options in settings(peer, limit):
        taken, x = run(form, solver, options)
        if taken >= limit:
            break
        if error(p, x, optimum) <= ACCURACY:
            return float(taken)
    return math.inf


def race(p: Program, optimum: float) -> tuple[str, float]:
    winner, best = "", PATIENCES[-1]
    # Lifting saves a second copy of A, where a formulation has one.
    twice = p.model in ("abs", "softplus", "logistic") or (
        p.model == "square" and p.budget == 0
    )
    forms = [formulate(p)] + [formulate(p, lifted=True)] * (twice and not p.complex)
    for patience in PATIENCES:
        for peer, form in itertools.product(PEERS, forms):
            if peer.startswith("HIGHS") and not form.problem.is_lp():
                continue
            taken = seconds(p, form, peer, optimum, min(best, patience))
            if taken < best:
                winner, best = peer, taken
        if winner:
            break
    return winner, best


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    # PDLP writes to standard output from C, whatever its options say.
    report = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    programs, optima = load(sys.argv[1]), [float(text) for text in sys.argv[3:]]
    answers = np.load(sys.argv[2]).reshape(-1, len(programs)).T
    peers, times = zip(*map(race, programs, optima))
    worst = max(map(error, programs, answers, optima))
    outcome = {"peer": statistics.mode(peers), "seconds": sum(times), "error": worst}
    with report:
        json.dump(outcome, report)
