"""Calls into the Go library. python/bridge describes the other side."""

import atexit
import ctypes
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._errors import InputError

Array = NDArray[Any]
Span = dict[str, int]

DONE, TICK, CALLBACK = range(3)
# How long an interrupted call waits for the engine, before it leaves it to end alone.
PATIENCE_MS = 500
# Quick work shows no progress.
QUIET_SECONDS = 0.4

_library: ctypes.CDLL | None = None
_loaded_by = 0
# The requests whose memory the engine may still read, and those that nobody waits for.
_running: dict[int, "Request"] = {}
_abandoned: list[int] = []


def library() -> ctypes.CDLL:
    """Load the engine at first use, so that a process may fork until then."""
    global _library, _loaded_by
    if _library is None:
        loaded = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "engine.so"))
        handle = ctypes.c_size_t
        loaded.anchored_open.restype = handle
        loaded.anchored_start.argtypes = [handle, ctypes.c_char_p]
        loaded.anchored_next.argtypes = [handle, ctypes.c_void_p]
        loaded.anchored_close.argtypes = [handle, ctypes.c_int]
        loaded.anchored_forget.argtypes = [handle]
        _loaded_by, _library = os.getpid(), loaded
    if _loaded_by != os.getpid():
        raise RuntimeError(
            "anchored cannot run in a process that was forked after its first use. Use "
            "multiprocessing.get_context('spawn'), joblib or threads"
        )
    return _library


def forget(page: int) -> None:
    """Free a web page that the engine kept."""
    if _loaded_by == os.getpid():
        library().anchored_forget(page)


@atexit.register
def _close_abandoned(milliseconds: int = 10_000) -> None:
    for _ in range(len(_abandoned) if _loaded_by == os.getpid() else 0):
        try:
            handle = _abandoned.pop(0)
        except IndexError:  # another thread took it
            return
        _close(handle, milliseconds)


def _close(handle: int, milliseconds: int) -> None:
    if library().anchored_close(handle, milliseconds):
        del _running[handle]
    else:
        _abandoned.append(handle)


def view(address: int, size: int, dtype: DTypeLike = np.float64) -> Array:
    """Return the engine's memory, which is valid only during its event."""
    if size == 0:
        return np.empty(0, dtype)
    return np.frombuffer(
        memoryview((ctypes.c_char * size).from_address(address)), dtype
    )


def copy(span: Span, dtype: DTypeLike = np.float64) -> Array:
    return view(span["Address"], span["Bytes"], dtype).copy()


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class Progress:
    """One line on standard error that follows long work, and is cleared after it."""

    def __init__(self) -> None:
        self.began, self.width = time.monotonic(), 0

    def show(self, text: str) -> None:
        seconds = time.monotonic() - self.began
        if text and seconds > QUIET_SECONDS:
            line = f"{seconds:.0f} s {text}".ljust(self.width)
            self.width = len(line)
            print(line, end="\r", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.width:
            print(" " * self.width, end="\r", file=sys.stderr, flush=True)


class Request:
    """A command, with the memory and the functions that it lends to the engine."""

    def __init__(self, command: str) -> None:
        self.options: dict[str, str] = {}
        self.arrays: dict[str, dict[str, Any]] = {}
        self.body: dict[str, Any] = {
            "Command": command,
            "Options": self.options,
            "Arrays": self.arrays,
        }
        self._lent: list[Array] = []
        self._functions: list[Callable[[Array], Array]] = []

    def lend(self, values: Array) -> Span:
        """Keep a C-ordered array alive, and say where it is."""
        self._lent.append(values)
        address = values.__array_interface__["data"][0]
        return {"Address": address, "Bytes": values.nbytes}

    def offer(self, function: Callable[[Array], Array]) -> int:
        """Number a function from flat reals to flat reals, for the engine to call."""
        self._functions.append(function)
        return len(self._functions) - 1

    @contextmanager
    def send(self) -> Iterator[dict[str, Any]]:
        """Run the command, and give its reply, whose spans last until the block ends."""
        engine, notebook = library(), in_notebook()
        _close_abandoned(0)
        terminal = sys.stderr is not None and sys.stderr.isatty()
        self.body.update(Figures=notebook, Progress=notebook or terminal)
        handle = engine.anchored_open()
        _running[handle] = self
        try:
            engine.anchored_start(handle, json.dumps(self.body).encode())
            reply = self._serve(engine, handle)
            if "Error" in reply:
                kind = InputError if reply["BadInput"] else RuntimeError
                raise kind(reply["Error"])
            yield reply
        finally:
            _close(handle, PATIENCE_MS)

    def _serve(self, engine: ctypes.CDLL, handle: int) -> dict[str, Any]:
        event, progress = (ctypes.c_uint64 * 6)(), Progress()
        try:
            while True:
                engine.anchored_next(handle, event)
                kind, function, source, size, target, room = event[:]
                if kind == CALLBACK:
                    argument = view(source, size).copy()
                    view(target, room)[:] = self._functions[function](argument)
                elif kind == TICK:
                    progress.show(ctypes.string_at(source, size).decode())
                else:
                    reply: dict[str, Any] = json.loads(ctypes.string_at(source, size))
                    return reply
        finally:
            progress.clear()
