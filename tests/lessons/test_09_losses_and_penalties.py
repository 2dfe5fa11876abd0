"""Each claim of the lesson, on its own scene."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

from lesson_numbers import Says
from lesson_steps import runs

LESSON = "losses-and-penalties"
says = Says(LESSON)


def table(surface):
    text = (Path(__file__).parents[2] / "surfaces" / f"{surface}.toml").read_text(encoding="utf-8")
    return {name: np.array(column) for name, column in tomllib.loads(text)["table"].items()}


def signed_points():
    """Each point times its label, so that its margin is a dot product with the weights."""
    data = table("hinge")
    return np.column_stack([data["p"], data["q"]]) * data["c"][:, None]


def test_only_points_short_of_the_margin_pull_and_the_run_keeps_hopping():
    (run,) = runs(LESSON, 1)
    points, moves = signed_points(), np.diff(run.path, axis=0)
    pulling = run.path[:-1] @ points.T < says.exactly(2, "a margin of 1")
    assert moves == pytest.approx(run.lr[0] * pulling @ points / says.exactly(1, "20 points"))
    assert 0.35 < pulling[-20:].mean() < 0.5
    assert pulling[-1].mean() < says.exactly(1, "fewer than half")
    assert np.linalg.norm(moves[-20:], axis=1).min() > 0.01
    assert run.status == "hovering"


def test_softmax_rests_at_almost_the_same_boundary_with_larger_weights():
    (hinge,), (softmax,) = runs(LESSON, 1), runs(LESSON, 2)
    ratio = complex(*softmax.path[-1]) / complex(*hinge.path[-20:].mean(axis=0))
    assert softmax.status == "converged"
    assert abs(np.angle(ratio, deg=True)) < 5
    assert 1.7 < abs(ratio) < says.exactly(2, "nearly twice")
    assert 2 <= np.count_nonzero(signed_points() @ softmax.path[-1] < 0) <= 5


def test_three_outliers_tip_the_squared_fit_and_not_the_absolute_one():
    data = table("outliers_mse")
    near = data["t"] > -2
    assert near.sum() == 13
    assert runs(LESSON, 3)[0].path[-1, 0] == says(3, "slope of $-0.36")
    robust = runs(LESSON, 3, params={"p": 1})[0].path[-1]
    assert robust[0] == says(3, "about $+0.6")
    assert robust == pytest.approx(np.polyfit(data["u"][near], data["t"][near], 1), abs=0.15)


def test_l2_divides_both_weights_alike():
    data = table("l2_penalty")
    free = np.polyfit(data["u"], data["t"], 1)
    assert list(free) == says(4, "1.47$ and $b = 0.34")
    assert list(runs(LESSON, 4)[0].path[-1]) == says(4, "0.92$ and $b = 0.21")
    for strength in (0.6, 2):
        end = runs(LESSON, 4, params={"lambda": strength})[0].path[-1]
        assert end == pytest.approx(free / (1 + strength), abs=0.002)


def test_l1_takes_the_same_amount_from_each_weight_and_stops_at_zero():
    data = table("l1_penalty")
    free = np.polyfit(data["u"], data["t"], 1)
    assert runs(LESSON, 5)[0].path[-1] == pytest.approx(says.exactly(5, "0.87$ and $b = 0"), abs=0.005)
    assert free[1] - 0.01 < says.exactly(5, "below 0.33") < free[1]
    for strength in (0.2, 0.32, 0.35, 1):
        end = runs(LESSON, 5, params={"lambda": strength})[0].path[-1]
        assert end == pytest.approx(np.maximum(free - strength, 0), abs=0.003)


def test_with_a_fixed_rate_descent_keeps_hopping_across_the_crease():
    b = runs(LESSON, 5, every_run={"schedule": "constant"})[0].path[-20:, 1]
    assert b.min() < -0.01 < 0.01 < b.max()
