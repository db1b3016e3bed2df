"""Runs a ptychography package on a case of measured.py until it reaches a score, or its time is up.

    ptychography.py FOLDER CASE PEER START TARGET SECONDS

START is `guess` for the probe that comes with the set, or `own`; pty-chi has none of its own.
It prints the score after each epoch, and the seconds of reconstruction until then. Imports,
set-up and scoring are not timed. Each peer has the best of the few settings that were tried.
"""

import contextlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import measured
import numpy as np
from measured import Array

# A peer gives one function that runs an epoch, and one that scores what it has.
Run = tuple[Callable[[], object], Callable[[], float]]
SIDE, MODES = 128, 3
GUESSES = "guess" in sys.argv[4:5]
# The far-field set has no geometry, so any will do that gives pixels of this size.
WAVELENGTH, DISTANCE, PIXEL = 1e-10, 1.0, 1e-8
CAMERA_PIXEL = WAVELENGTH * DISTANCE / (SIDE * PIXEL)


def first_probe(case: Any) -> Array:
    """The probe that comes with the set, which the product is not given, and faint further modes."""
    guess = (
        case["guess"]
        * np.sqrt(case["frames"].sum((1, 2)).mean())
        / np.linalg.norm(case["guess"])
    )
    across = np.linspace(-1, 1, SIDE)
    return np.array(
        [guess, 0.4 * guess * across, 0.4 * guess * across[:, None]][:MODES],
        np.complex64,
    )


def score_arrays(case: Any, x: Array, probe: Array, corners: Array) -> float:
    """Scores at the best scale, since the packages normalise their transforms differently."""
    probe = probe * np.sqrt(
        case["frames"].sum((1, 2)).mean() / mean_energy(x, probe, corners)
    )
    return measured.score_scan(
        case, x, {"probe": probe, "positions": corners, "background": 0}
    )


def mean_energy(x: Array, probe: Array, corners: Array) -> float:
    light = (abs(probe) ** 2).sum(0)
    return float(
        np.mean(
            [(light * abs(measured.window(x, c, SIDE)) ** 2).sum() for c in corners]
        )
    )


def ptychi(case: Any, _folder: Path) -> Run:
    from ptychi import api
    from ptychi.api.task import PtychographyTask

    options = api.RPIEOptions()
    options.data_options.fft_shift = False
    options.object_options.pixel_size_m = PIXEL
    options.probe_position_options.optimizable = False
    options.object_options.step_size = options.probe_options.step_size = 1
    options.reconstructor_options.default_device = api.Devices.CPU
    options.reconstructor_options.batch_size = 1
    places, side = case["places"], 480
    task = PtychographyTask(
        options,
        diffraction_data=case["frames"].astype(np.float32),
        object_data=np.ones((1, side, side), np.complex64),
        probe_data=first_probe(case)[None],
        probe_position_y_px=places[:, 0],
        probe_position_x_px=places[:, 1],
    )

    def score() -> float:
        x, probe = (
            task.get_data_to_cpu(name, as_numpy=True)[0] for name in ("object", "probe")
        )
        return min(
            score_arrays(case, x, probe, places + (side - SIDE) / 2 + half)
            for half in (0, 0.5)
        )

    return lambda: task.run(1), score


def ptylab(case: Any, folder: Path) -> Run:
    import PtyLab

    path = folder / "ptylab.hdf5"
    with h5py.File(path, "w") as file:
        file["ptychogram"] = np.fft.fftshift(case["frames"], axes=(1, 2)).astype(
            np.float32
        )
        file["encoder"], file["wavelength"], file["zo"] = (
            case["places"] * PIXEL,
            WAVELENGTH,
            DISTANCE,
        )
        file["dxd"], file["entrancePupilDiameter"] = CAMERA_PIXEL, 40 * PIXEL
    data, state, settings, monitor, _ = PtyLab.easyInitialize(
        path, operationMode="CPM", dummyMonitor=True
    )
    state.npsm, settings.gpuSwitch, settings.positionOrder = MODES, False, "random"
    state.initializeObjectProbe()
    if GUESSES:
        state.probe[0, 0, :, 0] = first_probe(case)
    engine = PtyLab.Engines.mPIE(state, data, settings, monitor)
    engine.numIterations = 1
    engine.betaObject = engine.betaProbe = 0.25

    def epoch() -> None:
        for _ in engine.reconstruct() or ():
            pass

    return epoch, lambda: score_arrays(
        case, state.object[0, 0, 0, 0], state.probe[0, 0, :, 0], state.positions
    )


def cdtools(case: Any, folder: Path) -> Run:
    import cdtools as package
    import torch

    frames, count = (
        np.concatenate([case["frames"], case["held"]]).astype(np.float32),
        len(case["frames"]),
    )
    places = np.c_[
        np.concatenate([case["places"], case["held_places"]]), np.zeros(len(frames))
    ].astype(np.float32)
    near = "guess" not in case
    if near:
        data = package.datasets.Ptycho2DDataset.from_cxi(str(folder / "nearfield.cxi"))
        data.patterns, data.translations = (
            torch.as_tensor(frames),
            torch.as_tensor(-places),
        )
        model = package.models.FancyPtycho.from_dataset(
            data,
            n_modes=1,
            near_field=True,
            propagation_distance=3.65e-3,
            obj_padding=10,
        )
    else:
        basis = np.array([[0, -CAMERA_PIXEL], [-CAMERA_PIXEL, 0], [0, 0]], np.float32)
        data = package.datasets.Ptycho2DDataset(
            -places[:, [1, 0, 2]] * PIXEL,
            np.fft.fftshift(frames, axes=(1, 2)),
            wavelength=WAVELENGTH,
            detector_geometry={"basis": basis, "distance": DISTANCE},
        )
        model = package.models.FancyPtycho.from_dataset(
            data, n_modes=MODES, obj_padding=10
        )
        if GUESSES:
            model.probe.data = torch.as_tensor(first_probe(case)) / model.probe_norm
    model.translation_offsets.requires_grad = model.weights.requires_grad = False
    rate = 0.02 if near else 0.005
    epochs = model.Adam_optimize(
        10**6, data, batch_size=10, lr=rate, subset=list(range(count)), thread=False
    )

    def score() -> float:
        with torch.no_grad():
            held = torch.arange(count, len(frames))
            intensities = model.forward(held, data.translations[held]).numpy()
        return measured.misfit(
            case, intensities if near else np.fft.ifftshift(intensities, axes=(1, 2))
        )

    return lambda: next(epochs), score


def race(run: Run, target: float, limit: float) -> dict[str, list[float]]:
    epoch, score = run
    spent = 0.0
    scores: list[float] = []
    seconds: list[float] = []
    while min(scores, default=1.0) > target and spent < limit:
        began = time.perf_counter()
        epoch()
        spent += time.perf_counter() - began
        scores.append(score())
        seconds.append(spent)
    return {"scores": scores, "seconds": seconds}


if __name__ == "__main__":
    os.environ["MPLBACKEND"] = "agg"
    where, name, peer = (
        Path(sys.argv[1]),
        sys.argv[2],
        {"pty-chi": ptychi, "PtyLab": ptylab, "cdtools": cdtools},
    )
    with contextlib.redirect_stdout(sys.stderr):
        result = race(
            peer[sys.argv[3]](dict(np.load(where / f"{name}.npz")), where),
            *map(float, sys.argv[5:7]),
        )
    print(json.dumps(result))
