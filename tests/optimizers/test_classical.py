"""Line searches, conjugate gradients and Nelder–Mead, against closed forms and SciPy."""

import jax.numpy as jnp
import numpy as np
import pytest
from scipy import optimize
from scipy.sparse.linalg import cg

import talweg
from stepping import walker
from support import run_one
from support_probes import answer

# From Shewchuk's "An introduction to the conjugate gradient method without the agonizing pain".
A, B, START = np.array([[3.0, 2], [2, 6]]), np.array([2.0, -8]), np.array([-2.0, -2])


def shewchuk(point):
    return point @ A @ point / 2 - B @ point


def test_exact_descent_turns_right_angles_and_armijo_halves_until_the_loss_falls_enough():
    walk = walker("sgd", shewchuk, 12)
    for first_trial in (1e-6, 0.01, 1e4):
        path, _ = walk(START, line_search="exact", lr=first_trial)
        moves, residuals = np.diff(path, axis=0), B - path[:-1] @ A
        alpha = np.sum(residuals**2, axis=1) / np.sum(residuals @ A * residuals, axis=1)
        np.testing.assert_allclose(moves, alpha[:, None] * residuals, rtol=1e-8)
        headings = moves / np.linalg.norm(moves, axis=1, keepdims=True)
        assert np.abs(np.sum(headings[1:] * headings[:-1], axis=1)).max() < 1e-8
        assert path[1] == pytest.approx([0.08, -0.6133333333])

    path, spent = walk(START, line_search="armijo", lr=2, decrease=0.3, shrink=0.6)
    for here, there, trials in zip(path, path[1:], np.diff(spent), strict=False):
        g, alphas = A @ here - B, 2 * 0.6 ** np.arange(20)
        first = [shewchuk(here - alpha * g) <= shewchuk(here) - 0.3 * alpha * g @ g for alpha in alphas].index(True)
        assert (there, trials) == (pytest.approx(here - alphas[first] * g), first + 1)

    path, spent = walk(START, line_search="none", lr=0.1)
    assert (path[1], spent[-1]) == (pytest.approx(START + 0.1 * (B - A @ START)), 12)


def test_cg_ends_shewchuks_quadratic_in_two_steps_and_then_stays():
    path, spent = walker("cg", shewchuk, 200)(START)
    assert path[1] == pytest.approx([0.08, -0.6133333333])
    np.testing.assert_allclose(path[2:], [[2, -2]] * 199, atol=1e-12)
    assert spent[2] == 4
    assert spent[-1] == spent[20]


def test_cg_follows_scipys_linear_solver_and_ends_in_n_steps_on_a_pytree():
    size, random = 10, np.random.RandomState(0)
    turn, target = np.linalg.qr(random.randn(size, size))[0], random.randn(size)
    matrix = turn * np.linspace(1, 30, size) @ turn.T

    def loss(parts):
        point = jnp.append(parts["a"], parts["b"])
        return point @ matrix @ point / 2 - target @ point

    parts, _ = walker("cg", loss, size)({"a": np.zeros((2, 3)), "b": np.zeros(4)})
    path, theirs = np.hstack([parts["a"].reshape(-1, 6), parts["b"]]), []
    cg(matrix, target, rtol=0, maxiter=size, callback=lambda point: theirs.append(point.copy()))
    np.testing.assert_allclose(path[1:], theirs, atol=1e-9)
    errors = np.linalg.norm(path - np.linalg.solve(matrix, target), axis=1)
    assert errors[size] < 1e-9 < 1e-5 < errors[size - 1]


def test_cg_takes_polak_ribiere_directions_and_needs_fewer_gradients_than_scipy():
    run = run_one("rosenbrock", "cg", steps=60, tolerance=0)
    direction, last, floored = 0, None, 0
    for here, there in zip(run.path[:15], run.path[1:], strict=False):
        g = optimize.rosen_der(here)
        beta = 0 if last is None else g @ (g - last) / (last @ last)
        direction, last, floored = max(beta, 0) * direction - g, g, floored + (beta < 0)
        alpha = (there - here) @ direction / (direction @ direction)
        assert there == pytest.approx(here + alpha * direction, abs=1e-9)
        assert abs(optimize.rosen_der(there) @ direction) < 1e-8 * abs(g @ direction)
    assert floored
    run, theirs = (
        run_one("rosenbrock", "cg"),
        optimize.minimize(optimize.rosen, run.path[0], (), "CG", optimize.rosen_der),
    )
    assert (run.status, run.path[-1]) == ("converged", pytest.approx([1, 1]))
    assert run.evaluations[np.argmax(run.gradient_norm < 1e-5)] < theirs.njev


