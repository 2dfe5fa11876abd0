"""The surfaces as shipped: their published values, their default rates, and what each claims to teach."""

import itertools
import tomllib

import jax
import numpy as np
import pytest
from scipy import optimize

import talweg
from support import ON_SURFACES, run_one
from talweg.optimizers import OPTIMIZERS
from talweg.problems.surface.catalogue import named_surface, surface_files, surfaces

NAMES = list(surface_files())
UNBOUNDED = {"saddle", "monkey_saddle"}
SELF_SCALING = {"newton", "bfgs", "lbfgs", "prodigy", "cg"}
BORROWING = {name for name, rule in OPTIMIZERS.items() if rule.rate_like}
# Each pair of a surface and an optimizer is a program to compile. Beyond these and the tables, the formula is data.
COMPILED = {"rosenbrock"}
BLOWN_UP = {"diverged", "undefined"}

# Minima as (x, y, loss), and the largest eigenvalue of the Hessian at the first.
KNOWN = {
    "rosenbrock": ([(1, 1, 0)], 1001.6),
    "beale": ([(3, 0.5, 0)], 48.98),
    "himmelblau": (
        [(3, 2, 0), (-2.805118, 3.131313, 0), (-3.779310, -3.283186, 0), (3.584428, -1.848127, 0)],
        82.28,
    ),
    "booth": ([(1, 3, 0)], 18),
    "matyas": ([(0, 0, 0)], 1),
    "rastrigin": ([(0, 0, 0)], 396.78),
    "ackley": ([(0, 0, 0)], None),
    "goldstein_price": ([(0, -1, 3), (-0.6, -0.4, 30), (1.8, 0.2, 84), (1.2, 0.8, 840)], 965.17),
    "six_hump_camel": ([(0.089842, -0.712656, -1.031628), (-0.089842, 0.712656, -1.031628)], 16.49),
    "styblinski_tang": ([(-2.903534, -2.903534, -78.332331)], 34.58),
    "muller_brown": (
        [(-0.558224, 1.441726, -146.699517), (0.623499, 0.028038, -108.166724), (-0.050011, 0.466694, -80.767818)],
        4068.2,
    ),
}


@pytest.fixture(autouse=True)
def _double_precision():
    with jax.enable_x64():
        yield


def loss_of(name, **params):
    surface = named_surface(name)
    loss = surface.loss_function.bind({slider.name: slider.default for slider in surface.params} | params)
    return lambda point: loss((point[0], point[1]))


def in_view(name, points):
    low, high = np.transpose(named_surface(name).domain)
    return bool(np.all((low <= points) & (points <= high)))


def steps_until(reached):
    assert reached.any()
    return int(np.argmax(reached))


def test_there_are_enough_surfaces_and_each_teaches_its_own_thing():
    assert len({surface.teaches for surface in surfaces().values()}) == len(NAMES) >= 21


@pytest.mark.parametrize("name", NAMES)
def test_file_is_complete(name):
    entry = tomllib.loads(surface_files()[name].read_text(encoding="utf-8"))
    surface = named_surface(name)
    assert set(entry.get("params", {})) == set(surface.loss_function.parameters)
    for slider in entry.get("params", {}).values():
        assert slider["label"]
        assert slider["min"] <= slider["default"] <= slider["max"]
    assert set(ON_SURFACES) - SELF_SCALING - BORROWING <= set(entry["rates"]) <= set(OPTIMIZERS)
    assert 3 <= len(entry["runs"]) <= 5
    assert in_view(name, np.array(entry["start"]))


@pytest.mark.parametrize("name", KNOWN)
def test_published_minima(name):
    minima, sharpness = KNOWN[name]
    loss = loss_of(name)
    value = jax.jit(loss)
    for *point, height in minima:
        simplex = np.add(point, [[1e-3, 1e-3], [2e-3, 1e-3], [1e-3, 2e-3]])
        options = {"initial_simplex": simplex, "xatol": 1e-8}
        found = optimize.minimize(value, simplex[0], method="Nelder-Mead", options=options)
        assert found.x == pytest.approx(point, abs=2e-6)
        assert found.fun == pytest.approx(height, abs=1e-6)
        assert in_view(name, found.x)
    if sharpness:
        hessian = jax.jit(jax.hessian(loss))(np.array(minima[0][:2], float))
        assert np.linalg.eigvalsh(hessian)[-1] == pytest.approx(sharpness, rel=3e-4)


