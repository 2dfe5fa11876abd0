import numpy as np
import pytest

from support import run_one

BOWL = "x^2 + 5y^2"
ZIGZAG = "0.1x^2 + 2y^2"
DOUBLE_WELL = "(x^2 - 1)^2 + y^2"

ENDINGS = [
    ("converged", BOWL, "sgd", [1, 1], {"lr": 0.05}),
    ("converged", BOWL, "newton", [1, 1], {"steps": 1}),
    ("converged", "x^4 + y^4", "newton", [1, 2], {}),
    ("converged", "|x| + |y|", "sgd", [0, 0], {}),
    ("converged", "(x - y)^2", "sgd", [1, 0], {"lr": 0.1}),
    ("converged", "(x - 50)^2 + y^2", "sgd", [1, 1], {"lr": 0.1}),
    ("converged", "(x - 50)^2 + y^2", "sgd", [1, 1], {"lr": 0.1, "weight_decay": 3}),
    ("converged", "(x - 50)^2 + y^2", "adamw", [1, 0], {"lr": 0.1, "weight_decay": 0.5, "beta2": 0.9}),
    ("hovering", BOWL, "rmsprop", [1, 1], {"lr": 0.01, "steps": 3000}),
    ("hovering", BOWL, "lion", [1, 0.77], {"lr": 0.013}),
    ("hovering", BOWL, "sgd", [1, 1], {"lr": 0.05, "scene": {"noise": 0.5}}),
    ("hovering", "|x| + |y|", "sgd", [1, 0.77], {"lr": 0.013}),
    ("saddle", "saddle", "sgd", [1, 0], {"lr": 0.1}),
    ("saddle", "x^3 - 3x y^2", "newton", [1, 0.5], {}),
    ("saddle", "x^3 + y^2", "newton", [1, 0.5], {}),
    ("saddle", DOUBLE_WELL, "newton", [0.1, 1], {}),
    ("maximum", "himmelblau", "newton", [-0.3, -1], {}),
    ("maximum", "-x^4 - y^4", "newton", [1, 1], {}),
    ("stalled", "(x - y)^2", "newton", [1, 0], {}),
    ("stalled", "1 - exp(-9x^2 - 9y^2)", "sgd", [2, 2], {"lr": 0.1}),
    ("stalled", "1 - exp(-9x^2 - 9y^2)", "sgd", [1, 1], {"lr": 0.01}),
    ("stalled", "plateau", "newton", None, {}),
    ("stalled", "bowl", "sgd", [-4, 2], {"lr": 0.2, "gradient": "forward", "h": 1, "steps": 80}),
    ("escaped", "saddle", "sgd", [1, 1e-9], {"lr": 0.1}),
    ("escaped", "x + y", "sgd", [0, 0], {"lr": 0.1}),
    ("diverged", BOWL, "sgd", [1, 1], {"lr": 0.3}),
    ("diverged", BOWL, "sgd", [1, 1], {"lr": 0.201}),
    ("diverged", "rosenbrock", "sgd", [-1.2, 1], {"lr": 1e6}),
    ("diverged", "exp(x^2) + y^2", "sgd", [2, 1], {"lr": 1}),
    ("undefined", "log(x) + y^2", "sgd", [1, 1], {"lr": 0.03}),
    ("undefined", "log(x) + y^2", "sgd", [-1, 1], {}),
    ("undefined", "tan(x) + y^2", "bfgs", [1, 1], {}),
    ("undefined", "-1/(x^2 + y^2)", "bfgs", [1, 1], {}),
    ("undefined", "log(x^2 + y^2)", "bfgs", [1, 0.7], {}),
    # A cusp and a narrow well are steep too, but have a bottom.
    ("converged", "(x^2 + y^2)^0.25", "bfgs", [1, 0.7], {}),
    ("converged", "-1/(x^2 + y^2 + 1e-8)", "bfgs", [1, 1], {}),
    ("max_steps", ZIGZAG, "momentum", [-2, 1], {"lr": 0.6, "momentum": 0.5, "steps": 20}),
    ("max_steps", ZIGZAG, "momentum", [-2, 1], {"lr": 0.02, "momentum": 0.99, "steps": 600}),
    ("hovering", ZIGZAG, "momentum", [-1, 0.5], {"lr": 0.6, "momentum": 1}),
    # At the rate 2 / 10, y flips between 1 and -1 for ever.
    ("max_steps", BOWL, "sgd", [1, 1], {"lr": 0.199, "steps": 100}),
    ("hovering", BOWL, "sgd", [1, 1], {"lr": 0.2, "steps": 100}),
    ("max_steps", "rosenbrock", "sgd", [-1.2, 1], {"lr": 0.001, "scene": {"noise": 20}}),
    ("max_steps", "rosenbrock", "sgd", [-1.2, 1], {"lr": 0.001}),
    ("max_steps", "rosenbrock", "rmsprop", [-1.2, 1], {"lr": 0.001}),
    ("max_steps", BOWL, "sgd", [1, 1], {"lr": 0.001, "schedule": "cosine"}),
]


@pytest.mark.parametrize(("status", "surface", "optimizer", "start", "options"), ENDINGS)
def test_how_a_run_ends(status, surface, optimizer, start, options):
    assert run_one(surface, optimizer, start, **options).status == status


def test_a_diverged_path_is_cut_at_its_last_good_point():
    run = run_one(BOWL, "sgd", [0, 1], lr=0.3)
    # y doubles in size each step, and the domain is 6 wide.
    np.testing.assert_allclose(run.path[:, 1], (-2.0) ** np.arange(23))
    assert (run.steps, run.settled) == (22, None)


def test_the_settled_step_is_where_the_path_stops_moving():
    run = run_one(BOWL, "sgd", [1, 1], 1000, lr=0.05)
    left = np.abs(run.path - run.path[-1]).max(axis=1)
    assert left[run.settled] < 6e-4 < left[run.settled // 2]
    assert run.steps == 1000


def test_a_run_that_a_pole_throws_about_is_never_at_a_minimum():
    # It is chaotic: at the last step it is either caught, or on its way back.
    endings = {run_one("log(x^2 + y^2)", "adam", [1 + nudge / 1e9, 0.7], lr=0.02).status for nudge in range(20)}
    assert endings == {"undefined", "max_steps"}
