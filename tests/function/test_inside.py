"""The step view, clouds and basins, in one dimension and in many."""

import numpy as np
import pytest

import talweg
from support import compiling_nothing, run_one
from support_probes import answer

QUARTIC = {"surface": {"formula": "x^4 - 3x^3 + 2"}, "start": [3.0], "steps": 20}
QUADRATIC = {"name": "quadratic", "params": {"n": 20}}


def test_newtons_step_on_a_curve_goes_to_the_bottom_of_its_parabola():
    step = answer("step", QUARTIC | {"runs": ["newton"]}, run=0, done=0)["arrays"]
    assert [step[name] for name in ("g", "model", "step")] == pytest.approx([27, 54, -0.5])
    assert step["plane.from"] == pytest.approx([3, 2])
    x = 3 - step["along"]
    assert step["cut"] == pytest.approx(x**4 - 3 * x**3 + 2)
    assert step["believed"] == pytest.approx(2 + 27 * (x - 3) + 27 * (x - 3) ** 2)


@pytest.mark.parametrize(("surface", "optimizer"), [(QUADRATIC, "cg"), ("matrix_factorisation", "adam")])
def test_in_many_dimensions_the_terms_add_up_to_the_shadows_step(surface, optimizer):
    scene = {"surface": surface, "steps": 30, "runs": [optimizer]}
    message, (shadow,), (run,) = (
        answer("step", scene, run=0, done=4),
        answer("shadows", scene)["runs"],
        talweg.run(scene).runs,
    )
    step, terms = message["arrays"], [part["name"] for part in message["parts"] if part["kind"] == "term"]
    here, there = np.column_stack([shadow["x"], shadow["y"]])[4:6]
    assert step["plane.from"] == pytest.approx(here)
    assert sum(step[f"plane.{name}"] for name in terms) == pytest.approx(there - here)
    assert sum(step[name] for name in terms) == pytest.approx((run.path[5] - run.path[4])[:3])
    assert step["levels"] == pytest.approx(run.loss[4:6])
    if optimizer == "cg":
        assert step["parabola"] == pytest.approx(step["cut"])
        assert np.isfinite(step["trials_along"]).sum() == run.evaluations[5] - run.evaluations[4]


def test_a_clouds_copies_lie_on_the_curve_or_in_the_plane():
    noisy = {"steps": 30, "noise": 0.1, "runs": [{"optimizer": "sgd", "lr": 0.5}]}
    x, loss = talweg.cloud(noisy | {"surface": "parabola"}, 5).runs[0].path.T
    assert loss == pytest.approx(x**2 / 2)
    scene = noisy | {"surface": QUADRATIC}
    copies, axes = talweg.cloud(scene, 3).runs[0].path, answer("slice", scene)["axes"]
    path = talweg.run(scene | {"seed": 2}).runs[0].path
    assert copies[2] - copies[2, 0] == pytest.approx((path - path[0]) @ axes.T)


def test_a_curves_basins_part_at_the_top():
    scene = {"surface": {"name": "double_well", "params": {"a": 0}}, "runs": [{"optimizer": "sgd", "lr": 0.02}]}
    result = talweg.basins(scene, 20, [[-1.5, 1.5]])
    (run,) = result.runs
    assert run.end[:, 0] == pytest.approx(np.sign(result.x), abs=1e-4)
    assert [result.minima[index]["x"] for index in run.minimum] == pytest.approx(np.sign(result.x), abs=0.01)
    assert (result.y, result.plot().get_xlim()) == (None, (-1.5, 1.5))


def test_a_pole_is_no_minimum_and_a_new_curve_compiles_nothing():
    assert run_one("parabola", "sgd", line_search="armijo").status == "converged"
    with compiling_nothing():
        assert run_one("log(abs(x))", "sgd", [1.3], 200, lr=0.5, line_search="armijo").status == "undefined"
        assert run_one("sqrt(abs(x))", "sgd", [1.3], 200, lr=0.5, line_search="armijo").status == "converged"
