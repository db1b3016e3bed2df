"""Python and the command line are one product."""

import inspect
import json
import re

import anchored
import numpy as np
import pandas as pd
import pytest


def test_every_option_exists_in_both(command):
    listing = command("--help").split("Available Commands:")[1].split("\n\n")[0]
    names = set(re.findall(r"^  (\w+)", listing, re.MULTILINE)) - {"help", "completion"}
    assert {"fit", "solve", "predict"} <= names
    for name in names:
        usage = command(f"{name} --help").split("Usage:\n")[1]
        flags = re.findall(r"^ {6}--([\w-]+)", usage, re.MULTILINE)
        arguments = re.findall(r"[A-Z]+", usage.splitlines()[0])
        expected = {word.lower().replace("-", "_") for word in flags + arguments}
        function = getattr(anchored, name)
        assert set(inspect.signature(function).parameters) == expected - {"json"}
        assert all(
            f" {keyword}: " in function.__doc__ for keyword in expected - {"json"}
        )


@pytest.mark.parametrize(
    ("name", "drawn", "flags", "keywords"),
    [
        ("fit", "--complex --noise gaussian:0.05", "--seed 3", {"seed": 3}),
        ("fit", "--sparsity 3", "--sparsity 3", {"sparsity": 3}),
        ("solve", "--noise gaussian:0.01", "--budget 0.0123", {"budget": 0.0123}),
    ],
)
def test_same_bits_and_fields(command, name, drawn, flags, keywords):
    command(f"simulate --model square --dim 20 {drawn} --out p")
    data = "--design p/design.npy --obs p/obs.npy --model square --threads 2"
    fields = json.loads(command(f"{name} {data} {flags} --out x.npy --json"))
    for design, obs in [
        ("p/design.npy", "p/obs.npy"),
        (np.load("p/design.npy"), np.load("p/obs.npy")),
    ]:
        r = getattr(anchored, name)(design, obs, model="square", threads=2, **keywords)
        assert np.array_equal(r.x, np.load("x.npy"))
        assert r.to_dict() | {"seconds": 0} == fields | {"seconds": 0}


def test_frames_in_memory_are_the_files(command):
    command("simulate --masks 6 --size 16 --out p")
    command(
        "fit --masks p/masks.npy --obs p/obs.npy --model square --dark 0 --out x.npy"
    )
    p = anchored.simulate(masks=6, size=16)
    frames = p.obs.copy()
    r = anchored.fit(obs=p.obs, masks=p.masks, model="square", dark=0)
    assert np.array_equal(r.x, np.load("x.npy"))
    assert np.array_equal(p.obs, frames)


def test_a_frame_is_its_csv_and_models_travel_both_ways(command):
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(
        {"dose": rng.uniform(size=90), "site, town": rng.choice(["b", "a", "c"], 90)}
    )
    frame["count"] = rng.poisson(np.exp(1 + frame.dose + (frame["site, town"] == "b")))
    frame.to_csv("t.csv", index=False)
    fields = json.loads(
        command("fit t.csv --target count --model exp --save cli.json --json")
    )
    r = anchored.fit(
        frame, target="count", model="exp", features=["dose", "site, town"]
    )
    assert r.coefficients == fields["coefficients"]
    r.save("python.json")
    printed = np.array(command("predict python.json t.csv").split(), float)
    assert np.array_equal(r.predict(frame), printed)
    assert np.array_equal(anchored.predict("cli.json", "t.csv"), printed)
    assert np.array_equal(anchored.load("cli.json").x, r.x)
    with pytest.raises(anchored.InputError, match="overwrite"):
        anchored.predict("cli.json", frame, out="cli.json")


def test_plan_diagnose_and_sweep(command):
    fields = json.loads(command("plan --model square --dim 50 --trials 0 --json"))
    assert anchored.plan(model="square", dim=50, trials=0).to_dict() == fields
    p = anchored.simulate(model="square", dim=10, delta=0.95)
    r = anchored.diagnose(
        p.design, p.obs, model="square", anchor=p.anchor, truth=p.truth
    )
    assert r.delta == pytest.approx(0.95)
    r = anchored.sweep(
        model="linear", dim=4, ratio=[4, 8], delta=0.9, trials=1, out="m.csv"
    )
    assert [cell["ratio"] for cell in r.cells] == [4, 8]
