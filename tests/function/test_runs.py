"""Runs in one dimension and in many, against closed forms and SciPy."""

import json
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy import optimize

import talweg
from support import run_one
from talweg.core.stream import items
from talweg.core.xla import unsuited
from talweg.jobs import perform
from talweg.problems.function.catalogue import ADDED

QUADRATIC = {"name": "quadratic", "params": {"n": 100, "kappa": 100}}
EIGENVALUES = np.geomspace(1, 0.01, 100)


def answer(job, scene, **ask):
    return list(items(perform(job, scene, ask)))[-1]


def test_newton_on_a_curve():
    run = run_one("x^4 - 3x^3 + 2", "newton", [3.0], 20)
    assert (run.path.shape, run.status) == ((21, 1), "converged")
    assert run.path[[1, -1], 0] == pytest.approx([2.5, 2.25])
    assert run.sharpness == pytest.approx(20.25)


def test_on_a_parabola_rates_creep_land_bounce_and_diverge():
    result = talweg.run({"surface": "parabola", "steps": 200})
    for run in result.runs:
        assert run.path[:20, 0] == pytest.approx(-2.5 * (1 - run.lr[0]) ** np.arange(20))
    assert [run.status for run in result.runs] == ["converged"] * 3 + ["diverged"]
    assert run_one("parabola", "sgd", steps=5, lr=0.1).status == "max_steps"
    assert run_one("parabola", "sgd", steps=500, lr=0.1, scene={"noise": 0.1}).status == "hovering"
    assert result.to_csv().partition("\n")[0].endswith(",x")
    assert len(result.figure().data) == 6
    assert talweg.hypermap(result.scene, resolution=3).end.shape == (3, 1)


def test_the_strip_parts_the_wells_at_the_top_and_the_period_doubles_past_two_over_lambda():
    scene = {"surface": {"name": "double_well", "params": {"a": 0}}, "runs": [{"optimizer": "sgd", "lr": 0.02}]}
    strips = answer("strips", scene)
    left, right = np.array_split(strips["strips"][0]["outcome"], 2)
    assert {strips["minima"][code]["x"] < 0 for code in left[:-1]} == {True}
    assert {strips["minima"][code]["x"] > 0 for code in right} == {True}
    orbits = answer("orbits", {**scene, "start": [1.1]})
    assert orbits["limit"] == pytest.approx(2 / 8)
    counts = [len(np.unique(orbits["places"][np.searchsorted(orbits["rates"], lr)].round(6))) for lr in (0.24, 0.28)]
    assert counts == [1, 2]


def test_a_quadratic_follows_its_closed_form_and_the_theory_drawn_for_it():
    runs = [{"optimizer": "sgd", "lr": 1.5}, {"optimizer": "momentum", "lr": 1, "momentum": 0.8}]
    scene = {"surface": QUADRATIC, "steps": 1500, "runs": runs}
    descent, _ = talweg.run(scene).runs
    assert descent.path == pytest.approx((1 - 1.5 * EIGENVALUES) ** np.arange(1501)[:, None], abs=1e-12)
    assert descent.status == "converged"
    turned = {"name": "quadratic", "params": {"rotation": 30}}
    assert run_one(turned, "sgd", steps=1).spectrum == pytest.approx(EIGENVALUES[::-1])
    for frames in answer("side", {**scene, "surface": turned, "steps": 300}, side="modes")["runs"]:
        errors, rates = frames["values"].astype(float), frames["rates"]
        assert (errors[300, -1] / errors[200, -1]) ** 0.01 == pytest.approx(rates[-1], rel=1e-3)
    assert rates[0] == pytest.approx(0.8**0.5)


def test_the_plane_is_the_principal_one_and_holds_still_for_a_dragged_start():
    scene = {"surface": QUADRATIC, "steps": 100, "runs": [{"optimizer": "sgd", "lr": 1}]}
    path, plane = talweg.run(scene).runs[0].path, answer("slice", scene)
    assert np.abs(plane["axes"] @ np.linalg.svd(path - path.mean(0))[2][:2].T) == pytest.approx(np.eye(2), abs=1e-6)
    corner = path.mean(0) + np.array(plane["window"])[:, 0] @ plane["axes"]
    assert plane["grid"]["loss"][0, 0] == pytest.approx(EIGENVALUES @ corner**2 / 2)
    moved = {**scene, "start": list(1 + [2, 3] @ plane["axes"]), "view": {"function": {"anchor": [1] * 100}}}
    (shadow,) = answer("shadows", moved)["runs"]
    assert [shadow["x"][0], shadow["y"][0]] == pytest.approx(np.add(plane["home"], [2, 3]))