def scipys_simplex(loss, start, size, steps, adaptive=False):
    """SciPy counts the first simplex as an iteration."""
    first = start + size * np.eye(len(start) + 1, len(start), -1)
    options = {"initial_simplex": first, "maxiter": steps + 1, "xatol": 0, "fatol": 0, "adaptive": adaptive}
    return optimize.minimize(loss, start, method="Nelder-Mead", options=options | {"return_all": True})


def test_nelder_mead_takes_scipys_steps_in_five_dimensions_and_through_shrinks():
    def bumpy(point, xp):
        return xp.sum(point**2 - 10 * xp.cos(2 * np.pi * point) + 0.1 * point * xp.roll(point, 1))

    start, walk = np.array([1.3, -2.2, 0.4, 3.1, -0.8]), walker("nelder_mead", lambda point: bumpy(point, jnp), 120)
    for adaptive in (False, True):
        path, spent = walk(start, lr=1.37, adaptive=adaptive)
        theirs = scipys_simplex(lambda point: bumpy(point, np), start, 1.37, 120, adaptive)
        assert (path[-1], spent[-1]) == (pytest.approx(theirs.x, abs=1e-9), theirs.nfev)
        assert np.diff(spent)[1:].max() == 2 + len(start)


def test_a_surfaces_run_reports_scipys_simplex():
    run = run_one("rosenbrock", "nelder_mead", lr=0.3)
    for steps in (1, 7, 60):
        theirs = scipys_simplex(optimize.rosen, run.path[0], 0.3, steps)
        ours = sorted(run.simplex[steps].reshape(3, 2), key=optimize.rosen)
        np.testing.assert_allclose(ours, theirs.final_simplex[0], atol=1e-10)
        assert (run.path[steps], run.evaluations[steps]) == (pytest.approx(theirs.x), theirs.nfev)
    assert (run.status, run.path[-1]) == ("converged", pytest.approx([1, 1]))


def test_a_simplex_whose_best_vertex_waits_for_the_others_has_not_stalled():
    for scene in ({"network": "moons", "steps": 100}, {"surface": "quadratic", "steps": 50}):
        (run,) = talweg.run(scene | {"runs": ["nelder_mead"]}).runs
        assert run.status == "max_steps"
    assert np.ptp(run.loss[10:]) == 0
    assert run_one("double_well", "nelder_mead").status == "converged"


def test_sam_reads_the_slope_a_radius_uphill():
    run = run_one("rosenbrock", "sam", steps=30, lr=2e-4, radius=0.1)
    point, velocity = run.path[0], 0
    for reached in run.path[1:]:
        g = optimize.rosen_der(point)
        velocity = 0.9 * velocity + optimize.rosen_der(point + 0.1 * g / np.linalg.norm(g))
        point = point - 2e-4 * velocity
        assert reached == pytest.approx(point)
    assert run.evaluations[-1] == 60


def test_the_menu_begins_with_the_usual_eight():
    entries = answer("describe", {"surface": "bowl"})["optimizers"]
    first = [entry["name"] for entry in entries if entry["family"] == entries[0]["family"]]
    assert first == ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adadelta", "adam", "adamw"]
    assert {"cg", "nelder_mead", "sam"} <= {entry["name"] for entry in entries}
    assert not {"muon", "shampoo", "soap"} & {entry["name"] for entry in entries}


def test_a_simplex_of_too_many_weights_is_refused():
    with pytest.raises(ValueError, match="up to 1,000 parameters"):
        talweg.load({"network": {"dataset": "digits"}, "runs": ["nelder_mead"]})
