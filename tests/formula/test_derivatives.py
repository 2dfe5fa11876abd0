"""Values, gradients and Hessians, above all at the points where automatic differentiation goes wrong."""

import math

import jax
import numpy as np
import pytest
from scipy import special

from talweg.formula import parse
from talweg.formula.vocabulary import FUNCTIONS
from talweg.problems.surface.evaluate import evaluate

ACKLEY = "-20exp(-0.2sqrt(0.5(x^2 + y^2))) - exp(0.5(cos 2pi x + cos 2pi y)) + e + 20"
FLAT = [[0, 0], [0, 0]]
REFERENCES = {
    "sec": lambda u: 1 / np.cos(u),
    "csc": lambda u: 1 / np.sin(u),
    "cot": lambda u: 1 / np.tan(u),
    "sech": lambda u: 1 / np.cosh(u),
    "coth": lambda u: 1 / np.tanh(u),
    "relu": lambda u: np.maximum(u, 0),
    "softplus": lambda u: np.logaddexp(u, 0),
    "sigmoid": special.expit,
    "max": np.maximum,
    "min": np.minimum,
}


@pytest.fixture(autouse=True)
def _double_precision():
    with jax.enable_x64():
        yield


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function_and_its_slope_match_numpy(name):
    count = FUNCTIONS[name].fewest
    formula = parse(f"{name}({', '.join(['x', 'y', '2'][:count])})")
    reference = REFERENCES.get(name) or getattr(np, name)
    x, y, h = np.array([-2.6, -0.4, 0.3, 1.7]), np.array([0.9, -3.0, 1.2, -0.6]), 1e-6
    with np.errstate(invalid="ignore"):
        below, exact, above = (reference(*[x + shift, y, 2.0][:count]) for shift in (-h, 0, h))
    value, slope = jax.jit(lambda x: jax.jvp(lambda x: formula(x, y, {}), (x,), (np.ones(4),)))(x)
    np.testing.assert_allclose(value, exact, rtol=1e-12)
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(evaluate(formula, x, y, {}, np), exact, rtol=1e-12)
    defined = np.isfinite(exact)
    np.testing.assert_allclose(np.asarray(slope)[defined], ((above - below) / (2 * h))[defined], atol=1e-7)


@pytest.mark.parametrize(
    ("typed", "at", "value", "gradient", "hessian"),
    [
        ("|x| + |y|", (0, 0), 0, (0, 0), FLAT),
        ("sqrt(x^2 + y^2) + hypot(x, y) + (x^2 + y^2)^0.5 + cbrt(x^2)", (0, 0), 0, (0, 0), FLAT),
        ("relu(x) + max(y, -y) + atan2(y, x)", (0, 0), 0, (0, 0), FLAT),
        ("x**2.0 + y**1.0 + x^0", (0, 0), 1, (0, 1), [[2, 0], [0, 0]]),
        ("|x|^2 + |y|^p", (0, 0), 0, (0, 0), [[2, 0], [0, 2]]),
        ("sqrt(x^2 + y^2)^2", (0, 0), 0, (0, 0), [[2, 0], [0, 2]]),
        ("x^p + y^(p - 1) + |y|^1.5", (0, 0), 0, (0, 1), [[2, 0], [0, 0]]),
        ("x^3 + y^(p + 1)", (-2, -1), -9, (12, 3), [[-12, 0], [0, -6]]),
        ("x^-2 + y^(6/2)", (-1, -1), 0, (2, 3), [[6, 0], [0, -6]]),
        ("x^(1/3) + y^(2/3)", (-8, -8), 2, (1 / 12, -1 / 3), [[1 / 144, 0], [0, -1 / 72]]),
        ("x^(1/3) + y^(4/3)", (0, 0), 0, (0, 0), FLAT),
        ("cos(3sqrt(x^2 + y^2)) + cosh(|x|/2)", (0, 0), 2, (0, 0), [[-8.75, 0], [0, -9]]),
        ("(2hypot(x, y))^2", (0, 0), 0, (0, 0), [[8, 0], [0, 8]]),
        ("x^y", (1, 2), 1, (2, 0), [[2, 1], [1, 0]]),
        ("sqrt(x) log(x) if x > 0 else y^2", (-1, 1), 1, (0, 2), [[0, 0], [0, 2]]),
        ("where(x == 0, 1, sin(x)/x) + y", (0, 0), 1, (0, 1), FLAT),
        ("u if x > 0 else y where u = x sqrt(x)", (-1, 1), 1, (0, 1), FLAT),
        ("sqrt(max(x, 0)) + y", (-1, 0), 0, (0, 1), FLAT),
        ("softplus(x) + logaddexp(y, 0)", (0, 0), math.log(4), (0.5, 0.5), [[0.25, 0], [0, 0.25]]),
        ("log(1 + exp(x)) + 1/(1 + e^-y)", (1000, -1000), 1000, (1, 0), FLAT),
        ("sigmoid(x) + sech(x) + softplus(y)", (-1000, 1000), 1000, (0, 1), FLAT),
    ],
)
def test_awkward_points(typed, at, value, gradient, hessian):
    def loss(point):
        return parse(typed)(*point, {"p": 2})

    found = jax.jit(lambda point: (loss(point), jax.grad(loss)(point), jax.hessian(loss)(point)))
    for actual, expected in zip(found(np.array(at, float)), (value, gradient, hessian), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-14)


def test_ackley_is_at_rest_at_the_origin():
    assert jax.grad(lambda point: parse(ACKLEY)(*point, {}))(np.zeros(2)).tolist() == [0, 0]


@pytest.mark.parametrize(
    "typed",
    [
        *[
            "sqrt(y)",
            "sqrt(y)^2",
            "y^0.3",
            "y^0.2",
            "y^(1/4)",
            "log(x)",
            "log(y)",
            "1/x",
            "x^-1",
            "x^y",
            "asin(2y)",
            "atanh(y)",
        ],
        *["relu(log y)", "max(0, log y)", "|log y|", "sign(log y)", "1 if log y > 0 else 2", "y % x"],
        r"\begin{cases} 1 & y > 0 \end{cases}",
    ],
)
def test_undefined_is_nan(typed):
    assert np.isnan(parse(typed)(0, -1, {}))


def test_overflow_is_not_undefined():
    assert parse("exp(x) + y^2")(1000, 1e200, {}) == np.inf


def test_broadcasts_to_floats():
    grid = parse("3")(np.arange(4), np.arange(2)[:, None], {})
    assert (grid.shape, grid.dtype) == ((2, 4), np.float64)
    rows = parse("(w x + b - y)^2", ("x", "y"))(2, 1, {"x": np.array([0, 1, 2]), "y": np.array([1, 1, 1])})
    assert rows.tolist() == [0, 4, 16]
