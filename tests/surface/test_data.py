"""Surfaces made of data, against NumPy's least squares and closed forms."""

import numpy as np
import pytest

from support import run_one
from support_probes import probe
from talweg.problems.surface.catalogue import named_surface
from talweg.problems.surface.inputs import draws


def table(name):
    return {column: np.array(values) for column, values in named_surface(name).loss_function.table}


def test_the_line_fit_ends_at_least_squares_and_its_side_plot_shows_that_line():
    data = table("line_fit")
    end = run_one("line_fit", "newton").path[-1]
    line = np.polyfit(data["u"], data["t"], 1)
    assert end == pytest.approx(line / [3, 1])
    plot = probe("model", "line_fit", *end)
    assert plot["values"][: len(plot["nodes_x"])] == pytest.approx(np.polyval(line, plot["nodes_x"]))
    assert (plot["x"].tolist(), plot["y"].tolist()) == (data["u"].tolist(), data["t"].tolist())


@pytest.mark.parametrize(("scale", "condition"), [(3, 9), (1, 1)])
def test_normalising_turns_the_ellipse_into_a_circle(scale, condition):
    surface = {"name": "line_fit", "params": {"s": scale}}
    assert probe("curvature", surface, 0, 0)["condition"] == pytest.approx(condition)


def test_a_minibatch_step_uses_the_mean_gradient_of_that_batch_alone():
    data, run = table("outliers_mse"), run_one("outliers_mse", "sgd", [1, 2], 5, {"batch_size": 4, "seed": 3}, lr=0.1)
    batches = draws(3, 0, 16)[:5, 4:] < 4
    assert len({tuple(batch) for batch in batches}) == 5
    for (w, b), after, batch in zip(run.path, run.path[1:], batches, strict=False):
        u, miss = data["u"][batch], (w * data["u"] + b - data["t"])[batch]
        assert after == pytest.approx([w - 0.2 * np.mean(miss * u), b - 0.2 * np.mean(miss)])
    assert run.loss[0] == pytest.approx(np.mean((data["u"] + 2 - data["t"]) ** 2))


def test_outliers_turn_the_squared_fit_round_and_leave_the_absolute_one():
    assert run_one("outliers_mse", "adam").path[-1, 0] < 0 < 0.55 < run_one("outliers_l1", "adam").path[-1, 0]


def test_the_classifiers_have_their_textbook_losses_and_show_their_scores():
    data = table("hinge")
    scores = np.outer(0.5 * data["p"] - data["q"], [0.5, -0.5])
    right = np.where(data["c"] > 0, scores[:, 0], scores[:, 1])
    cross_entropy = np.log(np.exp(scores).sum(axis=1)) - right
    assert run_one("softmax", "sgd", [0.5, -1], 1).loss[0] == pytest.approx(cross_entropy.mean())
    assert run_one("hinge", "sgd", [0.5, -1], 1).loss[0] == pytest.approx(np.maximum(0, 1 - 2 * right).mean())
    plot = probe("model", "hinge", 0.5, -1)
    expected = 0.5 * plot["nodes_x"] - plot["nodes_y"][:, None]
    assert plot["values"][: expected.size] == pytest.approx(expected.ravel())


def test_l1_zeroes_the_weaker_weight_and_l2_only_shrinks_it():
    data = table("l1_penalty")
    free = np.polyfit(data["u"], data["t"], 1)
    ends = [run_one(name, "sgd", steps=2000, schedule="cosine").path[-1] for name in ("l1_penalty", "l2_penalty")]
    assert ends[0] == pytest.approx([free[0] - 0.6, 0], abs=1e-5)
    assert ends[1] == pytest.approx(free / 1.6)
