"""A padded network against the same one compiled alone."""

import jax
import numpy as np

import talweg
from support import compiling_nothing
from talweg.core.stream import finish, items
from talweg.jobs import perform
from talweg.problems.network import padding, training
from talweg.problems.network.chunk import training_form
from talweg.problems.network.model import ACTIVATIONS
from talweg.problems.network.padding import Form, PaddedForm, likely_networks
from talweg.problems.network.plan import plan_of

VIEWS = ("predictions", "diagram", "landscape")


def plan(given):
    scene = talweg.load(given)
    return plan_of(scene, scene.runs[0])


def test_padding_changes_no_number_of_a_run_or_its_views(monkeypatch):
    drops = dict.fromkeys(("dropout", "stochastic_depth", "input_dropout", "drop_connect", "weight_noise"), 0.2)
    run = {"optimizer": "momentum", "l2": 0.01, "max_norm": 1, "freeze": 8, "freeze_rate": 0.5, **drops}
    run["dropout_test"] = "monte_carlo"
    network = {"hidden": [18, 5, 5], "activation": "sigmoid", "batch_norm": True, "residual": True, "size": 60}
    scene = {"network": network, "steps": 8, "noise": 0.05, "runs": [run]}

    def computed():
        monkeypatch.setattr(training, "_trainings", {})
        trained = finish(training.training_of(plan(scene)).complete())
        views = [list(items(perform(job, scene, {}))) for job in ("predictions", "diagram", "diagnostics")]
        return jax.tree.leaves_with_path([trained.table, trained.checkpoints, views])

    assert isinstance(training_form(plan(scene)), PaddedForm)
    padded = computed()
    monkeypatch.setattr(padding, "shared_form", Form)
    for (where, got), (_, wanted) in zip(padded, computed(), strict=True):
        if isinstance(wanted, str):
            assert got == wanted
        else:
            # Shades and counts are rounded.
            is_rounded = isinstance(wanted, np.ndarray) and wanted.dtype.kind in "iu" and wanted.max(initial=0) > 1
            slack = 1 if is_rounded else 1e-5
            assert np.shape(got) == np.shape(wanted), where
            np.testing.assert_allclose(np.asarray(got, float), wanted, rtol=1e-4, atol=slack, err_msg=str(where))


def test_another_shape_or_activation_compiles_nothing():
    def opened(hidden, activation):
        scene = {"network": {"hidden": hidden, "activation": activation}, "steps": 3, "runs": ["adam"]}
        for job in VIEWS:
            list(perform(job, scene, {"fine": False} if job == "landscape" else {}))

    opened([8, 8, 8, 8], "relu")
    with compiling_nothing():
        opened([1, 7, 2], "relu")
    for activation in ACTIVATIONS:
        scene = {"network": {"hidden": [3, 8, 5], "activation": activation}, "steps": 3, "runs": ["adam"]}
        with compiling_nothing():
            own = plan(scene)
            trained = finish(training.Training(own).complete())
            reported = trained.series()["loss"][-1]
        odds = own.config.model.forward(trained.weights[-1], own.data.inputs[: own.data.train]).output[:, 0]
        loss = np.logaddexp(0, odds) - own.data.raw_target[: own.data.train] * odds
        np.testing.assert_allclose(reported, loss.mean(), rtol=1e-5)


def test_idle_time_compiles_a_program_for_every_small_network():
    def program_of(scene):
        own = plan(scene)
        return own.config._replace(model=training_form(own).model)

    ready, random = set(map(program_of, likely_networks())), np.random.default_rng(0)
    for _ in range(40):
        hidden = random.integers(1, random.integers(2, 34), random.integers(0, 7)).tolist()
        network = {"hidden": hidden, "activation": str(random.choice(list(ACTIVATIONS))) if hidden else "tanh"}
        assert program_of({"network": network}) in ready


def test_a_run_is_compiled_alone_where_padding_would_change_it_or_cost_more():
    thin = {"hidden": [32, 1, 1, 1, 1]}
    assert isinstance(training_form(plan({"network": thin})), PaddedForm)
    for changes in ({"runs": ["muon"]}, {"runs": ["adamp"]}, {"runs": ["bfgs"]}, {"steps": 20_000, "batch_size": 256}):
        assert not isinstance(training_form(plan({"network": thin, **changes})), PaddedForm)
