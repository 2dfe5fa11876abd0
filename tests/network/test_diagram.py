"""The diagram's numbers, against backpropagation and the optimizers' rules written out in NumPy."""

import numpy as np
import pytest
from scipy.special import expit

import talweg
from diagrams import diagrams, layers_of, pictures_of
from talweg.problems.network.plan import plan_of
from talweg.problems.network.seeding import batches

# The first layer is wider than the diagram.
NETWORK = {"dataset": "moons", "size": 100, "hidden": [20, 3], "activation": "relu"}
SCENE = {"network": NETWORK, "steps": 30, "batch_size": 8}


def plan_for(scene):
    loaded = talweg.load(scene)
    return plan_of(loaded, loaded.runs[0])


def first_layers(plan):
    return [[layer["weight"], layer["bias"]] for layer in plan.config.model.split(plan.start.astype(float))]


def signals(layers, inputs, factors=(1, 1, 1)):
    found = [inputs * factors[0]]
    for (weight, bias), factor in zip(layers[:-1], factors[1:], strict=False):
        found.append(np.maximum(0, found[-1] @ weight + bias) * factor)
    return [*found, expit(found[-1] @ layers[-1][0] + layers[-1][1])]


def backpropagated(layers, inputs, target, factors=(1, 1, 1)):
    *below, answer = signals(layers, inputs, factors)
    error, gradients = (answer - target[:, 1:]) / len(inputs), []
    for depth in reversed(range(len(layers))):
        gradients.insert(0, [below[depth].T @ error, error.sum(axis=0)])
        error = error @ layers[depth][0].T * (below[depth] > 0) * factors[depth]
    return gradients


def assert_shows(message, quantity, frame, expected):
    for (matrix, bias, rms), (weights, biases) in zip(layers_of(message, quantity, frame), expected, strict=True):
        for shown, true in ((matrix, weights[:16, :16]), (bias, biases[:16]), (rms, np.sqrt(np.mean(weights**2)))):
            np.testing.assert_allclose(shown, true, rtol=2e-3, atol=2e-6, err_msg=f"{quantity} at {frame}")


def adam(gradient, memory, t):
    memory[:] = 0.9 * memory[0] + 0.1 * gradient, 0.999 * memory[1] + 0.001 * gradient**2
    return -0.02 * memory[0] / (1 - 0.9**t) / (np.sqrt(memory[1] / (1 - 0.999**t)) + 1e-8)


def momentum(gradient, memory, t):
    memory[0] = 0.9 * memory[0] + gradient
    return -0.02 * memory[0]


@pytest.mark.parametrize(("rule", "drop"), [(adam, 0), (momentum, 0), (momentum, 0.25)])
def test_links_show_each_steps_own_weights_gradient_and_update(rule, drop):
    """With one row in a batch, the units that are shown as dropped decide the whole gradient."""
    size = 1 if drop else 8
    run = {"optimizer": rule.__name__, "lr": 0.02, "dropout": drop, "input_dropout": drop}
    scene = SCENE | {"runs": [run], "batch_size": size}
    [message], plan = diagrams(scene), plan_for(scene)
    layers, memory = first_layers(plan), [[[0, 0], [0, 0]] for _ in range(3)]
    assert_shows(message, "weight", 0, layers)
    for step, rows in enumerate(batches(plan.seed, plan.data.train, size, 0, 30), start=1):
        factors = np.split(message["units_kept"][step] / (1 - drop), [2, 22])
        gradients = backpropagated(layers, plan.data.inputs[rows], plan.data.target[rows], factors)
        updates = [
            [rule(*pair, step) for pair in zip(*own, strict=True)] for own in zip(gradients, memory, strict=True)
        ]
        layers = [[old + move for old, move in zip(*own, strict=True)] for own in zip(layers, updates, strict=True)]
        for quantity, expected in (("weight", layers), ("gradient", gradients), ("update", updates)):
            assert_shows(message, quantity, step, expected)
    assert 1 - message["units_kept"].mean() == pytest.approx(drop, abs=0.05)
    for quantity in ("gradient", "update", "units_kept"):
        np.testing.assert_array_equal(message[quantity][0], message[quantity][1])


