"""Find x from observations y[m] = f_m(x) + noise, where each f_m is convex.

    r = anchored.fit(A, y, model="square")  # r.x, r.verdict, r.error_estimate
    r = anchored.fit(frame, target="count", model="exp")
    r = anchored.fit(obs=frames, masks=masks, model="square")

Each function is a command of the `anchored` program. Its keywords are that command's
flags, with underscores, and its result's attributes are the command's JSON fields.
Wherever the command takes a file, the function also takes an array.
"""

from ._commands import (
    demo,
    diagnose,
    fit,
    inspect,
    plan,
    predict,
    simulate,
    solve,
    sweep,
)
from ._errors import DataWarning, InputError, TrustWarning
from ._inputs import Link, Oracle
from ._results import Model, Result, load

__all__ = [
    "DataWarning",
    "InputError",
    "Link",
    "Model",
    "Oracle",
    "Result",
    "TrustWarning",
    "demo",
    "diagnose",
    "fit",
    "inspect",
    "load",
    "plan",
    "predict",
    "simulate",
    "solve",
    "sweep",
]


def __getattr__(name: str) -> str:
    # Reading the version is slower than all the rest of the import.
    if name == "__version__":
        from importlib.metadata import version

        return version("anchored")
    raise AttributeError(f"module 'anchored' has no attribute {name!r}")
