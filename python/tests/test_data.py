"""The arrays that people have, the results that they get, and their mistakes."""

import pickle
import tracemalloc

import anchored
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

FORMS = {
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=0)[::2],
    "backwards": lambda a: a[::-1].copy()[::-1],
    "big-endian": lambda a: a.astype(">f8"),
    "unaligned": lambda a: np.frombuffer(b"." + a.tobytes(), offset=1).reshape(a.shape),
    "list": np.ndarray.tolist,
    "pandas": lambda a: pd.DataFrame(a) if a.ndim == 2 else pd.Series(a),
    "nullable": lambda a: (pd.DataFrame(a) if a.ndim == 2 else pd.Series(a)).astype(
        "Int64"
    ),
    "csc": lambda a: sparse.csc_matrix(a.reshape(len(a), -1)),
    "coo": sparse.coo_array,
} | {t: lambda a, t=t: a.astype(t) for t in ["i1", "i8", "f2", "f4", "g", "O"]}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_an_array(form):
    rng = np.random.default_rng(0)
    design = rng.integers(-5, 6, (40, 3)) * 1.0
    obs = design @ [3, -2, 1] + rng.integers(-2, 3, 40)
    r = anchored.fit(form(design), form(obs), model="linear", noise="gaussian")
    assert r.x == pytest.approx(np.linalg.lstsq(design, obs, rcond=None)[0], abs=1e-5)


@pytest.mark.parametrize("form", [np.complex64, np.asfortranarray, sparse.csr_array])
def test_complex_designs(form):
    p = anchored.simulate(model="square", dim=10, complex=True)
    r = anchored.fit(form(p.design), p.obs, model="square")
    assert abs(np.vdot(r.x, p.truth)) == pytest.approx(1, abs=1e-5)


def test_a_design_is_borrowed():
    design = np.random.default_rng(0).standard_normal((20000, 50))
    design.flags.writeable = False
    obs, before = design.sum(axis=1), design.tobytes()
    tracemalloc.start()
    anchored.fit(design, obs, model="linear")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < design.nbytes / 10
    assert design.tobytes() == before


def test_gaps_are_dropped_from_a_copy(problem):
    design, x = problem
    obs = np.ma.masked_array(design @ x, np.arange(120) == 9)
    obs.data[9], design[4, 1] = 1e6, np.nan
    before = design.tobytes(), obs.data.tobytes()
    with pytest.warns(anchored.DataWarning, match="dropped 2 rows"):
        r = anchored.fit(design, obs, model="linear", drop_missing=True)
    assert r.x == pytest.approx(x)
    assert (design.tobytes(), obs.data.tobytes()) == before


@pytest.mark.filterwarnings("error")
def test_categories_of_numbers_are_labels():
    frame = pd.DataFrame({"g": pd.Categorical([3, 1, 2] * 4), "y": [7.0, 1.0, 9.0] * 4})
    r = anchored.fit(frame, target="y")
    assert [c["name"] for c in r.coefficients] == ["intercept", "g=2", "g=3"]
    assert r.predict({"g": [2, 1]}) == pytest.approx([9, 1])


def test_a_result_prints_shows_and_pickles(problem):
    design, x = problem
    r = anchored.fit(design, np.column_stack([design @ x, design @ -x]), model="linear")
    assert r.x == pytest.approx(np.column_stack([x, -x]))
    assert "exact" in str(r) and "--" not in str(r)
    assert "<figure>" in r.to_html() and "exact" in r._repr_html_()
    again = pickle.loads(pickle.dumps(r))
    assert (str(again), again.to_html()) == (str(r), r.to_html())
    assert again.predict(design) == pytest.approx(design @ r.x)


def test_an_unproven_result_warns_at_the_callers_line(problem):
    design, _ = problem
    with pytest.warns(anchored.TrustWarning, match="infeasible") as caught:
        r = anchored.solve(design, -np.ones(120), model="square", anchor=np.ones(8))
    assert not r.trusted and caught[0].filename == __file__


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"obs": np.ones(7)}, r"`design` has 120 rows \(120 x 8\), but `obs` has 7"),
        (
            {"obs": np.full(120, np.nan)},
            r"row 1, column 1 \(counted from 1\).*drop_missing=True",
        ),
        ({"design": np.full((120, 2), np.inf)}, "`design`: row 1, column 1"),
        ({"obs": None}, "obs="),
        ({"design": None, "obs": None}, "a data frame or its file"),
        ({"target": "y"}, "a data frame or its file"),
        ({"model": np.exp}, "anchored.Link"),
        ({"obs": ["a"] * 120}, "`obs`.* is not a number"),
        ({"design": [[1, 2], [3]]}, "`design` is no array"),
        ({"design": np.empty((0, 3))}, "`design` is empty"),
        ({"design": np.ones((2, 3, 4))}, "matrix"),
        ({"design": object()}, "`design` must hold numbers"),
        ({"design": "absent.npy"}, "absent.npy"),
        ({"model": "squared"}, "`model` takes one of"),
        ({"max_iter": -1}, "`max_iter` cannot be"),
        ({"tol": {}}, "`tol` cannot be a dict"),
        ({"anchor": np.ones(3)}, "`anchor` has the shape 3"),
    ],
)
def test_bad_input_is_told_in_pythons_terms(problem, change, message):
    design, x = problem
    with pytest.raises(anchored.InputError, match=message) as caught:
        anchored.fit(
            **{"design": design, "obs": design @ x, "model": "linear"} | change
        )
    assert isinstance(caught.value, ValueError) and "--" not in str(caught.value)
