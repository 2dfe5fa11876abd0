"""The domain that a surface gets when none is given."""

import numpy as np
import pytest

import talweg
from support import compiling_nothing
from talweg.problems import problem_classes
from talweg.problems.surface.catalogue import ADDED


def chosen(formula):
    return talweg.load({"surface": {"formula": formula}, "runs": []}).surface.domain


def holds(domain, point):
    low, high = np.transpose(domain)
    return np.all((low < point) & (point < high))


@pytest.mark.parametrize(
    "formula",
    [
        *["x^2 + y^2", "x^4 + y^4", "|x| + |y|", "(1-x)^2 + 100(y-x^2)^2", "1e-6 (x^2 + 1e6 y^2)", "1 - e^(-x^2-y^2)"],
        *["sin x + cos y", "x^2 + y^2 - 10cos(2pi x) + 0.01x", "-20exp(-0.2sqrt(0.5(x^2 + y^2)))"],
        *["3", "x + y", "x^2 - y^2", "x^3 - 3x + y^2", "x sin x + y^2", "exp(x) + y^2", "exp(-x) + (y - x)^2"],
        *["tan x + y^2", "1/(x y)", "-1/(x^2 + y^2)", "f(x, y) = sqrt(-1 - x^2)", "exp(exp(exp(x^2 + y^2)))"],
    ],
)
def test_ordinary_and_unbounded_functions_keep_the_usual_domain(formula):
    assert chosen(formula) == ((-3, 3), (-3, 3))


@pytest.mark.parametrize(
    ("formula", "points", "scale"),
    [
        ("(x-50)^2 + (y+120)^2", [(50, -120)], 120),
        ("|x-50| + |y+120|", [(50, -120)], 120),
        ("(x-50)^2 - (y+120)^2", [(50, -120)], 120),
        ("(50-x)^2 + 100(y-x^2)^2", [(50, 2500)], (50, 2500)),
        ("(x-0.001)^2 + (y+0.002)^2", [(0.001, -0.002)], 0.002),
        ("(x/1e6 - 1)^2 + (1000y - 1)^2", [(1e6, 1e-3)], (1e6, 1e-3)),
        ("-exp(-1e6(x^2 + y^2))", [(0, 0)], 1e-3),
        ("-exp(-(x^2 + y^2)/1e6)", [(0, 0)], 1e3),
        ("1 - exp(-(x-50)^2 - (y-20)^2)", [(50, 20)], 1),
        ("sin(1000x) + sin(1000y)", [(-np.pi / 2000, -np.pi / 2000)], 2e-3),
        ("(x^2+y-11)^2 + (x+y^2-7)^2", [(3, 2), (-2.81, 3.13), (-3.78, -3.28), (3.58, -1.85)], 4),
        ("x - 100log(x) + y - 20log(y)", [(100, 20)], 100),
        ("sqrt(x - 100) + y^2", [(100, 0)], 100),
    ],
)
def test_the_domain_shows_the_features_at_their_own_scale(formula, points, scale):
    domain = chosen(formula)
    assert all(holds(domain, np.array(point)) for point in points)
    widths = np.ptp(domain, axis=1) / scale
    assert np.all((widths > 1) & (widths < 12))


def test_what_has_no_value_is_left_out():
    assert chosen("x log x + y^2") == ((0, 3), (-3, 3))


def test_runs_reach_a_distant_minimum():
    [run] = talweg.run({"surface": {"formula": "(x-50)^2 + (y+120)^2"}, "runs": ["sgd"]}).runs
    assert run.status == "converged"
    assert run.path[-1] == pytest.approx([50, -120])


def test_python_functions_and_files_get_a_domain_that_holds_their_start(tmp_path):
    (tmp_path / "far.toml").write_text('formula = "(w - t)^2 + (b - 9)^2"\nstart = [900, 0]\ntable = {t = [30, 50]}')
    try:
        talweg.add_surfaces(tmp_path)
        talweg.add_surface("far_python", lambda x, y: (x - 9) ** 2 + (y - 40) ** 2, start=[900, 0])
        for name in ("far", "far_python"):
            domain = talweg.load({"surface": name}).surface.domain
            assert holds(domain, np.array([(40, 9) if name == "far" else (9, 40), (900, 0)]))
    finally:
        ADDED.pop("far", None)
        ADDED.pop("far_python", None)


def test_only_a_chosen_domain_widens_for_a_start():
    free, fixed = (
        talweg.load({"surface": {"formula": "x^2 + y^2", **more}, "start": [20, 0]}).surface
        for more in ({}, {"domain": [[-1, 1], [-1, 1]]})
    )
    assert holds(free.domain, np.array([(20, 0), (-2.9, 2.9)]))
    assert fixed.domain == ((-1, 1), (-1, 1))


def test_choosing_for_a_formula_compiles_nothing():
    # Importing them traces a little.
    problem_classes()
    with compiling_nothing():
        talweg.load({"surface": {"formula": "arcsinh(x - 70)^2 + cbrt(y)^4"}})