def test_many_parameters_keep_few_points_until_the_path_is_asked_for():
    result = talweg.run({"surface": "many_wells", "start": np.tile([0.5, -1.5], 5000), "steps": 400, "runs": ["sgd"]})
    (run,) = result.runs
    assert len(run._source[2].points) <= 65
    assert json.loads(result.to_json())["runs"][0]["path"] is None
    assert (run.status, run.path.shape) == ("converged", (401, 10_000))
    assert run.path[-1] == pytest.approx(run.end) == np.tile([1, -1], 5000)
    # One coordinate in ten thousand stays on its ridge.
    on_ridge = run_one("many_wells", "sgd", [0, *[0.5] * 9999], 400)
    assert (on_ridge.status, on_ridge.spectrum[[0, -1]]) == ("saddle", pytest.approx([-1, 2]))


def test_a_formula_in_three_variables_gets_a_rate_that_suits_it():
    run = run_one("f(x, y, z) = x^2 + y^2 + z^2", "sgd")
    assert (run.path.shape, run.status, run.lr[0]) == ((501, 3), "converged", 0.25)


def test_chained_rosenbrock_is_scipys():
    run = run_one("chained_rosenbrock", "lbfgs", steps=200)
    assert run.loss[:30] == pytest.approx([optimize.rosen(point) for point in run.path[:30]])
    assert run.status == "converged"
    assert run.spectrum == pytest.approx(np.linalg.eigvalsh(optimize.rosen_hess(run.end)))


def test_a_python_function_of_a_pytree():
    def loss(weights):
        return jnp.sum((weights["matrix"] - jnp.eye(2, 3)) ** 2) + jnp.sum((weights["bias"] - 4) ** 2)

    start = {"matrix": np.ones((2, 3)), "bias": [1, 2]}
    result = talweg.run({"surface": loss, "start": start, "steps": 30, "runs": [{"optimizer": "sgd", "lr": 0.4}]})
    try:
        (run,) = result.runs
        assert (run.path.shape, run.status) == ((31, 8), "converged")
        assert run.params["matrix"] == pytest.approx(np.eye(2, 3), abs=1e-9)
    finally:
        del ADDED[result.scene.surface.name]


def test_whole_batches_reach_the_least_squares_solution_and_small_ones_do_not():
    runs = [{"optimizer": "sgd", "lr": 0.2, "batch_size": size} for size in (256, 16)]
    whole, sampled = talweg.run({"surface": "least_squares", "steps": 1000, "runs": runs}).runs
    features, truth, noise = whole._source[0].loss.function.data
    features = features * np.geomspace(1, 0.1, 20) ** 0.5
    assert whole.end == pytest.approx(np.linalg.lstsq(features, features @ truth + 0.3 * noise)[0], abs=1e-5)
    assert whole.loss[-1] < sampled.loss[-1] < 2 * whole.loss[-1]


def test_inner_products_of_any_length_may_join_a_kernel_and_outer_ones_may_not():
    run = run_one({"name": "quadratic", "params": {"n": 10_000, "kappa": 4}}, "lbfgs", steps=30)
    assert run.loss[-1] < 1e-20
    for subscripts, left_out in (("i,i->", set()), ("i,j->ij", {"dot_general"})):
        assert unsuited(jax.make_jaxpr(partial(jnp.einsum, subscripts))(EIGENVALUES, EIGENVALUES).jaxpr) == left_out


@pytest.mark.parametrize("side", [1, -1])
def test_a_chosen_start_is_not_behind_a_shelf(side):
    result = talweg.run({"surface": {"formula": f"x^4 - ({3 * side})x^3 + 2"}, "runs": ["sgd", "newton"]})
    assert [run.path[-1, 0] for run in result.runs] == pytest.approx([2.25 * side] * 2, abs=1e-3)
