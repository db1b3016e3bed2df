"""Time SciPy's unitary FFT of a ROWS x COLS frame, in place on one thread."""

import json
import sys
import time

import numpy as np
from scipy import fft


def main() -> None:
    rows, cols = map(int, sys.argv[1:])
    rng = np.random.default_rng(0)
    data = rng.normal(size=(rows, cols)) + 1j * rng.normal(size=(rows, cols))
    transform = fft.fft if rows == 1 else fft.fft2
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.3:
        began = time.perf_counter()
        data = transform(data, norm="ortho", overwrite_x=True, workers=1)
        times.append(time.perf_counter() - began)
    print(json.dumps({"seconds": min(times)}))


if __name__ == "__main__":
    main()