def test_dropped_links_get_no_gradient():
    [message] = diagrams(SCENE | {"runs": [{"optimizer": "sgd", "drop_connect": 0.5}]})
    dropped = message["links_kept"] == 0
    assert dropped.mean() > 0.3
    assert not message["gradient"][dropped].any()


def test_units_show_their_output_over_the_plane_and_how_often_they_are_on():
    scene = SCENE | {"runs": [{"optimizer": "adam", "lr": 1}]}
    [message], plan, layers = diagrams(scene), plan_for(scene), talweg.run(scene).runs[0].weights
    (left, right), (bottom, top) = message["window"]
    side = message["picture_shape"][0]
    points = np.dstack(np.meshgrid(np.linspace(left, right, side), np.linspace(top, bottom, side))).reshape(-1, 2)
    rows = plan.data.raw_inputs[: plan.data.train]
    plane, rows = ((each - rows.mean(axis=0)) / rows.std(axis=0) for each in (points, rows))
    expected = np.hstack([layer[:, :16] for layer in signals(layers, plane)]).T
    errors = np.abs(pictures_of(message, -1).reshape(expected.shape) - expected).max(axis=1)
    assert (errors <= np.ptp(expected, axis=1) / 500 + 1e-4).all()
    active = np.hstack([(layer > 0).mean(axis=0) for layer in signals(layers, rows)[1:-1]])
    np.testing.assert_allclose(message["active"][-1], active, atol=1e-6)
    assert 0 < (active == 0).sum() < len(active)


def test_the_activation_and_the_loss_come_with_their_slopes():
    [message], z = diagrams(SCENE | {"runs": ["sgd"]}), np.linspace(-4, 4, 81)
    expected = {"activation": (np.maximum(0, z), z > 0), "loss": (np.log1p(np.exp(-z)), -expit(-z))}
    for name, curves in expected.items():
        np.testing.assert_allclose([message[name]["value"], message[name]["slope"]], curves, atol=2e-6)


def test_a_run_that_stopped_early_ends_on_the_step_that_gave_its_best_weights():
    scene = SCENE | {"runs": [{"optimizer": "adam", "lr": 0.5, "early_stopping": True, "patience": 3}]}
    [message], [run] = diagrams(scene), talweg.run(scene).runs
    best = run.validation_loss.argmin()
    assert run.status == "stopped"
    for quantity in ("weight", "gradient", "update"):
        np.testing.assert_array_equal(message[quantity][-1], message[quantity][best])


def test_only_the_runs_and_the_frame_that_are_asked_for_are_sent():
    scene = SCENE | {"runs": ["sgd", "adam"], "steps": 400}
    whole, [one] = diagrams(scene)[1], diagrams(scene, runs=[1], step=333)
    row = np.flatnonzero(whole["step"] <= 333)[-1]
    assert one["run"] == 1
    np.testing.assert_array_equal(one["update"], whole["update"][[row]])


def test_digits_keep_every_pixels_link_and_picture_what_each_output_answers_to():
    scene = {"network": {"dataset": "digits", "size": 300, "hidden": []}, "steps": 100, "runs": ["sgd"]}
    [message], plan, [run] = diagrams(scene), plan_for(scene), talweg.run(scene).runs
    np.testing.assert_array_equal(layers_of(message, "weight", -1)[0][0], run.weights[0][0])
    images = plan.data.raw_inputs[: plan.data.train]
    covariance = np.cov(run.predict(images).T, images.T, bias=True)[:10, 10:]
    np.testing.assert_allclose(pictures_of(message, -1)[1:].reshape(10, 64), covariance, atol=0.01)


def test_a_boosted_ensemble_shows_its_first_member_at_rest_once_its_turn_is_over():
    [message] = diagrams(SCENE | {"runs": [{"optimizer": "sgd", "ensemble": 2, "resample": "boosting"}]})
    assert message["is_member"]
    assert message["update"].any(axis=1).tolist() == [step <= 15 for step in range(31)]