def test_beale_has_its_saddle():
    run = run_one("beale", "newton", start=[0.01, 1.01])
    assert (run.status, run.path[-1].tolist()) == ("saddle", pytest.approx([0, 1], abs=1e-9))


def by_default(name, optimizer, **keys):
    scene = talweg.load({"surface": name, **keys, "runs": [optimizer]}).model_dump()
    typed = {"formula": named_surface(name).text, "based_on": name}
    return talweg.run(scene if name in COMPILED or scene["batch_size"] else {**scene, "surface": typed}).runs[0]


@pytest.mark.parametrize("name", NAMES)
def test_every_optimizer_is_sensible_by_default(name):
    low, high = np.transpose(named_surface(name).domain)
    starts = [low + (high - low) * share for share in itertools.product([0.11, 0.32, 0.66, 0.88], repeat=2)]
    lowest = 0 if name in UNBOUNDED else by_default(name, "lbfgs").loss[-1]
    for optimizer in ON_SURFACES:
        run, case = by_default(name, optimizer), f"{optimizer} on {name}"
        assert np.isfinite(run.path).all(), case
        if optimizer == "newton":
            # The pure step seeks any level point. On the plateau that is the flat ground, far out.
            assert run.status not in BLOWN_UP, case
            continue
        assert run.status not in BLOWN_UP, case
        assert run.loss[0] - run.loss[-1] > 0.1 * (run.loss[0] - lowest) > 0, case
        assert name in UNBOUNDED or in_view(name, run.path), case
        dragged = [by_default(name, optimizer, start=start.tolist()).status for start in starts]
        assert sum(status in BLOWN_UP for status in dragged) <= 2, case


def test_bowl_sends_gradient_descent_straight_and_adam_round():
    def detour(optimizer):
        x, y = run_one("bowl", optimizer).path.T
        return np.abs(x * y[0] - y * x[0]).max()

    assert detour("sgd") < 1e-12 < 1 < detour("adam")


def test_quartic_slows_even_newton():
    path = run_one("quartic", "newton").path
    np.testing.assert_allclose(path[1:6], path[:5] * 2 / 3)
    assert run_one("quartic", "sgd").status == "max_steps"


def test_absolute_keeps_gradient_descent_bouncing():
    run = run_one("absolute", "sgd")
    assert run.status == "hovering"
    assert np.abs(run.path[-1] - run.path[-2]) == pytest.approx(run.lr[-1])


@pytest.mark.parametrize("name", ["absolute", "ackley"])
def test_the_tip_of_a_cone_is_at_rest(name):
    assert not run_one(name, "adam", start=[0, 0]).path.any()


def test_booth_takes_newton_one_step_and_bfgs_a_few():
    assert run_one("booth", "newton").path[1] == pytest.approx([1, 3])
    assert run_one("booth", "bfgs").path[8] == pytest.approx([1, 3], abs=1e-6)


def test_soft_cone_loses_newton_beyond_one():
    run = run_one("soft_cone", "newton")
    assert (run.status, run.path[1].tolist()) == ("converged", pytest.approx(-(run.path[0] ** 3)))
    assert run_one("soft_cone", "newton", start=[-1.01, 0.9]).status == "diverged"


def test_valley_sliders_are_its_condition_number_and_angle():
    values, vectors = np.linalg.eigh(jax.hessian(loss_of("valley", kappa=70.0, theta=30.0))(np.zeros(2)))
    assert values == pytest.approx([1, 70])
    assert vectors[1, 0] / vectors[0, 0] == pytest.approx(np.tan(np.radians(30)))


def test_valley_suits_adagrad_best_along_an_axis():
    def steps(theta):
        cos, sin = np.cos(np.radians(theta)), np.sin(np.radians(theta))
        start = [-4 * cos - 1.5 * sin, -4 * sin + 1.5 * cos]
        surface = {"name": "valley", "params": {"theta": theta}}
        return steps_until(run_one(surface, "adagrad", start=start, steps=20_000).loss < 1e-3)

    assert 5 * steps(0) < steps(45)


