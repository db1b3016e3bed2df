"""The measured imaging sets: their inputs without the held-out frames, and their scores.

    measured.py prepare DATA FOLDER   prints each case's name and the flags of `anchored fit`
    measured.py score FOLDER CASE     scores FOLDER/x.npy and FOLDER/instrument.npz

The scores follow the formulas of docs/imaging.md, and share no code with the product.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.fft
import scipy.io
import tifffile
from numpy.typing import NDArray

Array = NDArray[Any]
FRAMES = "entry_1/instrument_1/detector_1/data"
TRANSLATION = "entry_1/sample_1/geometry_1/translation"
MICROSCOPE = ["--model", "abs", "--na", "0.1", "--pixel", "1.845um"]


def dft(x: Array) -> Array:
    return np.asarray(scipy.fft.fft2(x, norm="ortho"))


def idft(x: Array) -> Array:
    return np.asarray(scipy.fft.ifft2(x, norm="ortho"))


def split(
    folder: Path, name: str, frames: Array, places: Array, held: Array, **more: Array
) -> list[str]:
    """Saves a case, and returns the flag of its training frames."""
    path = folder / f"{name}.npz"
    arrays = {
        "frames": frames[~held],
        "places": places[~held],
        "held": frames[held],
        "held_places": places[held],
    }
    np.savez(path, **arrays, **more, allow_pickle=False)
    return ["--obs", f"{path}:frames"]


def prepare_nearfield(data: Path, folder: Path) -> list[str]:
    copy = folder / "nearfield.cxi"
    shutil.copyfile(data / "nearfield/p25.cxi", copy)
    held = np.arange(200) % 10 == 5
    with h5py.File(copy, "r+") as file:
        frames, translation = file[FRAMES][()], file[TRANSLATION][()]
        sound = file["entry_1/instrument_1/detector_1/mask"][()] == 0
        for name, values in (FRAMES, frames), (TRANSLATION, translation):
            del file[name]
            file[name] = values[~held]
    split(folder, "nearfield", frames, translation[:, :2], held, sound=sound)
    return ["--obs", str(copy), "--focus", "3.65mm"]


def prepare_blood(data: Path, folder: Path) -> dict[str, list[str]]:
    def table(name: str) -> Array:
        return np.loadtxt(data / "blood" / name, delimiter=",", skiprows=1)

    def stack(name: str) -> Array:
        return np.asarray(
            scipy.io.loadmat(data / "blood" / name)["imlow_HDR"].transpose(2, 0, 1)
        )

    green, leds, turn = (
        stack("bloodsmear_green.mat"),
        table("green_leds.csv"),
        np.deg2rad(2),
    )
    rotation = np.array(
        [
            [np.cos(turn), np.sin(turn), 0],
            [-np.sin(turn), np.cos(turn), 0],
            [0, 0, 1.04],
        ]
    )
    light = ["--wavelength", "532nm", "--defocus", "10um"]
    cases = {}
    for name, frames, flag, places, flags in (
        (
            "green-windows",
            green,
            "--windows",
            table("green_windows.csv"),
            [*light, "--size", "512"],
        ),
        ("green-leds", green, "--leds", leds, light),
        ("green-misplaced", green, "--leds", leds @ rotation + [0.0005, 0, 0], light),
        (
            "aberrated",
            stack("blood_aberration.mat"),
            "--windows",
            table("windows.csv"),
            ["--wavelength", "630nm", "--size", "512"],
        ),
    ):
        frames_flag = split(folder, name, frames, places, np.arange(225) % 10 == 7)
        cases[name] = [
            *frames_flag,
            flag,
            f"{folder / name}.npz:places",
            *MICROSCOPE,
            *flags,
        ]
    return cases


def prepare(data: Path, folder: Path) -> dict[str, list[str]]:
    siemens = np.load(data / "siemens/siemens.npz")
    scan = split(
        folder,
        "siemens",
        siemens["frames"],
        siemens["scan"],
        np.arange(516) % 10 == 5,
        guess=siemens["probe"],
    )
    planes = tifffile.imread(data / "psf/psf.tif")[:, 64:192, 64:192]
    psf = split(
        folder, "psf", planes, (np.arange(25) - 12) * 300e-9, np.arange(25) % 5 == 1
    )
    flats = ",".join(str(data / f"hologram/bg0{i}.jpg") for i in (1, 2, 3))
    hologram = [
        "--obs",
        str(data / "hologram/image01.jpg"),
        "--flat",
        flats,
        "--tv",
        "auto",
    ]
    support = np.zeros((1024, 1024), np.uint8)
    support[384:640, 384:640] = 1
    np.save(folder / "support.npy", support)
    return {
        "siemens": [
            *scan,
            "--windows",
            f"{folder}/siemens.npz:places",
            "--probe",
            "auto",
            "--model",
            "square",
        ],
        "nearfield": prepare_nearfield(data, folder),
        **prepare_blood(data, folder),
        "psf": [
            *psf,
            "--defocus",
            f"{folder}/psf.npz:places",
            *["--na", "0.85", "--wavelength", "520nm", "--pixel", "130nm"],
        ],
        "hologram": [
            *hologram,
            *[
                "--wavelength",
                "660nm",
                "--index",
                "1.33",
                "--pixel",
                "0.0851um",
                "--distance",
                "17um",
            ],
        ],
        "cdi": [
            "--obs",
            str(data / "cdi/planar_data.tif"),
            "--support",
            f"{folder}/support.npy",
            "--model",
            "square",
        ],
    }


def held_positions(case: Any, positions: Array) -> Array:
    """Takes the held-out places through the affine map that best fits the others."""

    def terms(places: Array) -> Array:
        across = places[:, :2] - case["places"][:, :2].mean(0)
        if places.shape[1] == 3:
            across = places[:, :2] / np.linalg.norm(places, axis=1, keepdims=True)
        return np.c_[across, np.ones(len(places))]

    return np.asarray(
        terms(case["held_places"])
        @ np.linalg.lstsq(terms(case["places"]), positions, rcond=1e-12)[0]
    )


def window(x: Array, position: Array, side: int) -> Array:
    row, col = np.clip(np.round(position).astype(int), 0, np.array(x.shape) - side)
    return np.asarray(x[row : row + side, col : col + side])


def score_scan(case: Any, x: Array, instrument: Any) -> float:
    side, spectra, model = case["held"].shape[-1], dft(instrument["probe"]), []
    frequencies = np.fft.fftfreq(side)
    for position in held_positions(case, instrument["positions"]):
        down, across = position - np.round(position)
        ramp = np.exp(
            -2j * np.pi * (frequencies[:, None] * down + frequencies * across)
        )
        field = dft(idft(spectra * ramp) * window(x, position, side))
        if "transfer" in instrument:
            field = idft(field * instrument["transfer"] / ramp)
        model.append((abs(field) ** 2).sum(0) + instrument["background"])
    return misfit(case, np.array(model))


def misfit(case: Any, intensities: Array) -> float:
    sound, measured = case.get("sound", True), np.sqrt(case["held"].astype(float))
    return float(
        np.linalg.norm(sound * (np.sqrt(intensities) - measured))
        / np.linalg.norm(sound * measured)
    )


def score_microscope(case: Any, x: Array, instrument: Any) -> float:
    spectrum, scores = np.fft.fftshift(dft(x)), []
    for position, measured in zip(
        held_positions(case, instrument["positions"]), case["held"], strict=True
    ):
        field = idft(
            np.fft.ifftshift(
                instrument["pupil"] * window(spectrum, position, len(measured))
            )
        )
        model = np.sqrt(abs(field) ** 2 + instrument["background"])
        gain = (model * measured).sum() / (model**2).sum()
        scores.append(
            np.linalg.norm(gain * model - measured) / np.linalg.norm(measured)
        )
    return float(np.mean(scores))


def score_psf(case: Any, x: Array) -> float:
    frequencies = np.fft.fftshift(np.fft.fftfreq(128, 130e-9))
    axial = np.sqrt(
        np.maximum(520e-9**-2 - frequencies[:, None] ** 2 - frequencies**2, 0)
    )
    fields = dft(x * np.exp(2j * np.pi * axial * case["held_places"][:, None, None]))
    gap = np.fft.fftshift(abs(fields) ** 2, axes=(1, 2)) - case["held"]
    return float(
        np.linalg.norm(gap - gap.mean()) / np.linalg.norm(case["held"] - 248.0)
    )


def ripple(x: Array) -> float:
    rows, cols = np.indices(x.shape)
    distance = np.hypot(rows - 284, cols - 257)
    around = x[(distance >= 40) & (distance <= 200)]
    if abs(x[distance < 10] / around.mean() - 1).max() < 1:
        sys.exit("the sphere is gone")
    return float(around.std() / abs(around.mean()))


def score(folder: Path, name: str) -> float | None:
    x, instrument = np.load(folder / "x.npy"), dict(np.load(folder / "instrument.npz"))
    if name in ("hologram", "cdi"):
        return ripple(x) if name == "hologram" else None
    case = dict(np.load(folder / f"{name}.npz"))
    if name == "psf":
        return score_psf(case, x)
    return (score_microscope if "pupil" in instrument else score_scan)(
        case, x, instrument
    )


if __name__ == "__main__":
    if sys.argv[1] == "prepare":
        print(
            json.dumps(
                [
                    {"name": k, "flags": v}
                    for k, v in prepare(Path(sys.argv[2]), Path(sys.argv[3])).items()
                ]
            )
        )
    else:
        print(json.dumps(score(Path(sys.argv[2]), sys.argv[3])))
