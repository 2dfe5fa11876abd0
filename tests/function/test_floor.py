"""The lowest loss of a curve, and of a function of many numbers."""

import numpy as np
import pytest

import talweg
from talweg.core.stream import items
from talweg.jobs import perform


def floor_of(surface):
    (floor,) = items(perform("floor", {"surface": surface, "runs": []}, {}))
    return floor["loss"] if floor["is_minimum"] else None


@pytest.mark.parametrize(
    ("formula", "lowest"),
    [
        ("x^4 - 3x^3 + 2", 2 - 2187 / 256),
        ("x^4 - 4x^3 + 6x^2 - 4x + 1", 0),
        ("x log(x)", -1 / np.e),
        ("|x - 0.1| - 3", -3),
        ("sqrt(|x - 0.123|) - 1", -1),
        ("max(|x|, 1) - 2", -1),
        ("(x - 3.1)^2 - 1", None),
        ("x^3", None),
        ("log(|x - 0.123|)", None),
        ("1/(x - 0.123)", None),
        ("-1/x^2", None),
        ("sqrt(-1 - x^2)", None),
    ],
)
def test_a_curve_has_a_minimum_only_off_the_edge_and_off_a_pole(formula, lowest):
    assert floor_of({"formula": formula, "domain": [[-2, 3]]}) == pytest.approx(lowest, abs=1e-12)


def test_a_closed_form_is_where_a_search_ends():
    surface = {"name": "least_squares", "params": {"n": 3, "sigma": 0.7}}
    (search,) = talweg.run({"surface": surface, "batch_size": 256, "runs": ["newton"], "steps": 5}).runs
    assert floor_of(surface) == pytest.approx(search.loss[-1], rel=1e-10)
    assert floor_of("quadratic") == floor_of("matrix_factorisation") == 0
    assert floor_of("logistic_regression") is floor_of({"formula": "f(x, y, z) = x y z"}) is None
