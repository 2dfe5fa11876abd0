import numpy as np
import pytest

import talweg
from support import run_one

# Its curvatures are 2 and 18.
BOOTH = {"formula": "(x + 2y - 7)^2 + (2x + y - 5)^2", "domain": [[-10, 10], [-10, 10]]}
RATES = {"option": "lr", "range": [0.003, 0.3], "scale": "linear"}


def scene(optimizer, surface=BOOTH, steps=3000, **options):
    return {"surface": surface, "steps": steps, "runs": [{"optimizer": optimizer, **options}]}


def contraction(optimizer, lr, momentum=0.0, weight_decay=0.0):
    """The spectral radius of one step's matrix on (position, velocity)."""
    radii = []
    for h in (2 + weight_decay, 18 + weight_decay):
        velocity = np.array([h, momentum])
        step = np.array([h, 0]) + momentum * velocity if optimizer == "nesterov" else velocity
        radii.append(np.abs(np.linalg.eigvals([np.array([1, 0]) - lr * step, velocity])).max())
    return max(radii)


@pytest.mark.parametrize("optimizer", ["momentum", "nesterov"])
def test_the_map_meets_the_closed_forms(optimizer):
    axes = [RATES, {"option": "momentum", "range": [0, 0.95], "scale": "linear"}]
    found = talweg.hypermap(scene(optimizer), axes=axes, resolution=96)
    lr, momentum = np.meshgrid(*found.axes.values())
    limit = np.interp(momentum, found.boundary["momentum"], found.boundary["lr"])
    assert set(found.status[lr < 0.99 * limit]) == {"converged"}
    assert set(found.status[lr > 1.01 * limit]) == {"diverged"}

    best = found.optimum
    assert contraction(optimizer, **best) <= np.vectorize(contraction)(optimizer, lr[::4], momentum[::4]).min()
    quickest = np.where(found.status == "converged", found.steps, np.inf).argmin()
    assert lr.flat[quickest] == pytest.approx(best["lr"], rel=0.15)
    assert momentum.flat[quickest] == pytest.approx(best["momentum"], abs=0.1)


@pytest.mark.parametrize(
    ("optimizer", "options", "axes"),
    [
        ("nesterov", {}, [{"option": "momentum", "range": [0, 2]}, RATES]),
        ("momentum", {}, [{"option": "momentum", "range": [0, 2]}, RATES]),
        ("momentum", {"lr": 0.15}, ["momentum"]),
        ("sgd", {"weight_decay": 3}, [RATES]),
        ("sgd", {"lr": 0.1}, ["weight_decay"]),
    ],
)
def test_the_boundary_is_where_a_step_stops_contracting(optimizer, options, axes):
    boundary = talweg.hypermap(scene(optimizer, **options), axes=axes, resolution=2).boundary
    points = [dict(zip(boundary, at, strict=True)) for at in zip(*boundary.values(), strict=True)]
    radii = [contraction(optimizer, **options | at) for at in points if np.isfinite(list(at.values())).all()]
    assert radii
    np.testing.assert_allclose(radii, 1, atol=1e-6)


def test_one_main_option_gives_one_axis():
    found = talweg.hypermap(scene("sgd"), resolution=9)
    assert (list(found.axes), found.end.shape) == (["lr"], (9, 2))
    assert found.optimum == {"lr": pytest.approx(0.1)}


@pytest.mark.parametrize("formula", ["x^2 + y^2 + abs(x)", "x^2 + y^2 + x^4 / 1000", "x^2 - y^2"])
def test_only_convex_quadratics_get_a_boundary(formula):
    assert talweg.hypermap(scene("sgd", {"formula": formula}), resolution=2).boundary is None


@pytest.mark.parametrize(
    ("optimizer", "options", "axes"),
    [
        ("adam", {}, ["beta2", "lr"]),
        ("sgd", {"schedule": "warmup"}, ["period", "clip"]),
        ("lbfgs", {}, ["memory"]),
    ],
)
def test_cells_end_as_their_single_runs_do(optimizer, options, axes):
    found = talweg.hypermap(scene(optimizer, "rosenbrock", 12, **options), axes=axes, resolution=2)
    for cell in np.ndindex(found.loss.shape):
        own = {name: values[index] for (name, values), index in zip(found.axes.items(), cell[::-1], strict=True)}
        single = run_one("rosenbrock", optimizer, steps=12, **options, **own)
        np.testing.assert_allclose(found.end[cell], single.path[-1], rtol=1e-6)
        assert (found.status[cell], found.loss[cell]) == (single.status, pytest.approx(single.loss[-1]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"run": 1}, "there is no run 1"),
        ({"axes": ["momentun"]}, "Did you mean 'momentum'"),
        ({"axes": ["period"]}, "not a number that moves this run"),
        ({"axes": ["lr", "lr"]}, "two different options"),
        ({"axes": [{"option": "lr", "range": [-1, 1]}]}, 'keep "lr" from 0'),
        ({"axes": [{"option": "lr", "range": [0, 1], "scale": "log"}]}, "needs a range above 0"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        talweg.hypermap(scene("momentum"), **arguments)
