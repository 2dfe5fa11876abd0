"""How many variables a formula has, and its value in them, against plain NumPy."""

import numpy as np
import pytest

import talweg
from talweg.formula import FormulaError, parse
from talweg.problems.function.loss import Typed

MATRIX = r"\begin{pmatrix} 2 & 1 & 0 \\ 1 & 3 & 0 \\ 0 & 0 & 4 \end{pmatrix}"


@pytest.mark.parametrize(
    ("typed", "asked", "size", "value"),
    [
        ("x^4 - 3x^3 + 2", None, 1, lambda v: v[0] ** 4 - 3 * v[0] ** 3 + 2),
        ("f(t; a) = a t^2", None, 1, lambda v: v[0] ** 2),
        ("a t^2", 1, 1, lambda v: v[0] ** 2),
        (r"\sum_{k=1}^{80} \sin(k x)/k", None, 1, lambda v: sum(np.sin(k * v[0]) / k for k in range(1, 81))),
        (r"\sum_{i=1}^{3} (x - c_i)^2", None, 1, lambda v: 3 * (v[0] - 1) ** 2),
        ("x + 2y + 3z", None, 3, lambda v: v @ [1, 2, 3]),
        ("f(c, b, a) = a - c", None, 3, lambda v: v[2] - v[0]),
        ("u + 2v + 3w", 3, 3, lambda v: v @ [1, 2, 3]),
        ("lambda w: w[0] + w[3]**2", None, 4, lambda v: v[0] + v[3] ** 2),
        (f"x^T {MATRIX} x", None, 3, lambda v: v @ [[2, 1, 0], [1, 3, 0], [0, 0, 4]] @ v),
        (r"\sum_{i=1}^{n} i x_i^2/n + x_n", 500, 500, lambda v: np.arange(1, 501) @ v**2 / 500 + v[-1]),
        (r"\sum_{i=1}^{n-1} u^2 where u = x_{i+1} - x_i, n = 7", None, 7, lambda v: (np.diff(v) ** 2).sum()),
        (r"\min_{x \in R^6} \prod_i \cos x_i", None, 6, lambda v: np.cos(v).prod()),
        (r"\sum_i \sum_j max(x_i - x_j, 0)", 9, 9, lambda v: np.maximum(v[:, None] - v, 0).sum()),
        (r"\sum_i (x_i if x_i > 1 else 0)", 9, 9, lambda v: v[v > 1].sum()),
    ],
)
def test_value(typed, asked, size, value):
    function = Typed(formula := parse(typed, dimension=asked))
    point = function.start()
    assert point.shape == (size,)
    assert function(point, dict.fromkeys(formula.parameters, 1)) == pytest.approx(value(point))


def test_a_series_is_typeset_whole_and_cannot_reach_past_the_point():
    assert parse(r"\sum_{i=1}^{n-1} (x_{i+1} - x_i)^2", dimension=9).tex == (
        r"f(x_{1}, \ldots, x_{9}) = \sum_{i=1}^{n-1} (x_{i+1} - x_{i})^{2}"
    )
    for typed, size, fault in ((r"\sum_i x_{i+1}", 5, "reaches x_6"), (r"\sum_i \sum_j x_i x_j", 2000, "terms in all")):
        with pytest.raises(FormulaError, match=fault):
            parse(typed, dimension=size)


@pytest.mark.parametrize(
    ("surface", "start", "size"),
    [
        ({"formula": "x^2"}, None, 1),
        ({"formula": "f(x, y, z) = x y z"}, None, 3),
        ({"formula": r"\sum_i x_i^2"}, None, 2),
        ({"formula": r"\sum_i x_i^2"}, np.ones(30), 30),
        ({"formula": r"\sum_i x_i^2", "params": {"n": 12}}, None, 12),
        ("Quadratic", [1] * 7, 7),
        # As they have always been saved.
        ({"formula": "x^2"}, [1, 2], 2),
        ({"formula": "x^2", "domain": [[0, 1], [0, 1]]}, None, 2),
        ({"formula": "x^2 + y^2 + z^2", "params": {"z": 2}}, None, 2),
        ({"formula": "x^2 + y^2 + z^2"}, [1, 2], 2),
    ],
)
def test_the_start_decides_the_dimension_and_else_the_variables(surface, start, size):
    scene = talweg.load({"surface": surface, "runs": [], **({} if start is None else {"start": start})})
    assert len(scene.start) == size
    assert talweg.load(talweg.link(scene)) == scene


@pytest.mark.parametrize(
    ("scene", "fault"),
    [
        ({"surface": {"formula": "x y"}, "start": [1]}, "start: give 2 numbers"),
        ({"surface": "parabola", "start": [1, 2]}, "start: give 1 number,"),
        ({"surface": "quadratic", "start": np.ones(10_001)}, "start: .*10,000"),
        ({"surface": {"name": "quadratic", "params": {"n": 2000}}, "runs": ["bfgs"]}, "up to 1,000"),
        ({"surface": "quadratic", "runs": ["muon"]}, "matrices"),
        ({"surface": "quadratic", "view": {"function": {"coordinates": [0, 100]}}}, "from 0 to 99"),
        ({"surface": lambda w: w[0] + w[5], "start": np.ones(3)}, "reads more"),
    ],
)
def test_refusals(scene, fault):
    with pytest.raises(talweg.SceneError, match=fault):
        talweg.load(scene)
