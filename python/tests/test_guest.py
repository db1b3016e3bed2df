"""The package shares its process well."""

import io
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import anchored
import numpy as np
import pytest


def recover(seed):
    p = anchored.simulate(model="square", dim=10, seed=seed)
    return anchored.fit(p.design, p.obs, model="square", threads=1).x


class InterruptingTerminal(io.StringIO):
    """Has another thread press Ctrl-C, once progress shows."""

    def isatty(self):
        return True

    def write(self, text):
        if not self.getvalue():
            threading.Timer(0.1, self.press).start()
        return super().write(text)

    def press(self):
        os.kill(os.getpid(), signal.SIGINT)


def test_long_work_shows_progress_and_ends_at_ctrl_c(monkeypatch, tmp_path):
    terminal = InterruptingTerminal()
    monkeypatch.setattr(sys, "stderr", terminal)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        anchored.sweep(model="square", dim=30, trials=500, out=tmp_path / "map.csv")
    signal.signal(signal.SIGINT, before)
    assert "trial" in terminal.getvalue()
    assert recover(0).shape == (10,)


def test_threads_and_spawned_processes():
    alone = [recover(seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(recover, range(8))), alone)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert np.array_equal(pool.submit(recover, 0).result(), alone[0])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_process_forked_after_first_use_raises():
    recover(0)
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool,
        pytest.raises(RuntimeError, match="forked"),
    ):
        pool.submit(recover, 0).result(timeout=60)