def test_matyas_runs_along_the_diagonal():
    (a, b), (_, c) = np.asarray(jax.hessian(loss_of("matyas"))(np.zeros(2)))
    assert a == c
    assert (a - b) / (a + b) == pytest.approx(25)


@pytest.mark.parametrize("name", ["rosenbrock", "beale", "ring"])
def test_gradient_descent_drops_into_a_valley_and_then_crawls(name):
    sgd, best = run_one(name, "sgd"), run_one(name, "lbfgs").loss[-1]
    gap = sgd.loss - best
    assert gap[len(gap) // 10] < gap[0] / 4
    assert sgd.status == "max_steps"
    assert run_one(name, "momentum").loss[-1] - best < gap[-1] / 10


def test_goldstein_price_suits_adaptive_methods():
    assert loss_of("goldstein_price")((-1.75, 2.0)) > 1e6
    assert [run_one("goldstein_price", name).status for name in ("sgd", "adam")] == ["max_steps", "converged"]


def test_saddle_holds_gradient_descent_and_attracts_newton():
    def steps_to_leave(optimizer):
        return steps_until(np.abs(run_one("saddle", optimizer).path[:, 1]) > 0.5)

    assert 3 * max(map(steps_to_leave, ["rmsprop", "adam"])) < steps_to_leave("sgd")
    assert run_one("saddle", "newton").status == "saddle"


def test_monkey_saddle_stops_gradient_descent_but_not_momentum():
    assert np.abs(run_one("monkey_saddle", "sgd").path[-1]).max() < 0.15
    assert run_one("monkey_saddle", "momentum").status == "escaped"


def test_plateau_is_crossed_first_by_adaptive_methods():
    sgd, rmsprop, adam = (steps_until(run_one("plateau", o).loss < 0.5) for o in ("sgd", "rmsprop", "adam"))
    assert 3 * max(rmsprop, adam) < sgd


def test_cliff_throws_gradient_descent_unless_clipped():
    assert run_one("cliff", "sgd").path[:, 0].max() > 4
    clipped = run_one("cliff", "sgd", clip=1)
    assert clipped.path[:, 0].max() < 0.6
    assert clipped.status == "converged"


def test_shallow_trap_holds_gradient_descent_but_not_momentum():
    sgd, momentum = (run_one("shallow_trap", optimizer, lr=0.1) for optimizer in ("sgd", "momentum"))
    assert (sgd.status, momentum.status) == ("converged", "converged")
    assert sgd.path[-1, 0] < -1
    assert momentum.path[-1] == pytest.approx([2, 0], abs=1e-4)
    assert (run_one("shallow_trap", "sgd").path == sgd.path).all()


def test_sharp_minimum_holds_only_small_rates():
    small, large = run_one("sharp_flat", "sgd", lr=0.02), run_one("sharp_flat", "sgd")
    assert (small.status, large.status) == ("converged", "converged")
    assert small.path[-1, 0] < 0 < large.path[-1, 0]
    sharp, flat = (np.linalg.eigvalsh(jax.hessian(loss_of("sharp_flat"))(r.path[-1]))[-1] for r in (small, large))
    assert 2 / sharp < large.lr[-1] < 2 / flat


@pytest.mark.parametrize("name", ["himmelblau", "six_hump_camel", "styblinski_tang", "muller_brown"])
def test_the_opening_race_splits_between_minima(name):
    runs = talweg.run({"surface": name}).runs
    assert len({tuple(run.path[-1].round(1)) for run in runs if run.status == "converged"}) >= 2


@pytest.mark.parametrize("name", ["rastrigin", "ackley"])
def test_ripples_trap_small_steps_but_not_long_jumps(name):
    sgd = run_one(name, "sgd")
    assert sgd.status == "converged"
    assert np.abs(sgd.path[-1] - sgd.path[0]).max() < 0.5
    assert run_one(name, "random_search").loss[-1] < sgd.loss[-1] / 2
