import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the wheel's own command line, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    program = Path(sysconfig.get_path("scripts"), "anchored")

    def run(line):
        done = subprocess.run(
            [program, *line.split()], capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def problem():
    """A design and an unknown."""
    rng = np.random.default_rng(1)
    return rng.standard_normal((120, 8)), rng.standard_normal(8)
