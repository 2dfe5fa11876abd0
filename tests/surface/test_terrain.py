"""The terrain's layers, against published values, SciPy and closed forms."""

import numpy as np
import pytest
from scipy import integrate, optimize

import talweg
from support import run_one
from support_probes import probe
from talweg.problems.surface.critical import KINDS


def critical(surface):
    found = probe("critical", surface, *np.ravel(talweg.load({"surface": surface, "runs": []}).surface.domain))
    points = np.column_stack([found["x"], found["y"]])
    return {name: np.array(sorted(points[found["kind"] == code].round(7).tolist())) for code, name in enumerate(KINDS)}


@pytest.mark.parametrize(
    ("surface", "minima", "saddles", "maxima"),
    [
        ("himmelblau", [(-3.779310, -3.283186), (-2.805118, 3.131313), (3, 2), (3.584428, -1.848127)], 4, 1),
        ("goldstein_price", [(-0.6, -0.4), (0, -1), (1.2, 0.8), (1.8, 0.2)], 4, 1),
        ("muller_brown", [(-0.558224, 1.441726), (-0.050011, 0.466694), (0.623499, 0.028038)], 2, 0),
        ({"formula": "x^4 + y^4 + 1"}, [(0, 0)], 0, 0),
        ({"formula": "sqrt(x^2 + y^2)"}, [(0, 0)], 0, 0),
        ({"formula": "x^3 - 3x y^2"}, [], 1, 0),
        ({"formula": "x + log(y)"}, [], 0, 0),
    ],
)
def test_critical_points_are_found_and_classified(surface, minima, saddles, maxima):
    found = critical(surface)
    assert found["minimum"] == pytest.approx(np.array(minima), abs=2e-6)
    assert (len(found["saddle"]), len(found["maximum"])) == (saddles, maxima)


def test_every_one_of_rastrigins_points_is_found():
    # Along one axis there are 11 minima and 10 maxima.
    assert [len(points) for points in critical("rastrigin").values()] == [11 * 11, 2 * 11 * 10, 10 * 10]


def test_beales_saddle():
    assert [0, 1] in critical("beale")["saddle"].tolist()


def test_the_field_points_downhill():
    field = probe("field", "rosenbrock", -2, 2, -1, 3)
    gradients = np.array([optimize.rosen_der(point) for point in np.column_stack([field["x"], field["y"]])])
    downhill = -gradients / np.linalg.norm(gradients, axis=1, keepdims=True)
    assert np.column_stack([field["dx"], field["dy"]]) == pytest.approx(downhill)


def test_the_flow_follows_scipys_stiff_solver():
    flow = probe("flow", "rosenbrock", -1.5, 2.5)
    times = np.r_[0, np.geomspace(1e-7, 60, 40_000)]
    exact = integrate.odeint(lambda point, _: -optimize.rosen_der(point), [-1.5, 2.5], times, rtol=1e-9)
    gaps = np.hypot(flow["x"][:, None] - exact[:, 0], flow["y"][:, None] - exact[:, 1]).min(axis=1)
    assert gaps.max() < 2e-3
    assert (flow["x"][-1], flow["y"][-1]) == pytest.approx((1, 1))


@pytest.mark.parametrize(
    ("surface", "near", "sharpness"),
    [("rosenbrock", (0, 0), 1001.6), ("himmelblau", (2, 2), 82.28), ("booth", (0, 0), 18)],
)
def test_gradient_descent_rests_below_the_stability_limit_and_not_above(surface, near, sharpness):
    flow = probe("flow", surface, *near)
    (limit,), minimum = flow["limit"], np.array([flow["x"][-1], flow["y"][-1]])
    assert limit == pytest.approx(2 / sharpness, rel=1e-4)
    ends = [run_one(surface, "sgd", (minimum + 1e-6).tolist(), 1000, lr=limit * by).path[-1] for by in (0.98, 1.02)]
    assert np.abs(ends[0] - minimum).max() < 2e-6 < 1e-3 < np.abs(ends[1] - minimum).max()


@pytest.mark.parametrize("surface", ["saddle", "quartic", "absolute"])
def test_there_is_no_limit_without_a_curved_minimum(surface):
    assert np.isnan(probe("flow", surface, 1, 0.5)["limit"])


def test_the_curvature_ellipse_is_a_contour_of_the_hessian():
    found, hessian = probe("curvature", "rosenbrock", 1, 1), optimize.rosen_hess([1.0, 1.0])
    assert found["eigenvalues"] == pytest.approx(np.linalg.eigvalsh(hessian)[::-1])
    assert found["condition"] == pytest.approx(np.linalg.cond(hessian))
    outline = np.column_stack([found["x"], found["y"]])
    assert np.einsum("ni,ij,nj->n", outline, hessian, outline) == pytest.approx(found["eigenvalues"][1])


def test_the_error_of_finite_differences_is_taylors_remainder():
    # For x³ at 1, forward differences are off by 3h + h², and central ones by h².
    found = probe("differences", {"formula": "x^3 + y"}, 1, 0, 1, 0.1, 2, 0.1)
    assert found["error"][:2] == pytest.approx([0.31, 0.01])
    assert found["forward"][0] > 1e4 * found["forward"].min() < found["forward"][-1]
    step = run_one("x^3 + y", "sgd", [1, 0], 1, lr=1, gradient="forward", h=0.1).path[1]
    assert step == pytest.approx([1 - 3.31, -1])
