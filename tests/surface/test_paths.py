import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

import talweg
from support import compiling_nothing, run_one
from talweg.core.stream import SLOW, items
from talweg.jobs import perform

BOWL = "x^2 + 5y^2"


@pytest.mark.parametrize("steps", [1, 1022, 1023, 1024, 1025, 9216, 100_000])
def test_chunks_join_into_one_path(steps):
    run = run_one(BOWL, "sgd", [1, 1], steps, lr=1e-5)
    np.testing.assert_allclose(run.path[:, 0], (1 - 2e-5) ** np.arange(steps + 1), rtol=1e-10)
    np.testing.assert_array_equal(run.evaluations, np.arange(steps + 1))


def test_optimizer_state_crosses_chunks():
    x = run_one(BOWL, "momentum", [1, 0], 3000, lr=1e-4, momentum=0.999).path[:, 0]
    np.testing.assert_allclose(x[2:], (1.999 - 2e-4) * x[1:-1] - 0.999 * x[:-2], atol=1e-14)


@given(st.floats(-2, 2), st.floats(-1, 3), st.floats(1e-5, 1e-2))
def test_series_describe_the_path(x, y, lr):
    run = run_one("rosenbrock", "momentum", [x, y], 40, lr=lr)
    assert run.path[0].tolist() == [x, y]
    np.testing.assert_allclose(run.loss, optimize.rosen(run.path.T), rtol=1e-9, atol=1e-20)
    norms = [np.linalg.norm(optimize.rosen_der(point)) for point in run.path]
    np.testing.assert_allclose(run.gradient_norm, norms, rtol=1e-9, atol=1e-11)


def test_noise_is_seeded_shared_and_of_the_stated_size():
    def noise(seed):
        runs = [{"optimizer": "sgd", "lr": lr} for lr in (0.01, 0.03)]
        scene = {"surface": {"formula": BOWL}, "noise": 0.5, "seed": seed, "steps": 3000, "runs": runs}
        return [-np.diff(run.path, axis=0) / run.lr[0] - [2, 10] * run.path[:-1] for run in talweg.run(scene).runs]

    first, second = noise(1)
    np.testing.assert_allclose(first, second, atol=1e-10)
    np.testing.assert_array_equal(first, noise(1)[0])
    assert np.std(first) == pytest.approx(0.5, rel=0.05)
    for other in (noise(2)[0][:1024], first[1024:2048]):
        assert abs(np.corrcoef(first[:1024, 0], other[:, 0])[0, 1]) < 0.15


@pytest.mark.parametrize(("kind", "slope"), [("forward", [2.1, 10.5]), ("central", [2, 10])])
def test_finite_differences(kind, slope):
    path = run_one(BOWL, "sgd", [1, 1], 1, lr=0.01, gradient=kind, h=0.1).path
    np.testing.assert_allclose((path[0] - path[1]) / 0.01, slope)


def test_drags_and_sliders_compile_nothing():
    def scene(k):
        shared = {"clip": k, "weight_decay": k / 1e3, "schedule": "step", "period": 1 + k, "factor": 1 / (1 + k)}
        runs = [{"optimizer": "adam", "lr": 0.01 * k, "beta1": k / 100, "eps": 1e-8 + k, **shared}]
        surface = {"name": "rosenbrock", "params": {"b": 1 + k}}
        return {"surface": surface, "start": [k / 50, 0], "steps": 10 + 20 * k, "noise": k, "seed": k, "runs": runs}

    def items(k):
        ask = {"window": [[-1, k], [-1, k]]}
        return [item for job in ("paths", "grid", "floor") for item in perform(job, scene(k), ask)]

    items(0)
    with compiling_nothing():
        for k in range(1, 50):
            assert SLOW not in items(k)


def test_the_users_precision_setting_is_left_alone():
    assert run_one("rosenbrock", "sgd").path.dtype == np.float64
    assert jax.numpy.zeros(1).dtype == np.float32


def test_grid_holds_the_loss_and_an_ordered_height():
    (grid,) = items(perform("grid", {"surface": {"formula": "log(x) - y"}}, {"window": [[-1, 3], [0, 1]]}))
    x, y = np.meshgrid(np.linspace(-1, 3, grid["size"]), np.linspace(0, 1, grid["size"]))
    defined = x > 1e-9
    np.testing.assert_allclose(grid["loss"][defined], np.log(x[defined]) - y[defined], atol=1e-12)
    assert np.isnan(grid["height"][x < -1e-9]).all()
    assert np.all(np.diff(grid["height"][defined][np.argsort(grid["loss"][defined])]) >= -1e-6)
    assert (np.nanmin(grid["height"]), np.nanmax(grid["height"])) == pytest.approx((0, 1))


@pytest.mark.parametrize(
    ("surface", "lowest"),
    [
        ("rosenbrock", 0),
        ({"formula": "|x - 0.1| + |y - 0.2| - 3"}, -3),
        ("saddle", None),
        ({"formula": "(x-10)^2 + (y-20)^2", "domain": [[0, 9.9], [0, 25]]}, None),
        ({"formula": "log((x - 0.123)^2 + y^2)", "domain": [[-1, 1], [-1, 1]]}, None),
    ],
)
def test_floor_is_a_minimum_only_off_the_edge_and_off_a_pole(surface, lowest):
    (floor,) = items(perform("floor", {"surface": surface, "runs": []}, {}))
    assert floor["is_minimum"] == (lowest is not None)
    assert lowest is None or floor["loss"] == pytest.approx(lowest, abs=1e-12)
