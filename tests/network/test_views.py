import jax
import numpy as np
import pytest

import talweg
from talweg.core.stream import finish, items
from talweg.jobs import perform
from talweg.problems.network.losses import data_loss
from talweg.problems.network.plan import plan_of
from talweg.problems.network.plane import plane_of
from talweg.problems.network.training import training_of

LINE_FIT = {"network": {"dataset": "regression", "hidden": []}, "steps": 40, "runs": ["sgd"]}


def by_type(job, scene):
    return {message["type"]: message for message in items(perform(job, scene, {}))}


def test_with_two_parameters_the_plane_holds_the_true_loss():
    path = by_type("landscape", LINE_FIT)["projection"]
    np.testing.assert_allclose(path["plane_loss"], path["true_loss"], rtol=1e-4)
    np.testing.assert_allclose(path["true_loss"], talweg.run(LINE_FIT).runs[0].loss, rtol=1e-4)


def test_a_dragged_start_retrains_in_a_plane_that_stays_still():
    before = by_type("landscape", LINE_FIT)
    plane = {**before["landscape"]["hold"].model_dump(), "start": [1.0, -0.5]}
    after = by_type("landscape", {**LINE_FIT, "network": {**LINE_FIT["network"], "plane": plane}})
    np.testing.assert_array_equal(after["grid"]["loss"], before["grid"]["loss"])
    np.testing.assert_allclose([after["projection"][axis][0] for axis in "xy"], [1, -0.5], atol=1e-5)


def test_sharpness_matches_a_dense_hessian():
    given = {**LINE_FIT, "network": {"dataset": "moons", "hidden": [12]}}
    sharpness = by_type("diagnostics", given)["diagnostics"]["sharpness"]
    scene = talweg.load(given)
    plan = plan_of(scene, scene.runs[0])
    hessian = jax.jit(jax.hessian(lambda weights: data_loss(plan.config.model, weights, *plan.data.sample(400))))
    dense = [np.linalg.eigvalsh(hessian(weights))[-1] for weights in training_of(plan).so_far.weights[[0, -1]]]
    np.testing.assert_allclose(sharpness[[0, -1]], dense, rtol=1e-3)


def test_random_directions_are_as_long_as_the_unit_they_move():
    scene = talweg.load(LINE_FIT)
    plane = finish(plane_of(scene, "random", scene.runs))
    np.testing.assert_array_equal(plane.origin, training_of(plan_of(scene, scene.runs[0])).so_far.weights[-1])
    gram = plane.axes @ plane.axes.T
    np.testing.assert_allclose(gram, np.eye(2) * (plane.origin @ plane.origin), atol=1e-6)


def test_the_stability_limit_is_where_gradient_descent_starts_to_diverge():
    full = {**LINE_FIT, "batch_size": 10_000}
    inside = by_type("diagnostics", full)["diagnostics"]
    rate = talweg.load(full).runs[0].options["lr"] * float(inside["stability_limit"][0] / inside["sharpness"][0])
    runs = [{"optimizer": "sgd", "lr": factor * rate} for factor in (0.98, 1.02)]
    below, above = talweg.run({**full, "steps": 400, "runs": runs}).runs
    assert below.loss[-1] < below.loss[0]
    assert above.status == "diverged"


@pytest.mark.parametrize(
    ("scene", "run"),
    [
        *((scene, {}) for scene in ({"noise": 0.1}, {"batch_size": 32})),
        *(({}, {name: 0.1}) for name in ("input_dropout", "weight_decay", "l2", "clip", "max_norm", "mixup")),
        *(({}, {"optimizer": name}) for name in ("momentum", "adam")),
    ],
    ids=str,
)
def test_no_stability_limit_is_drawn_where_it_is_not_2_over_the_rate(scene, run):
    given = {**LINE_FIT, "steps": 2, "batch_size": 10_000, **scene, "runs": [{"optimizer": "sgd", **run}]}
    assert np.isnan(by_type("diagnostics", given)["diagnostics"]["stability_limit"]).all()
