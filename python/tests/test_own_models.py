"""Operators, links and oracles written in Python."""

import anchored
import numpy as np
import pytest
from scipy.optimize import least_squares
from scipy.sparse.linalg import LinearOperator, aslinearoperator

LEAKY = anchored.Link(
    lambda z: np.maximum(z - 0.3, z / 5), lambda z: np.where(z > 0.375, 1, 0.2)
)


@pytest.mark.parametrize("is_complex", [False, True])
def test_an_operator(is_complex):
    p = anchored.simulate(model="square", dim=12, complex=is_complex)
    operator = aslinearoperator(p.design)
    r = anchored.fit(operator, p.obs, model="square")
    assert abs(np.vdot(r.x, p.truth)) == pytest.approx(1, abs=1e-5)
    assert r.predict(operator) == pytest.approx(p.obs, abs=1e-4)


def test_a_link_with_a_corner(problem):
    design, x = problem
    obs = LEAKY.value(design @ x)
    r = anchored.fit(design, obs, model=LEAKY)
    assert r.verdict == "exact" and r.x == pytest.approx(x, abs=1e-5)
    assert r.predict(design) == pytest.approx(obs, abs=1e-4)
    s = anchored.solve(design, obs, model=LEAKY)
    assert s.status == "optimal" and s.x == pytest.approx(x, abs=1e-3)
    with pytest.raises(anchored.InputError, match="pickle"):
        r.save("unwritten.json")


def test_a_link_is_called_on_whole_arrays(problem):
    design, x = problem
    sizes = []

    def value(z):
        sizes.append(z.size)
        return z + np.hypot(1, z)

    obs = value(design @ x) + 0.05 * np.random.default_rng(3).standard_normal(120)
    link = anchored.Link(value, lambda z: 1 + z / np.hypot(1, z))
    r = anchored.fit(design, obs, model=link, noise="gaussian")
    assert len(sizes) < 500 and min(sizes) > 10
    assert r.x == pytest.approx(
        least_squares(lambda v: value(design @ v) - obs, x).x, abs=1e-5
    )


@pytest.mark.parametrize(
    "link",
    [
        anchored.Link(np.square, lambda z: z),
        anchored.Link(np.tanh, lambda z: np.cosh(z) ** -2),
    ],
)
def test_a_wrong_slope_or_curvature_is_refused(problem, link):
    with pytest.raises(anchored.InputError, match="not convex, or its slope"):
        anchored.fit(problem[0], np.ones(120), model=link)


def test_an_oracle(problem):
    beacons, x = problem[0][:30, :3], problem[1][:3] / 4

    def distances(v):
        lengths = np.linalg.norm(v - beacons, axis=1)
        return lengths, (v - beacons) / lengths[:, None]

    oracle, obs = anchored.Oracle(distances, dim=3), distances(x)[0]
    r = anchored.fit(oracle, obs)
    assert r.model == "oracle" and r.x == pytest.approx(x, abs=1e-5)
    s = anchored.solve(oracle, obs)
    assert s.status == "optimal" and s.x == pytest.approx(x, abs=1e-4)


@pytest.mark.parametrize("part", ["operator", "link", "oracle"])
def test_an_exception_stops_the_work_and_comes_back(problem, part, tmp_path):
    design, x = problem
    failure, calls = ZeroDivisionError("mine"), []

    def failing(result):
        calls.append(1)
        if len(calls) >= 3:
            raise failure
        return result

    keywords = {
        "operator": {
            "design": LinearOperator(
                design.shape, lambda v: failing(design @ v), design.T.dot, dtype=float
            ),
            "model": "square",
        },
        "link": {
            "design": design,
            "model": anchored.Link(lambda z: failing(z * z), lambda z: 2 * z),
        },
        "oracle": {
            "design": anchored.Oracle(
                lambda v: failing(
                    ((design @ v) ** 2, 2 * (design @ v)[:, None] * design)
                ),
                8,
            )
        },
    }[part]
    with pytest.raises(ZeroDivisionError) as caught:
        anchored.fit(obs=(design @ x) ** 2, out=tmp_path / "x.npy", **keywords)
    assert caught.value is failure and len(calls) == 3
    assert not list(tmp_path.iterdir())


def test_a_result_of_the_wrong_shape_is_refused():
    with pytest.raises(anchored.InputError, match=r"shape \(2, 5\), and not \(5, 2\)"):
        anchored.fit(
            anchored.Oracle(lambda x: (np.ones(5), np.ones((2, 5))), 2), np.ones(5)
        )
